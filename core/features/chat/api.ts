import { z } from 'zod'
import { pull, route, who, type Published } from '../../base/route.ts'
import { draft } from '../../store/drafts.ts'
import { upload } from '../media/api.ts'
import type { Services } from './module.ts'
import type { ConversationView, MessageView } from './views.ts'

export const messagesApi = {
  /** The most recent first. */
  'messages.conversations': route({ pull }, async (s: Services, i): Promise<ConversationView[]> => {
    if (i.pull) await s.messages.pull()
    return s.messages.conversations()
  }),
  /** Oldest first. */
  'messages.list': route({ who, pull }, async (s: Services, i): Promise<MessageView[]> => {
    if (i.pull) await s.messages.pull(i.who)
    return s.messages.list(i.who)
  }),
  /** Messages that match, newest first. The query is as for `feed.search`. */
  'messages.search': route({ query: z.string() }, (s: Services, i): Omit<ConversationView, 'unread'>[] =>
    s.messages.search(i.query),
  ),
  'messages.send': route(
    { who, text: z.string(), attachments: z.array(upload).default([]), draft },
    (s: Services, i): Promise<{ id: string } & Published> =>
      s.drafts.send(i.draft, () => s.messages.send(i.who, i.text, i.attachments)),
  ),
  'messages.markRead': route({ who }, (s: Services, i): Promise<void> => {
    s.messages.markRead(i.who)
    return s.publisher.publishLazily()
  }),
}
