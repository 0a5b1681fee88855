import { z } from 'zod'
import { fromHex, toHex } from '../base/bytes.ts'
import { bytesUpTo, instant, shortId } from '../base/codec.ts'
import { batches, getOrCreate } from '../base/collections.ts'
import { randomBytes } from '../base/crypto.ts'
import { Emitter } from '../base/events.ts'
import type { PersonId } from '../identity/id.ts'
import { either, type Vault, type VaultTable } from '../identity/vault.ts'
import type { Store } from '../store/store.ts'

/** The keys of this many envelopes fill one block. */
const MOST = 600
const ID_BYTES = 16

/** The ids of envelopes that had all been sent by the time `since`. */
const bundle = z.object({ since: instant, envelopes: bytesUpTo(MOST * ID_BYTES) })

export interface Bundle {
  id: string
  since: number
  envelopes: string[]
}

interface Index {
  bundles: Map<string, Bundle>
  byEnvelope: Map<string, string[]>
  holders: Map<string, Set<PersonId>>
}

/**
 * A bundle is a fixed set of envelopes whose keys are given together. Newcomers are owed much the same envelopes, so
 * the vault lists each bundle once, and for each person only the ids of their bundles.
 */
export class Bundles {
  /** Someone is owed the keys of a bundle. Emitted inside the transaction that records it. */
  readonly owed = new Emitter<PersonId>()
  readonly #bundles: VaultTable<z.infer<typeof bundle>>
  readonly #given: VaultTable<string[]>
  #loaded: Index | undefined

  constructor(store: Store, vault: Vault) {
    this.#bundles = vault.table('bundle', bundle, either)
    this.#given = vault.table('bundles-given', z.array(shortId), (a, b) => [...new Set([...a, ...b])].sort())
    this.#bundles.changed.on(() => (this.#loaded = undefined))
    this.#given.changed.on(({ key, value }) => {
      if (this.#loaded) noteHolder(this.#loaded, key, value)
      this.owed.emit(key)
    })
    store.rolledBack.on(() => (this.#loaded = undefined))
  }

  /** The oldest first. */
  heldBy(person: PersonId): Bundle[] {
    const held = (this.#given.get(person) ?? []).flatMap((id) => this.#index.bundles.get(id) ?? [])
    return held.sort((a, b) => a.since - b.since || (a.id < b.id ? -1 : 1))
  }

  /** The holders of each bundle that has this envelope. */
  holders(envelope: string): ReadonlySet<PersonId>[] {
    const { byEnvelope, holders } = this.#index
    return (byEnvelope.get(envelope) ?? []).flatMap((id) => holders.get(id) ?? [])
  }

  /** Gives `person` the keys of `envelopes`. An existing bundle is reused if all of its envelopes are among them. */
  give(person: PersonId, envelopes: string[], now: number): void {
    const left = new Set(envelopes)
    const largestFirst = [...this.#index.bundles.values()].sort(
      (a, b) => b.envelopes.length - a.envelopes.length,
    )
    const reused = largestFirst.filter(
      (each) => each.envelopes.every((id) => left.has(id)) && each.envelopes.every((id) => left.delete(id)),
    )
    const made = batches(left, MOST).map((run) => {
      const id = toHex(randomBytes(ID_BYTES))
      this.#bundles.set(id, { since: now, envelopes: fromHex(run.join('')) })
      return id
    })
    this.#given.set(person, [...reused.map(({ id }) => id), ...made].sort())
  }

  get #index(): Index {
    if (!this.#loaded) {
      const index: Index = (this.#loaded = { bundles: new Map(), byEnvelope: new Map(), holders: new Map() })
      for (const [id, row] of this.#bundles.all()) {
        const envelopes = toHex(row.envelopes).match(/.{32}/g) ?? []
        index.bundles.set(id, { id, since: row.since, envelopes })
        for (const envelope of envelopes) getOrCreate(index.byEnvelope, envelope, () => []).push(id)
      }
      for (const [person, ids] of this.#given.all()) noteHolder(index, person, ids)
    }
    return this.#loaded
  }
}

function noteHolder({ holders }: Index, person: PersonId, ids: string[]): void {
  for (const id of ids) getOrCreate(holders, id, () => new Set<PersonId>()).add(person)
}
