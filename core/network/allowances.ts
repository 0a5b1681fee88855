import { LRUCache } from 'lru-cache'
import type { Clock } from '../base/clock.ts'
import { SECOND } from '../base/limits.ts'

/** A token bucket for each address range. It outlives a connection, so dialling again earns nothing. */
export class Allowances {
  readonly #buckets = new LRUCache<string, { left: number; at: number }>({
    maxSize: 10_000,
    sizeCalculation: () => 1,
  })
  readonly #rate: { perSecond: number; burst: number }
  readonly #clock: Clock

  constructor(rate: { perSecond: number; burst: number }, clock: Clock) {
    this.#rate = rate
    this.#clock = clock
  }

  spend(range: string, cost: number): boolean {
    const [{ perSecond, burst }, now] = [this.#rate, this.#clock.now()]
    const { left, at } = this.#buckets.get(range) ?? { left: burst, at: now }
    const available = Math.min(burst, left + (Math.max(0, now - at) / SECOND) * perSecond)
    const allowed = cost <= available
    this.#buckets.set(range, { left: allowed ? available - cost : available, at: now })
    return allowed
  }
}
