import { batches } from '../../base/collections.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { conversationWith, friendIn } from '../../spaces/conversation/conversations.ts'
import { LETTER, RECEIPTS_AT_ONCE, type Letter } from '../../spaces/conversation/letter.ts'
import { FOLLOW_UP_KIND } from '../../spaces/items.ts'
import { typeOf, type Item } from '../../spaces/space.ts'
import type { Row } from './log.ts'
import type { Services } from './module.ts'
import type { ConversationView, MessageView } from './views.ts'

/** The conversations with single friends, left with holders so that the two need never be online together. */
export class Messages extends Part<Services> {
  constructor(services: Services) {
    super(services)
    services.friends.lost.on((person) => services.readMarks.move(`ended/${person}`, this.#lastTurnOf(person)))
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
      const isEmpty = !store.has('SELECT 1 FROM messages WHERE space = ? LIMIT 1', conversationWith(person))
      if (this.#lastTurnOf(person) >= marked && !(isEmpty && readMarks.isBeforeRestore(unfriended))) return
      // 0.1.0 did not mark where a conversation ended.
      const end = marked < 0 ? unfriended : Math.max(marked, readMarks.get(`messages/${person}`))
      const isWanted = (author: PersonId, letter: Letter): boolean => {
        if (letter.type === 'message') return author === identity.id || letter.turn <= end
        return letter.type === 'receipt' || letter.kind === FOLLOW_UP_KIND
      }
      await conversations.pull(person, { only: ({ author, body }) => isWanted(author, body) })
    }
    const ended = audiences.roster
      .former('friends')
      .filter((person) => !this.services.retirements.of(person)?.to)
    await Promise.all(ended.map(pullOne))
  }

  list(who: string): MessageView[] {
    const { people, messagePages } = this.services
    return messagePages.all(conversationWith(people.resolve(who)))
  }

  conversations(): ConversationView[] {
    const { people, messageLog, messagePages } = this.services
    const unread = messageLog.unread()
    return messagePages
      .spaces()
      .filter((space) => typeOf(space) === 'conversation' && !people.contact(friendIn(space)).blocked)
      .flatMap((space) => messagePages.last(space, { deleted: false }) ?? [])
      .sort((a, b) => b.time - a.time)
      .map((row) => ({ ...this.#hit(row), unread: unread.get(row.space) ?? 0 }))
  }

  search(query: string): Omit<ConversationView, 'unread'>[] {
    return this.services.messagePages.search(query, conversationWith('')).map((row) => this.#hit(row))
  }

  receiveReceipt({ author, content }: Item): void {
    const { identity, store, events } = this.services
    const letter = LETTER.decode(content as Uint8Array)
    for (const message of letter.type === 'receipt' ? letter.messages : []) {
      store.run('INSERT OR IGNORE INTO receipts VALUES (?, ?)', author, message)
      if (author === identity.id) store.run('UPDATE messages SET unconfirmed = 0 WHERE id = ?', message)
    }
    events.changed('messages')
  }

  #lastTurnOf(person: PersonId): number {
    return this.services.messageLog.lastTurnOf(conversationWith(person), person)
  }

  /** Resolves to whether it wrote a receipt. */
  async #pullOne(person: PersonId): Promise<boolean> {
    const { store, conversations, knocks } = this.services
    await conversations.pull(person, knocks.wouldKnock(person) ? {} : { onChange: () => this.pull(person) })
    const sql = 'SELECT id FROM messages INDEXED BY messages_unconfirmed WHERE space = ? AND unconfirmed'
    const unconfirmed = batches(store.column<string>(sql, conversationWith(person)), RECEIPTS_AT_ONCE)
    for (const messages of unconfirmed)
      store.transaction(() => conversations.write(person, { type: 'receipt', messages }))
    return unconfirmed.length > 0
  }

  #hit(row: Row): Omit<ConversationView, 'unread'> {
    const { people, messagePages } = this.services
    return { person: people.view(friendIn(row.space)), last: messagePages.view(row) as MessageView }
  }
}
