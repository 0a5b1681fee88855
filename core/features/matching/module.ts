import type { Built } from '../../base/module.ts'
import type { Exchange } from '../../mail/exchange/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as HelpersServices } from '../helpers/module.ts'
import type { Services as PostsServices } from '../posts/module.ts'
import { matchApi } from './api.ts'
import { Contacts } from './contacts/contacts.ts'
import { Authority } from './directory/authority.ts'
import { Cards } from './directory/cards.ts'
import { Owner } from './directory/owner.ts'
import { Queued } from './directory/queued.ts'
import { Reader } from './directory/reader.ts'
import { Intersections } from './exchange/intersections.ts'
import { Outcomes } from './exchange/outcomes.ts'
import { Mutual } from './mutual/mutual.ts'

const parts = {
  intersections: Intersections,
  outcomes: Outcomes,
  mutual: Mutual,
  contacts: Contacts,
  directoryCards: Cards,
  directoryAuthority: Authority,
  directoryOwner: Owner,
  directoryReader: Reader,
  directoryQueued: Queued,
}

export interface Services extends PostsServices, HelpersServices, Exchange, Built<typeof parts> {}

export const matching = {
  parts,
  jobs: {
    'directory moves': {
      waiting: (s) => s.directoryOwner.stranded(),
      run: (s, id) => s.directoryOwner.replaceLost(id),
      topics: ['matching'],
      needsPeer: true,
      inBackground: true,
      isUrgent: true,
    },
  },
  kinds: {
    directory: { in: ['wall'], receive: (s, item) => s.directoryCards.receive(item) },
    warrants: { in: ['wall'], receive: (s, item) => s.directoryCards.receive(item) },
  },
  routes: matchApi,
  start: (s) => s.helperContacts.watch('directly', () => s.directoryOwner.own().map(({ box }) => box)),
} satisfies Module<Services>
