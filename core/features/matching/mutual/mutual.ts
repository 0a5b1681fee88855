import { z } from 'zod'
import { iso } from '../../../base/clock.ts'
import { instant } from '../../../base/codec.ts'
import { hash } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { Part } from '../../../base/module.ts'
import type { Published } from '../../../base/route.ts'
import { keyOf, type PersonId } from '../../../identity/id.ts'
import { after, latest } from '../../../identity/vault.ts'
import type { PersonView } from '../../../people/views.ts'
import { byOwnName } from '../../../people/who.ts'
import type { Services } from '../module.ts'
import type { PlainName } from '../toolkit/protocols.ts'
import type { MatchSettingsView, MutualView, Outcome } from '../views.ts'

const stance = z.object({ answers: z.boolean(), at: instant })

/** Which friends two people share, found by matching the secret tokens that those friends gave them. */
export class Mutual extends Part<Services> {
  readonly #stance = this.services.vault.table('mutual', stance, latest)

  constructor(services: Services) {
    super(services)
    const { store, keyring, intersections, events } = services
    for (const changed of [this.#stance.changed, services.friendToken.replaced])
      changed.on(() => events.changed('matching'))
    keyring.introduced.on(({ person, token }) => {
      if (token) store.run('REPLACE INTO friend_tokens VALUES (?, ?)', person, token)
      else store.run('DELETE FROM friend_tokens WHERE person = ?', person)
    })
    intersections.offer('friends', {
      elements: async () => {
        if (this.settings().answers) return this.#freshElements()
        throw new KithError('refused', 'They have turned off finding mutual friends.')
      },
    })
  }

  settings(): MatchSettingsView {
    return { answers: this.#stance.get('')?.answers ?? true, listed: !this.services.friendToken.hidden }
  }

  configure({
    answers,
    listed,
  }: {
    answers?: boolean | undefined
    listed?: boolean | undefined
  }): Promise<Published> {
    const { publisher, friendToken, clock } = this.services
    return publisher.change(() => {
      if (answers !== undefined)
        this.#stance.set('', { answers, at: after(this.#stance.get(''), clock.now()) })
      if (listed !== undefined) friendToken.hide(!listed, clock.now())
    })
  }

  async find(who: string, protocol: PlainName, wait: number): Promise<MutualView> {
    const { store, people, intersections, outcomes, clock } = this.services
    const person = this.#resolve(who)
    const pending = 'is away, so the request is queued. Ask again once their Kith has run.'
    const isShared = await intersections.ask({ person, kind: 'friends', wait, pending }, protocol, () =>
      this.#freshElements(),
    )
    const shared = [...this.#elements()].filter(([, element]) => isShared(element)).map(([friend]) => friend)
    store.run('REPLACE INTO mutual_friends VALUES (?, ?, ?)', person, clock.now(), shared.join(' '))
    outcomes.set(['friends', person], { found: [] })
    return { people: people.views(shared), time: iso(clock.now()) }
  }

  /** The last answer, less whoever has since left us or chosen to stay out. */
  last(who: string): MutualView | null {
    const { store, people } = this.services
    const sql = 'SELECT at, friends FROM mutual_friends WHERE person = ?'
    const row = store.get<{ at: number; friends: string }>(sql, this.#resolve(who))
    if (!row) return null
    const known = this.#elements()
    return { people: people.views(row.friends.split(' ').filter((id) => known.has(id))), time: iso(row.at) }
  }

  outcome(who: string): Promise<Outcome<PersonView[]> | null> {
    const person = this.#resolve(who)
    return this.services.outcomes.ofPerson(
      ['friends', person],
      () => this.find(person, 'jl10', 0),
      () => this.last(person)?.people ?? [],
    )
  }

  #resolve(who: string): PersonId {
    const { identity, people, invites } = this.services
    // Someone who asks to be a friend can claim any name, so theirs counts last.
    const person = people.resolve(who, invites.requests().map(byOwnName))
    if (person !== identity.id) return person
    throw new KithError('bad-id', "That is you. Give someone else's id or name.")
  }

  /** A token may have been replaced, and two people match only if both have the newest. */
  async #freshElements(): Promise<Uint8Array[]> {
    const { audiences, walls } = this.services
    await walls.pull(audiences.roster.members('friends'))
    return [...this.#elements().values()]
  }

  /** The giver's id is hashed in, so nobody can pass off another's token as their own. */
  #elements(): Map<PersonId, Uint8Array> {
    const { store, people } = this.services
    return new Map(
      store
        .all<{ person: PersonId; token: Uint8Array }>('SELECT person, token FROM friend_tokens')
        .filter(({ person }) => people.isFriend(person))
        .map(({ person, token }) => [person, hash('friend-element', keyOf(person), token)]),
    )
  }
}
