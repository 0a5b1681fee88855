import type { Audiences } from '../../audience/audiences.ts'
import { iso, nextTurn, type Clock } from '../../base/clock.ts'
import { batches } from '../../base/collections.ts'
import type { Events } from '../../base/events.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Published } from '../../base/route.ts'
import { checkText } from '../../base/text.ts'
import { toIndexed, toMatch } from '../../store/words.ts'
import type { Friends } from '../friends/friends.ts'
import type { People } from '../../people/people.ts'
import type { Friendships } from '../../identity/friendships.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { signNote, verifyNote, type Note } from '../../identity/note.ts'
import type { Upload } from '../media/api.ts'
import { viewAttachment } from '../../spaces/attachment.ts'
import type { Media } from '../media/media.ts'
import type { Channels } from '../../network/channels.ts'
import type { Notices } from '../../people/notices.ts'
import type { ReadMarks } from '../../people/read-marks.ts'
import { unknownKind, type Parked } from '../../store/parked.ts'
import type { Store } from '../../store/store.ts'
import type { Publisher } from '../../spaces/wall/publisher.ts'
import { LETTER, MESSAGE, RECEIPTS_AT_ONCE, type Letter } from '../../spaces/conversation/letter.ts'
import type { ConversationView, MessageView } from './views.ts'

interface Services {
  identity: Identity
  store: Store
  channels: Channels
  friendships: Friendships
  audiences: Audiences
  publisher: Publisher
  people: People
  friends: Friends
  media: Media
  notices: Notices
  readMarks: ReadMarks
  parked: Parked
  events: Events
  clock: Clock
}

interface Row {
  id: string
  person: PersonId
  author: PersonId
  time: number
  content: Uint8Array
}

/** Runs inside the transaction that reads it. Throwing a `KithError` drops it, or with `unknown-version` parks it. */
type Receiver = (author: PersonId, content: Uint8Array) => void

/** Direct messages, left with holders so that two friends need never be online together. */
export class Messages {
  readonly #services: Services
  readonly #receivers = new Map<string, Receiver>()

