import { z } from 'zod'
import { limit, pull, route, type Published } from '../../base/route.ts'
import type { PostView } from '../posts/views.ts'
import type { Services } from './module.ts'

export const bookmarksApi = {
  /** The most recently saved first. `after` is the id of the last post of the page before. */
  'bookmarks.list': route(
    { limit, after: z.string().optional(), pull },
    async (s: Services, i): Promise<PostView[]> => {
      if (i.pull) await Promise.all([s.publisher.pullOwn(), s.refresher.pull()])
      const ids = s.bookmarks.ids()
      const start = ids.findIndex((id) => id === i.after) + 1
      return ids.slice(start, start + i.limit).map((id) => s.feed.get(id))
    },
  ),
  'bookmarks.ids': route({}, (s: Services): string[] => s.bookmarks.ids()),
  'bookmarks.set': route(
    { post: z.string(), saved: z.boolean().default(true) },
    (s: Services, i): Promise<Published> => s.bookmarks.set(i.post, i.saved),
  ),
}
