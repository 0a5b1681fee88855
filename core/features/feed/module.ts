import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as ProfilesServices } from '../profiles/module.ts'
import type { Services as ThreadsServices } from '../threads/module.ts'
import { feedApi } from './api.ts'
import { Feed } from './feed.ts'

const parts = { feed: Feed }

export interface Services extends ThreadsServices, ProfilesServices, Built<typeof parts> {}

export const feed = { parts, routes: feedApi } satisfies Module<Services>
