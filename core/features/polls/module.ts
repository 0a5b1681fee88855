import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as HelpersServices } from '../helpers/module.ts'
import type { Services as PostsServices } from '../posts/module.ts'
import { tallyApi } from './api.ts'
import { GroupCounts } from './group-counts.ts'
import { Outbox } from './outbox.ts'
import { Polls } from './polls.ts'
import { Tallies } from './tallies.ts'

const parts = { tallies: Tallies, tallyOutbox: Outbox, polls: Polls, groupCounts: GroupCounts }

export interface Services extends PostsServices, HelpersServices, Built<typeof parts> {}

export const polls = { parts, routes: tallyApi } satisfies Module<Services>
