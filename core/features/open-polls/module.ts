import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as ThreadsServices } from '../threads/module.ts'
import { openPollsApi } from './api.ts'
import { OpenPolls } from './open-polls.ts'

const parts = { openPolls: OpenPolls }

export interface Services extends ThreadsServices, Built<typeof parts> {}

export const openPolls = { parts, routes: openPollsApi } satisfies Module<Services>
