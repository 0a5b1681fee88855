import { getOrCreate } from '../../base/collections.ts'
import { seal, unseal } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { coalesced } from '../../base/tasks.ts'
import { quoted } from '../../base/text.ts'
import { signNote, verifyNote, type Note } from '../../identity/note.ts'
import type { Job } from '../../jobs/job.ts'
import { plainItem, type Sent, type SpaceId } from '../space.ts'
import { channelOf, contextOf, ENTRY, SAID, sealingKey } from './formats.ts'
import type { Key } from './keys.ts'
import type { Services } from './module.ts'

/** A key that was replaced longer ago than this is read at each sync, and not before each message. */
const WATCHED_MS = DAY

/** Sending and receiving what is said in a chat. Nobody in particular needs to be online for it. */
export class Entries extends Part<Services> {
  /** A chat that seats a retired identity is about to be written to. Emitted inside the transaction, to take it out first. */
  readonly exposed = new Emitter<SpaceId>()
  readonly #pulls = new Map<string, () => Promise<boolean>>()
  /** Who a key is for never changes, and each entry asks. */
  readonly #readers = new Map<string, Set<string>>()

  constructor(services: Services) {
    super(services)
    services.chatKeys.gained.on(({ chat, key }) => this.#openEarly(chat, key))
  }

  async send(chat: SpaceId, kind: string, content: Uint8Array, id?: string): Promise<Sent> {
    const { identity, store, chatKeys, publisher } = this.services
    if (content.length > LIMITS.groupEntryBytes)
      throw new KithError('too-large', 'That is too long to send. Shorten it.')
    this.requireMember(chat)
    const isNewest = await this.#read(chat, { all: false })
    this.requireMember(chat)
    const note = signNote(identity, contextOf(chat), SAID, { kind, content })
    store.durably(() => {
      const key = this.#currentKey(chat)
      const entry = ENTRY.encode({
        type: 'said',
        key: key.id,
        sealed: seal(sealingKey(chat, key.key), note.bytes),
      })
      store.run('REPLACE INTO chat_outbox VALUES (?, ?, ?)', id ?? note.id, chat, entry)
      this.#deliver(chat, note)
      if (isNewest && chatKeys.current(chat)) this.#release(chat)
    })
    const { replicas } = await publisher.publish()
    return { id: id ?? note.id, replicas: isNewest ? replicas : 0 }
  }

  requireMember(chat: SpaceId): void {
    const { chatMembers } = this.services
    if (chatMembers.has(chat)) return
    const name = quoted(chatMembers.name(chat))
    throw new KithError('not-member', `You are no longer in ${name}. Ask someone in it to add you.`)
  }

  isWaiting(id: string): boolean {
    const { store, channels } = this.services
    return store.has('SELECT 1 FROM chat_outbox WHERE id = ?', id) || channels.isWaiting(id)
  }

  /** The chats with entries that were written while no peer could be asked who is in them. */
  held(): Job[] {
    const { store, chatMembers } = this.services
    return store
      .all<{ key: SpaceId; count: number }>(
        'SELECT chat AS key, count(*) AS count FROM chat_outbox GROUP BY 1',
      )
      .filter(({ key }) => chatMembers.has(key))
      .map((job) => ({ ...job, title: 'What you wrote in a chat' }))
  }

  async sendHeld(chat: SpaceId): Promise<void> {
    if (!(await this.pull(chat)))
      throw new KithError('unreachable', 'No device in reach can say who is in the chat now.')
  }

  /** Resolves to whether a peer has shown all that is new. */
  async pull(chat: SpaceId, { all = false } = {}): Promise<boolean> {
    const { store, chatMembers, chatKeys, publisher } = this.services
    const isNewest = await this.#read(chat, { all })
    const hasWritten = store.transaction(() => {
      if (!isNewest || !chatMembers.has(chat)) return false
      // People who were added while the others were apart do not hear them until one key is for all.
      const isSplit = !chatKeys.current(chat) && chatKeys.latest(chat).length > 1
      if (isSplit) chatKeys.renew(chat)
      return this.#release(chat) || isSplit
    })
    await (hasWritten ? publisher.publish() : publisher.publishLazily())
    return isNewest
  }

  #currentKey(chat: SpaceId): Key {
    const { chatKeys, chatMembers, retirements } = this.services
    if (chatMembers.of(chat).some(({ id }) => retirements.of(id))) this.exposed.emit(chat)
    if (!chatKeys.current(chat)) chatKeys.renew(chat)
    return chatKeys.current(chat) as Key
  }

  /** Call it just after reading the chat, or a removed member might still have the key. */
  #release(chat: SpaceId): boolean {
    const { store, channels } = this.services
    const sql = 'SELECT id, entry FROM chat_outbox WHERE chat = ? ORDER BY rowid'
    const waiting = store.all<{ id: string; entry: Uint8Array }>(sql, chat)
    if (waiting.length === 0) return false
    const channel = channelOf(chat, this.#currentKey(chat).key)
    for (const { id, entry } of waiting) channels.append(channel, id, entry)
    store.run('DELETE FROM chat_outbox WHERE chat = ?', chat)
    return true
  }

