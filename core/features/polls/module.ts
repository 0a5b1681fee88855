import { LIMITS } from '../../base/limits.ts'
import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as HelpersServices } from '../helpers/module.ts'
import type { Services as PostsServices } from '../posts/module.ts'
import { tallyApi } from './api.ts'
import { Boards } from './boards.ts'
import { GroupCounts } from './group-counts.ts'
import { Outbox } from './outbox.ts'
import { Polls } from './polls.ts'
import { Reruns } from './reruns.ts'
import { Rolls } from './rolls.ts'
import { Tallies } from './tallies.ts'

const parts = {
  tallies: Tallies,
  tallyBoards: Boards,
  pollReruns: Reruns,
  tallyOutbox: Outbox,
  polls: Polls,
  pollRolls: Rolls,
  groupCounts: GroupCounts,
}

export interface Services extends PostsServices, HelpersServices, Built<typeof parts> {}

export const polls = {
  parts,
  jobs: {
    votes: {
      waiting: (s) => s.tallyOutbox.waiting(),
      run: (s, tally) => s.tallyOutbox.send(tally),
      topics: ['tallies'],
      isUrgent: true,
      expiry: { ms: LIMITS.tallyPatienceMs, giveUp: (s, tally) => s.tallyOutbox.giveUp(tally) },
    },
    'poll rolls': {
      waiting: (s) => s.pollRolls.waiting(),
      run: (s, post) => s.pollRolls.trim(post),
      topics: ['tallies'],
      isUrgent: true,
    },
    'stranded polls': {
      waiting: (s) => s.polls.untoldStranded(),
      run: (s, post) => Promise.resolve(s.polls.tellStranded(post)),
      isQuiet: true,
      inBackground: true,
    },
    'group rolls': {
      waiting: (s) => s.groupCounts.staleRolls(),
      run: (s, group) => s.groupCounts.updateRolls(group),
      topics: ['tallies'],
      isUrgent: true,
    },
    'trend periods': {
      waiting: (s) => s.groupCounts.endedPeriods(),
      run: (s, group) => s.groupCounts.nextPeriod(group),
      topics: ['tallies'],
    },
  },
  routes: tallyApi,
  start: (s) =>
    s.helperContacts.watch('somehow', () => s.pollRolls.open().flatMap((id) => s.polls.serversOf(id))),
} satisfies Module<Services>
