import { KithError } from '../base/errors.ts'
import { LIMITS } from '../base/limits.ts'
import type { Store } from '../store/store.ts'

/** Stands in for the address range of whoever shows the friends' pass. All friends share this one account. */
export const FRIENDS = 'friends'

interface Terms {
  /** Throws if nothing more may be stored for this range. Otherwise returns how many bytes it may have. */
  allow(range: string): number
  freeDisk(): number
}

/** The disk that roles use for others, counted in all and for each address range. */
export class Quota {
  readonly #store: Store
  readonly #terms: Terms

  constructor(store: Store, terms: Terms) {
    this.#store = store
    this.#terms = terms
  }

  get used(): number {
    return this.#store.number('SELECT sum(bytes) FROM role_usage')
  }

  /** Adds to what `item` takes up, or with a negative size gives some back. Call it in the transaction that stores it. */
  charge(item: string, range: string, bytes: number): void {
    if (bytes > 0) this.requireRoom(range, bytes)
    const sql =
      'INSERT INTO role_usage VALUES (?, ?, max(0, ?)) ON CONFLICT DO UPDATE SET bytes = max(0, bytes + ?)'
    this.#store.run(sql, item, range, bytes, bytes)
  }

  /** Never fails, because giving room back must work on a full disk too. */
  shrink(item: string, bytes: number): void {
    this.#store.run('UPDATE role_usage SET bytes = min(bytes, ?) WHERE item = ?', bytes, item)
  }

  release(item: string): void {
    this.#store.run('DELETE FROM role_usage WHERE item = ?', item)
  }

  requireRoom(range: string, bytes: number): void {
    const ofRange = this.#store.number('SELECT sum(bytes) FROM role_usage WHERE range = ?', range)
    if (
      ofRange + bytes > this.#terms.allow(range) ||
      this.used + bytes > LIMITS.roleBytes ||
      // What friends did not ask the owner's leave for takes at most a tenth of the disk that would be free without it.
      (range === FRIENDS && 10 * (ofRange + bytes) > this.#terms.freeDisk() + ofRange)
    )
      throw new KithError('no-room', 'It has no more room.')
  }
}
