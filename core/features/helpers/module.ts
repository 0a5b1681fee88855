/** Helping friends, choosing the nodes that help us, and reaching them while they are away. */
import { LIMITS } from '../../base/limits.ts'
import type { Built } from '../../base/module.ts'
import type { Helping } from '../../roles/roles.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as WallServices } from '../../spaces/wall/module.ts'
import { rolesApi } from './api.ts'
import { Contacts } from './contacts.ts'
import { Desk } from './desk.ts'
import { Errands } from './errands.ts'
import { Helpers } from './helpers.ts'
import { Offers } from './offers.ts'
import { lendToRoles } from './operator.ts'

const parts = {
  helperOffers: Offers,
  helperErrands: Errands,
  helperDesk: Desk,
  helperContacts: Contacts,
  helpers: Helpers,
}

export interface Services extends WallServices, Built<typeof parts> {
  roles: Helping
}

export const helpers = {
  parts,
  jobs: {
    'helper inbox': {
      waiting: (s) => s.helperDesk.waiting(),
      run: (s) => s.helperDesk.retry(),
      isQuiet: true,
      inBackground: true,
    },
    'helper checks': {
      waiting: (s) => s.helperContacts.unchecked(),
      run: (s, key) => s.helperContacts.check(key),
      topics: ['tallies', 'archives', 'matching'],
      isQuiet: true,
      inBackground: true,
      needsPeer: true,
      expiry: { ms: LIMITS.helperLostMs, giveUp: (s, key) => s.helperContacts.giveUp(key) },
    },
  },
  routes: rolesApi,
  start: lendToRoles,
} satisfies Module<Services>
