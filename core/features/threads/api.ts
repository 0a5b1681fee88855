import { z } from 'zod'
import { pull, route, type Published } from '../../base/route.ts'
import type { Outdated, Sent } from '../../spaces/space.ts'
import { draft } from '../../store/drafts.ts'
import { upload } from '../media/api.ts'
import type { Services } from './module.ts'
import type { ThreadView } from './views.ts'

const post = z.string()
const comment = z.string()

export const threadsApi = {
  'threads.get': route({ post, pull }, async (s: Services, i): Promise<ThreadView> => {
    if (i.pull) await s.threads.pullOne(i.post)
    return s.threads.get(i.post)
  }),
  'threads.comment': route(
    { post, text: z.string(), parent: comment.optional(), attachments: z.array(upload).default([]), draft },
    (s: Services, i): Promise<Sent & Outdated> => s.drafts.send(i.draft, () => s.threads.comment(i.post, i)),
  ),
  'threads.edit': route({ comment, text: z.string() }, (s: Services, i): Promise<Sent & Outdated> =>
    s.threads.amend(i.comment, i.text),
  ),
  'threads.delete': route({ comment }, (s: Services, i): Promise<Sent & Outdated> =>
    s.threads.amend(i.comment, undefined),
  ),
  /** Each person has one reaction to a post or a comment. `null` takes it back. */
  'threads.react': route(
    { post, comment: comment.optional(), emoji: z.string().nullable() },
    (s: Services, i): Promise<Published> => s.threads.react(i.post, i.emoji, i.comment),
  ),
  'threads.hide': route(
    { post, comment, hidden: z.boolean().default(true) },
    (s: Services, i): Promise<Published> => s.moderator.hide(i.post, i.comment, i.hidden),
  ),
  'threads.close': route({ post, closed: z.boolean().default(true) }, (s: Services, i): Promise<Published> =>
    s.moderator.close(i.post, i.closed),
  ),
  /** For a public post. Without strangers, only friends can read or write its thread, and what others said is dropped. */
  'threads.allowStrangers': route({ post, allowed: z.boolean() }, (s: Services, i): Promise<Published> =>
    s.moderator.allowStrangers(i.post, i.allowed),
  ),
}
