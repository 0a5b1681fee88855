import type { Built } from '../../base/module.ts'
import type { Services as ConversationServices } from '../conversation/module.ts'
import type { Module } from '../module.ts'
import { Entries } from './entries.ts'
import { chatOf, WELCOME, WELCOME_KIND } from './formats.ts'
import { Keys } from './keys.ts'
import { Members } from './members.ts'
import { Chat } from './space.ts'

const parts = { chatMembers: Members, chatKeys: Keys, chatEntries: Entries }

export interface Services extends ConversationServices, Built<typeof parts> {}

export const chatSpace = {
  parts,
  jobs: {
    'chat entries': {
      waiting: (s) => s.chatEntries.held(),
      run: (s, chat) => s.chatEntries.sendHeld(chat),
      topics: ['messages'],
      needsPeer: true,
    },
  },
  kinds: {
    [WELCOME_KIND]: {
      in: ['conversation'],
      receive(s, { content }): void {
        const { card, announcement } = WELCOME.decode(content as Uint8Array)
        s.chatKeys.receive(card, announcement)
        if (s.watches.enabled && s.chatKeys.all(chatOf(card)).length > 0)
          s.tasks.run('joining a chat', () => s.chatEntries.pull(chatOf(card)))
      },
    },
  },
  start: (s) => s.spaces.add('chat', (id) => new Chat(s, id)),
} satisfies Module<Services>
