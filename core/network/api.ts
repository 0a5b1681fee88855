import { z } from 'zod'
import { route } from '../base/route.ts'
import type { Network } from './network.ts'
import type { PublicView } from './views.ts'

export interface Services {
  network: Network
}

export const networkApi = {
  /** Whether this profile may use the public libp2p network. `on` changes it. */
  'network.public': route(
    { on: z.boolean().optional() },
    async ({ network: { access } }: Services, i): Promise<PublicView> => {
      if (i.on !== undefined) await access.choose(i.on)
      const { on, choice, available } = access
      return { public: on, undecided: available && choice === null, available }
    },
  ),
  /** Announces a port that was forwarded by hand: `PORT`, `HOST:PORT` or a multiaddr. `null` stops that. */
  'network.forward': route({ address: z.string().nullable() }, (s: Services, i): void =>
    s.network.reach.forward(i.address),
  ),
  /** How much disk goes to holding other people's records and caching their files. What no longer fits is passed on. */
  'network.setBudget': route({ bytes: z.int().min(2 ** 20) }, async (s: Services, i): Promise<void> => {
    s.network.budget.bytes = i.bytes
    await s.network.handover.shed()
  }),
}
