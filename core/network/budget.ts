import { Emitter } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import type { Store } from '../store/store.ts'

const MEGABYTE = 2 ** 20

/** How much disk this node gives to what is not its own. */
export class Budget {
  readonly changed = new Emitter<void>()
  /** What is free on the disk just now. */
  readonly freeDisk: () => number
  readonly #store: Store
  #bytes: number

  constructor(store: Store, freeDisk: () => number) {
    this.#store = store
    this.freeDisk = freeDisk
    this.#bytes = Number(store.setting('budget') ?? this.suggested)
  }

  get bytes(): number {
    return this.#bytes
  }

  set bytes(bytes: number) {
    this.#store.setSetting('budget', String(bytes))
    this.#bytes = bytes
    this.changed.emit()
  }

  /** A tenth of the disk that would be free if nothing were held. */
  get suggested(): number {
    const tenth = (this.freeDisk() + this.#store.number('SELECT sum(size) FROM held')) / 10
    const bytes = Math.min(Math.max(tenth, LIMITS.leastBudgetBytes), LIMITS.budgetBytes)
    return MEGABYTE * Math.floor(bytes / MEGABYTE)
  }

  /** For records held for the network. */
  get held(): number {
    return this.#bytes - this.cache
  }

  /** What words may take when the share for holding is used up. They come before half of the cache. */
  get words(): number {
    return this.held + Math.floor(this.cache / 2)
  }

  /** For other people's photos and files that were opened here. */
  get cache(): number {
    return Math.floor(this.#bytes / 4)
  }
}
