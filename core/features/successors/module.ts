/** What a friend or an administrator does when someone retires an identity, and asks for its place with a new one. */
import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as ProfilesServices } from '../profiles/module.ts'
import { Earlier, EARLIER_KIND } from './earlier.ts'
import { Places } from './places.ts'
import { Republished } from './republished.ts'
import { Successors } from './successors.ts'

const parts = { places: Places, successors: Successors, earlierLetters: Earlier, republished: Republished }

export interface Services extends ProfilesServices, Built<typeof parts> {}

export const successors = {
  parts,
  kinds: { [EARLIER_KIND]: { in: ['conversation'], receive: (s, item) => s.earlierLetters.receive(item) } },
  jobs: {
    'retired in groups': {
      waiting: (s) => s.places.unswept(),
      run: (s, group) => s.places.sweep(group),
      topics: ['groups'],
      isUrgent: true,
    },
    'retired in chats': {
      waiting: (s) =>
        s.chatMembership
          .withRetired()
          .map((key) => ({ key, title: 'Taking a retired identity out of a chat' })),
      run: (s, chat) => s.publisher.change(() => s.places.clearChat(chat)),
      isUrgent: true,
    },
    'rumours of retirement': {
      waiting: (s) =>
        [...new Set(s.adminNotes.rumoured().map(({ group }) => group))].map((key) => ({
          key,
          title: 'Checking on a member',
        })),
      run: (s, group) => s.places.checkRumour(group),
      needsPeer: true,
      isQuiet: true,
    },
    'seating successors': {
      waiting: (s) => s.successors.unseated(),
      run: (s, key) => s.successors.seat(key),
      topics: ['groups', 'messages'],
    },
    'earlier letters': {
      waiting: (s) => s.earlierLetters.unpulled(),
      run: (s, key) => s.earlierLetters.pull(key),
      topics: ['messages'],
      needsPeer: true,
      isQuiet: true,
    },
  },
} satisfies Module<Services>
