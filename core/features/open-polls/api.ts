import { z } from 'zod'
import { pull, route, type Published } from '../../base/route.ts'
import type { Outdated } from '../../spaces/space.ts'
import { draft } from '../../store/drafts.ts'
import { addressed, chooseSpace } from '../groups/destination.ts'
import type { OpenPollView } from '../posts/views.ts'
import type { Services } from './module.ts'

/** A poll's id, which is that of its post, or a start of it that matches only one. */
const poll = z.string()
const options = z.array(z.string())

type Changed = OpenPollView & Published

const viewOf = (s: Services, id: string): OpenPollView => s.openPolls.view(s.posts.find(id))

export const openPollsApi = {
  /** With `several`, each person may choose more than one option. */
  'openPolls.create': route(
    { question: z.string(), options, several: z.boolean().default(false), ...addressed, draft },
    (s: Services, i): Promise<Changed & Outdated> =>
      s.drafts.send(i.draft, async () => {
        const made = await s.openPolls.create(await chooseSpace(s, i), i)
        return { ...viewOf(s, made.id), ...made }
      }),
  ),
  'openPolls.get': route({ poll, pull }, async (s: Services, i): Promise<OpenPollView> =>
    s.openPolls.view(await s.threads.read(i.poll, i.pull)),
  ),
  /** Replaces your earlier vote. No options take it back. */
  'openPolls.vote': route({ poll, options }, async (s: Services, i): Promise<Changed> => {
    const { id } = await s.threads.read(i.poll, !s.posts.has(i.poll))
    const { replicas } = await s.openPolls.vote(id, i.options)
    return { ...viewOf(s, id), replicas }
  }),
  'openPolls.close': route({ poll }, async (s: Services, i): Promise<Changed> => {
    const { replicas } = await s.openPolls.close(i.poll)
    return { ...viewOf(s, i.poll), replicas }
  }),
}
