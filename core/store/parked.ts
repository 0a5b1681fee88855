import { getOrCreate } from '../base/collections.ts'
import { KithError } from '../base/errors.ts'
import type { Events } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import type { Store } from './store.ts'

/** Where something came from: the kind of space, and which one of them. */
export type Place = [space: 'wall' | 'channel' | 'group' | 'sequel', name: string]

/** Each item counts as at least this many bytes, so the limit on bytes also bounds the number of items. */
const LEAST_BYTES = 1024

/** Thrown for a kind of thing that this version has never heard of. */
export function unknownKind(): KithError {
  return new KithError('unknown-version', 'That was made by a newer Kith. Update Kith to read it.')
}

/** Keeps items that only a newer Kith can read, and tries them again once after each start, in case Kith has been updated. */
export class Parked {
  readonly #store: Store
  readonly #events: Events
  readonly #replayed = new Set<string>()
  readonly #used = new Map<string, number>()

  constructor(store: Store, events: Events) {
    this.#store = store
    this.#events = events
    store.rolledBack.on(() => this.learned())
  }

  get count(): number {
    return this.#store.number('SELECT count(*) FROM parked')
  }

  /**
   * Runs `read`, and parks `bytes` if they turn out to be too new. Any other `KithError` drops them. Returns false if
   * they were too new. Call it inside a transaction.
   */
  attempt(place: Place, id: string, bytes: Uint8Array, read: () => void): boolean {
    try {
      read()
    } catch (error) {
      if (!(error instanceof KithError) || error.code === 'profile-damaged') throw error
      if (error.code !== 'unknown-version') return true
      this.park(place, id, bytes)
      return false
    }
    return true
  }

  park(place: Place, id: string, bytes: Uint8Array): void {
    const sql = 'SELECT sum(max(length(bytes), ?)) FROM parked WHERE space = ? AND place = ?'
    const used = getOrCreate(this.#used, place.join(), () => this.#store.number(sql, LEAST_BYTES, ...place))
    if (used > LIMITS.parkedBytes) return
    if (this.#store.run('INSERT OR IGNORE INTO parked VALUES (?, ?, ?, ?)', ...place, id, bytes) === 0) return
    this.#used.set(place.join(), used + Math.max(bytes.length, LEAST_BYTES))
    this.#events.changed('status')
  }

  /** Tries again what is parked for `place`, in the order in which it came, unless this run already has. */
  replay(place: Place, read: (bytes: Uint8Array, id: string) => void): void {
    if (this.#replayed.has(place.join())) return
    const sql = 'SELECT id, bytes FROM parked WHERE space = ? AND place = ? ORDER BY rowid'
    const rows = this.#store.all<{ id: string; bytes: Uint8Array }>(sql, ...place)
    this.#replayed.add(place.join())
    if (rows.length === 0) return
    this.#store.transaction(() => {
      this.forget(place)
      for (const { id, bytes } of rows) this.attempt(place, id, bytes, () => read(bytes, id))
    })
  }

  /** A further kind can be read now, so everything is worth another try. */
  learned(): void {
    this.#replayed.clear()
    this.#used.clear()
  }

  forget(place: Place): void {
    this.#used.delete(place.join())
    if (this.#store.run('DELETE FROM parked WHERE space = ? AND place = ?', ...place) > 0)
      this.#events.changed('status')
  }
}
