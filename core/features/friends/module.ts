import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as WallServices } from '../../spaces/wall/module.ts'
import { friendsApi } from './api.ts'
import { Friends } from './friends.ts'
import { Invites } from './invites.ts'

const parts = { friends: Friends, invites: Invites }

export interface Services extends WallServices, Built<typeof parts> {}

export const friends = { parts, routes: friendsApi } satisfies Module<Services>
