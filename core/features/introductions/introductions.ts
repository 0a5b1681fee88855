import { z } from 'zod'
import { iso } from '../../base/clock.ts'
import { format, instant } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { personId, type PersonId } from '../../identity/id.ts'
import { personName } from '../../identity/self.ts'
import type { FriendRequestView } from '../../people/views.ts'
import type { Item, Outdated } from '../../spaces/space.ts'
import type { Services } from './module.ts'

export const INTRODUCTION_KIND = 'introduction'

/** It carries ids and names only. The keys of a friendship come from the two people themselves. */
const INTRODUCTION = format(
  'introduction',
  1,
  z.object({
    at: instant,
    people: z.array(z.object({ id: personId, name: personName })).max(LIMITS.introduced),
  }),
)

/** One person tells several of their friends about each other. */
export class Introductions extends Part<Services> {
  /** The time of the last introduction to each person that we have answered. */
  readonly #answered = this.services.vault.table('introduction-answered', instant, Math.max, { quiet: true })

  constructor(services: Services) {
    super(services)
    this.#answered.changed.on(() => services.events.changed('people'))
  }

  async introduce(who: string[]): Promise<Published & Outdated> {
    const { people, conversations, editions, publisher, clock } = this.services
    const ids = [...new Set(who.map((each) => people.resolveFriend(each)))]
    if (ids.length < 2) throw new KithError('usage', 'An introduction takes at least two different friends.')
    if (ids.length > LIMITS.introduced)
      throw new KithError('too-large', `The limit is ${LIMITS.introduced} people in one introduction.`)
    const all = ids.map((id) => ({ id, name: people.ownName(id) }))
    const published = await publisher.change(() => {
      for (const to of ids) {
        const content = INTRODUCTION.encode({ at: clock.now(), people: all.filter(({ id }) => id !== to) })
        conversations.enclose(to, INTRODUCTION_KIND, content)
      }
    })
    return { ...published, outdated: editions.among(all) }
  }

  receive({ id, author, content }: Item): void {
    const { identity, store, people, offers, notices, events, clock } = this.services
    if (author === identity.id) return
    const { at, people: all } = INTRODUCTION.decode(content as Uint8Array)
    const strangers = all.filter((each) => each.id !== identity.id && !people.isFriend(each.id))
    const room = LIMITS.offers - store.number('SELECT count(*) FROM introductions WHERE by = ?', author)
    for (const each of strangers.slice(0, Math.max(0, room)))
      store.run('REPLACE INTO introductions VALUES (?, ?, ?, ?)', each.id, author, each.name, at)
    events.changed('people')
    const excerpt = strangers.map(({ name }) => name).join(', ')
    if (offers.areAllowed && strangers.length > 0)
      notices.add({ id, kind: 'introduction', person: author, time: Math.min(at, clock.now()), excerpt })
  }

  /** Each name is the word of whoever made the introduction. */
  open(): FriendRequestView[] {
    const { store, people, audiences, clock } = this.services
    return store
      .all<{ person: PersonId; by: PersonId; name: string; at: number }>(
        'SELECT * FROM introductions ORDER BY at, name',
      )
      .filter(
        ({ person, by, at }) =>
          people.isFriend(by) &&
          at > Math.max(this.#answered.get(person) ?? 0, audiences.roster.unfriendedAt(person)),
      )
      .map(({ person, by, name, at }) => ({
        id: person,
        name,
        time: iso(Math.min(at, clock.now())),
        history: true,
        introducedBy: people.view(by),
      }))
  }

  /** Call it inside a transaction. */
  close(person: PersonId): void {
    const at = this.services.store.number('SELECT max(at) FROM introductions WHERE person = ?', person)
    if (at > 0) this.#answered.set(person, at)
  }
}
