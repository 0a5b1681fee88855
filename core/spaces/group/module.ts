import type { Built } from '../../base/module.ts'
import type { Module } from '../module.ts'
import type { Services as WallServices } from '../wall/module.ts'
import { AdminNotes } from './admin-notes.ts'
import { Attestations } from './attestations.ts'
import { Board } from './board.ts'
import { Enclave } from './enclave.ts'
import { Entries } from './entries.ts'
import { BRIDGE_KIND, Epochs } from './epochs.ts'
import { Erasing } from './erasing.ts'
import { HeaderEditor } from './header-editor.ts'
import { Headers } from './headers.ts'
import { Inbox, LATE_KIND } from './inbox.ts'
import { Lineage } from './lineage.ts'
import { Memberships, WELCOME_KIND } from './memberships.ts'
import { Quotes } from './quotes.ts'
import { Roll } from './roll.ts'
import { Slots } from './slots.ts'
import { Group } from './space.ts'
import { Tree } from './tree.ts'

const parts = {
  memberships: Memberships,
  groupBoard: Board,
  groupTree: Tree,
  groupLineage: Lineage,
  groupRoll: Roll,
  groupEnclave: Enclave,
  groupQuotes: Quotes,
  groupAttestations: Attestations,
  groupSlots: Slots,
  groupHeaders: Headers,
  groupEpochs: Epochs,
  adminNotes: AdminNotes,
  groupInbox: Inbox,
  groupEntries: Entries,
  headerEditor: HeaderEditor,
  groupErasing: Erasing,
}

export interface Services extends WallServices, Built<typeof parts> {}

export const group = {
  parts,
  jobs: {
    'group entries': {
      waiting: (s) => s.groupEntries.held(),
      run: (s, group) => s.groupEntries.sendHeld(group),
      needsPeer: true,
    },
  },
  kinds: {
    [WELCOME_KIND]: {
      in: ['conversation'],
      receive: (s, { author, content }) => content && s.memberships.welcome(author, content),
    },
    [BRIDGE_KIND]: {
      in: ['group'],
      receive: (s, { space, content }) => content && s.groupEpochs.cross(space, content),
    },
    [LATE_KIND]: { in: ['group'], receive: (s, item) => s.groupInbox.receiveLate(item) },
  },
  start(s): void {
    s.spaces.add('group', (id) => new Group(s, id))
    s.groupHeaders.changed.on(() => s.jobs.poke())
  },
} satisfies Module<Services>
