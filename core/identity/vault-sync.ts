/**
 * Keeps the vault in the DHT. One slot of fixed size has the newest rows, and links to segments, which are blobs of
 * older rows. Small segments are merged with others of about their size, and large ones only when there are too many,
 * so a change costs little however large the vault is.
 */
import { z } from 'zod'
import { toHex } from '../base/bytes.ts'
import { bytesUpTo, format } from '../base/codec.ts'
import { batches } from '../base/collections.ts'
import { seal, SEAL_OVERHEAD, unseal } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { LIMITS } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import { Asker } from '../network/asker.ts'
import { blobRef, type BlobRef, type Blobs } from '../network/blobs.ts'
import type { Holders } from '../network/holders.ts'
import { Reading } from '../network/reading.ts'
import {
  isLast,
  LAST_SEQUENCE,
  slotAddress,
  slotOf,
  type Address,
  type DhtRecord,
} from '../network/record.ts'
import type { Records } from '../network/records.ts'
import type { Store } from '../store/store.ts'
import type { Identity } from './identity.ts'
import type { Vault, VaultRow } from './vault.ts'

/** Key files have the same size and the same empty label, so a holder cannot tell them from vaults. */
export const PRIVATE_SLOT_BYTES = 4096

const rows = z.array(z.object({ kind: z.string(), key: z.string(), value: bytesUpTo(LIMITS.blobBytes) }))
/** We always write `keepsFields`, and 0.1.0 drops fields that it does not know. So its absence shows a device on 0.1.0. */
const root = z.object({ rows, segments: z.array(blobRef).max(32), keepsFields: z.boolean().optional() })
type Root = z.infer<typeof root>
const ROOT = format('vault', 1, root)
const SEGMENT = format('vault segment', 1, rows)

/** Marks the rows that the slot itself carries. */
const INLINE = 'slot'
const [, , FULL_SEGMENT_BYTES] = LIMITS.blockSizes.map((size) => size - SEAL_OVERHEAD) as [
  number,
  number,
  number,
]
const MOST_SEGMENTS = 30
const LARGEST_SEGMENT_BYTES = LIMITS.blobBytes / 2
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

export class VaultSync extends Part<Services> {
  readonly address: Address = vaultAddress(this.services.identity)

  /** Whether our copy of the slot has been merged whole. Until then, writing would lose another device's rows. */
  get merged(): boolean {
    const { store, records } = this.services
    return (records.tag(this.address) ?? null) === store.setting('vault-merged')
  }

  /** The size of the published vault: its slot and all of its segments. */
  get bytes(): number {
    const current = this.services.records.slot(this.address)
    const segments = current ? this.#open(current).segments : []
    return segments.reduce((sum, { size }) => sum + size, PRIVATE_SLOT_BYTES)
  }

  get changed(): boolean {
    return this.services.store.has('SELECT 1 FROM vault WHERE segment IS NULL LIMIT 1')
  }

  /** This device has retired the identity. Whatever else its keys write from then on is taken for a thief's. */
  get isClosed(): boolean {
    return this.services.store.setting('vault-closed') !== null
  }

  close(): void {
    this.services.store.setSetting('vault-closed', '')
  }

