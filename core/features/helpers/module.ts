/** Choosing the nodes that play roles for us. */
import type { Built } from '../../base/module.ts'
import type { Helping } from '../../roles/roles.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as WallServices } from '../../spaces/wall/module.ts'
import { rolesApi } from './api.ts'
import { Helpers } from './helpers.ts'

const parts = { helpers: Helpers }

export interface Services extends WallServices, Built<typeof parts> {
  roles: Helping
}

export const helpers = { parts, routes: rolesApi } satisfies Module<Services>
