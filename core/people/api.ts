import { limit, route } from '../base/route.ts'
import type { Services } from './module.ts'
import type { NoticeView } from './notice-views.ts'

export const noticesApi = {
  /** Newest first. Messages are announced, but have their own list. */
  'notices.list': route({ limit }, (s: Services, i): NoticeView[] => s.notices.list(i.limit)),
  'notices.markRead': route({}, (s: Services): Promise<void> => {
    s.notices.markRead()
    return s.publisher.publishLazily()
  }),
}