  #read(chat: SpaceId, { all }: { all: boolean }): Promise<boolean> {
    const read = async (): Promise<boolean> => {
      const { store, items, chatKeys, publisher, network, tasks } = this.services
      items.replay(chat)
      // Keys also come through the vault, from our other devices.
      for (const id of store.column<string>('SELECT DISTINCT key FROM chat_early WHERE chat = ?', chat)) {
        const key = chatKeys.find(chat, id)
        if (key) store.transaction(() => this.#openEarly(chat, key))
      }
      const seen = new Set<string>()
      let answered = true
      // Each channel may announce further keys, whose channels are then read too.
      for (
        let due;
        !tasks.stopped && (due = this.#due(chat, all).filter(({ id }) => !seen.has(id))).length > 0;
      ) {
        for (const { id } of due) seen.add(id)
        const answers = await Promise.all(due.map((key) => this.#readChannel(chat, key)))
        answered &&= !answers.includes(false)
      }
      store.transaction(() => chatKeys.retire(chat))
      return answered || publisher.isOnlyHolder || network.book.isEmpty
    }
    return getOrCreate(this.#pulls, `${chat}/${all}`, () => coalesced(read))()
  }

  #due(chat: SpaceId, all: boolean): Key[] {
    const { store, chatKeys } = this.services
    const isSettled = ({ id }: Key): boolean => store.has('SELECT 1 FROM chat_settled WHERE key = ?', id)
    return chatKeys.all(chat).filter((key) => this.#age(key) < WATCHED_MS || (all && !isSettled(key)))
  }

  #age({ ended }: Key): number {
    return ended === undefined ? 0 : this.services.clock.now() - ended
  }

  async #readChannel(chat: SpaceId, key: Key): Promise<boolean> {
    const { store, channels } = this.services
    const isClosed = this.#age(key) > LIMITS.chatGraceMs
    const { answered, ended } = await channels.pull(channelOf(chat, key.key), {
      receive: (bytes) => this.#receive(chat, key, bytes, isClosed),
      lasting: true,
      ...(this.#age(key) < WATCHED_MS && { onChange: () => this.pull(chat) }),
    })
    if (isClosed && answered && ended) store.run('INSERT OR IGNORE INTO chat_settled VALUES (?)', key.id)
    return answered
  }

  /** A restored device reads closed channels for their messages. The vault has the changes that came in time. */
  #receive(chat: SpaceId, carrier: Key, bytes: Uint8Array, isClosed: boolean): void {
    const { store, chatMembers, chatKeys } = this.services
    const entry = ENTRY.decode(bytes)
    if (entry.type === 'said') {
      const key = chatKeys.find(chat, entry.key)
      if (key) return this.#open(chat, key, carrier, entry.sealed)
      const sql = 'INSERT OR IGNORE INTO chat_early VALUES (?, ?, ?, ?)'
      if (store.number('SELECT count(*) FROM chat_early WHERE chat = ?', chat) < LIMITS.chatEarlyEntries)
        store.run(sql, chat, entry.key, carrier.id, entry.sealed)
    } else if (isClosed) return
    else if (entry.type === 'key') chatKeys.receive(chatMembers.card(chat), entry.note, carrier)
    else {
      const card = chatMembers.card(chat)
      chatMembers.absorb(card, entry.notes, { sparingly: !chatMembers.areFromMembers(card, entry.notes) })
    }
  }

  #openEarly(chat: SpaceId, key: Key): void {
    const { store, chatKeys } = this.services
    const sql = 'DELETE FROM chat_early WHERE chat = ? AND key = ? RETURNING carrier, sealed'
    for (const { carrier, sealed } of store.all<{ carrier: string; sealed: Uint8Array }>(sql, chat, key.id))
      unlessRefused(() => this.#open(chat, key, chatKeys.find(chat, carrier) as Key, sealed))
  }

  /** The author must belong to both keys, or a member could pass on entries for someone who has been removed. */
  #open(chat: SpaceId, key: Key, carrier: Key, sealed: Uint8Array): void {
    const note = verifyNote(contextOf(chat), SAID, unseal(sealingKey(chat, key.key), sealed))
    if ([key, carrier].every((each) => this.#readersOf(chat, each).has(note.author)))
      this.#deliver(chat, note)
  }

  #readersOf(chat: SpaceId, { id, heads }: Key): Set<string> {
    return getOrCreate(this.#readers, id, () => {
      const members = this.services.chatMembers.seating(chat).members(heads)
      return new Set(members.map((member) => member.id))
    })
  }

  #deliver(chat: SpaceId, { id, author, body }: Note<{ kind: string; content: Uint8Array }>): void {
    const { items, chatMembers, clock } = this.services
    const name = chatMembers.seatOf(chat, author)?.name
    items.receive(plainItem({ ...body, space: chat, id, author, name, seen: clock.now() }))
  }
}
