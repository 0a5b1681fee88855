import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as FeedServices } from '../feed/module.ts'
import type { Services as SuccessorsServices } from '../successors/module.ts'
import { bookmarksApi } from './api.ts'
import { Bookmarks } from './bookmarks.ts'

const parts = { bookmarks: Bookmarks }

export interface Services extends FeedServices, SuccessorsServices, Built<typeof parts> {}

export const bookmarks = { parts, routes: bookmarksApi } satisfies Module<Services>
