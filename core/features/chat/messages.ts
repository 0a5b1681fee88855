import { iso, nextTurn } from '../../base/clock.ts'
import { batches } from '../../base/collections.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkText } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { viewAttachment } from '../../spaces/attachment.ts'
import { friendIn } from '../../spaces/conversation/conversations.ts'
import { LETTER, MESSAGE, RECEIPTS_AT_ONCE } from '../../spaces/conversation/letter.ts'
import type { Item } from '../../spaces/space.ts'
import { toIndexed, toMatch } from '../../store/words.ts'
import type { Upload } from '../media/api.ts'
import type { Services } from './module.ts'
import type { ConversationView, MessageView } from './views.ts'

interface Row {
  id: string
  person: PersonId
  author: PersonId
  time: number
  content: Uint8Array
}

/** Direct messages, left with holders so that two friends need never be online together. */
export class Messages extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { store, friends, readMarks, events } = services
    friends.lost.on((person) => readMarks.move(`ended/${person}`, this.#lastTurnOf(person)))
    readMarks.moved.on(({ marked, mark }) => {
      const [kind, person = ''] = marked.split('/')
      const sql = 'UPDATE messages SET unread = 0 WHERE person = ? AND unread AND turn <= ?'
      if (kind === 'messages' && store.run(sql, person, mark) > 0) events.changed('messages')
    })
  }

  async send(who: string, text: string, uploads: Upload[]): Promise<{ id: string } & Published> {
    const { store, conversations, publisher, people, media, clock } = this.services
    const person = people.resolveFriend(who)
    checkText(text, LIMITS.messageText, 'The message', { mayBeEmpty: uploads.length > 0 })
    return media.attach(uploads, async (attachments) => {
      const turn = nextTurn(clock, store.number('SELECT max(turn) FROM messages WHERE person = ?', person))
      const id = store.durably(() =>
        conversations.write(person, { type: 'message', turn, time: clock.now(), text, attachments }),
      )
      return { id, ...(await publisher.publish()) }
    })
  }

  /** One conversation, or all of them. */
  async pull(who?: string): Promise<void> {
    const { audiences, publisher, people } = this.services
    const asked = who === undefined ? audiences.roster.members('friends') : [people.resolve(who)]
    const [confirmed] = await Promise.all([
      Promise.all(asked.filter((person) => people.isFriend(person)).map((person) => this.#pullOne(person))),
      who === undefined && this.listen(),
    ])
    if (confirmed.includes(true)) await publisher.publish()
  }

  /** Pulls the conversations of the friends who have knocked, now and from now on. */
  listen(): Promise<void> {
    return this.services.knocks.listen((person) => this.pull(person))
  }

  /** Fetches old messages with former friends that this device lacks, up to where each friendship ended. */
  async pullFormer(): Promise<void> {
    const { identity, store, conversations, audiences, readMarks } = this.services
    const pullOne = async (person: PersonId): Promise<void> => {
      const [marked, unfriended] = [readMarks.get(`ended/${person}`), audiences.roster.unfriendedAt(person)]
      const isEmpty = !store.has('SELECT 1 FROM messages WHERE person = ? LIMIT 1', person)
      if (this.#lastTurnOf(person) >= marked && !(isEmpty && readMarks.isBeforeRestore(unfriended))) return
      // 0.1.0 did not mark where a conversation ended.
      const end = marked < 0 ? unfriended : Math.max(marked, readMarks.get(`messages/${person}`))
      await conversations.pull(person, {
        only: ({ author, body }) =>
          body.type === 'message' ? author === identity.id || body.turn <= end : body.type === 'receipt',
      })
    }
    await Promise.all(audiences.roster.former('friends').map(pullOne))
  }

  /** Our messages that are not stored whole anywhere else. */
  waiting(): Omit<ConversationView, 'unread'>[] {
    const { identity, store } = this.services
    return store
      .all<Row>('SELECT * FROM messages WHERE author = ?', identity.id)
      .filter((row) => this.#state(row).state === 'waiting')
      .map((row) => this.#hit(row))
  }

  list(who: string): MessageView[] {
    const { store, people } = this.services
    const sql = 'SELECT * FROM messages WHERE person = ? ORDER BY turn, time, id'
    return store.all<Row>(sql, people.resolve(who)).map((row) => this.#view(row))
  }

  conversations(): ConversationView[] {
    // With `max`, SQLite takes the other columns from the row that has it.
    const sql = 'SELECT *, max(turn), sum(unread) AS waiting FROM messages GROUP BY person ORDER BY time DESC'
    return this.#unblocked(this.services.store.all<Row & { waiting: number }>(sql)).map((row) => ({
      ...this.#hit(row),
      unread: row.waiting,
    }))
  }

  search(query: string): Omit<ConversationView, 'unread'>[] {
    const match = toMatch(query)
    const sql = `SELECT * FROM messages WHERE serial IN (SELECT rowid FROM message_words WHERE message_words MATCH ?)
                 ORDER BY time DESC LIMIT 50`
    return match ? this.#unblocked(this.services.store.all<Row>(sql, match)).map((row) => this.#hit(row)) : []
  }

  unreadCount(): number {
    return this.#unblocked(
      this.services.store.all<Pick<Row, 'person'>>('SELECT person FROM messages WHERE unread'),
    ).length
  }

  markRead(who: string): void {
    const { store, people, readMarks, events } = this.services
    const person = people.resolve(who)
    store.transaction(() => {
      if (store.run('UPDATE messages SET unread = 0 WHERE person = ? AND unread', person) === 0) return
      readMarks.move(`messages/${person}`, this.#lastTurnOf(person))
      events.changed('messages')
    })
  }

  #lastTurnOf(person: PersonId): number {
    return this.services.store.number(
      'SELECT max(turn) FROM messages WHERE person = ? AND author = person',
      person,
    )
  }

  #unblocked<T extends Pick<Row, 'person'>>(rows: T[]): T[] {
    return rows.filter(({ person }) => !this.services.people.contact(person).blocked)
  }

  /** Resolves to whether it wrote a receipt. */
  async #pullOne(person: PersonId): Promise<boolean> {
    const { identity, store, conversations, knocks } = this.services
    await conversations.pull(person, knocks.wouldKnock(person) ? {} : { onChange: () => this.pull(person) })
    const sql = `SELECT id FROM messages WHERE person = ? AND author = person
                 AND NOT EXISTS (SELECT 1 FROM receipts WHERE receipts.person = ? AND message = id)`
    const unconfirmed = batches(store.column<string>(sql, person, identity.id), RECEIPTS_AT_ONCE)
    for (const messages of unconfirmed)
      store.transaction(() => conversations.write(person, { type: 'receipt', messages }))
    return unconfirmed.length > 0
  }

  /** Takes in a message or a receipt. */
  receive({ id, space, author, ...item }: Item): void {
    const { store, people, media, notices, readMarks, events, clock } = this.services
    const [person, content] = [friendIn(space), item.content as Uint8Array]
    const body = LETTER.decode(content)
    if (body.type === 'enclosure') return
    events.changed('messages')
    if (body.type === 'receipt') {
      for (const message of body.messages)
        store.run('INSERT OR IGNORE INTO receipts VALUES (?, ?)', author, message)
      return
    }
    const time = Math.min(body.time, clock.now())
    // A former friend's message never counts as unread, because they could give a new one an old date.
    const unread =
      author === person &&
      people.isFriend(person) &&
      readMarks.isNews(time) &&
      !readMarks.covers(`messages/${person}`, body.turn)
    const values = [id, person, author, body.turn, time, Number(unread), content]
    const serial = store.number(
      'INSERT OR IGNORE INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING serial',
      ...values,
    )
    if (!serial) return
    store.run('INSERT INTO message_words (rowid, words) VALUES (?, ?)', serial, toIndexed(body.text))
    media.register(id, body.attachments)
    if (unread) notices.add({ id, kind: 'message', person: author, time })
  }

  #hit(row: Row): Omit<ConversationView, 'unread'> {
    return { person: this.services.people.view(row.person), last: this.#view(row) }
  }

  #view(row: Row): MessageView {
    const { text, attachments } = MESSAGE.decode(row.content)
    return {
      id: row.id,
      author: this.services.people.view(row.author),
      time: iso(row.time),
      text,
      attachments: attachments.map(viewAttachment),
      ...this.#state(row),
    }
  }

  #state({ id, person, author, content }: Row): Pick<MessageView, 'state' | 'waiting'> {
    const { store, channels, media } = this.services
    if (author === person) return { state: null }
    const delivered = store.has('SELECT 1 FROM receipts WHERE person = ? AND message = ?', person, id)
    const waiting =
      !delivered && channels.isWaiting(id) ? 'unsent' : media.waiting(MESSAGE.decode(content).attachments)
    return waiting ? { state: 'waiting', waiting } : { state: delivered ? 'delivered' : 'stored' }
  }
}
