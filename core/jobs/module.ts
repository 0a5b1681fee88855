import type { Services as AudienceServices } from '../audience/module.ts'
import type { Built } from '../base/module.ts'
import { Jobs } from './jobs.ts'

const parts = { jobs: Jobs }

export interface Services extends AudienceServices, Built<typeof parts> {}

export const jobs = { parts }
