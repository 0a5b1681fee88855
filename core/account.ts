import type { Suite } from '../wasm/predicate.ts'
import { arrive, clearOldIdentity, departureIn } from './features/account/arrival.ts'
import { identityFrom } from './identity/identity.ts'
import type { UnreadView } from './people/notice-views.ts'
import { assemble, type Foundation, type Services } from './services.ts'
import { damagedProfile } from './store/store.ts'
import { Upkeep } from './upkeep.ts'

/** An unlocked identity on a node, with every feature. */
export type Account = Services & { upkeep: Upkeep }

export function openAccount(foundation: Omit<Foundation, 'identity'>): Account {
  const { store } = foundation
  const open = (): Account => {
    const phrase = store.setting('phrase')
    if (phrase === null) throw damagedProfile('The profile', 'no phrase')
    const services = assemble({ ...foundation, identity: identityFrom(phrase) })
    return Object.assign(services, { upkeep: new Upkeep(services) })
  }
  const departure = departureIn(store)
  if (!departure) return open()
  const account = store.durably(() => {
    clearOldIdentity(store, departure)
    const moved = open()
    arrive(moved, departure)
    return moved
  })
  store.scrub()
  return account
}

/** Writes what a new identity starts with. Call it inside a transaction. */
export function foundAccount(
  { store, self, audiences, readMarks, devices, clock }: Account,
  name: string,
  suite: Suite,
): void {
  self.set(name, suite, clock.now())
  // Everything is about to be published for the first time.
  store.setSetting('republished', String(clock.now()))
  readMarks.begin(0)
  devices.note()
  audiences.provide(['public', 'friends'])
}

export function countUnread({
  feed,
  messageLog,
  groups,
  notices,
  invites,
  offers,
  successors,
  contacts,
}: Account): UnreadView {
  return {
    feed: feed.unreadCount(),
    messages: messageLog.unreadCount(),
    groups: groups.unreadCount(),
    notices: notices.unreadCount(),
    requests: invites.requests().length + offers.requests().length + successors.requests().length,
    comparisons: contacts.requests().length,
  }
}
