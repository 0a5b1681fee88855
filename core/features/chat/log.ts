import { compareVersions } from '../../audience/subjects.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Marked } from '../../people/read-marks.ts'
import { conversationWith } from '../../spaces/conversation/conversations.ts'
import { MESSAGE, type Message } from '../../spaces/conversation/letter.ts'
import { typeOf, type Item, type SpaceId } from '../../spaces/space.ts'
import { toIndexed } from '../../store/words.ts'
import type { Services } from './module.ts'
import { REACTION } from './reaction.ts'

export interface Row {
  serial: number
  id: string
  space: SpaceId
  kind: string
  author: PersonId
  name: string | null
  turn: number
  time: number
  revision: number
  envelope: string
  late: number
  /** Empty once it has been deleted. */
  content: Uint8Array
}

const DELETED = new Uint8Array()

export const isTalk = (space: SpaceId): boolean => ['chat', 'conversation'].includes(typeOf(space))
/** Each writer in a chat has a mark of their own, because one's messages may arrive long after another's later ones. */
const markOf = (space: SpaceId, author: PersonId): Marked =>
  `messages/${author}${typeOf(space) === 'chat' ? `/${space}` : ''}`

/** Keeps what is said in chats and conversations. It comes out the same in whatever order that arrives. */
export class MessageLog extends Part<Services> {
  readonly #scrub = this.services.tasks.debounced('erasing', 0, () => this.services.store.scrub())

