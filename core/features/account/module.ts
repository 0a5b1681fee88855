/** The account as a whole: its devices, moving it to a new identity, and deleting it. */
import { MINUTE } from '../../base/limits.ts'
import type { Built } from '../../base/module.ts'
import { pull, route } from '../../base/route.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as ArchivesServices } from '../archives/module.ts'
import type { Services as MatchingServices } from '../matching/module.ts'
import type { Services as SuccessorsServices } from '../successors/module.ts'
import type { Services as ThreadsServices } from '../threads/module.ts'
import { Belongings } from './belongings.ts'
import { Devices } from './devices.ts'
import { Rescue } from './rescue.ts'
import type { DeviceView, MoveView } from './views.ts'

const parts = { devices: Devices, belongings: Belongings, rescue: Rescue }

export interface Services
  extends ThreadsServices, SuccessorsServices, ArchivesServices, MatchingServices, Built<typeof parts> {}

export const account = {
  parts,
  jobs: {
    belongings: {
      waiting: (s) => s.belongings.waiting(),
      run: (s, key) => s.belongings.unpack(key),
      topics: ['feed', 'people'],
      patienceMs: MINUTE,
    },
  },
  routes: {
    'devices.list': route({ pull }, async (s: Services, i): Promise<DeviceView[]> => {
      if (i.pull) await s.publisher.pullOwn()
      return s.devices.list()
    }),
    'identity.move': route({ pull }, async (s: Services, i): Promise<MoveView | null> => {
      if (i.pull) await s.invites.pull()
      return s.rescue.view()
    }),
  },
} satisfies Module<Services>
