/** Messages, between two friends or in a chat. `spaces/conversation` and `spaces/chat` carry them. */
import type { Built } from '../../base/module.ts'
import type { Services as ChatSpaceServices } from '../../spaces/chat/module.ts'
import { MESSAGE_KIND } from '../../spaces/conversation/letter.ts'
import type { Module } from '../../spaces/module.ts'
import { replyTo } from '../../spaces/space.ts'
import type { Services as FriendsServices } from '../friends/module.ts'
import type { Services as MediaServices } from '../media/module.ts'
import { messagesApi } from './api.ts'
import { Chats } from './chats.ts'
import { MessageLog } from './log.ts'
import { ChatMembership } from './membership.ts'
import { Messages } from './messages.ts'
import { MessagePages } from './pages.ts'
import { MessageWriter } from './writer.ts'

const parts = {
  messageLog: MessageLog,
  messagePages: MessagePages,
  messageWriter: MessageWriter,
  messages: Messages,
  chats: Chats,
  chatMembership: ChatMembership,
}

export interface Services extends FriendsServices, MediaServices, ChatSpaceServices, Built<typeof parts> {}

export const chat = {
  parts,
  tables: [{ name: 'messages', attachments: true, dated: ['messages'] }],
  kinds: {
    [MESSAGE_KIND]: {
      in: ['conversation', 'chat'],
      revisable: true,
      receive: (s, item) => s.messageLog.receive(item),
    },
    [replyTo(MESSAGE_KIND)]: {
      in: ['conversation', 'chat'],
      receive: (s, item) => s.messageLog.receiveReaction(item),
    },
    receipt: { in: ['conversation'], receive: (s, item) => s.messages.receiveReceipt(item) },
  },
  routes: messagesApi,
} satisfies Module<Services>
