import type { Clock } from '../base/clock.ts'
import { HOUR, LIMITS, MINUTE, SECOND } from '../base/limits.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Peer } from './holders.ts'
import { Lots } from './lots.ts'
import type { Address } from './record.ts'
import type { Records } from './records.ts'

/** Lets the writer reach its other holders first, and bounds how often a lying holder can make us read. */
const SETTLE_MS = 60
/** Holders often leave several at a time. */
const MEND_MS = 2 * SECOND
/** A record is looked at again after as long as it has been quiet, within these. */
export const GAP_MS = { least: 45 * MINUTE, most: 5 * HOUR }
/** So that the cost of a refresh does not grow with the number of friends. */
const LOOKS_PER_REFRESH = 16

interface Watch {
  reaction: () => unknown
  /** No holder may see who looks. */
  hidden: boolean
  /** When its feature last asked for it, on the clock that never goes back. */
  added: number
  /** When it last changed, or else was first watched. */
  changed: number
  looked: number
  /** The last reaction could not fetch all that the record leads to. */
  isUnfinished: boolean
}

/**
 * The records that this device follows, and what to do when one changes. A holder's word only ever causes a read.
 * Holders tell of most changes at once, and a look now and then finds what they missed.
 */
export class Watches {
  readonly #records: Records
  readonly #tasks: Tasks
  readonly #clock: Clock
  readonly #watches = new Map<Address, Watch>()
  readonly #due = new Set<Address>()
  readonly #orphans = new Set<Address>()
  readonly #mendSoon: () => void
  #enabled = false

  constructor(records: Records, tasks: Tasks, clock: Clock) {
    this.#records = records
    this.#tasks = tasks
    this.#clock = clock
    this.#mendSoon = tasks.debounced('watching again', MEND_MS, () => {
      const addresses = [...this.#orphans].filter((address) => !this.#isWatched(address))
      this.#orphans.clear()
      return this.#look(addresses)
    })
  }

  /** Only a node that keeps itself up to date watches anything. */
  get enabled(): boolean {
    return this.#enabled
  }

  enable(): void {
    this.#enabled = true
    this.#records.rememberAgreement()
  }

  has(address: Address): boolean {
    return this.#watches.has(address)
  }

  /** Call it at each read of the record. A watch that is not added again for a whole sync is dropped. */
  add(address: Address, reaction: () => unknown, { hidden = false } = {}): void {
    if (!this.#enabled) return
    const now = this.#clock.now()
    const changed = this.#watches.get(address)?.changed ?? now
    this.#watches.delete(address)
    this.#watches.set(address, {
      reaction,
      hidden,
      changed,
      added: this.#clock.monotonic(),
      looked: now,
      isUnfinished: false,
    })
    if (this.#watches.size > LIMITS.watchesPerPeer) this.remove(this.#watches.keys().next().value ?? address)
  }

  remove(address: Address): void {
    this.#watches.delete(address)
    this.#records.watchers.forget(address)
  }

  /** Has the reaction run again at the record's next look, even if nothing has changed by then. */
  retry(address: Address): void {
    const watch = this.#watches.get(address)
    if (watch) watch.isUnfinished = true
  }

  /** Drops the watches that nothing has asked for since `time`, a monotonic one. */
  prune(time: number): void {
    for (const [address, { added }] of this.#watches) if (added < time) this.#watches.delete(address)
    this.#records.watchers.prune((address) => this.has(address))
  }

  notify(address: Address, holder: Peer): void {
    const watch = this.#watches.get(address)
    if (!watch) return
    watch.changed = this.#clock.now()
    // A forwarded watch fires only once.
    if (watch.hidden) this.#records.watchers.of(address).delete(holder)
    if (this.#due.has(address)) return
    this.#due.add(address)
    this.#tasks.later('following a change', SETTLE_MS, () => {
      this.#due.delete(address)
      this.#records.prefer(address, holder)
      return this.#watches.get(address)?.reaction()
    })
  }

  /** Finds other watchers for the records that had only this one. With `hidden`, also for all that were forwarded. */
  lose({ holder, hidden }: { holder: Peer; hidden: boolean }): void {
    for (const [address, watch] of this.#watches) {
      const watchers = this.#records.watchers.of(address)
      const before = watchers.size
      if (hidden && watch.hidden) watchers.clear()
      else if (!watch.hidden) watchers.delete(holder)
      if (before > 0 && watchers.size === 0) this.#orphans.add(address)
    }
    if (this.#orphans.size > 0) this.#mendSoon()
  }

  /** Looks at the records that nobody watches, and at the few that are most overdue, or with `all` at every one. */
  refresh({ all }: { all: boolean }): Promise<void> {
    const now = this.#clock.now()
    const lateness = ([address, { changed, looked, isUnfinished }]: [Address, Watch]): number => {
      if (all || !this.#isWatched(address)) return Infinity
      const gap = Math.min(Math.max(isUnfinished ? 0 : looked - changed, GAP_MS.least), GAP_MS.most)
      return Math.abs(now - looked) / gap
    }
    const due = Array.from(this.#watches, (entry) => ({ address: entry[0], late: lateness(entry) }))
      .filter(({ late }) => late >= 1)
      .sort((a, b) => b.late - a.late || 0)
    const urgent = due.filter(({ late }) => late === Infinity).length
    return this.#look(due.slice(0, urgent + LOOKS_PER_REFRESH).map(({ address }) => address))
  }

  #isWatched(address: Address): boolean {
    return this.#watches.has(address) && this.#records.watchers.of(address).size > 0
  }

  async #look(addresses: Address[]): Promise<void> {
    // One order for them all, so that among few holders they share a request.
    const lots = new Lots()
    const lookAt = async (address: Address): Promise<void> => {
      const watch = this.#watches.get(address)
      if (!watch) return
      watch.looked = this.#clock.now()
      if (watch.isUnfinished || (await this.#records.differs(address, { hidden: watch.hidden, lots })))
        this.#tasks.run('following a change', watch.reaction)
    }
    await Promise.all(addresses.map(lookAt))
  }
}
