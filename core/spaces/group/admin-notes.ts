/** Notes from members to the administrators, who may be unable to read the group itself. */
import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { bytes32, bytesUpTo, count, format } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { idOf, keyOf, type PersonId } from '../../identity/id.ts'
import { sealed, type Mailbox } from '../../mail/mailbox.ts'
import type { Administrator } from './board.ts'
import { boxesOf, type GroupId } from './card.ts'
import type { Header, Signed } from './header.ts'
import type { Services } from './module.ts'

/**
 * `leave` ends a membership that began at or before header `number`. `boxes` says where epoch `number`'s entries are.
 * `branch` carries a header that has yet to be merged, and that has been overwritten in its slot. `retired` names a
 * member, by the key in `secret`, whose last head the administrator should look for.
 */
const adminNote = z.object({
  type: z.enum(['leave', 'boxes', 'branch', 'retired']),
  number: count,
  secret: bytes32.optional(),
  header: bytesUpTo(LIMITS.slotBytes).optional(),
})
type AdminNote = z.infer<typeof adminNote>
const ADMIN_NOTE = format('note to the administrator', 1, adminNote)

export class AdminNotes extends Part<Services> {
  /** Sends nothing if we have already sent this note or a later one. Call it inside a transaction. */
  send(group: GroupId, note: AdminNote): void {
    if (this.#keep(group, this.services.identity.id, note)) this.#post(group, note)
  }

  /** Sends each name once. Call it inside a transaction. */
  reportRetired(group: GroupId, person: PersonId): void {
    const sql =
      "INSERT OR IGNORE INTO group_desk (group_id, author, type, number) VALUES (?, ?, 'reported', 0)"
    if (this.services.store.run(sql, group, person) > 0)
      this.#post(group, { type: 'retired', number: this.services.clock.now(), secret: keyOf(person) })
  }

  /** Those of whom someone has said that they retired, and for whom we have not looked. */
  rumoured(): { group: GroupId; author: PersonId; person: PersonId }[] {
    const sql = `SELECT group_id AS 'group', author, secret FROM group_desk WHERE type = 'retired' AND secret NOT NULL`
    return this.services.store
      .all<{ group: GroupId; author: PersonId; secret: Uint8Array }>(sql)
      .map(({ secret, ...row }) => ({ ...row, person: idOf(secret) }))
  }

  settleRumour(group: GroupId, author: PersonId): void {
    const sql = "UPDATE group_desk SET secret = NULL WHERE group_id = ? AND author = ? AND type = 'retired'"
    this.services.store.run(sql, group, author)
  }

  /** Sends each header once. Call it inside a transaction. */
  report(group: GroupId, { id, header, bytes }: Signed): void {
    const sql = 'INSERT OR IGNORE INTO group_desk (group_id, author, type, number) VALUES (?, ?, ?, ?)'
    if (this.services.store.run(sql, group, id, 'branch', header.sequence) > 0)
      this.#post(group, { type: 'branch', number: header.sequence, header: bytes })
  }

  pull(group: GroupId, onChange?: () => unknown): Promise<void> {
    const { identity, mail, groupHeaders } = this.services
    return mail.pull(this.#mailbox(group, { id: identity.id, agreement: identity.agreer.publicKey }), {
      receive: ({ author, body }) => {
        if (body.header) return groupHeaders.consider(group, body.header)
        if (this.#keep(group, author, body) && body.type === 'retired') this.services.jobs.poke()
      },
      onChange,
    })
  }

  /** The members who have asked to leave. Requests that no longer apply are deleted. */
  async leavers(group: GroupId, header: Header): Promise<{ id: PersonId; seen: number }[]> {
    const { store, groupRoll } = this.services
    const sql = "SELECT author, number, seen FROM group_desk WHERE group_id = ? AND type = 'leave'"
    const leavers = []
    for (const { author, number, seen } of store.all<{ author: PersonId; number: number; seen: number }>(
      sql,
      group,
    )) {
      const seat = await groupRoll.seat(group, header, author)
      if (seat && seat.since <= number) leavers.push({ id: author, seen })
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
    const sql = `INSERT INTO group_desk VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                   (number, secret, seen) = (excluded.number, excluded.secret, excluded.seen) WHERE excluded.number > number`
    return (
      this.services.store.run(sql, group, author, type, number, secret ?? null, this.services.clock.now()) > 0
    )
  }

  #post(group: GroupId, note: AdminNote): void {
    const { mail, groupBoard } = this.services
    for (const admin of groupBoard.of(group))
      unlessRefused(() => mail.send(this.#mailbox(group, admin), note))
  }

  #mailbox(group: GroupId, { id, agreement }: Administrator): Mailbox<AdminNote> {
    const { secret, admin: founder } = this.services.memberships.card(group)
    return sealed(derive(secret, 'group-desk', ...(id === founder ? [] : [keyOf(id)])), ADMIN_NOTE, agreement)
  }
}
