import { LRUCache } from 'lru-cache'
import type { Clock } from '../base/clock.ts'
import { toKithError } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { DAY, HOUR, LIMITS, MINUTE } from '../base/limits.ts'
import type { Store } from '../store/store.ts'
import type { Peer } from './holders.ts'

/** However far the clock has jumped since its last reading, no more than this is believed to have passed. */
const LONGEST_STEP_MS = 2 * DAY
/** Clocks that are closer than this agree. */
const TOLERANCE_MS = HOUR / 2
/** No Kith ran before this, so a clock that says so is wrong. */
const EARLIEST = Date.UTC(2026, 0)
const SAVED_EVERY_MS = 10 * MINUTE

/** What this node makes of its clock, which is only a claim. It knows what the clock said before, and what peers say. */
export class SteadyClock {
  /** The clock has come to be doubted, or trusted again. */
  readonly changed = new Emitter<void>()
  readonly #store: Store
  readonly #clock: Clock
  /** How far each peer's clock is ahead of ours. */
  readonly #offsets = new LRUCache<Peer, number>({ max: LIMITS.holders })
  #reading: number
  #steady: number
  /** The last time that peers confirmed, moved on as `steady` has. The true time is hardly any earlier. */
  #floor: number
  #saved = 0

  constructor(store: Store, clock: Clock) {
    this.#store = store
    this.#clock = clock
    const [now, saved] = [clock.now(), store.setting('time')]
    const times = (saved ? JSON.parse(saved) : [now, now, now]) as [number, number, number]
    ;[this.#reading, this.#steady, this.#floor] = times
    this.#floor = Math.max(this.#floor, EARLIEST)
    this.#read()
  }

  /** A time for lifetimes. It never goes back, and falls behind whenever the clock jumps or Kith is off for days. */
  steady(): number {
    this.#read()
    return this.#steady
  }

  /** What the clock says, right or wrong. */
  reading(): number {
    return this.#read()
  }

  /** The time of day to put on things: the clock's, unless that is known to be far behind. */
  now(): number {
    const reading = this.#read()
    // Peers give the time to the nearest minute, and it is better to date something early than late.
    return this.#isBehind ? Math.max(this.#floor, reading + (this.#offset ?? 0) - MINUTE) : reading
  }

  /** How far ahead the clock seems to be, or with a minus sign behind. 0 unless there is reason to doubt it. */
  get errorMs(): number {
    const reading = this.#read()
    const offset = this.#offset
    if (offset) return -offset
    return this.#isBehind ? reading - this.#floor : 0
  }

  /** Whatever is dated after this is surely dated wrongly. `Infinity` while the clock is in doubt. */
  get horizon(): number {
    if (this.errorMs !== 0) return Infinity
    // With nobody to compare with, the clock may be behind by as long as Kith was off.
    return this.#reading + (this.#offset === undefined ? 30 * DAY : TOLERANCE_MS)
  }

  hear(peer: Peer, time: number): void {
    const wasDoubted = this.errorMs !== 0
    if (time < EARLIEST) return
    this.#offsets.set(peer, time - this.#reading)
    if (this.#offset === 0) this.#floor = this.#reading
    if (wasDoubted !== (this.errorMs !== 0)) this.changed.emit()
  }

  save(): void {
    this.#saved = this.#reading
    try {
      this.#store.setSetting('time', JSON.stringify([this.#reading, this.#steady, this.#floor]))
    } catch (error) {
      // Telling the time must not fail on a full disk.
      if (toKithError(error).code !== 'disk-full') throw error
    }
  }

  get #isBehind(): boolean {
    return this.#reading < EARLIEST || this.#reading < this.#floor - 2 * LONGEST_STEP_MS
  }

  /** The median of what peers say, or 0 if at least half of them agree with us. */
  get #offset(): number | undefined {
    const offsets = [...this.#offsets.values()].sort((a, b) => a - b)
    if (offsets.length === 0) return undefined
    const agreeing = offsets.filter((offset) => Math.abs(offset) < TOLERANCE_MS).length
    const median = offsets[offsets.length >> 1] as number
    return 2 * agreeing >= offsets.length || Math.abs(median) < TOLERANCE_MS ? 0 : median
  }

  #read(): number {
    const reading = this.#clock.now()
    const jump = reading - this.#reading
    const step = Math.min(Math.max(jump, 0), LONGEST_STEP_MS)
    // What peers said was measured against the clock as it was before it was set.
    if (Math.abs(jump) > TOLERANCE_MS) this.#offsets.clear()
    this.#reading = reading
    this.#steady += step
    this.#floor += step
    if (Math.abs(reading - this.#saved) > SAVED_EVERY_MS) this.save()
    return reading
  }
}