  constructor(services: Services) {
    super(services)
    const { store, readMarks, chatMembers, events } = services
    readMarks.moved.on(({ marked, mark }) => {
      const [, author, chat] = /^messages\/(\w+)(?:\/(.+))?/.exec(marked) ?? []
      if (!author) return
      const sql = `UPDATE messages INDEXED BY messages_unread SET unread = 0
                   WHERE space = ? AND author = ? AND unread AND turn <= ?`
      if (store.run(sql, chat ?? conversationWith(author), author, mark) > 0) events.changed('messages')
    })
    chatMembers.changed.on((chat) => this.#dropLate(chat))
  }

  receive(item: Item): void {
    this.keep(item, item.content && MESSAGE.decode(item.content))
  }

  /** Takes in one version of an item of any kind, which reads as `message` in the conversation. */
  keep(item: Item, message: Message | undefined): void {
    const { identity, store, media, events } = this.services
    const before = store.get<Row>('SELECT * FROM messages WHERE id = ?', item.id)
    if (before ? compareVersions(before, item) >= 0 : !message) return
    const serial = before?.serial ?? this.#insert(item, message as Message)
    const content = !message ? DELETED : item.kind === 'message' ? item.content : MESSAGE.encode(message)
    const sql =
      'UPDATE messages SET revision = ?, envelope = ?, content = ?, unread = unread AND ? WHERE serial = ?'
    store.run(sql, item.revision, item.envelope, content as Uint8Array, Number(!!message), serial)
    if (message) this.index(serial, item.id, message)
    else {
      store.run('DELETE FROM message_words WHERE rowid = ?', serial)
      store.run('DELETE FROM message_reactions WHERE message = ?', item.id)
      media.release(item.id, { own: item.author === identity.id })
    }
    if (before) this.#scrub()
    events.changed('messages')
  }

  /** Makes a message's words and files findable. */
  index(serial: number, id: string, { text, attachments }: Message): void {
    const { store, media } = this.services
    store.run('REPLACE INTO message_words (rowid, words) VALUES (?, ?)', serial, toIndexed(text))
    media.register(id, attachments)
  }

  receiveReaction({ id, about, author, content }: Item): void {
    const { store, events } = this.services
    const { turn, name, emoji } = REACTION.decode(content as Uint8Array)
    store.run(
      `INSERT INTO message_reactions VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         (turn, note, name, emoji) = (excluded.turn, excluded.note, excluded.name, excluded.emoji)
       WHERE (excluded.turn, excluded.note) > (turn, note)`,
      ...[about as string, author, turn, id, name, emoji],
    )
    events.changed('messages')
  }

  /** Later than everything that this device has seen happen there. */
  lastTurn(space: SpaceId): number {
    const { store, chatMembers } = this.services
    const changed = typeOf(space) === 'chat' ? chatMembers.seating(space).changes().at(-1)?.body.turn : 0
    return Math.max(changed ?? 0, store.number('SELECT max(turn) FROM messages WHERE space = ?', space))
  }

  lastTurnOf(space: SpaceId, author: PersonId): number {
    return this.services.store.number(
      'SELECT max(turn) FROM messages WHERE author = ? AND space = ?',
      author,
      space,
    )
  }

  markRead(space: SpaceId): void {
    const { store, readMarks, events } = this.services
    store.transaction(() => {
      const sql =
        'UPDATE messages INDEXED BY messages_unread SET unread = 0 WHERE space = ? AND unread RETURNING author'
      const authors = new Set(store.column<PersonId>(sql, space))
      for (const author of authors) readMarks.move(markOf(space, author), this.lastTurnOf(space, author))
      if (authors.size > 0) events.changed('messages')
    })
  }

  /** By space, without what blocked people wrote. */
  unread(): Map<SpaceId, number> {
    const { store, people } = this.services
    const sql = `SELECT space, count(*) AS count FROM messages INDEXED BY messages_unread
                 WHERE unread AND author NOT IN (SELECT value FROM json_each(?)) GROUP BY space`
    const rows = store.all<{ space: SpaceId; count: number }>(sql, JSON.stringify(people.blocked()))
    return new Map(rows.map(({ space, count }) => [space, count]))
  }

  unreadCount(): number {
    const loud = [...this.unread()].filter(([space]) => this.services.alerts.of(space) === 'all')
    return loud.reduce((sum, [, count]) => sum + count, 0)
  }

  #insert({ id, space, kind, author, name }: Item, { turn, ...message }: Message): number {
    const { identity, store, people, chatMembers, notices, readMarks, clock } = this.services
    const [isChat, isOthers] = [typeOf(space) === 'chat', author !== identity.id]
    const time = Math.min(message.time, clock.now())
    const absences = isChat && chatMembers.seating(space).absences(author)
    const isLate = absences && absences.some(({ from, to }) => turn > from && turn < to)
    // What someone who was put out writes never counts as unread, because they could give it an old date.
    const isIn = isChat
      ? chatMembers.has(space, author) || this.#hasLeft(space, author)
      : people.isFriend(author)
    const unread =
      isOthers && isIn && !isLate && readMarks.isNews(time) && !readMarks.covers(markOf(space, author), turn)
    const unconfirmed =
      !isChat &&
      isOthers &&
      !store.has('SELECT 1 FROM receipts WHERE person = ? AND message = ?', identity.id, id)
    if (unread) notices.add({ id, kind: 'message', person: author, ...(name && { name }), time, space })
    return store.number(
      `INSERT INTO messages (id, space, kind, author, name, turn, time, unread, late, unconfirmed, content)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, x'') RETURNING serial`,
      ...[id, space, kind, author, name ?? null, turn, time, ...[unread, isLate, unconfirmed].map(Number)],
    )
  }

  #hasLeft(chat: SpaceId, person: PersonId): boolean {
    return this.services.chatMembers
      .seating(chat)
      .removalsOf(person)
      .every(({ author }) => author === person)
  }

  /** What someone wrote before they heard of their removal may have been shown here already. */
  #dropLate(chat: SpaceId): void {
    const { store, chatMembers } = this.services
    const seating = chatMembers.seating(chat)
    for (const { id } of seating.everyone()) {
      const absences = seating.absences(id)
      if (absences.length === 0) continue
      const theirs = 'WHERE author = ? AND space = ?'
      store.run(`UPDATE messages SET late = 0 ${theirs} AND late`, id, chat)
      for (const { from, to } of absences)
        store.run(
          `UPDATE messages SET late = 1, unread = 0 ${theirs} AND turn > ? AND turn < ?`,
          id,
          chat,
          from,
          to,
        )
    }
  }
}
