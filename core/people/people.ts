import { z } from 'zod'
import { instant } from '../base/codec.ts'
import { KithError } from '../base/errors.ts'
import { DAY } from '../base/limits.ts'
import type { Candidate } from '../base/lookup.ts'
import { Part } from '../base/module.ts'
import { quoted } from '../base/text.ts'
import { abbreviate, type PersonId } from '../identity/id.ts'
import { after, latest } from '../identity/vault.ts'
import type { Services } from './module.ts'
import { safetyNumber } from './safety-number.ts'
import type { ContactView, FriendView, PersonView } from './views.ts'
import { findPerson } from './who.ts'

const FORMER_NAME_SHOWN_MS = 30 * DAY

const contact = z.object({
  following: z.boolean(),
  muted: z.boolean(),
  blocked: z.boolean(),
  /** When `blocked` last changed. It merges separately, so that a later nickname from another device does not lift a block. */
  blockedAt: instant,
  /** The safety number that was compared. */
  verified: z.string().nullable(),
  nickname: z.string().nullable(),
  at: instant,
})
export type Contact = z.infer<typeof contact>

const UNKNOWN: Contact = {
  following: false,
  muted: false,
  blocked: false,
  blockedAt: 0,
  verified: null,
  nickname: null,
  at: 0,
}

function mergeContacts(a: Contact, b: Contact): Contact {
  const { blocked, blockedAt } =
    a.blockedAt > b.blockedAt || (a.blockedAt === b.blockedAt && a.blocked) ? a : b
  return latest({ ...a, blocked, blockedAt }, { ...b, blocked, blockedAt })
}

const byName = (a: PersonView, b: PersonView): number => a.name.localeCompare(b.name)

/** Who people are to this account: their names, how they are found by name, and how they are shown. */
export class People extends Part<Services> {
  readonly #contacts = this.services.vault.table('contact', contact, mergeContacts)

