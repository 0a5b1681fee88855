import type { Built } from '../../base/module.ts'
import type { Module } from '../module.ts'
import type { Services as WallServices } from '../wall/module.ts'
import { Conversations } from './conversations.ts'
import { Knocks } from './knocks.ts'
import { Conversation } from './space.ts'

const parts = { knocks: Knocks, conversations: Conversations }

export interface Services extends WallServices, Built<typeof parts> {}

export const conversation = {
  parts,
  start: (s) => s.spaces.add('conversation', (id) => new Conversation(s, id)),
} satisfies Module<Services>
