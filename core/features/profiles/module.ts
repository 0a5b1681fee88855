import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as PostsServices } from '../posts/module.ts'
import { profilesApi } from './api.ts'
import { FIELD_KIND } from './fields.ts'
import { Profiles } from './profiles.ts'

const parts = { profiles: Profiles }

export interface Services extends PostsServices, Built<typeof parts> {}

export const profiles = {
  parts,
  tables: [{ name: 'fields', attachments: true }],
  kinds: { [FIELD_KIND]: { in: ['wall'], receive: (s, item) => s.profiles.receive(item) } },
  routes: profilesApi,
} satisfies Module<Services>
