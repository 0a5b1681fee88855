/** Keeping records alive for friends, and saying what is stored. */
import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as FeedServices } from '../feed/module.ts'
import { Keeping } from './keeping.ts'
import { rereadAfterUpdate } from './reread.ts'

const parts = { keeping: Keeping }

export interface Services extends FeedServices, Built<typeof parts> {}

export const keeping = { parts, start: rereadAfterUpdate } satisfies Module<Services>
