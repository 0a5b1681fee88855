import { z } from 'zod'
import type { Store } from './store.ts'

/** The `local.set` key of the draft that a call sends. It is removed once what it said has been saved. */
export const draft = z.string().max(200).optional()

/** Small texts that stay on this device: drafts and preferences. */
export class Drafts {
  readonly #store: Store
  readonly #sending = new Map<string, Promise<unknown>>()

  constructor(store: Store) {
    this.#store = store
  }

  /** Waits for a draft that is being sent, so that a window which has reloaded does not offer it again. */
  async get(key: string): Promise<string | null> {
    await this.#sending.get(key)
    return this.#store.setting(`app/${key}`)
  }

  set(key: string, value: string | null): void {
    this.#store.setSetting(`app/${key}`, value)
  }

  send<T>(key: string | undefined, work: () => Promise<T>): Promise<T> {
    if (key === undefined) return work()
    const before = this.#store.setting(`app/${key}`)
    const sent = work()
    // The person may have begun the next one meanwhile. A failure to tidy up must not look like a failure to send.
    const tidied = sent
      .then(() => this.#store.setting(`app/${key}`) === before && this.set(key, null))
      .catch(() => undefined)
    const all = Promise.all([this.#sending.get(key), tidied]).then(() => {
      if (this.#sending.get(key) === all) this.#sending.delete(key)
    })
    this.#sending.set(key, all)
    return tidied.then(() => sent)
  }
}
