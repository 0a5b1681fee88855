import { z } from 'zod'
import { route } from '../../base/route.ts'
import type { Services } from './module.ts'
import type { HelperView, OwnHelpView } from './views.ts'

export const rolesApi = {
  /** The known nodes that offer to help just now. */
  'helpers.list': route({}, async (s: Services): Promise<(HelperView & { roles: string[] })[]> =>
    (await s.helpers.survey()).map((offer) => ({ ...s.helpers.view(offer), roles: offer.roles })),
  ),
  /** Whom this node plays roles for. `helps` is for everyone, and `friends` for them alone. Giving either sets both. */
  'helpers.own': route(
    { helps: z.boolean().optional(), friends: z.boolean().optional() },
    async (s: Services, i): Promise<OwnHelpView> => {
      const { host } = s.roles
      if ((i.helps ?? i.friends) !== undefined)
        await s.helperDesk.choose(i.helps ? 'everyone' : i.friends ? 'friends' : 'nobody')
      const { helped } = host
      return {
        helps: helped === 'everyone',
        friends: helped !== 'nobody',
        chosen: host.isChosen,
        bytes: host.quota.used,
        duties: host.duties(),
      }
    },
  ),
}
