/** Deliveries that failed. Slow ones are kept on disk, or every command would wait for the same helper again. */
import type { Clock } from '../../base/clock.ts'
import { MINUTE, SECOND } from '../../base/limits.ts'
import type { Store } from '../../store/store.ts'

/** A failure that took this long is slow. Its helper then has this long to show that it is back. */
export const SLOW_MS = 3 * SECOND
const SLOW_REST_MS = 5 * MINUTE

export interface Setback {
  /** What could not be delivered. */
  wanted: string
  message: string
  isSlow: boolean
  restUntil: number
}

export class Setbacks {
  readonly #store: Store
  readonly #clock: Clock
  readonly #known = new Map<string, Setback>()

  constructor({ store, clock }: { store: Store; clock: Clock }) {
    this.#store = store
    this.#clock = clock
  }

  get(key: string): Setback | undefined {
    const [until, wanted] = this.#store.setting(`archive-setback/${key}`)?.split(' ') ?? []
    const message = 'A helper did not answer in time.'
    return (
      this.#known.get(key) ??
      (wanted ? { wanted, message, isSlow: true, restUntil: Number(until) } : undefined)
    )
  }

  /** A clock that was set back must not stretch a rest. */
  rests({ restUntil }: Setback): boolean {
    const left = restUntil - this.#clock.now()
    return left > 0 && left <= SLOW_REST_MS
  }

  note(key: string, wanted: string, message: string, tookMs: number): void {
    const isSlow = tookMs >= SLOW_MS
    const restUntil = this.#clock.now() + (isSlow ? SLOW_REST_MS : 10 * tookMs)
    this.#known.set(key, { wanted, message, isSlow, restUntil })
    this.#store.setSetting(`archive-setback/${key}`, isSlow ? `${restUntil} ${wanted}` : null)
  }

  clear(key: string): void {
    this.#known.delete(key)
    this.#store.setSetting(`archive-setback/${key}`, null)
  }
}