  constructor(services: Services) {
    const { store, friends, readMarks, events } = (this.#services = services)
    friends.lost.on((person) => readMarks.move(`ended/${person}`, this.#lastTurnOf(person)))
    readMarks.moved.on(({ marked, mark }) => {
      const [kind, person = ''] = marked.split('/')
      const sql = 'UPDATE messages SET unread = 0 WHERE person = ? AND unread AND turn <= ?'
      if (kind === 'messages' && store.run(sql, person, mark) > 0) events.changed('messages')
    })
  }

  async send(who: string, text: string, uploads: Upload[]): Promise<{ id: string } & Published> {
    const { store, publisher, people, media, clock } = this.#services
    const person = people.resolveFriend(who)
    checkText(text, LIMITS.messageText, 'The message', { mayBeEmpty: uploads.length > 0 })
    return media.attach(uploads, async (attachments) => {
      const turn = nextTurn(clock, store.number('SELECT max(turn) FROM messages WHERE person = ?', person))
      const id = store.durably(() =>
        this.#write(person, { type: 'message', turn, time: clock.now(), text, attachments }),
      )
      return { id, ...(await publisher.publish()) }
    })
  }

  /** `receiver` gets every enclosure of this kind, our own too. */
  onEnclosure(kind: string, receiver: Receiver): void {
    this.#receivers.set(kind, receiver)
    this.#services.parked.learned()
  }

  /** Sends a friend something that is not a message. Call it inside a transaction. */
  enclose(person: PersonId, kind: string, content: Uint8Array): void {
    this.#write(person, { type: 'enclosure', kind, content })
  }

  /** One conversation, or all of them. */
  async pull(who?: string): Promise<void> {
    const { audiences, publisher, people } = this.#services
    const asked = who === undefined ? audiences.roster.members('friends') : [people.resolve(who)]
    const confirmed = await Promise.all(
      asked.filter((person) => people.isFriend(person)).map((person) => this.#pullOne(person)),
    )
    if (confirmed.includes(true)) await publisher.publish()
  }

  /** Brings back what former friends had said by the time that they ceased to be, where this device lacks it. */
  async pullFormer(): Promise<void> {
    const { identity, store, channels, friendships, audiences, readMarks } = this.#services
    const pullOne = async (person: PersonId): Promise<void> => {
      const [marked, unfriended] = [readMarks.get(`ended/${person}`), audiences.roster.unfriendedAt(person)]
      const isEmpty = store.number('SELECT 1 FROM messages WHERE person = ? LIMIT 1', person) === 0
      if (this.#lastTurnOf(person) >= marked && !(isEmpty && readMarks.isBeforeRestore(unfriended))) return
      // 0.1.0 did not mark where a conversation ended.
      const end = marked < 0 ? unfriended : Math.max(marked, readMarks.get(`messages/${person}`))
      const channel = friendships.secret(person, 'message-channel')
      await channels.pull(channel, {
        only(bytes) {
          const { author, body } = verifyNote(channel, LETTER, bytes)
          return body.type === 'message'
            ? author === identity.id || body.turn <= end
            : body.type === 'receipt'
        },
        receive: (bytes) => this.#apply(person, verifyNote(channel, LETTER, bytes)),
        lasting: true,
      })
    }
    await Promise.all(audiences.roster.former('friends').map(pullOne))
  }

  /** Our messages that are not stored whole anywhere else. */
  waiting(): Omit<ConversationView, 'unread'>[] {
    const { identity, store } = this.#services
    return store
      .all<Row>('SELECT * FROM messages WHERE author = ?', identity.id)
      .filter((row) => this.#state(row).state === 'waiting')
      .map((row) => this.#hit(row))
  }

  list(who: string): MessageView[] {
    const { store, people } = this.#services
    const sql = 'SELECT * FROM messages WHERE person = ? ORDER BY turn, time, id'
    return store.all<Row>(sql, people.resolve(who)).map((row) => this.#view(row))
  }

  conversations(): ConversationView[] {
    // With `max`, SQLite takes the other columns from the row that has it.
    const sql = 'SELECT *, max(turn), sum(unread) AS waiting FROM messages GROUP BY person ORDER BY time DESC'
    return this.#unblocked(this.#services.store.all<Row & { waiting: number }>(sql)).map((row) => ({
      ...this.#hit(row),
      unread: row.waiting,
    }))
  }

  search(query: string): Omit<ConversationView, 'unread'>[] {
    const match = toMatch(query)
    const sql = `SELECT * FROM messages WHERE serial IN (SELECT rowid FROM message_words WHERE message_words MATCH ?)
                 ORDER BY time DESC LIMIT 50`
    return match
      ? this.#unblocked(this.#services.store.all<Row>(sql, match)).map((row) => this.#hit(row))
      : []
  }

  unreadCount(): number {
    return this.#unblocked(
      this.#services.store.all<Pick<Row, 'person'>>('SELECT person FROM messages WHERE unread'),
    ).length
  }

  markRead(who: string): void {
    const { store, people, readMarks, events } = this.#services
    const person = people.resolve(who)
    store.transaction(() => {
      if (store.run('UPDATE messages SET unread = 0 WHERE person = ? AND unread', person) === 0) return
      readMarks.move(`messages/${person}`, this.#lastTurnOf(person))
      events.changed('messages')
    })
  }

  #lastTurnOf(person: PersonId): number {
    return this.#services.store.number(
      'SELECT max(turn) FROM messages WHERE person = ? AND author = person',
      person,
    )
  }

  #unblocked<T extends Pick<Row, 'person'>>(rows: T[]): T[] {
    return rows.filter(({ person }) => !this.#services.people.contact(person).blocked)
  }

  /** Resolves to whether it wrote a receipt. */
  async #pullOne(person: PersonId): Promise<boolean> {
    const { identity, store, channels, friendships } = this.#services
    const channel = friendships.secret(person, 'message-channel')
    await channels.pull(channel, {
      receive: (bytes) => this.#apply(person, verifyNote(channel, LETTER, bytes)),
      onChange: () => this.pull(person),
      lasting: true,
    })
    const sql = `SELECT id FROM messages WHERE person = ? AND author = person
                 AND NOT EXISTS (SELECT 1 FROM receipts WHERE receipts.person = ? AND message = id)`
    const unconfirmed = batches(store.column<string>(sql, person, identity.id), RECEIPTS_AT_ONCE)
    for (const messages of unconfirmed)
      store.transaction(() => this.#write(person, { type: 'receipt', messages }))
    return unconfirmed.length > 0
  }

  #write(person: PersonId, letter: Letter): string {
    const { identity, channels, friendships } = this.#services
    const channel = friendships.secret(person, 'message-channel')
    const note = signNote(identity, channel, LETTER, letter)
    channels.append(channel, note.id, note.bytes)
    this.#apply(person, note)
    return note.id
  }

  #apply(person: PersonId, { id, author, body, content }: Note<Letter>): void {
    const { identity, store, people, media, notices, readMarks, events, clock } = this.#services
    if (author !== person && author !== identity.id) return
    if (body.type === 'enclosure') {
      const receiver = this.#receivers.get(body.kind)
      if (!receiver) throw unknownKind()
      return receiver(author, body.content)
    }
    events.changed('messages')
    if (body.type === 'receipt') {
      for (const message of body.messages)
        store.run('INSERT OR IGNORE INTO receipts VALUES (?, ?)', author, message)
      return
    }
    const time = Math.min(body.time, clock.now())
    // A former friend could date a new message back, so theirs never call for attention.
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
    return { person: this.#services.people.view(row.person), last: this.#view(row) }
  }

  #view(row: Row): MessageView {
    const { text, attachments } = MESSAGE.decode(row.content)
    return {
      id: row.id,
      author: this.#services.people.view(row.author),
      time: iso(row.time),
      text,
      attachments: attachments.map(viewAttachment),
      ...this.#state(row),
    }
  }

  #state({ id, person, author, content }: Row): Pick<MessageView, 'state' | 'waiting'> {
    const { store, channels, media } = this.#services
    if (author === person) return { state: null }
    const delivered =
      store.number('SELECT 1 FROM receipts WHERE person = ? AND message = ?', person, id) === 1
    const waiting =
      !delivered && channels.isWaiting(id) ? 'unsent' : media.waiting(MESSAGE.decode(content).attachments)
    return waiting ? { state: 'waiting', waiting } : { state: delivered ? 'delivered' : 'stored' }
  }
}
