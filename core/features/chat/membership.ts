import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkName, quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { findPerson } from '../../people/who.ts'
import { chatOf, WELCOME, WELCOME_KIND, type Card } from '../../spaces/chat/formats.ts'
import type { Change } from '../../spaces/seating.ts'
import { typeOf, type SpaceId } from '../../spaces/space.ts'
import type { Services } from './module.ts'

type Wanted = Partial<Pick<Change, 'add' | 'remove' | 'name'>>

/** Making a chat, and changing its members and name. Any member may, whoever else is away. */
export class ChatMembership extends Part<Services> {
  async create(given: string, who: string[]): Promise<{ chat: SpaceId } & Published> {
    const { identity, friends, publisher } = this.services
    const name = checkName(given, "A chat's name")
    const add = [friends.asMember(identity.id), ...this.#friends(who).map((id) => friends.asMember(id))]
    if (add.length < 2) throw new KithError('usage', 'A chat needs someone besides you. Choose a friend.')
    this.#requireRoom(add.length)
    const card = { founder: identity.id, salt: randomBytes(KEY_BYTES) }
    const published = await publisher.change(() => this.#apply(card, { add, name }))
    await this.services.chatEntries.pull(chatOf(card))
    return { chat: chatOf(card), ...published }
  }

  add(chat: SpaceId, who: string[]): Promise<Published> {
    const { friends, chatMembers } = this.services
    return this.#change(chat, () => {
      const add = this.#friends(who).map((id) => friends.asMember(id))
      const there = add.find(({ id }) => chatMembers.has(chat, id))
      if (there || add.length === 0) {
        const problem = there ? `${quoted(there.name)} is` : 'You are'
        throw new KithError('already-member', `${problem} already in the chat. Nothing was changed.`)
      }
      this.#requireRoom(chatMembers.of(chat).length + add.length)
      return { add }
    })
  }

  /** By id, or by a name that one member has. */
  remove(chat: SpaceId, who: string[]): Promise<Published> {
    const { identity, people, chatMembers } = this.services
    const find = (given: string): PersonId => {
      const members = chatMembers.of(chat).map(({ id, name }) => people.candidate(id, name))
      const person = findPerson(given, identity.id, () => members)
      if (person && chatMembers.has(chat, person)) return person
      throw new KithError('not-member', `${quoted(given)} is not in the chat. Nothing was changed.`)
    }
    return this.#change(chat, () => ({ remove: [...new Set(who.map(find))] }))
  }

  rename(chat: SpaceId, given: string): Promise<Published> {
    const name = checkName(given, "A chat's name")
    return this.#change(chat, () => ({ name }))
  }

  /** The chats of ours that still seat a retired identity. */
  withRetired(): SpaceId[] {
    const { chatMembers, retirements } = this.services
    if (retirements.ids().length === 0 || retirements.own) return []
    return chatMembers.chats().filter((chat) => chatMembers.has(chat) && this.#retiredIn(chat).length > 0)
  }

  /** Call it inside a transaction. */
  removeRetired(chat: SpaceId): void {
    this.#apply(this.services.chatMembers.card(chat), { remove: this.#retiredIn(chat) })
  }

  #retiredIn(chat: SpaceId): PersonId[] {
    const { chatMembers, retirements } = this.services
    return chatMembers.of(chat).flatMap(({ id }) => (retirements.of(id) ? id : []))
  }

  async #change(chat: SpaceId, wanted: () => Wanted): Promise<Published> {
    const { chatMembers, spaces, publisher, chatEntries } = this.services
    if (typeOf(chat) !== 'chat')
      throw new KithError(
        'usage',
        'A conversation with one friend has no name or members to change. Start a chat.',
      )
    await spaces.of({ space: chat }).confirmMember()
    const published = await publisher.change(() => this.#apply(chatMembers.card(chat), wanted()))
    await chatEntries.pull(chat)
    return published
  }

  #apply(card: Card, change: Wanted): void {
    const { identity, chatMembers, chatKeys, conversations, messageLog } = this.services
    const chat = chatOf(card)
    chatMembers.change(card, change, chatMembers.chats().includes(chat) ? messageLog.lastTurn(chat) : 0)
    // Whoever leaves must not know the next key, so the next member to write makes it.
    if (!chatMembers.has(chat)) return chatKeys.announceRemovals(chat)
    const welcome = WELCOME.encode({ card, announcement: chatKeys.renew(chat) })
    for (const { id } of change.add ?? [])
      if (id !== identity.id) conversations.enclose(id, WELCOME_KIND, welcome)
  }

  #friends(who: string[]): PersonId[] {
    const { identity, people } = this.services
    const others = who.filter((each) => people.resolve(each) !== identity.id)
    return [...new Set(others.map((each) => people.resolveFriend(each)))]
  }

  #requireRoom(members: number): void {
    if (members <= LIMITS.chatMembers) return
    const message = `A chat holds ${LIMITS.chatMembers} people, and this would have ${members}. Make a group instead.`
    throw new KithError('too-large', message)
  }
}
