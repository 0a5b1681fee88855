/** A conversation goes on when one of the two moves. The one who moved lists which letters of their old identity are theirs. */
import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { bytes32, bytesUpTo, format } from '../../base/codec.ts'
import { Part } from '../../base/module.ts'
import { personId, type PersonId } from '../../identity/id.ts'
import type { Job } from '../../jobs/job.ts'
import { conversationWith, friendIn } from '../../spaces/conversation/conversations.ts'
import type { Item } from '../../spaces/space.ts'
import type { Services } from './module.ts'

export const EARLIER_KIND = 'earlier'
export const LETTERS_AT_ONCE = 4096
const ID_BYTES = 16

export const EARLIER = format(
  'list of earlier letters',
  1,
  z.object({ former: personId, channel: bytes32, kept: bytesUpTo(LETTERS_AT_ONCE * ID_BYTES) }),
)

export class Earlier extends Part<Services> {
  constructor(services: Services) {
    super(services)
    services.retirements.table.changed.on(({ key, value: { to } }) => to && this.#rename(key, to))
  }

  receive({ id, space, author, content }: Item): void {
    const { store, retirements, jobs } = this.services
    if (!retirements.succeeds(author, EARLIER.decode(content as Uint8Array).former)) return
    const sql = 'INSERT OR IGNORE INTO earlier_conversations VALUES (?, ?, ?, ?, 0)'
    if (store.run(sql, id, friendIn(space), author, content as Uint8Array)) jobs.poke()
  }

  unpulled(): Job[] {
    const sql = 'SELECT id FROM earlier_conversations WHERE NOT pulled'
    return this.services.store.column<string>(sql).map((key) => ({ key, title: 'Fetching earlier messages' }))
  }

  async pull(key: string): Promise<void> {
    const { identity, store, conversations } = this.services
    const sql = 'SELECT * FROM earlier_conversations WHERE id = ?'
    const { person, author, content } = store.get(sql, key) as {
      person: PersonId
      author: PersonId
      content: Uint8Array
    }
    const { former, channel, kept } = EARLIER.decode(content)
    const ids = new Set(toHex(kept).match(/.{32}/g))
    const other = author === identity.id ? person : identity.id
    // Letters that came just after we heard of the retirement were read and dropped.
    this.services.channels.rewind(channel)
    await conversations.pullEarlier(person, channel, (letter) => {
      if (letter.author === former) return ids.has(letter.id) ? author : undefined
      return letter.author === other ? other : undefined
    })
    store.run('UPDATE earlier_conversations SET pulled = 1 WHERE id = ?', key)
  }

  /** What this device has of conversations with `former`, or as `former`, becomes that of `id`. */
  #rename(former: PersonId, id: PersonId): void {
    const { identity, store } = this.services
    const [from, to] = [conversationWith(former), conversationWith(id)]
    for (const table of ['messages', 'items', 'follow_ups']) {
      if (id !== identity.id) store.run(`UPDATE OR IGNORE ${table} SET space = ? WHERE space = ?`, to, from)
      store.run(`UPDATE ${table} SET author = ? WHERE author = ? AND space LIKE 'with/%'`, id, former)
    }
    for (const column of ['person', 'author'])
      store.run(`UPDATE earlier_conversations SET ${column} = ? WHERE ${column} = ?`, id, former)
    store.run('UPDATE OR IGNORE receipts SET person = ? WHERE person = ?', id, former)
    store.run(
      `UPDATE OR IGNORE message_reactions SET author = ? WHERE author = ?
       AND message IN (SELECT id FROM messages WHERE space LIKE 'with/%')`,
      ...[id, former],
    )
  }
}
