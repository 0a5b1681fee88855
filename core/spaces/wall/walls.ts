import { setImmediate } from 'node:timers/promises'
import { unlessRefused } from '../../base/errors.ts'
import { DAY } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Reading } from '../../network/reading.ts'
import { isLast, type DhtRecord } from '../../network/record.ts'
import { decodePage, headAddress, saysDeleted } from './head.ts'
import type { Services } from './module.ts'

/** The questions for so many walls leave before the others are prepared, so that preparing overlaps with waiting. */
const FIRST_WAVE = 50

interface Wall {
  head: string | null
  keys_head: string | null
  keys_checked: number
  keys: string | null
}

/** One pull of one wall, in two steps, so that a feed can show every wall before it double-checks any. */
export interface Visit {
  head: Reading
  /** Opens what the first answers bring. */
  show(): Promise<void>
  /** Asks until several holders agree, and opens anything newer. */
  confirm(): Promise<void>
}

/** Pulls walls: the head, the key file when it may have changed, and any new pages. */
export class Walls extends Part<Services> {
  /** Pulls these walls all at once. `onShown` is called when every first answer has been opened, before the reads that confirm them. */
  async pull(authors: PersonId[], onShown?: () => void): Promise<void> {
    const { watches, people } = this.services
    const show = async (author: PersonId, rank: number): Promise<Visit> => {
      if (rank >= FIRST_WAVE) await setImmediate()
      const watch = watches.enabled && people.follows(author)
      if (watch) watches.add(headAddress(author), () => people.follows(author) && this.pull([author]))
      const visit = this.visit(author, { watch })
      await visit.show()
      return visit
    }
    const wanted = this.likeliestFirst(authors.filter((author) => !people.contact(author).blocked))
    const visits = await Promise.all(wanted.map(show))
    onShown?.()
    await Promise.all(visits.map((visit) => visit.confirm()))
  }

  /** Looks whether someone whom we do not follow has retired, and takes in nothing else of theirs. `undefined` if no peer answered. */
  async checkRetired(person: PersonId): Promise<boolean | undefined> {
    const { records, retirements } = this.services
    const reading = records.read(headAddress(person), {})
    const head = await reading.confirm()
    if (isLast(head)) retirements.note(person, { deleted: saysDeleted(head) })
    return isLast(head) || (reading.answered ? false : undefined)
  }

  /** Those who posted most recently come first, as they are the likeliest to have posted again. */
  likeliestFirst(authors: PersonId[]): PersonId[] {
    const rows = this.services.store.all<{ author: string; active: number }>(
      'SELECT author, active FROM walls',
    )
    const active = new Map(rows.map((row) => [row.author, row.active]))
    return authors.toSorted((a, b) => (active.get(b) ?? 0) - (active.get(a) ?? 0))
  }

  /** Whether the place of our keys has changed since the last visit, as it does when an invite completes. */
  lacksKeys(author: PersonId): boolean {
    return this.#wall(author).keys_head?.startsWith(this.services.keyring.address(author)) === false
  }

  visit(author: PersonId, { watch }: { watch: boolean }): Visit {
    const { identity, batch, records, watches, keyring, clock } = this.services
    // Our own head is kept at once, because publishing builds on our copy of it.
    const head = records.read(headAddress(author), author === identity.id ? { watch } : { watch, batch })
    const keysAddress = author === identity.id ? undefined : keyring.address(author)
    // The key file is read again whenever the head has changed, and once a day in case holders misled us.
    const checkOf = (record: DhtRecord | undefined): string => `${keysAddress} ${record?.tag}`
    const keysDue = (record: DhtRecord | undefined): boolean => {
      const wall = this.#wall(author)
      return wall.keys_head !== checkOf(record) || Math.abs(clock.now() - wall.keys_checked) > DAY
    }
    const readKeys = async (step: 'first' | 'confirm'): Promise<boolean> => {
      if (!keysAddress) return false
      const reading = records.read(keysAddress, { batch })
      return (await this.#takeKeys(author, await reading[step]())) && reading.answered
    }
    return {
      head,
      show: () =>
        batch.during(async () => {
          // On a first visit nothing opens without the key file, so it is read beside the head and not after it.
          const firstKeys = this.#wall(author).keys === null ? readKeys('first') : undefined
          const take = (record: DhtRecord | undefined): Promise<unknown> =>
            Promise.all([
              this.#takeHead(author, record, firstKeys),
              !firstKeys && keysDue(record) && readKeys('first'),
            ])
          await Promise.all([head.first().then(take), firstKeys])
        }),
      confirm: () =>
        batch.during(async () => {
          const record = await head.confirm()
          if (keysDue(record) && (await readKeys('confirm'))) {
            await batch.write(() => {
              this.#note(author, 'keys_head', checkOf(record))
              this.#note(author, 'keys_checked', clock.now())
            })
          }
          await this.#takeHead(author, record)
          if (this.services.retirements.of(author)) return
          const lacksPages = record !== undefined && record.tag !== this.#wall(author).head
          if (lacksPages || (keysAddress && keysDue(record))) watches.retry(headAddress(author))
        }),
    }
  }

  #wall(author: PersonId): Wall {
    const { store } = this.services
    const wall = store.get<Wall>(
      'SELECT head, keys_head, keys_checked, keys FROM walls WHERE author = ?',
      author,
    )
    return wall ?? { head: null, keys_head: null, keys_checked: 0, keys: null }
  }

  #note<Column extends keyof Wall>(author: PersonId, column: Column, value: Wall[Column]): void {
    const sql = `INSERT INTO walls (author, ${column}) VALUES (?, ?) ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`
    this.services.store.run(sql, author, value)
  }

  /** Resolves to whether every key of the file is now here. */
  async #takeKeys(author: PersonId, record: DhtRecord | undefined): Promise<boolean> {
    const { batch, keyring, opener, retirements } = this.services
    if (record?.kind !== 'slot' || retirements.of(author)) return false
    if (record.tag === this.#wall(author).keys) return true
    const whole = await keyring.absorb(author, record)
    await Promise.all([
      whole && batch.write(() => this.#note(author, 'keys', record.tag)),
      opener.open(author),
    ])
    return whole
  }

  /** Keeps its envelopes at once, but tries them only when `keysRead` has resolved. */
  async #takeHead(
    author: PersonId,
    record: DhtRecord | undefined,
    keysRead?: Promise<unknown>,
  ): Promise<void> {
    const { identity, batch, pages, opener, retirements } = this.services
    if (isLast(record)) retirements.note(author, { deleted: saysDeleted(record) })
    // Our own last head is still read, because a rescue on a restored device needs the posts.
    if (author !== identity.id && retirements.of(author)) return
    const isNew = record?.kind === 'slot' && record.tag !== this.#wall(author).head
    const head = isNew ? unlessRefused(() => decodePage(record.value)) : undefined
    if (head) await batch.write(() => opener.keep(author, head.envelopes))
    await keysRead
    await opener.open(author)
    if (!head || !record) return
    // Every envelope of a page is fetched, so holders do not see which ones we can open.
    const whole = await pages.fetch(author, head.links, {
      take: ({ envelopes }) => opener.keep(author, envelopes),
      pause: () => opener.open(author),
      keep: author === identity.id ? 'wall' : undefined,
    })
    if (whole) await batch.write(() => this.#note(author, 'head', record.tag))
  }
}
