import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as ThreadsServices } from '../threads/module.ts'
import { eventsApi } from './api.ts'
import { Calendar } from './calendar.ts'

const parts = { calendar: Calendar }

export interface Services extends ThreadsServices, Built<typeof parts> {}

export const events = { parts, routes: eventsApi } satisfies Module<Services>
