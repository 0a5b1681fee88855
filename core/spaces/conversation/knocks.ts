/**
 * Someone with many friends does not watch every conversation. They watch one mailbox, their door, and a friend who
 * writes to them knocks there, at most once a week.
 */
import { z } from 'zod'
import { format, instant } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { DAY } from '../../base/limits.ts'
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
    const { store, keyring } = services
    keyring.introduced.on(({ person, keep, knocking }) => {
      if (!keep || !knocking) return void store.run('DELETE FROM knockers WHERE person = ?', person)
      store.run(
        `INSERT INTO knockers (person, door) VALUES (?, ?) ON CONFLICT DO UPDATE SET
           door = excluded.door, knocked = iif(door IS excluded.door, knocked, 0)`,
        ...[person, knocking.isAsked ? doorOf(keep.secret) : null],
      )
    })
  }

  /** Knocks at the door of `person`, if they may not be watching. Call it inside a transaction. */
  knock(person: PersonId): void {
    const { store, mail, friendships, clock } = this.services
    const sql = `UPDATE knockers SET knocked = ? WHERE person = ? AND door NOT NULL AND abs(? - knocked) > ?
                 RETURNING door`
    const [at, agreement] = [clock.now(), friendships.table.get(person)?.agreement]
    const door = store.value<Uint8Array>(sql, at, person, at, KNOCK_EVERY_MS)
    if (door && agreement) mail.send(mailboxOf(door, agreement), { at })
  }

  /** Whether `person` would knock before writing, so that their conversation needs no watch. */
  wouldKnock(person: PersonId): boolean {
    const { store, clock } = this.services
    const sql = `SELECT 1 FROM knockers JOIN key_files USING (person)
                 WHERE person = ? AND asks_knock AND ? - heard > ?`
    return store.has(sql, person, clock.now(), WATCHED_MS)
  }

  /** Reads our door, and calls `onKnock` for each friend who has knocked, now and whenever one does later. */
  async listen(onKnock: (person: PersonId) => Promise<void>): Promise<void> {
    const { identity, store, mail, audiences, watches, clock } = this.services
    if (!watches.enabled || !store.has('SELECT 1 FROM key_files WHERE asks_knock LIMIT 1')) return
    const door = doorOf(identity.keeping(audiences.roster.unfriendings).secret)
    const callers = new Set<PersonId>()
    await mail.pull(mailboxOf(door, identity.agreer.publicKey), {
      receive({ author }) {
        if (store.run('UPDATE knockers SET heard = ? WHERE person = ?', clock.now(), author))
          callers.add(author)
      },
      onChange: () => this.listen(onKnock),
    })
    await Promise.all(Array.from(callers, onKnock))
  }
}
