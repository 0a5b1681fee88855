import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as GroupsServices } from '../groups/module.ts'
import { Composer } from './composer.ts'
import { POST_KIND } from './post.ts'
import { Posts } from './posts.ts'
import { Refresher } from './refresher.ts'

const parts = { posts: Posts, composer: Composer, refresher: Refresher }

export interface Services extends GroupsServices, Built<typeof parts> {}

export const posts = {
  parts,
  tables: [{ name: 'posts', attachments: true, dated: ['feed'] }],
  kinds: {
    [POST_KIND]: {
      in: ['wall', 'group', 'chat', 'conversation'],
      revisable: true,
      receive: (s, item) => s.posts.receive(item),
    },
  },
} satisfies Module<Services>
