import type { Built } from '../../base/module.ts'
import type { Services as ConversationServices } from '../../spaces/conversation/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as FriendsServices } from '../friends/module.ts'
import type { Services as MediaServices } from '../media/module.ts'
import { messagesApi } from './api.ts'
import { Messages } from './messages.ts'

const parts = { messages: Messages }

export interface Services extends FriendsServices, MediaServices, ConversationServices, Built<typeof parts> {}

export const chat = {
  parts,
  tables: [{ name: 'messages', attachments: true, dated: ['messages'] }],
  kinds: {
    message: { in: ['conversation'], receive: (s, item) => s.messages.receive(item) },
    receipt: { in: ['conversation'], receive: (s, item) => s.messages.receive(item) },
  },
  routes: messagesApi,
} satisfies Module<Services>
