/** The desk is where members write to the administrator, who may be unable to read the group itself. */
import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { bytes32, count, format } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { sealTo, unsealAs } from '../../base/keys.ts'
import type { PersonId } from '../../identity/id.ts'
import { signNote, verifyNote } from '../../identity/note.ts'
import { boxesOf, type GroupId } from './card.ts'
import type { Header } from './header.ts'
import type { Services } from './module.ts'

/** `leave` ends a membership that began at or before header `number`. `boxes` says where epoch `number`'s entries are. */
const slip = z.object({ type: z.enum(['leave', 'boxes']), number: count, secret: bytes32.optional() })
type Slip = z.infer<typeof slip>
const SLIP = format('note to the administrator', 1, slip)

export class Desk {
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
  }

  /** Says a thing once, however often it is asked to. Call it inside a transaction. */
  tell(group: GroupId, slip: Slip): void {
    const { identity, channels, memberships } = this.#services
    if (!this.#keep(group, identity.id, slip)) return
    const channel = this.#channel(group)
    const note = signNote(identity, channel, SLIP, slip)
    channels.append(channel, note.id, sealTo(memberships.card(group).agreement, note.bytes))
  }

  async pull(group: GroupId, onChange?: () => unknown): Promise<void> {
    const { identity, channels } = this.#services
    const channel = this.#channel(group)
    const receive = (sealed: Uint8Array): void => {
      const { author, body } = verifyNote(channel, SLIP, unsealAs(identity.agreer, sealed))
      this.#keep(group, author, body)
    }
    await channels.pull(channel, { receive, ...(onChange && { onChange }) })
  }

  async leavers(group: GroupId, header: Header): Promise<PersonId[]> {
    const { store, groupRoll } = this.#services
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

  /** Where members say that this epoch's entries are. One who lies only adds a place that no reader visits. */
  async boxes(group: GroupId, header: Header): Promise<Uint8Array[]> {
    const { store, groupRoll } = this.#services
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

  #keep(group: GroupId, author: PersonId, { type, number, secret }: Slip): boolean {
    const sql = `INSERT INTO group_desk VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                   (number, secret) = (excluded.number, excluded.secret) WHERE excluded.number > number`
    return this.#services.store.run(sql, group, author, type, number, secret ?? null) > 0
  }

  #channel(group: GroupId): Uint8Array {
    return derive(this.#services.memberships.card(group).secret, 'group-desk')
  }
}
