import { MINUTE } from '../../base/limits.ts'
import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import { replyTo } from '../../spaces/space.ts'
import type { Services as PostsServices } from '../posts/module.ts'
import { POST_KIND } from '../posts/post.ts'
import { ThreadAnswers } from './answers.ts'
import { threadsApi } from './api.ts'
import { Carrier } from './carrier.ts'
import { Comments } from './comments.ts'
import { Moderator } from './moderator.ts'
import { Remarks } from './remarks.ts'
import { RULING_KIND } from './ruling.ts'
import { Rulings } from './rulings.ts'
import { Threads } from './threads.ts'

const parts = {
  comments: Comments,
  threadAnswers: ThreadAnswers,
  remarks: Remarks,
  rulings: Rulings,
  threadCarrier: Carrier,
  moderator: Moderator,
  threads: Threads,
}

export interface Services extends PostsServices, Built<typeof parts> {}

export const threads = {
  parts,
  jobs: {
    'deleted rulings': {
      waiting: (s) => s.rulings.orphaned().map((key) => ({ key, title: "Deleting a post's thread" })),
      run: (s, post) => s.moderator.retract(post),
    },
    moderation: {
      waiting: (s) => s.moderator.waiting(),
      run: (s, post) => s.moderator.enforce(post),
      patienceMs: MINUTE,
    },
  },
  tables: [{ name: 'comments', attachments: true, dated: ['threads'] }],
  kinds: {
    [RULING_KIND]: { in: ['wall'], receive: (s, item) => s.rulings.receive(item) },
    [replyTo(POST_KIND)]: {
      in: ['group', 'chat', 'conversation'],
      receive: (s, item) => s.threadCarrier.receiveReply(item),
    },
  },
  routes: threadsApi,
} satisfies Module<Services>
