/** Keeping records alive for friends, and saying what is stored. */
import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as FeedServices } from '../feed/module.ts'
import { Keeping } from './keeping.ts'
import { reindexAfterUpdate } from './reindex.ts'
import { rereadAfterUpdate } from './reread.ts'

const parts = { keeping: Keeping }

export interface Services extends FeedServices, Built<typeof parts> {}

function start(services: Services): void {
  rereadAfterUpdate(services)
  reindexAfterUpdate(services)
}

export const keeping = { parts, start } satisfies Module<Services>
