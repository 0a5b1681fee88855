/** How friends find each other's devices. */
import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as GroupsServices } from '../groups/module.ts'
import { News } from './news.ts'
import { Secrets } from './secrets.ts'
import { Whereabouts } from './whereabouts.ts'

const parts = { meetingSecrets: Secrets, whereabouts: Whereabouts, news: News }

export interface Services extends GroupsServices, Built<typeof parts> {}

export const meeting = { parts } satisfies Module<Services>
