/**
 * Someone with many friends does not watch every conversation. They watch one mailbox, their door, and a friend who
 * writes to them knocks there, at most once a week.
 */
import { z } from 'zod'
import { format, instant } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { DAY, SECOND } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { sealed, type Mailbox } from '../../mail/mailbox.ts'
import type { Services } from '../module.ts'

const KNOCK = format('knock', 1, z.object({ at: instant }))
const KNOCK_EVERY_MS = 7 * DAY
/** Longer than a friend goes without knocking, however late we heard them. */
const WATCHED_MS = 2 * KNOCK_EVERY_MS

/** `keep` is a secret that only friends have: each unfriending changes it. */
const doorOf = (keep: Uint8Array): Uint8Array => derive(keep, 'door')

/** All of a person's friends can fetch the door, so a knock is sealed, and holders do not see who leaves it. */
const mailboxOf = (door: Uint8Array, owner: Uint8Array): Mailbox<{ at: number }> => ({
  ...sealed(door, KNOCK, owner),
  hidden: true,
})

export class Knocks extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { store, keyring, tasks } = services
    const publishSoon = tasks.debounced('knocking', SECOND, () => services.publisher.publish())
    keyring.introduced.on(({ person, keep, knocking }) => {
      store.run(
        `INSERT INTO knockers (person, knocks, door) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET
           knocks = excluded.knocks, door = excluded.door, knocked = iif(door IS excluded.door, knocked, 0)`,
        ...[person, Number(!!knocking), keep && knocking?.isAsked ? doorOf(keep.secret) : null],
      )
      // What we wrote before we knew of this door has not been announced.
      if (this.#knockIfDue(person)) publishSoon()
    })
  }

  /** Knocks at the door of `person`, if they may not be watching. Call it inside a transaction. */
  knock(person: PersonId): void {
    this.#note(person, 'wrote')
    this.#knockIfDue(person)
  }

  /** Whether `person` would knock before writing, so that their conversation needs no watch. */
  wouldKnock(person: PersonId): boolean {
    const { store, clock } = this.services
    const sql = `SELECT 1 FROM knockers JOIN key_files USING (person)
                 WHERE person = ? AND knocks AND asks_knock AND ? - heard > ?`
    return store.has(sql, person, clock.now(), WATCHED_MS)
  }

  /** Reads our door, and calls `onKnock` for each friend who has knocked, now and whenever one does later. */
  async listen(onKnock: (person: PersonId) => Promise<void>): Promise<void> {
    const { identity, store, mail, audiences, friendships, watches } = this.services
    if (!watches.enabled || !store.has('SELECT 1 FROM key_files WHERE asks_knock LIMIT 1')) return
    const callers = new Set<PersonId>()
    const receive = ({ author }: { author: PersonId }): void => {
      if (!friendships.table.get(author)) return
      this.#note(author, 'heard')
      callers.add(author)
    }
    // A friend who has not yet read of our last unfriending still knocks at the door from before it.
    const { unfriendings } = audiences.roster
    const doors = [unfriendings, unfriendings - 1]
      .filter((count) => count >= 0)
      .map((count) => doorOf(identity.keeping(count).secret))
    const onChange = (): Promise<void> => this.listen(onKnock)
    await Promise.all(
      doors.map((door) => mail.pull(mailboxOf(door, identity.agreer.publicKey), { receive, onChange })),
    )
    await Promise.all(Array.from(callers, onKnock))
  }

  #note(person: PersonId, time: 'wrote' | 'heard'): void {
    const sql = `INSERT INTO knockers (person, ${time}) VALUES (?, ?) ON CONFLICT DO UPDATE SET ${time} = excluded.${time}`
    this.services.store.run(sql, person, this.services.clock.now())
  }

  /** Returns whether it knocked. What was written over a day ago has been found by the friend's daily sync. */
  #knockIfDue(person: PersonId): boolean {
    const { store, mail, friendships, clock } = this.services
    const [at, agreement] = [clock.now(), friendships.table.get(person)?.agreement]
    if (!agreement) return false
    const sql = `UPDATE knockers SET knocked = ? WHERE person = ? AND door NOT NULL
                 AND abs(wrote - knocked) > ? AND abs(? - wrote) < ? RETURNING door`
    const door = store.value<Uint8Array>(sql, at, person, KNOCK_EVERY_MS, at, DAY)
    if (door) mail.send(mailboxOf(door, agreement), { at })
    return door !== undefined
  }
}
