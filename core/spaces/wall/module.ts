import { KithError } from '../../base/errors.ts'
import { SECOND } from '../../base/limits.ts'
import type { Built } from '../../base/module.ts'
import type { Module, Services as SpacesServices } from '../module.ts'
import { Author } from './author.ts'
import { Opener } from './opener.ts'
import { OwnHead } from './own-head.ts'
import { Pages } from './pages.ts'
import { Publisher } from './publisher.ts'
import { openWall } from './space.ts'
import { Walls } from './walls.ts'

const parts = {
  pages: Pages,
  opener: Opener,
  walls: Walls,
  ownHead: OwnHead,
  author: Author,
  publisher: Publisher,
}

export interface Services extends SpacesServices, Built<typeof parts> {
  publisher: Publisher
}

export const wall = {
  parts,
  jobs: {
    publishing: {
      waiting: ({ publisher }) =>
        publisher.hasWork ? [{ key: '', title: 'Your latest changes', count: publisher.waitingCount() }] : [],
      async run({ publisher }): Promise<void> {
        if ((await publisher.send()) === 0 && publisher.waitingCount() > 0)
          throw new KithError('unreachable', 'No device in reach has stored them.')
      },
      needsPeer: true,
      inBackground: true,
      longestRestMs: 15 * SECOND,
    },
  },
  start: (s) => s.spaces.add('wall', (author, item) => openWall(s, author, item)),
} satisfies Module<Services>
