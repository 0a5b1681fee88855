import { z } from 'zod'
import type { Clock } from '../base/clock.ts'
import { count, instant } from '../base/codec.ts'
import { Emitter } from '../base/events.ts'
import type { PersonId } from '../identity/id.ts'
import { after, latest, type VaultTable } from '../identity/vault.ts'
import type { Store } from '../store/store.ts'
import type { Services } from './module.ts'

/**
 * What a mark is kept for. A conversation's is a turn, and so is that of where one `ended`. The posts of one author, on
 * a wall or in a group, and the notices have a time.
 */
export type Marked = `${'messages' | 'ended'}/${PersonId}` | `posts/${string}` | 'notices'

/** The latest mark wins, and not the highest, which a clock that once ran ahead could have put out of reach. */
const row = z.object({ mark: count, device: z.string().max(16), at: instant })

/** How far this person has read, on any of their devices. */
export class ReadMarks {
  /** Emitted inside the transaction that moves a mark, whether here or by a merge. */
  readonly moved = new Emitter<{ marked: Marked; mark: number }>()
  readonly #store: Store
  readonly #clock: Clock
  readonly #device: string
  readonly #marks: VaultTable<z.infer<typeof row>>
  /** Since when marks have been kept. 0.1.0 kept none. */
  readonly #begun: VaultTable<number>

  constructor({ store, vault, network, clock }: Services) {
    this.#device = network.self.slice(-8)
    this.#store = store
    this.#clock = clock
    this.#marks = vault.table('read', row, latest, { quiet: true })
    this.#begun = vault.table('read-since', count, Math.min, { quiet: true })
    this.#marks.changed.on(({ key, value }) => this.moved.emit({ marked: key as Marked, mark: value.mark }))
  }

  begin(time = this.#clock.now()): void {
    if (this.#begun.get('') === undefined) this.#begun.set('', time)
  }

  get(marked: Marked): number {
    return this.#marks.get(marked)?.mark ?? -1
  }

  /** Whether something that has just arrived was read on another device. This one cannot have read it before it came. */
  covers(marked: Marked, place: number): boolean {
    const found = this.#marks.get(marked)
    return found !== undefined && found.device !== this.#device && place <= found.mark
  }

  move(marked: Marked, mark: number): void {
    const at = after(this.#marks.get(marked), this.#clock.now())
    this.#marks.set(marked, { mark: Math.max(0, mark), device: this.#device, at })
  }

  /** Whether this device was restored after `time`, so that another may have shown what happened then. */
  isBeforeRestore(time: number): boolean {
    return time < Number(this.#store.setting('restored'))
  }

  /** What happened before marks were kept counts, on a restored device, as seen on another. */
  isNews(time: number): boolean {
    return !this.isBeforeRestore(time) || time >= (this.#begun.get('') ?? Infinity)
  }
}
