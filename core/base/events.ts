/** What has changed, coarsely: enough for a screen to know what to ask for again. */
export type Topic =
  | 'status'
  | 'people'
  | 'feed'
  | 'threads'
  | 'messages'
  | 'notices'
  | 'groups'
  | 'archives'
  | 'tallies'
  | 'matching'
  | 'bookmarks'

export type NoticeKind =
  | 'friend'
  | 'request'
  | 'comment'
  | 'reply'
  | 'reaction'
  | 'mention'
  | 'group'
  | 'applicant'
  | 'message'
  | 'post'
  | 'chat'
  | 'introduction'
  | 'event'
  | 'event-changed'
  | 'event-cancelled'
  | 'reminder'
  | 'admin'
  | 'last-admin'
  | 'group-deleted'
  | 'poll-stranded'
  | 'retired'
  | 'account-deleted'

export type KithEvent =
  | { type: 'changed'; topic: Topic }
  /** A post has been opened on this device for the first time. */
  | { type: 'post'; id: string; author: string; history: boolean }
  /** `done` of `total` documents have reached an index server. Of `asked` words, only `encrypted` were not cached. */
  | { type: 'indexing'; name: string; done: number; total: number; asked: number; encrypted: number }
  /** How far the building of a directory has come. */
  | { type: 'directory'; name: string; phase: 'reading' | 'encrypting' | 'sending'; percent: number }
  /** `done` of `total` posts of a download have been brought in. */
  | { type: 'importing'; done: number; total: number }
  /** The piece `done` of the `total` in an attachment has been read. */
  | { type: 'fetching'; id: string; done: number; total: number }
  /** Something worth a desktop notification. `name` is who did it, and `space` the group, chat or conversation. */
  | {
      type: 'notice'
      id: string
      kind: NoticeKind
      person: string
      name: string
      post: string | null
      space: string | null
    }

export class Emitter<T> {
  readonly #listeners = new Set<(value: T) => void>()

  /** Returns a function that stops listening. */
  on(listener: (value: T) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  emit(value: T): void {
    for (const listener of this.#listeners) listener(value)
  }
}

export class Events extends Emitter<KithEvent> {
  readonly #topics = new Set<Topic>()

  /** Announced once the current work, and so its transaction, is over. A burst becomes one event. */
  changed(...topics: Topic[]): void {
    if (this.#topics.size === 0) {
      setImmediate(() => {
        const burst = [...this.#topics]
        this.#topics.clear()
        for (const topic of burst) this.emit({ type: 'changed', topic })
      })
    }
    for (const topic of topics) this.#topics.add(topic)
  }

  announce(event: KithEvent): void {
    queueMicrotask(() => this.emit(event))
  }
}
