/** Making, joining and administering groups. What is said in one is carried by `spaces/group`. */
import type { Built } from '../../base/module.ts'
import type { Services as GroupServices } from '../../spaces/group/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as ChatServices } from '../chat/module.ts'
import { Admin } from './admin.ts'
import { Administrators } from './administrators.ts'
import { groupsApi } from './api.ts'
import { Groups } from './groups.ts'
import { Joining } from './joining.ts'
import { Renewal } from './renewal.ts'
import { GroupSettings } from './settings.ts'

const parts = {
  groupAdmin: Admin,
  groupAdmins: Administrators,
  groupSettings: GroupSettings,
  groupJoining: Joining,
  groupRenewal: Renewal,
  groups: Groups,
}

export interface Services extends ChatServices, GroupServices, Built<typeof parts> {}

export const groups = {
  parts,
  jobs: {
    'group headers': {
      waiting: (s) => s.groupSlots.unsent().map((key) => ({ key, title: 'Your change to a group' })),
      run: (s, group) => s.groups.sendHeader(group),
      topics: ['groups'],
      needsPeer: true,
    },
    'group quotes': {
      waiting: (s) => s.groupRenewal.due().map((key) => ({ key, title: "The proof of a group's keys" })),
      run: (s, group) => s.groupRenewal.renewIfDue(group),
      topics: ['groups'],
      needsPeer: true,
    },
  },
  routes: groupsApi,
} satisfies Module<Services>
