/** Blinded items that wait to be passed on. Each gets a random place, and they leave in that order: the shuffle. */
import { randomBytes } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Store } from '../../store/store.ts'
import { ROW_BYTES, type Served, type ServedTallies } from './served.ts'
import type { Placed } from './wire.ts'

const PLACE_BYTES = 16
const SEALED = 'SELECT place, item FROM tally_queue WHERE tally = ? AND sealed = 1 ORDER BY place LIMIT ?'

interface Arrival {
  mark: Uint8Array
  item: Uint8Array
  pseudonym?: Uint8Array
}

export class Queue {
  readonly #store: Store
  readonly #tallies: ServedTallies

  constructor(store: Store, tallies: ServedTallies) {
    this.#store = store
    this.#tallies = tallies
  }

  has(tally: string, mark: Uint8Array): boolean {
    return this.#store.has('SELECT 1 FROM tally_seen WHERE tally = ? AND mark = ?', tally, mark)
  }

  /** Call it in a transaction. What has the same `mark` is taken once, however often it comes. */
  add(served: Served, arrivals: Arrival[], admit?: (arrival: Arrival) => void): void {
    let bytes = 0
    for (const arrival of arrivals) {
      const { mark, item, pseudonym = null } = arrival
      if (this.has(served.id, mark)) continue
      admit?.(arrival)
      this.#store.run('INSERT INTO tally_seen VALUES (?, ?, ?, 1)', served.id, mark, pseudonym)
      this.#store.run(
        'INSERT INTO tally_queue VALUES (?, 0, ?, ?)',
        served.id,
        randomBytes(PLACE_BYTES),
        item,
      )
      bytes += item.length + ROW_BYTES
    }
    this.#tallies.charge(served, bytes)
  }

  /** Fixes what belongs to the batch, so that nothing joins it while it is being sent. */
  seal(tally: string): void {
    this.#store.durably(() => {
      this.#store.run('UPDATE tally_queue SET sealed = 1 WHERE tally = ? AND sealed = 0', tally)
      this.#store.run('UPDATE tally_seen SET waiting = 0 WHERE tally = ? AND waiting', tally)
    })
  }

  /** The whole batch, if it fits one message. */
  whole(tally: string): Placed[] | undefined {
    const items = this.#store.all<Placed>(SEALED, tally, LIMITS.tallyBatch + 1)
    return items.length <= LIMITS.tallyBatch ? items : undefined
  }

  /** An item is deleted only once the next server has it on disk. */
  async send(tally: string, hand: (items: Placed[]) => Promise<unknown>): Promise<void> {
    for (;;) {
      const items = this.#store.all<Placed>(SEALED, tally, LIMITS.tallyBatch)
      const last = items.at(-1)
      if (!last) return
      await hand(items)
      this.#store.run(
        'DELETE FROM tally_queue WHERE tally = ? AND sealed = 1 AND place <= ?',
        tally,
        last.place,
      )
    }
  }
}
