import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as EventsServices } from '../events/module.ts'
import type { Services as OpenPollsServices } from '../open-polls/module.ts'
import type { Services as ProfilesServices } from '../profiles/module.ts'
import { feedApi } from './api.ts'
import { Feed } from './feed.ts'

const parts = { feed: Feed }

export interface Services extends EventsServices, OpenPollsServices, ProfilesServices, Built<typeof parts> {}

export const feed = { parts, routes: feedApi } satisfies Module<Services>