  /** Resolves to whether any peer answered. */
  async pull(watch: boolean): Promise<boolean> {
    const { store, vault, records } = this.services
    const reading = records.read(this.address, { watch, thorough: true })
    await reading.confirm()
    const current = records.get(this.address)
    // Older versions are merged too, because one that we overwrote may be the only copy of another device's change.
    const losers = reading.versions.filter(({ tag }) => tag !== current?.tag)
    const versions = [...losers, ...(current && !this.merged ? [current] : [])]
    const merges = await Promise.all(versions.map((version) => this.#fetch(version)))
    if (this.isClosed) return reading.answered
    // Merge nothing unless the newest version could be fetched, because that one may remove someone.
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
    const { identity, store, records } = this.services
    const current = records.slot(this.address)
    const before = current && unseal(identity.vaultKey, current.value)
    const encode = (parts: Root): Uint8Array => {
      const next = { ...parts, keepsFields: true }
      return before ? ROOT.revise(before, next) : ROOT.encode(next)
    }
    const segments = before ? ROOT.decode(before).segments : []
    store.run('UPDATE vault SET segment = ? WHERE segment IS NULL', INLINE)
    let root = encode({ rows: this.#inline(), segments })
    if (root.length + SEAL_OVERHEAD > PRIVATE_SLOT_BYTES)
      root = encode({ rows: [], segments: this.#spill(segments) })
    const value = seal(identity.vaultKey, root, PRIVATE_SLOT_BYTES)
    store.setSetting('vault-merged', records.putSlot(identity.vaultWriter, '', value, 'vault').tag)
  }

  /** Replaces the slot for good by one that leads to nothing, for the next flush. */
  erase(): void {
    const { identity, records } = this.services
    const empty = ROOT.encode({ rows: [], segments: [], keepsFields: true })
    const value = seal(identity.vaultKey, empty, PRIVATE_SLOT_BYTES)
    records.put(slotOf(identity.vaultWriter, '', LAST_SEQUENCE, value), 'vault')
  }

  #inline(): VaultRow[] {
    return this.services.store.all('SELECT kind, key, value FROM vault WHERE segment = ?', INLINE)
  }

  /** Moves the slot's rows into segments, together with those of the smallest that there are. Returns the new list. */
  #spill(segments: BlobRef[]): BlobRef[] {
    const { store, blobs } = this.services
    const kept = new Set(segments)
    let size = SEGMENT.encode(this.#inline()).length
    const added = (): number => Math.ceil(size / LARGEST_SEGMENT_BYTES) + Number(size > LARGEST_SEGMENT_BYTES)
    for (const segment of segments.toSorted((a, b) => a.size - b.size)) {
      const isCheap = segment.size < 2 * size && size + segment.size <= FULL_SEGMENT_BYTES
      if (!isCheap && kept.size + added() <= MOST_SEGMENTS) break
      store.run('UPDATE vault SET segment = ? WHERE segment = ?', INLINE, nameOf(segment))
      blobs.forget(segment, { own: true })
      size += segment.size
      kept.delete(segment)
    }
    const weigh = ({ kind, key, value }: VaultRow): number => 64 + kind.length + key.length + value.length
    for (const rows of batches(this.#inline(), Infinity, LARGEST_SEGMENT_BYTES, weigh)) {
      const segment = blobs.put(SEGMENT.encode(rows))
      for (const { kind, key } of rows)
        store.run('UPDATE vault SET segment = ? WHERE kind = ? AND key = ?', nameOf(segment), kind, key)
      store.run('INSERT OR IGNORE INTO vault_segments VALUES (?)', nameOf(segment))
      kept.add(segment)
    }
    return [...kept]
  }

  #open(record: DhtRecord): Root {
    if (record.kind !== 'slot') throw new Error('the vault is a slot')
    return ROOT.decode(unseal(this.services.identity.vaultKey, record.value))
  }

  /**
   * Fetches a version's segments, and resolves to a function that merges it and says whether anything changed. It
   * resolves to `undefined` if a segment is missing, because half a vault could show an attribute without its
   * holders.
   */
  async #fetch(version: DhtRecord): Promise<(() => boolean) | undefined> {
    const { store, vault, records, blobs } = this.services
    const { rows, segments, keepsFields } = this.#open(version)
    const unread = segments.filter(
      (ref) => !store.has('SELECT 1 FROM vault_segments WHERE root = ?', nameOf(ref)),
    )
    const fetched = await Promise.all(unread.map((ref) => blobs.get(ref, LIMITS.blobBytes, { keep: 'wall' })))
    if (!fetched.every((bytes) => bytes !== undefined)) return undefined
    return () => {
      const isCurrent = records.tag(this.address) === version.tag
      if (isCurrent) {
        if (!keepsFields && store.setting('vault-merged') !== null) vault.hasOldDevice = true
        // Rows that are not in one of the new version's segments count as unpublished again.
        const live = JSON.stringify(segments.map(nameOf))
        store.run(
          'UPDATE vault SET segment = NULL WHERE segment NOT IN (SELECT value FROM json_each(?))',
          live,
        )
        store.setSetting('vault-merged', version.tag)
        records.adopt(version, { own: 'wall' })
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
  const reading = new Reading(holders, new Asker(holders), vaultAddress(identity), { thorough: true })
  const vault = await reading.confirm()
  if (isLast(vault))
    throw new KithError('retired', 'The account of that phrase has been deleted, and cannot be restored.')
  if (vault) return vault
  throw reading.answered
    ? new KithError(
        'bad-phrase',
        'None of the nodes that answered has an identity with that phrase. Those that do may be asleep: ask a friend to open Kith, or give another peer. Check each word too.',
      )
    : new KithError(
        'unreachable',
        "No peer could be reached. Ask a friend to open Kith and allow the public network, or give anyone's invite.",
      )
}
