/**
 * Keeps the vault in the DHT: one slot of fixed size with the newest rows, and segments for the rest.
 * Segments join like the digits of a binary counter, so a change costs little however large the vault is.
 */
import { z } from 'zod'
import { toHex } from '../base/bytes.ts'
import { bytesUpTo, format } from '../base/codec.ts'
import { seal, SEAL_OVERHEAD, unseal } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { LIMITS } from '../base/limits.ts'
import { Asker } from '../network/asker.ts'
import { blobRef, type BlobRef, type Blobs } from '../network/blobs.ts'
import type { Holders } from '../network/holders.ts'
import { Reading } from '../network/reading.ts'
import { slotAddress, type Address, type DhtRecord } from '../network/record.ts'
import type { Records } from '../network/records.ts'
import type { Store } from '../store/store.ts'
import type { Identity } from './identity.ts'
import type { Vault, VaultRow } from './vault.ts'

/** Key files have the same size and the same empty label, so a holder cannot tell them from vaults. */
export const PRIVATE_SLOT_BYTES = 4096

const rows = z.array(z.object({ kind: z.string(), key: z.string(), value: bytesUpTo(LIMITS.blobBytes) }))
const root = z.object({ rows, segments: z.array(blobRef).max(32) })
type Root = z.infer<typeof root>
const ROOT = format('vault', 1, root)
const SEGMENT = format('vault segment', 1, rows)

/** Marks the rows that the slot itself carries. */
const INLINE = 'slot'
const nameOf = (segment: BlobRef): string => toHex(segment.root)

function vaultAddress(identity: Identity): Address {
  return slotAddress(identity.vaultWriter.publicKey, '')
}

interface Services {
  identity: Identity
  store: Store
  vault: Vault
  records: Records
  blobs: Blobs
}

export class VaultSync {
  readonly address: Address
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
    this.address = vaultAddress(services.identity)
  }

  /** Whether our copy of the slot has been merged whole. Until then, writing would lose another device's rows. */
  get merged(): boolean {
    const { store, records } = this.#services
    return (records.tag(this.address) ?? null) === store.setting('vault-merged')
  }

  get changed(): boolean {
    return this.#services.store.number('SELECT 1 FROM vault WHERE segment IS NULL LIMIT 1') === 1
  }

  /** Resolves to whether any peer answered. */
  async pull(watch: boolean): Promise<boolean> {
    const { store, vault, records } = this.#services
    const reading = records.read(this.address, { watch })
    await reading.confirm()
    const current = records.get(this.address)
    // A version that lost to ours may be all that is left of a device's last change.
    const losers = reading.versions.filter(({ tag }) => tag !== current?.tag)
    const versions = [...losers, ...(current && !this.merged ? [current] : [])]
    const merges = await Promise.all(versions.map((version) => this.#fetch(version)))
    // Nothing is acted on without the newest, which may hold a removal.
    if (versions.length === 0 || (!this.merged && !merges.at(-1))) return reading.answered
    store.transaction(() => {
      if (
        !merges
          .toReversed()
          .map((merge) => merge?.())
          .includes(true)
      )
        return
      vault.merging.emit()
      vault.merged.emit()
    })
    return reading.answered
  }

  /** Writes the slot, for the next flush. */
  prepare(): void {
    const { identity, store, records, blobs } = this.#services
    const current = records.slot(this.address)
    const segments = current ? this.#open(current).segments : []
    const inSegment = (name: string): VaultRow[] =>
      store.all('SELECT kind, key, value FROM vault WHERE segment = ?', name)
    store.run('UPDATE vault SET segment = ? WHERE segment IS NULL', INLINE)
    let rows = inSegment(INLINE)
    if (ROOT.encode({ rows, segments }).length + SEAL_OVERHEAD > PRIVATE_SLOT_BYTES) {
      let size = SEGMENT.encode(rows).length
      for (let last = segments.at(-1); last && last.size < 2 * size; last = segments.at(-1)) {
        store.run('UPDATE vault SET segment = ? WHERE segment = ?', INLINE, nameOf(last))
        blobs.forget(last, { own: true })
        size += last.size
        segments.pop()
      }
      const segment = blobs.put(SEGMENT.encode(inSegment(INLINE)))
      store.run('UPDATE vault SET segment = ? WHERE segment = ?', nameOf(segment), INLINE)
      store.run('INSERT OR IGNORE INTO vault_segments VALUES (?)', nameOf(segment))
      segments.push(segment)
      rows = []
    }
    const value = seal(identity.vaultKey, ROOT.encode({ rows, segments }), PRIVATE_SLOT_BYTES)
    store.setSetting('vault-merged', records.putSlot(identity.vaultWriter, '', value, 'vault').tag)
  }

  #open(record: DhtRecord): Root {
    if (record.kind !== 'slot') throw new Error('the vault is a slot')
    return ROOT.decode(unseal(this.#services.identity.vaultKey, record.value))
  }

  /**
   * Resolves to what merges `version` and says whether that changed anything. All or nothing: half a vault could
   * show an attribute without the people who hold it.
   */
  async #fetch(version: DhtRecord): Promise<(() => boolean) | undefined> {
    const { store, vault, records, blobs } = this.#services
    const { rows, segments } = this.#open(version)
    const unread = segments.filter(
      (ref) => !store.number('SELECT 1 FROM vault_segments WHERE root = ?', nameOf(ref)),
    )
    const fetched = await Promise.all(unread.map((ref) => blobs.get(ref, LIMITS.blobBytes, { keep: 'own' })))
    if (!fetched.every((bytes) => bytes !== undefined)) return undefined
    return () => {
      const isCurrent = records.tag(this.address) === version.tag
      if (isCurrent) {
        // Whatever the new slot no longer leads to is ours to publish again.
        const live = JSON.stringify(segments.map(nameOf))
        store.run(
          'UPDATE vault SET segment = NULL WHERE segment NOT IN (SELECT value FROM json_each(?))',
          live,
        )
        store.setSetting('vault-merged', version.tag)
        records.adopt(version, { own: true })
      }
      let changed = false
      const take = (incoming: VaultRow[], segment: string): void => {
        for (const row of incoming) changed = vault.receive(row, isCurrent ? segment : null) || changed
      }
      unread.forEach((ref, index) => {
        take(SEGMENT.decode(fetched[index] as Uint8Array), nameOf(ref))
        store.run('INSERT OR IGNORE INTO vault_segments VALUES (?)', nameOf(ref))
      })
      take(rows, INLINE)
      return changed
    }
  }
}

/** A mistyped phrase can still pass its checksum, so an identity is restored only once its vault has been found. */
export async function findVault(holders: Holders, identity: Identity): Promise<DhtRecord> {
  const reading = new Reading(holders, new Asker(holders), vaultAddress(identity), {})
  const vault = await reading.confirm()
  if (vault) return vault
  throw reading.answered
    ? new KithError(
        'bad-phrase',
        'No identity with that phrase is on this network. Check each word, or try another peer.',
      )
    : new KithError(
        'unreachable',
        "No peer could be reached. Ask a friend to open Kith and allow the public network, or give anyone's invite.",
      )
}