  constructor(services: Services) {
    super(services)
    const changed = (): void => services.events.changed('people', 'feed')
    for (const table of [this.#contacts, services.friendships.table, services.self.table])
      table.changed.on(changed)
    services.audiences.roster.changed.on(changed)
    services.keyring.introduced.on(({ person, name }) => name && this.#learnName(person, name))
  }

  isFriend(person: PersonId): boolean {
    return this.services.audiences.roster.has('friends', person)
  }

  /** We accepted their invite, and their device has not answered. */
  isPending(person: PersonId): boolean {
    return this.isFriend(person) && !this.services.friendships.table.get(person)?.keyFile
  }

  contact(person: PersonId): Contact {
    return this.#contacts.all().get(person) ?? UNKNOWN
  }

  setContact(person: PersonId, contact: Omit<Contact, 'at' | 'blockedAt'>): void {
    const before = this.contact(person)
    const at = after(before, this.services.clock.now())
    const blockedAt =
      contact.blocked === before.blocked ? before.blockedAt : Math.max(at, before.blockedAt + 1)
    this.#contacts.set(person, { ...contact, at, blockedAt })
  }

  setAvatar(person: PersonId, attachment: string | null): void {
    this.#learn(person, 'avatar', attachment)
  }

  /** Everyone whose wall we pull. */
  followed(): PersonId[] {
    const following = [...this.#contacts.all()].filter(([, row]) => row.following).map(([person]) => person)
    const all = new Set([...this.services.audiences.roster.members('friends'), ...following])
    return [...all].filter((person) => this.follows(person))
  }

  follows(person: PersonId): boolean {
    const { following, blocked } = this.contact(person)
    return !blocked && (following || this.isFriend(person)) && !this.services.retirements.of(person)
  }

  blocked(): PersonId[] {
    return [...this.#contacts.all()].filter(([, row]) => row.blocked).map(([person]) => person)
  }

  /** Everyone who is muted or blocked. */
  silenced(): PersonId[] {
    return [...this.#contacts.all()].filter(([, row]) => row.muted || row.blocked).map(([person]) => person)
  }

  /** How `person` is found by name. `claimed` is one that they gave somewhere else, such as in a group. */
  candidate(person: PersonId, claimed?: string): Candidate {
    return {
      id: person,
      names: [this.#chosenName(person), claimed],
      ownNames: [this.contact(person).nickname],
    }
  }

  /** Any id, `me`, or the name of one friend; failing that, of one other contact, ourselves, or one of `others`. */
  resolve(who: string, others: Candidate[] = []): PersonId {
    const { identity, audiences } = this.services
    const named = (people: Iterable<PersonId>): Candidate[] => Array.from(people, (id) => this.candidate(id))
    const found = findPerson(
      who,
      identity.id,
      () => named(audiences.roster.members('friends')),
      () => named(this.#contacts.all().keys()),
      () => named([identity.id]),
      () => others,
    )
    if (found) return found
    throw new KithError(
      'unknown-person',
      `No friend is called ${quoted(who)}. Check the list of friends, or use an id.`,
    )
  }

  resolveFriend(who: string): PersonId {
    const person = this.resolve(who)
    if (this.isFriend(person)) return person
    throw new KithError(
      'unknown-person',
      `${quoted(who)} is not one of your friends. Send them an invite first.`,
    )
  }

  /** `claimed` is the name that came with something they wrote. It counts only when we know no other. */
  view(person: PersonId, claimed?: string): PersonView {
    const { following, nickname } = this.contact(person)
    const known = this.#known(person)
    const isMe = person === this.services.identity.id
    return {
      id: person,
      name: nickname ?? this.#chosenName(person, known) ?? claimed ?? abbreviate(person),
      avatar: known?.avatar ?? null,
      relation: isMe ? 'me' : this.isFriend(person) ? 'friend' : following ? 'following' : 'stranger',
    }
  }

  /** The name that they chose, whatever their nickname here. */
  ownName(person: PersonId): string {
    return this.#chosenName(person) ?? abbreviate(person)
  }

  views(people: Iterable<PersonId>): PersonView[] {
    return Array.from(people, (person) => this.view(person)).sort(byName)
  }

  friends(): FriendView[] {
    return this.services.audiences.roster
      .members('friends')
      .map((person) => this.#friendView(person))
      .sort(byName)
  }

  contacts(): ContactView[] {
    const others = [...this.#contacts.all()].filter(([, row]) => row.following || row.muted || row.blocked)
    const all = new Set([
      ...this.services.audiences.roster.members('friends'),
      ...others.map(([person]) => person),
    ])
    return [...all].map((person) => this.contactView(person)).sort(byName)
  }

  contactView(person: PersonId): ContactView {
    const { identity, friendships } = this.services
    const { nickname, blocked, verified } = this.contact(person)
    const agreement = this.isFriend(person) ? friendships.table.get(person)?.agreement : undefined
    const own = { id: identity.id, agreement: identity.agreer.publicKey }
    const retired = this.services.retirements.of(person)
    const number = agreement ? safetyNumber(own, { id: person, agreement }) : null
    return {
      ...this.#friendView(person),
      ownName: this.ownName(person),
      nickname,
      blocked,
      verified: verified !== null && verified === number,
      safetyNumber: number,
      retired: retired ? (retired.deleted ? 'deleted' : 'retired') : null,
    }
  }

  #friendView(person: PersonId): FriendView {
    const { audiences, circleNames } = this.services
    return {
      ...this.view(person),
      circles: circleNames.all().flatMap(({ id, name }) => (audiences.roster.has(id, person) ? [name] : [])),
      pending: this.isPending(person),
      muted: this.contact(person).muted,
      formerName: this.#formerName(person),
    }
  }

  #formerName(person: PersonId): string | null {
    const { store, clock } = this.services
    const sql = 'SELECT name FROM former_names WHERE id = ? AND changed > ?'
    return store.value<string>(sql, person, clock.now() - FORMER_NAME_SHOWN_MS) ?? null
  }

  #learnName(person: PersonId, name: string): void {
    const { store, clock } = this.services
    const before = this.#chosenName(person)
    if (before !== undefined && before !== name && person !== this.services.identity.id) {
      // The earliest name stays, or a second change would hide the first.
      const former = this.#formerName(person) ?? before
      if (former === name) store.run('DELETE FROM former_names WHERE id = ?', person)
      else store.run('REPLACE INTO former_names VALUES (?, ?, ?)', person, former, clock.now())
    }
    this.#learn(person, 'name', name)
  }

  #known(person: PersonId): { name: string | null; avatar: string | null } | undefined {
    return this.services.store.get('SELECT name, avatar FROM names WHERE id = ?', person)
  }

  #chosenName(person: PersonId, known = this.#known(person)): string | undefined {
    const { identity, self, friendships } = this.services
    return person === identity.id ? self.name : (known?.name ?? friendships.table.get(person)?.name)
  }

  #learn(person: PersonId, column: 'name' | 'avatar', value: string | null): void {
    const sql = `INSERT INTO names (id, ${column}) VALUES (?, ?)
                 ON CONFLICT DO UPDATE SET ${column} = excluded.${column} WHERE ${column} IS NOT excluded.${column}`
    if (this.services.store.run(sql, person, value) > 0) this.services.events.changed('people', 'feed')
  }
}
