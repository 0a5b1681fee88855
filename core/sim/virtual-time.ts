import { clockOn, systemClock, type Clock } from '../base/clock.ts'

/** How often, in real time, the process is checked for work. libp2p's own 1 ms timers fire in between. */
const CHECK_MS = 2
/** The first skip after any work. Each further one doubles, so a time-out takes several quiet checks in a row. */
const FIRST_SKIP_MS = 50
/** What Node lists while work is queued, a file is being read, or a thread or another program owes an answer. */
export const WORK = /^(Immediate|FSReq|FileHandle|CloseReq|MessagePort|ProcessWrap)/

interface Timer {
  due: number
  task: () => void
  awaited: boolean
}

/**
 * Time that stands still while anything is running, so a busy machine cannot cause a time-out. When nothing is, it
 * skips ahead if somebody is waiting on a timer, and otherwise passes at the real pace.
 */
export class VirtualTime {
  readonly clock: Clock = clockOn({
    // The time of day also moves during work, so that things done in turn are dated in turn.
    now: () => systemClock.now() + Math.floor(this.#elapsed),
    monotonic: () => this.#elapsed,
    after: (ms, task, options) => {
      const timer = { due: this.#elapsed + ms, task, awaited: options?.awaited ?? false }
      if (!this.#stopped) this.#timers.add(timer)
      // No time has to pass for this one, so it does not wait for quiet.
      if (ms <= 0) setImmediate(() => this.#fire(timer))
      this.#watch()
      return () => this.#timers.delete(timer)
    },
  })
  readonly #timers = new Set<Timer>()
  readonly #progress: () => number
  #elapsed = 0
  #lastProgress = 0
  #skip = FIRST_SKIP_MS
  #watching = false
  #stopped = false

  /** `progress` is a number that changes whenever work is done, such as the count of bytes sent. */
  constructor(progress: () => number = () => 0) {
    this.#progress = progress
  }

  /** No timer fires after this. */
  stop(): void {
    this.#stopped = true
    this.#timers.clear()
  }

  #watch(): void {
    if (this.#watching || this.#timers.size === 0) return
    this.#watching = true
    const check = (): void => {
      this.#watching = false
      this.#watch()
      if (this.#isQuiet()) this.#advance()
      else this.#skip = FIRST_SKIP_MS
    }
    systemClock.after(CHECK_MS, check, { awaited: true })
  }

  #isQuiet(): boolean {
    const before = this.#lastProgress
    this.#lastProgress = this.#progress()
    return before === this.#lastProgress && !process.getActiveResourcesInfo().some((name) => WORK.test(name))
  }

  #advance(): void {
    const timers = [...this.#timers]
    const isAwaited = timers.some(({ awaited }) => awaited)
    const limit = this.#elapsed + (isAwaited ? this.#skip : CHECK_MS)
    const next = timers.reduce((soonest, { due }) => Math.min(soonest, due), limit)
    if (!isAwaited) this.#skip = FIRST_SKIP_MS
    else if (next === limit) this.#skip *= 2
    this.#elapsed = Math.max(this.#elapsed, next)
    for (const timer of timers) if (timer.due <= this.#elapsed) this.#fire(timer)
  }

  #fire(timer: Timer): void {
    if (this.#timers.delete(timer)) timer.task()
  }
}
