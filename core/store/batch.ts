import type { Clock } from '../base/clock.ts'
import type { Store } from './store.ts'

/** Writes are gathered only while at least this many tasks run. With fewer, the delay would save too few commits. */
const CROWD = 16
const GATHER_MS = 25

interface Waiting {
  work: () => void
  done: PromiseWithResolvers<void>
}

/**
 * Lets the writes of a large refresh share commits. Each commit encrypts every page that it touched, so thousands of
 * small ones would encrypt the same pages over and over, and slow down the opening of posts.
 */
export class Batch {
  readonly #store: Store
  readonly #clock: Clock
  #tasks = 0
  #waiting: Waiting[] = []

  constructor(store: Store, clock: Clock) {
    this.#store = store
    this.#clock = clock
  }

  /** Counts `task` as under way while it runs. */
  async during(task: () => Promise<void>): Promise<void> {
    this.#tasks++
    try {
      await task()
    } finally {
      this.#tasks--
    }
  }

  /** Runs `work` all or nothing, at once or within a moment, and resolves when it is committed. */
  async write(work: () => void): Promise<void> {
    if (this.#tasks < CROWD) return this.#store.transaction(work)
    const done = Promise.withResolvers<void>()
    if (this.#waiting.push({ work, done }) === 1)
      this.#clock.after(GATHER_MS, () => this.#commit(), { awaited: true })
    return done.promise
  }

  #commit(): void {
    const [store, waiting] = [this.#store, this.#waiting]
    this.#waiting = []
    try {
      store.transaction(() => waiting.forEach((each) => this.#attempt(each)))
      for (const { done } of waiting) done.resolve()
    } catch (error) {
      for (const { done } of waiting) done.reject(error)
    }
  }

  /** One write's failure undoes only that write. */
  #attempt({ work, done }: Waiting): void {
    const store = this.#store
    store.run('SAVEPOINT one')
    try {
      work()
    } catch (error) {
      done.reject(error)
      store.run('ROLLBACK TO one')
      store.rolledBack.emit()
    }
    store.run('RELEASE one')
  }
}
