import { z } from 'zod'
import { iso } from '../../base/clock.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { lookUp, type Kind } from '../../base/lookup.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { quoted } from '../../base/text.ts'
import { looksLikeId } from '../../identity/id.ts'
import { latest } from '../../identity/vault.ts'
import type { PersonView } from '../../people/views.ts'
import { idOfChat } from '../../spaces/chat/formats.ts'
import { conversationWith, friendIn } from '../../spaces/conversation/conversations.ts'
import { typeOf, type SpaceId } from '../../spaces/space.ts'
import type { Services } from './module.ts'
import type { ChangeView, ChatView, HitView, MessageView } from './views.ts'

const CHATS: Kind = { plural: 'chats', ambiguous: 'ambiguous-chat', shortestId: 8 }

/** Chats and conversations as people see them: listed, named, muted and searched. */
export class Chats extends Part<Services> {
  /** The chats that we are out of and no longer want listed, until someone adds us again. */
  readonly #dismissed = this.services.vault.table('chat-dismissed', z.object({ at: z.int() }), latest, {
    quiet: true,
  })

  constructor(services: Services) {
    super(services)
    const { identity, chatMembers, chatKeys, notices, events } = services
    this.#dismissed.changed.on(() => events.changed('messages'))
    chatKeys.gained.on(({ chat }) => {
      const change = chatMembers.has(chat) && chatMembers.seatOf(chat, identity.id)?.change
      if (!change) return
      const by = { person: change.author, time: change.body.turn, excerpt: chatMembers.name(chat) }
      notices.add({ id: change.id, kind: 'chat', ...by, space: chat })
    })
  }

  /** A chat by its name, its id or a start of that. A person's id gives the conversation with them. */
  resolve(given: string): SpaceId {
    const { identity, people, chatMembers } = this.services
    if (looksLikeId(given)) return conversationWith(people.resolve(given))
    const all = chatMembers.chats().map((space) => {
      const names = [chatMembers.name(space)]
      const isOwn = chatMembers.card(space).founder === identity.id
      return { id: idOfChat(space), space, names, ownNames: isOwn ? names : [] }
    })
    // A chat that we have left does not take its name away from one that we are in.
    const joined = all.filter(({ space }) => chatMembers.has(space))
    const found = lookUp(given, joined, CHATS) ?? lookUp(given, all, CHATS)
    if (found) return found.space
    throw new KithError('not-found', `You are in no chat ${quoted(given)}. Check the list of chats.`)
  }

  /** As `resolve`. With `pull`, it first looks for a welcome to a chat that we are not in, and then fetches what is new. */
  async open(given: string, pull: boolean): Promise<SpaceId> {
    const { messages, spaces } = this.services
    if (!pull) return this.resolve(given)
    const space = await this.find(given)
    await (typeOf(space) === 'chat' ? spaces.of({ space }).pull() : messages.pull(friendIn(space)))
    return space
  }

  /** As `resolve`, but looks for a welcome if we seem not to be in the chat. */
  async find(given: string): Promise<SpaceId> {
    const known = unlessRefused(() => this.resolve(given))
    if (known && (typeOf(known) !== 'chat' || this.services.chatMembers.has(known))) return known
    await this.pull()
    return this.resolve(given)
  }

  async pull(): Promise<void> {
    await this.services.messages.pull()
    await this.pullKnown()
  }

  async pullKnown(): Promise<void> {
    const { chatMembers, spaces } = this.services
    await Promise.all(chatMembers.chats().map((space) => spaces.of({ space }).pull()))
  }

  /** The most recent first. */
  list(): ChatView[] {
    const { people, chatMembers, messageLog, messagePages } = this.services
    const pairs = messagePages
      .spaces()
      .filter((space) => typeOf(space) === 'conversation' && !people.contact(friendIn(space)).blocked)
    const chats = chatMembers.chats().filter((chat) => this.#dismissed.get(chat)?.at !== this.#joined(chat))
    const unread = messageLog.unread()
    return [...chats, ...pairs]
      .map((space) => this.view(space, unread))
      .sort((a, b) => (b.time ?? '').localeCompare(a.time ?? ''))
  }

  view(space: SpaceId, unread = this.services.messageLog.unread()): ChatView {
    const { identity, people, alerts, editions, chatMembers, messagePages, spaces, clock } = this.services
    const [{ isJoined: member }, isChat] = [spaces.of({ space }), typeOf(space) === 'chat']
    const seats: { id: string; name?: string }[] = isChat
      ? chatMembers.of(space)
      : [{ id: identity.id }, { id: friendIn(space) }]
    const last = messagePages.last(space, { deleted: true })
    const time = last?.time ?? (isChat ? Math.min(this.#joined(space), clock.now()) : undefined)
    return {
      ...this.named(space),
      members: member ? seats.map(({ id, name }) => people.view(id, name)) : [],
      member,
      outdated: member ? editions.among(seats) : [],
      muted: alerts.of(space) !== 'all',
      unread: unread.get(space) ?? 0,
      last: last ? messagePages.view(last) : null,
      time: time === undefined ? null : iso(time),
    }
  }

  /** From when we were first added, oldest first. */
  changes(space: SpaceId): ChangeView[] {
    const { identity, people, chatMembers, clock } = this.services
    if (typeOf(space) !== 'chat') return []
    const all = chatMembers.seating(space).changes()
    const view = (id: string): PersonView => people.view(id, chatMembers.seatOf(space, id)?.name)
    const first = all.findIndex(({ body }) => body.add.some(({ id }) => id === identity.id))
    return all.slice(first).map(({ id, author, body }) => ({
      id,
      by: view(author),
      time: iso(Math.min(body.turn, clock.now())),
      isFirst: body.parents.length === 0,
      added: body.add.filter((each) => each.id !== author).map((each) => view(each.id)),
      removed: body.remove.map(view),
      name: body.name ?? null,
    }))
  }

  /** Newest first. */
  search(query: string): HitView[] {
    const { messagePages } = this.services
    return messagePages
      .search(query)
      .map((row) => ({ chat: this.named(row.space), message: messagePages.view(row) as MessageView }))
  }

  mute(space: SpaceId, muted: boolean): Promise<Published> {
    const { alerts, publisher } = this.services
    return publisher.change(() => alerts.set(space, muted ? 'off' : 'all'))
  }

  dismiss(chat: SpaceId): Promise<Published> {
    const { chatMembers, messageLog, publisher } = this.services
    if (typeOf(chat) !== 'chat' || chatMembers.has(chat))
      throw new KithError(
        'usage',
        'Only a chat that you are out of can be taken off the list. Leave it first.',
      )
    return publisher.change(() => {
      messageLog.markRead(chat)
      this.#dismissed.set(chat, { at: this.#joined(chat) })
    })
  }

  /** The turn of the last change that added us. */
  #joined(chat: SpaceId): number {
    const { identity, chatMembers } = this.services
    const changes = chatMembers.seating(chat).changes()
    return changes.findLast(({ body }) => body.add.some(({ id }) => id === identity.id))?.body.turn ?? 0
  }

  named(space: SpaceId): HitView['chat'] {
    const { people, chatMembers } = this.services
    if (typeOf(space) === 'chat') return { id: idOfChat(space), name: chatMembers.name(space), person: null }
    const person = people.view(friendIn(space))
    return { id: person.id, name: person.name, person }
  }
}
