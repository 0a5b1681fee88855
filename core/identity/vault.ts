/** The account's own state, as tables whose rows merge the same way on every device, in any order. */
import type { z } from 'zod'
import { equal } from '../base/bytes.ts'
import { format, type Format } from '../base/codec.ts'
import { Emitter } from '../base/events.ts'
import type { Store } from '../store/store.ts'

export interface VaultRow {
  kind: string
  key: string
  value: Uint8Array
}

/** Must be commutative, associative and idempotent. */
export type Merge<T> = (a: T, b: T) => T

/** For rows that are written once: any fixed choice will do. */
export function either<T>(a: T, b: T): T {
  return JSON.stringify(a) >= JSON.stringify(b) ? a : b
}

/** The later change wins. */
export function latest<T extends { at: number }>(a: T, b: T): T {
  return a.at === b.at ? either(a, b) : a.at > b.at ? a : b
}

/** A time for `latest` that beats what it replaces, even if that came from a clock running ahead. */
export function after(previous: { at: number } | undefined, now: number): number {
  return Math.max(now, (previous?.at ?? 0) + 1)
}

export class VaultTable<T> {
  /** Emitted inside the transaction that changes a row, whether here or by a merge. */
  readonly changed = new Emitter<{ key: string; value: T }>()
  readonly #store: Store
  readonly #kind: string
  readonly #format: Format<T>
  readonly #merge: Merge<T>
  readonly #rows = new Map<string, T>()
  #complete = false

  constructor(store: Store, kind: string, schema: z.ZodType<T>, merge: Merge<T>) {
    this.#store = store
    this.#kind = kind
    this.#format = format(`vault's ${kind}`, 1, schema)
    this.#merge = merge
    store.rolledBack.on(() => {
      this.#rows.clear()
      this.#complete = false
    })
  }

  get(key: string): T | undefined {
    if (this.#complete || this.#rows.has(key)) return this.#rows.get(key)
    const bytes = this.#stored(key)
    if (bytes) this.#rows.set(key, this.#format.decode(bytes))
    return this.#rows.get(key)
  }

  all(): ReadonlyMap<string, T> {
    if (!this.#complete) {
      for (const { key, value } of this.#store.all<VaultRow>(
        'SELECT key, value FROM vault WHERE kind = ?',
        this.#kind,
      )) {
        if (!this.#rows.has(key)) this.#rows.set(key, this.#format.decode(value))
      }
      this.#complete = true
    }
    return this.#rows
  }

  /** Merges `value` into the row, as another device would. */
  set(key: string, value: T): void {
    this.#absorb(key, value, undefined, null)
  }

  /** Takes in another device's row. Returns whether ours changed. */
  receive({ key, value }: VaultRow, segment: string | null): boolean {
    return this.#absorb(key, this.#format.decode(value), value, segment)
  }

  #absorb(key: string, incoming: T, sent: Uint8Array | undefined, segment: string | null): boolean {
    const [format, before, stored] = [this.#format, this.get(key), this.#stored(key)]
    const value = before === undefined ? incoming : this.#merge(before, incoming)
    const known = format.encode(value)
    const changed = before === undefined || !equal(known, format.encode(before))
    // We cannot merge fields that only a newer Kith knows, so they are copied, from the published row where there is one.
    const isPublished = segment !== null && equal(known, format.encode(incoming))
    const sources = isPublished ? [sent] : segment === null ? [stored, sent] : [sent, stored]
    const revised = sources.flatMap((source) => (source ? format.revise(source, value) : []))
    const bytes = revised.find((each) => each.length > known.length) ?? known
    const published = isPublished ? segment : null
    if (published === null && stored && equal(bytes, stored)) return false
    this.#store.run('REPLACE INTO vault VALUES (?, ?, ?, ?)', this.#kind, key, published, bytes)
    this.#rows.set(key, value)
    if (changed) this.changed.emit({ key, value })
    return changed
  }

  #stored(key: string): Uint8Array | undefined {
    return this.#store.value<Uint8Array>(
      'SELECT value FROM vault WHERE kind = ? AND key = ?',
      this.#kind,
      key,
    )
  }
}

export class Vault {
  /** Emitted just before `merged`, so that listeners can remove people before any keys are given out. */
  readonly merging = new Emitter<void>()
  /** Another device's changes have been taken in. Emitted inside that transaction. */
  readonly merged = new Emitter<void>()
  readonly #store: Store
  readonly #tables = new Map<string, VaultTable<unknown>['receive']>()

  constructor(store: Store) {
    this.#store = store
  }

  /** Declares a table. A `quiet` one affects nothing else, so another device's change to it emits no `merging` or `merged`. */
  table<T>(kind: string, schema: z.ZodType<T>, merge: Merge<T>, { quiet = false } = {}): VaultTable<T> {
    const table = new VaultTable(this.#store, kind, schema, merge)
    this.#tables.set(kind, (row, segment) => table.receive(row, segment) && !quiet)
    return table
  }

  /** Whether another device that writes this vault has been seen to run 0.1.0, which misreads the newer kinds of row. */
  get hasOldDevice(): boolean {
    return this.#store.setting('old-device') !== null
  }

  set hasOldDevice(has: boolean) {
    this.#store.setSetting('old-device', has ? 'yes' : null)
  }

  receive(row: VaultRow, segment: string | null): boolean {
    const receive = this.#tables.get(row.kind)
    if (receive) return receive(row, segment)
    // A newer Kith wrote this. Keeping it means that our next write does not lose it.
    const verb = segment === null ? 'INSERT OR IGNORE' : 'REPLACE'
    this.#store.run(`${verb} INTO vault VALUES (?, ?, ?, ?)`, row.kind, row.key, segment, row.value)
    return false
  }
}
