import { z } from 'zod'
import { limit, pull, route, who, type Published } from '../../base/route.ts'
import { conversationWith } from '../../spaces/conversation/conversations.ts'
import type { Outdated, Sent, SpaceId } from '../../spaces/space.ts'
import { draft } from '../../store/drafts.ts'
import { upload } from '../media/api.ts'
import type { Services } from './module.ts'
import type { ChangeView, ChatView, ConversationView, HitView, MessageView, PageView } from './views.ts'

/** A chat's name, its id or a start of that, or a friend's id for the conversation with them. */
const chat = z.string()
/** A message's id, or a start of it that matches only one. */
const message = z.string()
const people = z.array(who).min(1)
const writing = {
  text: z.string(),
  attachments: z.array(upload).default([]),
  replyTo: message.optional(),
  draft,
}

type Changed = ChatView & Published

async function change(
  s: Services,
  given: string,
  work: (chat: SpaceId) => Promise<Published>,
): Promise<Changed> {
  const space = await s.chats.find(given)
  const { replicas } = await work(space)
  return { ...s.chats.view(space), replicas }
}

export const messagesApi = {
  /** The most recent first. */
  'messages.conversations': route({ pull }, async (s: Services, i): Promise<ConversationView[]> => {
    if (i.pull) await s.messages.pull()
    return s.messages.conversations()
  }),
  /** All that have not been deleted, oldest first. `chats.read` gives a page. */
  'messages.list': route({ who, pull }, async (s: Services, i): Promise<MessageView[]> => {
    if (i.pull) await s.messages.pull(i.who)
    return s.messages.list(i.who)
  }),
  /** Messages with single friends that match, newest first. The query is as for `feed.search`. */
  'messages.search': route({ query: z.string() }, (s: Services, i): Omit<ConversationView, 'unread'>[] =>
    s.messages.search(i.query),
  ),
  'messages.send': route({ who, ...writing }, (s: Services, i): Promise<Sent> =>
    s.drafts.send(i.draft, async () =>
      s.messageWriter.send(conversationWith(s.people.resolveFriend(i.who)), i),
    ),
  ),
  'messages.markRead': route({ who }, (s: Services, i): Promise<void> => {
    s.messageLog.markRead(conversationWith(s.people.resolve(i.who)))
    return s.publisher.publishLazily()
  }),
  'messages.edit': route({ message, text: z.string() }, (s: Services, i): Promise<Sent & Outdated> =>
    s.messageWriter.edit(i.message, i.text),
  ),
  /** For everyone. */
  'messages.delete': route({ message }, (s: Services, i): Promise<Sent & Outdated> =>
    s.messageWriter.delete(i.message),
  ),
  /** Each person has one reaction to a message. `null` takes it back. */
  'messages.react': route(
    { message, emoji: z.string().nullable() },
    (s: Services, i): Promise<Sent & Outdated> => s.messageWriter.react(i.message, i.emoji),
  ),
  'messages.forward': route({ message, chat }, async (s: Services, i): Promise<Sent> =>
    s.messageWriter.forward(i.message, await s.chats.find(i.chat)),
  ),

  /** Chats and conversations with single friends, the most recent first. */
  'chats.list': route({ pull }, async (s: Services, i): Promise<ChatView[]> => {
    if (i.pull) await s.chats.pull()
    return s.chats.list()
  }),
  'chats.get': route(
    { chat, pull },
    async (s: Services, i): Promise<ChatView & { changes: ChangeView[] }> => {
      const space = await s.chats.open(i.chat, i.pull)
      return { ...s.chats.view(space), changes: s.chats.changes(space) }
    },
  ),
  /** The last page, or the one before, after or around a message. */
  'chats.read': route(
    { chat, limit, before: message.optional(), after: message.optional(), around: message.optional(), pull },
    async (s: Services, i): Promise<PageView> =>
      s.messagePages.page(await s.chats.open(i.chat, i.pull), i.limit, i),
  ),
  'chats.search': route({ query: z.string() }, (s: Services, i): HitView[] => s.chats.search(i.query)),
  'chats.send': route({ chat, ...writing }, (s: Services, i): Promise<Sent> =>
    s.drafts.send(i.draft, async () => s.messageWriter.send(await s.chats.find(i.chat), i)),
  ),
  'chats.markRead': route({ chat }, (s: Services, i): Promise<void> => {
    s.messageLog.markRead(s.chats.resolve(i.chat))
    return s.publisher.publishLazily()
  }),
  'chats.mute': route({ chat, muted: z.boolean().default(true) }, (s: Services, i): Promise<Changed> =>
    change(s, i.chat, (space) => s.chats.mute(space, i.muted)),
  ),
  /** `who` are your friends. They need not be each other's. */
  'chats.create': route({ name: z.string(), who: people }, async (s: Services, i): Promise<Changed> => {
    const { chat: space, replicas } = await s.chatMembership.create(i.name, i.who)
    return { ...s.chats.view(space), replicas }
  }),
  'chats.add': route({ chat, who: people }, (s: Services, i): Promise<Changed> =>
    change(s, i.chat, (space) => s.chatMembership.add(space, i.who)),
  ),
  'chats.remove': route({ chat, who: people }, (s: Services, i): Promise<Changed> =>
    change(s, i.chat, (space) => s.chatMembership.remove(space, i.who)),
  ),
  'chats.leave': route({ chat }, (s: Services, i): Promise<Changed> =>
    change(s, i.chat, (space) => s.chatMembership.remove(space, ['me'])),
  ),
  'chats.rename': route({ chat, name: z.string() }, (s: Services, i): Promise<Changed> =>
    change(s, i.chat, (space) => s.chatMembership.rename(space, i.name)),
  ),
  /** Takes a chat that you are out of off the list. */
  'chats.dismiss': route({ chat }, (s: Services, i): Promise<Published> =>
    s.chats.dismiss(s.chats.resolve(i.chat)),
  ),
}
