/** Who people are to this account, the circles that they are in, and what they did that concerns us. */
import type { Built } from '../base/module.ts'
import type { Services as JobsServices } from '../jobs/module.ts'
import { Alerts } from './alerts.ts'
import { noticesApi } from './api.ts'
import { CircleNames } from './circle-names.ts'
import { Circles } from './circles.ts'
import { Editions } from './editions.ts'
import { Notices } from './notices.ts'
import { People } from './people.ts'
import { ReadMarks } from './read-marks.ts'
import { Retirements } from './retirements.ts'

const parts = {
  circleNames: CircleNames,
  retirements: Retirements,
  people: People,
  circles: Circles,
  readMarks: ReadMarks,
  alerts: Alerts,
  notices: Notices,
  editions: Editions,
}

export interface Services extends JobsServices, Built<typeof parts> {}

export const people = {
  parts,
  tables: [{ name: 'notices', dated: ['notices' as const] }],
  routes: noticesApi,
}
