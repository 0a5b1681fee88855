import { z } from 'zod'
import { LIMITS } from '../../base/limits.ts'
import { pull, route, type Published } from '../../base/route.ts'
import { threshold } from '../../roles/tally/terms.ts'
import type { GroupId } from '../../spaces/group/card.ts'
import { readGroup } from '../groups/api.ts'
import { agreed } from '../helpers/helpers.ts'
import type { Services } from './module.ts'
import type { Made } from './polls.ts'
import type { GroupCountsView, PollView, ReportView, TrendView } from './views.ts'

const [poll, group] = [z.string(), z.string()]
const addresses = (most: number): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).max(most).default([])
const hours = z.int().min(1).max(LIMITS.tallyHours)
const kind = z.enum(['trends', 'reports'])

async function change(
  s: Services,
  given: string,
  work: (group: GroupId) => Promise<Published>,
): Promise<GroupCountsView & Published> {
  const id = await readGroup(s, { group: given, pull: true })
  const { replicas } = await work(id)
  return { ...s.groupCounts.view(id), replicas }
}

export const tallyApi = {
  /** Several proxies, or counters, share the load and count as one party. Each mixer is a further party. */
  'polls.create': route(
    {
      question: z.string(),
      options: z.array(z.string()).default([]),
      rating: z.boolean().default(false),
      to: z.string().default('friends'),
      group: group.optional(),
      proxies: addresses(LIMITS.tallyReplicas),
      mixers: addresses(LIMITS.tallyStages - 2),
      counters: addresses(LIMITS.tallyReplicas),
      threshold: threshold.default(3),
      hours: hours.optional(),
      agreed,
    },
    (s: Services, i): Promise<Made> => s.polls.create(i),
  ),
  /** Asks the same question of the same audience, with helpers who are still there. Doing it twice gives the same poll. */
  'polls.rerun': route({ poll, agreed }, (s: Services, i): Promise<Made> => s.polls.rerun(i.poll, i.agreed)),
  'polls.get': route({ poll, pull }, (s: Services, i): Promise<PollView> => s.polls.get(i.poll, i.pull)),
  /** Fails with `pending` if the vote cannot leave this device yet. It then goes out by itself. */
  'polls.vote': route({ poll, option: z.string() }, (s: Services, i): Promise<PollView & { held: boolean }> =>
    s.polls.vote(i.poll, i.option),
  ),
  'polls.close': route({ poll }, (s: Services, i): Promise<PollView> => s.polls.close(i.poll)),

  'counts.get': route({ group, pull }, async (s: Services, i): Promise<GroupCountsView> =>
    s.groupCounts.view(await readGroup(s, i)),
  ),
  'counts.start': route(
    {
      group,
      kind,
      proxy: z.string().optional(),
      counter: z.string().optional(),
      threshold: threshold.min(2).default(3),
      hours: hours.default(7 * 24),
      agreed,
    },
    (s: Services, i) => change(s, i.group, (id) => s.groupCounts.set(id, i.kind, i)),
  ),
  'counts.stop': route({ group, kind }, (s: Services, i) =>
    change(s, i.group, (id) => s.groupCounts.set(id, i.kind, undefined)),
  ),
  'trends.list': route({ group, pull }, async (s: Services, i): Promise<TrendView[]> =>
    s.groupCounts.trends(await readGroup(s, i), i.pull),
  ),
  'trends.share': route({ group, shares: z.boolean() }, (s: Services, i) =>
    change(s, i.group, (id) => s.groupCounts.shareLikes(id, i.shares).then(() => s.publisher.publish())),
  ),
  /** Ends this period early, and starts the next. */
  'trends.close': route({ group }, (s: Services, i) =>
    change(s, i.group, (id) => s.groupCounts.nextPeriod(id)),
  ),
  'reports.send': route({ post: z.string() }, (s: Services, i): Promise<void> =>
    s.groupCounts.report(i.post),
  ),
  'reports.dismiss': route({ group, post: z.string().min(1) }, (s: Services, i): Promise<void> =>
    s.groupCounts.dismiss(s.groups.resolve(i.group), i.post),
  ),
  'reports.list': route({ group, pull }, async (s: Services, i): Promise<ReportView[]> =>
    s.groupCounts.reports(await readGroup(s, i), i.pull),
  ),
}
