import { z } from 'zod'
import { count, instant } from '../base/codec.ts'
import { Emitter } from '../base/events.ts'
import { Part } from '../base/module.ts'
import type { PersonId } from '../identity/id.ts'
import { after, latest } from '../identity/vault.ts'
import type { Services } from './module.ts'

/**
 * What a read mark belongs to. For `messages` it is the turn of the last message read, and for `ended` that of the
 * last one before an unfriending. For an author's `posts` in one space, and for `notices`, it is a time.
 */
export type Marked = `ended/${PersonId}` | `${'messages' | 'posts'}/${string}` | 'notices'

/** One author's posts in one space share a mark. The author's own wall is left unnamed. */
export const postsMark = (author: PersonId, space: string): Marked =>
  `posts/${author}/${space === author ? '' : space}`
/** The same, as SQL over the columns `author` and `space`. */
export const POSTS_MARK = "'posts/' || author || '/' || iif(space = author, '', space)"

/** The mark that was set last wins. If the highest did, one from a clock that ran ahead could never be replaced. */
const row = z.object({ mark: count, device: z.string().max(16), at: instant })

/** How far this person has read, on any of their devices. */
export class ReadMarks extends Part<Services> {
  /** Emitted inside the transaction that moves a mark, whether here or by a merge. */
  readonly moved = new Emitter<{ marked: Marked; mark: number }>()
  readonly #device = this.services.network.self.slice(-8)
  readonly #marks = this.services.vault.table('read', row, latest, { quiet: true })
  /** Since when marks have been kept. 0.1.0 kept none. */
  readonly #begun = this.services.vault.table('read-since', count, Math.min, { quiet: true })

  constructor(services: Services) {
    super(services)
    this.#marks.changed.on(({ key, value }) => this.moved.emit({ marked: key as Marked, mark: value.mark }))
  }

  begin(time = this.services.clock.now()): void {
    if (this.#begun.get('') === undefined) this.#begun.set('', time)
  }

  get(marked: Marked): number {
    return this.#marks.get(marked)?.mark ?? -1
  }

  /** Whether something that has just arrived was already read on another device. This device's own marks do not count. */
  covers(marked: Marked, place: number): boolean {
    const found = this.#marks.get(marked)
    return found !== undefined && found.device !== this.#device && place <= found.mark
  }

  move(marked: Marked, mark: number): void {
    const at = after(this.#marks.get(marked), this.services.clock.now())
    this.#marks.set(marked, { mark: Math.max(0, mark), device: this.#device, at })
  }

  /** Whether this device was restored after `time`, so that another may have shown what happened then. */
  isBeforeRestore(time: number): boolean {
    return time < Number(this.services.store.setting('restored'))
  }

  /**
   * Whether something from `time` may be shown as unread. On a restored device, whatever is older than the first read
   * marks is assumed to have been read on another.
   */
  isNews(time: number): boolean {
    return !this.isBeforeRestore(time) || time >= (this.#begun.get('') ?? Infinity)
  }
}
