import { iso } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import { viewAttachment } from '../../spaces/attachment.ts'
import { friendIn } from '../../spaces/conversation/conversations.ts'
import { MESSAGE } from '../../spaces/conversation/letter.ts'
import { viewReactions, type Reaction } from '../../spaces/reactions.ts'
import { typeOf, type SpaceId } from '../../spaces/space.ts'
import { toMatch } from '../../store/words.ts'
import type { Row } from './log.ts'
import type { Services } from './module.ts'
import type { DeletedView, MessageView, PageView } from './views.ts'

/** Each names a message. With none, the page is the last. */
export interface Position {
  before?: string | undefined
  after?: string | undefined
  around?: string | undefined
}

const SHORTEST_ID = 4
const QUOTED = 200
const HITS = 50
/** Takes our own id, and then the blocked people. The conversation with one of them is not listed, but can still be read. */
const SHOWN = `(NOT late OR author = ?)
               AND (+space LIKE 'with/%' OR +author NOT IN (SELECT value FROM json_each(?)))`

/** The stored messages, a page at a time. No call reads more rows than it returns. */
export class MessagePages extends Part<Services> {
  /** By its id, or a start of it that matches only one. */
  find(id: string): Row {
    const start = id.trim().toLowerCase()
    const sql = "SELECT * FROM messages WHERE id BETWEEN ? AND ? || 'g' LIMIT 2"
    const [row, other] = start.length < SHORTEST_ID ? [] : this.services.store.all<Row>(sql, start, start)
    if (row && !other) return row
    const problem = other ? 'Several messages start with' : 'There is no message'
    throw new KithError('not-found', `${problem} ${quoted(id)} here. Read the conversation for its ids.`)
  }

  page(space: SpaceId, limit: number, { before, after, around }: Position = {}): PageView {
    const given = before ?? after ?? around
    const mark = given === undefined ? undefined : this.find(given)
    if (mark && mark.space !== space)
      throw new KithError('not-found', 'That message is in another conversation.')
    const back = after ? 0 : around ? Math.floor(limit / 2) : limit
    const earlier = this.#from(space, mark, after ? '<=' : '<', back + 1)
    const later = mark ? this.#from(space, mark, after ? '>' : '>=', limit - back + 1) : []
    return {
      messages: [...earlier.slice(0, back).reverse(), ...later.slice(0, limit - back)].map((row) =>
        this.view(row),
      ),
      hasEarlier: earlier.length > back,
      hasLater: later.length > limit - back,
    }
  }

  /** Oldest first, without those that have been deleted. */
  all(space: SpaceId): MessageView[] {
    return this.#from(space, undefined, '<', -1)
      .reverse()
      .map((row) => this.view(row))
      .filter((view) => !view.deleted)
  }

  last(space: SpaceId, { deleted }: { deleted: boolean }): Row | undefined {
    return this.#from(space, undefined, '<', 1, deleted ? '' : 'AND length(content) > 0')[0]
  }

  /** Every space with a message. It hops along the index, and so reads one row of each. */
  spaces(): SpaceId[] {
    return this.services.store.column(
      `WITH RECURSIVE found(next) AS (
         SELECT min(space) FROM messages
         UNION ALL SELECT (SELECT min(space) FROM messages WHERE space > next) FROM found WHERE next NOT NULL)
       SELECT next FROM found WHERE next NOT NULL`,
    )
  }

  /** Newest first. `prefix` is how the ids of the wanted spaces start. */
  search(query: string, prefix = ''): Row[] {
    const match = toMatch(query)
    const sql = `SELECT * FROM messages WHERE serial IN (SELECT rowid FROM message_words WHERE message_words MATCH ?)
                 AND +space LIKE ? || '%' AND ${SHOWN} ORDER BY +time DESC LIMIT ?`
    const { store, people } = this.services
    const rows = match ? store.all<Row>(sql, match, prefix, ...this.#shown(), HITS) : []
    return rows.filter(({ space }) => !people.contact(friendIn(space)).blocked)
  }

  /** Ours that are not stored whole anywhere else. */
  waiting(): { row: Row; view: MessageView }[] {
    const { identity, store } = this.services
    const sql = "SELECT * FROM messages WHERE author = ? AND kind = 'message' AND length(content) > 0"
    return store
      .all<Row>(sql, identity.id)
      .filter((row) => this.#state(row).state === 'waiting')
      .map((row) => ({ row, view: this.view(row) as MessageView }))
  }

  view(row: Row): MessageView | DeletedView {
    const { store, people } = this.services
    const common = { id: row.id, author: people.view(row.author, row.name ?? undefined), time: iso(row.time) }
    if (row.content.length === 0) return { ...common, deleted: true }
    const { text, attachments, replyTo, forwarded } = MESSAGE.decode(row.content)
    const sql = 'SELECT author, name, emoji FROM message_reactions WHERE message = ? AND emoji NOT NULL'
    return {
      ...common,
      text,
      attachments: attachments.map(viewAttachment),
      ...this.#state(row),
      edited: row.revision > 0,
      forwarded: forwarded ?? false,
      replyTo: replyTo === undefined ? null : this.#quote(row.space, replyTo),
      reactions: viewReactions(people, store.all<Reaction>(sql, row.id)),
      isPost: row.kind !== 'message',
      deleted: false,
    }
  }

  #quote(space: SpaceId, id: string): MessageView['replyTo'] {
    const { store, people } = this.services
    const sql = `SELECT * FROM messages WHERE id = ? AND +space = ? AND length(content) > 0 AND ${SHOWN}`
    const row = store.get<Row>(sql, id, space, ...this.#shown())
    if (!row) return { id }
    const text = MESSAGE.decode(row.content).text.slice(0, QUOTED).toWellFormed()
    return { id, author: people.view(row.author, row.name ?? undefined), text }
  }

  /** Up to `limit` rows on one side of `mark`, the nearest first. */
  #from(
    space: SpaceId,
    mark: Row | undefined,
    side: '<' | '<=' | '>' | '>=',
    limit: number,
    also = '',
  ): Row[] {
    const order = side.startsWith('<') ? 'DESC' : 'ASC'
    const sql = `SELECT * FROM messages INDEXED BY messages_order WHERE space = ? AND (turn, time, id) ${side} (?, ?, ?)
                 AND ${SHOWN} ${also} ORDER BY turn ${order}, time ${order}, id ${order} LIMIT ?`
    const { turn = Infinity, time = 0, id = '' } = mark ?? {}
    return this.services.store.all<Row>(sql, space, turn, time, id, ...this.#shown(), limit)
  }

  #shown(): string[] {
    const { identity, people } = this.services
    return [identity.id, JSON.stringify(people.blocked())]
  }

  #state(row: Row): Pick<MessageView, 'state' | 'waiting'> {
    const { identity, store, spaces, media } = this.services
    if (row.author !== identity.id) return { state: null }
    const sql = 'SELECT 1 FROM receipts WHERE person = ? AND message = ?'
    const delivered = typeOf(row.space) === 'conversation' && store.has(sql, friendIn(row.space), row.id)
    const space = spaces.of(row)
    const isUnsent = !delivered && space.isWaiting(row.id)
    if (row.late || (isUnsent && typeOf(row.space) === 'chat' && !space.isJoined)) return { state: 'missed' }
    const waiting = isUnsent ? 'unsent' : media.waiting(MESSAGE.decode(row.content).attachments)
    return waiting ? { state: 'waiting', waiting } : { state: delivered ? 'delivered' : 'stored' }
  }
}
