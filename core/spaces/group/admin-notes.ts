/** Notes from members to the administrator, who may be unable to read the group itself. */
import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { bytes32, count, format } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { sealed, type Mailbox } from '../../mail/mailbox.ts'
import { boxesOf, type GroupId } from './card.ts'
import type { Header } from './header.ts'
import type { Services } from './module.ts'

/** `leave` ends a membership that began at or before header `number`. `boxes` says where epoch `number`'s entries are. */
const adminNote = z.object({ type: z.enum(['leave', 'boxes']), number: count, secret: bytes32.optional() })
type AdminNote = z.infer<typeof adminNote>
const ADMIN_NOTE = format('note to the administrator', 1, adminNote)

export class AdminNotes extends Part<Services> {
  /** Sends nothing if we have already sent this note or a later one. Call it inside a transaction. */
  send(group: GroupId, note: AdminNote): void {
    const { identity, mail } = this.services
    if (this.#keep(group, identity.id, note)) mail.send(this.#mailbox(group), note)
  }

  pull(group: GroupId, onChange?: () => unknown): Promise<void> {
    return this.services.mail.pull(this.#mailbox(group), {
      receive: ({ author, body }) => this.#keep(group, author, body),
      onChange,
    })
  }

  /** The members who have asked to leave. Requests that no longer apply are deleted. */
  async leavers(group: GroupId, header: Header): Promise<PersonId[]> {
    const { store, groupRoll } = this.services
    const sql = "SELECT author, number FROM group_desk WHERE group_id = ? AND type = 'leave'"
    const leavers: PersonId[] = []
    for (const { author, number } of store.all<{ author: PersonId; number: number }>(sql, group)) {
      const seat = await groupRoll.seat(group, header, author)
      if (seat && seat.since <= number) leavers.push(author)
      else
        store.run(
          "DELETE FROM group_desk WHERE group_id = ? AND author = ? AND type = 'leave'",
          group,
          author,
        )
    }
    return leavers
  }

  /**
   * Where members say that this epoch's entries are, for an administrator who has no key to work it out. A false
   * channel does no harm, because no member reads it.
   */
  async entryChannels(group: GroupId, header: Header): Promise<Uint8Array[]> {
    const { store, groupRoll } = this.services
    const sql = `SELECT author, secret FROM group_desk
                 WHERE group_id = ? AND type = 'boxes' AND number = ? AND secret NOT NULL`
    const secrets = new Map<string, Uint8Array>()
    for (const row of store.all<{ author: PersonId; secret: Uint8Array }>(sql, group, header.epoch)) {
      const name = toHex(row.secret)
      if (!secrets.has(name) && (await groupRoll.seat(group, header, row.author)))
        secrets.set(name, boxesOf(group, row.secret))
    }
    return [...secrets.values()]
  }

  #keep(group: GroupId, author: PersonId, { type, number, secret }: AdminNote): boolean {
    const sql = `INSERT INTO group_desk VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                   (number, secret) = (excluded.number, excluded.secret) WHERE excluded.number > number`
    return this.services.store.run(sql, group, author, type, number, secret ?? null) > 0
  }

  #mailbox(group: GroupId): Mailbox<AdminNote> {
    const { secret, agreement } = this.services.memberships.card(group)
    return sealed(derive(secret, 'group-desk'), ADMIN_NOTE, agreement)
  }
}
