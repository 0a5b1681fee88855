import { z } from 'zod'
import { route } from '../../base/route.ts'
import type { Services } from './module.ts'
import type { HelperView } from './views.ts'

export const rolesApi = {
  /** The known nodes that offer to help just now. */
  'helpers.list': route({}, async (s: Services): Promise<(HelperView & { roles: string[] })[]> =>
    (await s.helpers.survey()).map((offer) => ({ ...s.helpers.view(offer), roles: offer.roles })),
  ),
  /** Whether this node plays roles for others, and how much disk that takes. `helps` changes it. */
  'helpers.own': route(
    { helps: z.boolean().optional() },
    ({ roles: { host } }: Services, i): { helps: boolean; bytes: number } => {
      if (i.helps !== undefined) host.helps = i.helps
      return { helps: host.helps, bytes: host.quota.used }
    },
  ),
}
