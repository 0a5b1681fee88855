import type { z } from 'zod'
import type { Topic } from '../base/events.ts'
import type { Built } from '../base/module.ts'
import type { Route } from '../base/route.ts'
import type { JobKind } from '../jobs/job.ts'
import type { Services as MailServices } from '../mail/module.ts'
import { Items } from './items.ts'
import type { Item } from './space.ts'
import { Spaces, type Kind } from './spaces.ts'

/** What a feature's table has that the rest of Kith must look after. */
export interface Table {
  name: string
  /** Its `id` and `author` columns name things that can have attachments. */
  attachments?: boolean
  /** Its `time` column orders what is shown, so times in the future are corrected, and these topics are then refreshed. */
  dated?: Topic[]
}

/** All that a folder adds to an account. `S` has its own parts, and those of the modules that it imports. */
export interface Module<S> {
  /** Built in this order. A constructor may use only the parts before it. */
  parts?: Record<string, new (services: S) => unknown>
  tables?: Table[]
  /** What it reads from spaces. */
  kinds?: Record<string, Omit<Kind, 'receive'> & { receive: (services: S, item: Item) => void }>
  /** Its work that must reach another node, however long that takes. */
  jobs?: Record<string, JobKind<S>>
  routes?: Record<string, Route<S, z.ZodType, unknown>>
  /** Runs when its parts have been built. */
  start?: (services: S) => void
}

const parts = { spaces: Spaces, items: Items }

export interface Services extends MailServices, Built<typeof parts> {
  /** Those of every module. */
  tables: Table[]
}

export const spaces = { parts }
