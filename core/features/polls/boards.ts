import { format } from '../../base/codec.ts'
import { Emitter } from '../../base/events.ts'
import { Part } from '../../base/module.ts'
import type { Operator } from '../../roles/operator.ts'
import { boardOf, noticeOf, readBoard } from '../../roles/tally/board.ts'
import { idOfTally, type Terms } from '../../roles/tally/terms.ts'
import { announcements, type Announcement } from '../../roles/tally/wire.ts'
import type { Services } from './module.ts'

const KEYS = format("copy of a tally's keys", 1, announcements)
const closing = (terms: Terms): string => `closing/${idOfTally(terms)}`

/** What this account has read on the boards of ballots. */
export class Boards extends Part<Services> {
  /** A ballot can now be voted in. */
  readonly ready = new Emitter<void>()

  keys(terms: Terms): Announcement[] | undefined {
    const sql = 'SELECT announcements FROM tally_keys WHERE tally = ?'
    const bytes = this.services.store.value<Uint8Array>(sql, idOfTally(terms))
    return bytes && KEYS.decode(bytes)
  }

  /** Whether the proxy is known to have closed it, or to have been told to. */
  isClosing(terms: Terms): boolean {
    return this.services.store.setting(closing(terms)) !== null
  }

  noteClosing(terms: Terms): void {
    if (this.isClosing(terms)) return
    this.services.store.setSetting(closing(terms), '')
    this.services.events.changed('tallies')
  }

  async pinKeys(terms: Terms, keys: Announcement[]): Promise<void> {
    this.#keep(terms, keys)
    await this.#operator.pin(boardOf(terms), noticeOf(terms, { type: 'keys', announcements: keys }))
  }

  async pull(terms: Terms): Promise<void> {
    const { tallies } = this.services
    if (tallies.known(terms).closed) return
    const notices = await this.#operator.notices(boardOf(terms), () => this.pull(terms))
    const { keys, standing, outcome } = await readBoard(this.services.pool, terms, notices)
    if (keys) this.#keep(terms, keys)
    if (standing?.closed) this.noteClosing(terms)
    const participants = Math.max(standing?.participants ?? 0, tallies.known(terms).participants)
    if (outcome ?? keys) tallies.keep(terms, outcome ?? { closed: false, participants, rows: [], omitted: 0 })
  }

  get #operator(): Operator {
    return this.services.roles.host.operator as Operator
  }

  #keep(terms: Terms, keys: Announcement[]): void {
    const sql = 'INSERT OR IGNORE INTO tally_keys VALUES (?, ?)'
    if (this.services.store.run(sql, idOfTally(terms), KEYS.encode(keys))) this.ready.emit()
  }
}
