import type { Clock } from './clock.ts'
import { toKithError } from './errors.ts'
import { Emitter } from './events.ts'
import { DAY, MINUTE } from './limits.ts'

export type Log = (message: string) => void

/** Work that nobody waits for. Its failures are logged, and `stop` waits until none is left running. */
export class Tasks {
  /** For whoever has a process or a thread of their own to end. */
  readonly stopping = new Emitter<void>()
  readonly log: Log
  readonly #clock: Clock
  readonly #running = new Set<Promise<unknown>>()
  readonly #timers = new Set<() => void>()
  #stopped = false

  constructor(clock: Clock, log: Log) {
    this.#clock = clock
    this.log = log
  }

  get stopped(): boolean {
    return this.#stopped
  }

  run(name: string, work: () => unknown): void {
    if (this.#stopped) return
    this.track(Promise.resolve().then(work)).catch((error: unknown) => {
      if (!this.#stopped) this.log(`${name}: ${toKithError(error).message}`)
    })
  }

  /** Makes `stop` wait for work whose result goes to someone else. */
  track<T>(work: Promise<T>): Promise<T> {
    const done = (): boolean => this.#running.delete(work)
    this.#running.add(work)
    work.then(done, done)
    return work
  }

  later(name: string, ms: number, work: () => unknown): void {
    if (this.#stopped) return
    const cancel = this.#clock.after(ms, () => {
      this.#timers.delete(cancel)
      this.run(name, work)
    })
    this.#timers.add(cancel)
  }

  /** Runs `work` again and again, `pause()` ms after the last run ended. */
  repeat(name: string, pause: () => number, work: () => unknown): void {
    this.later(name, pause(), async () => {
      try {
        await work()
      } finally {
        this.repeat(name, pause, work)
      }
    })
  }

  /** Once a day, and also soon after the start, because a laptop may never stay on for a day. */
  daily(name: string, work: () => unknown): void {
    let runs = 0
    this.repeat(name, () => (runs++ === 0 ? 10 * MINUTE : DAY), work)
  }

  /** A function that has `work` run `ms` later, once however often it is called meanwhile. */
  debounced(name: string, ms: number | (() => number), work: () => unknown): () => void {
    let waiting = false
    return () => {
      if (waiting) return
      waiting = true
      this.later(name, typeof ms === 'number' ? ms : ms(), () => {
        waiting = false
        return work()
      })
    }
  }

  /** Resolves when nothing is running. Timers may start more later. */
  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.allSettled(this.#running)
  }

  async stop(): Promise<void> {
    this.#stopped = true
    this.stopping.emit()
    for (const cancel of this.#timers) cancel()
    await this.idle()
  }
}

/** Runs `work` one at a time. Callers who arrive during a run share the next, so each gets a run begun after its call. */
export function coalesced<T>(work: () => Promise<T>): () => Promise<T> {
  let last: Promise<unknown> = Promise.resolve()
  let next: Promise<T> | undefined
  return () => {
    if (!next) {
      next = last.then(() => {
        next = undefined
        return work()
      })
      last = next.catch(() => undefined)
    }
    return next
  }
}
