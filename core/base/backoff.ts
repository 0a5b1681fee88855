import type { Clock } from './clock.ts'

const GROWTH = 3

/** Says when to try something again: at once the first time, and then after ever longer gaps. */
export class Backoff {
  readonly #clock: Clock
  readonly #firstMs: number
  readonly #longestMs: number
  #gapMs = 0
  #tried = 0

  constructor(clock: Clock, firstMs: number, longestMs: number) {
    this.#clock = clock
    this.#firstMs = firstMs
    this.#longestMs = longestMs
  }

  /** Whether a try is due. If so, it counts as made. */
  take(): boolean {
    const now = this.#clock.now()
    // A clock that was set back must not put the next try off.
    if (Math.abs(now - this.#tried) < this.#gapMs) return false
    this.#tried = now
    this.#gapMs = Math.min(this.#gapMs * GROWTH || this.#firstMs, this.#longestMs)
    return true
  }

  reset(): void {
    this.#gapMs = 0
  }
}
