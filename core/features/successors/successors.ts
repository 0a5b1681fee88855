import { iso } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { coalesced } from '../../base/tasks.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Job } from '../../jobs/job.ts'
import type { FriendRequestView } from '../../people/views.ts'
import { typeOf } from '../../spaces/space.ts'
import { claimsOn, verifyClaim, wordsOf, type Claim } from './claim.ts'
import type { Services } from './module.ts'

type Row = Omit<Claim, 'signature'> & { former: PersonId; seen: number }

/** The new identities that ask for a retired one's place, and giving it to the one that the person confirms. */
export class Successors extends Part<Services> {
  readonly pull = coalesced(() => this.#pull())

  constructor(services: Services) {
    super(services)
    services.invites.alsoPull(this.pull)
  }

  /** They go by the name that we knew, since a thief chooses the one in a claim. */
  requests(): FriendRequestView[] {
    const { people, places } = this.services
    return this.#open().map(({ former, id, name, seen }) => ({
      ...{ id, name: people.view(former, name).name, time: iso(seen) },
      history: places.of(former).get('friends')?.history ?? false,
      replaces: former,
      words: wordsOf(former, id),
    }))
  }

  async answer(id: PersonId, approve: boolean): Promise<Published> {
    const { store, publisher, people, audiences, friends, circleNames, retirements, places, jobs } =
      this.services
    // Another of our devices may have confirmed someone already.
    await publisher.pullOwn()
    const claim = this.#open().find((each) => each.id === id)
    if (!claim) throw new KithError('not-found', 'That request has been answered already.')
    const { former, agreement, name } = claim
    const published = await publisher.change(() => {
      if (!approve) return void store.run('UPDATE claims SET declined = 1 WHERE id = ?', id)
      retirements.confirm(former, id)
      const { nickname, muted } = people.contact(former)
      people.setContact(id, { ...people.contact(id), nickname, muted })
      const had = places.of(former)
      if (!had.has('friends')) return
      friends.welcome(id, { agreement, name }, had.get('friends')?.history)
      for (const { id: circle } of circleNames.all())
        if (had.has(circle)) audiences.admit(circle, [id], had.get(circle)?.history)
    })
    this.services.events.changed('people')
    await friends.pullGreeting(id)
    await jobs.run({ kind: 'seating successors' })
    return published
  }

  /** The chats and groups in which someone whom we have confirmed on this device has yet to be seated. */
  unseated(): Job[] {
    const { store, people, retirements, places } = this.services
    return store.all<Row>('SELECT * FROM claims').flatMap(({ former, id, name }) => {
      if (retirements.of(former)?.to !== id) return []
      return [...places.of(former)].flatMap(([space, { rank }]) =>
        rank && store.setting(`seated/${id}/${space}`) === null
          ? { key: `${id}/${space}`, title: `Giving ${quoted(people.view(id, name).name)} their place back` }
          : [],
      )
    })
  }

  async seat(key: string): Promise<void> {
    const { store, people, places, chatMembers, chatMembership, memberships, groupAdmin, groupAdmins } =
      this.services
    const [id, space] = [key.slice(0, key.indexOf('/')), key.slice(key.indexOf('/') + 1)]
    const { former, agreement, name } = store.get<Row>('SELECT * FROM claims WHERE id = ?', id) as Row
    if (typeOf(space) === 'chat') {
      await this.services.spaces.of({ space }).pull()
      // Someone else may have added them, and they may have left since.
      if (chatMembers.has(space) && people.isFriend(id) && !chatMembers.seatOf(space, id))
        await chatMembership.add(space, [id])
    } else if (memberships.follows(space) && memberships.administers(space)) {
      // They still follow the group's header, so they need no welcome.
      await groupAdmin.admit(space, [{ id, agreement, name }]).catch(unlessThere)
      if (places.of(former).get(space)?.rank === 'admin')
        await groupAdmins.appoint(space, id, { anyway: true }).catch(unlessThere)
    }
    store.setSetting(`seated/${key}`, '')
  }

  #awaited(): PersonId[] {
    const { retirements, places, people, clock } = this.services
    return [...retirements.table.all()].flatMap(([former, { at, to }]) => {
      const isOver = to !== undefined || clock.now() - at > LIMITS.recordLifetimeMs
      return isOver || people.contact(former).blocked || places.of(former).size === 0 ? [] : former
    })
  }

  #open(): Row[] {
    const { store, retirements } = this.services
    const awaited = new Set(this.#awaited())
    return store
      .all<Row>('SELECT * FROM claims WHERE NOT declined ORDER BY rowid')
      .filter(({ former, id }) => awaited.has(former) && !retirements.of(id))
  }

  async #pull(): Promise<void> {
    await Promise.all(
      this.#awaited().map((former) =>
        this.services.mail.pull(claimsOn(former), {
          receive: ({ author, body }) => author === former && this.#receive(former, body),
          onChange: this.pull,
        }),
      ),
    )
  }

  #receive(former: PersonId, claim: Claim): void {
    const { identity, store, retirements, notices, events, clock } = this.services
    const { id, agreement, name } = claim
    verifyClaim(former, claim)
    identity.agreer.agree(agreement)
    const count = store.number('SELECT count(*) FROM claims WHERE former = ? AND NOT declined', former)
    if (id === identity.id || count >= LIMITS.claimsPerIdentity) return
    const sql = 'INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?, 0)'
    if (!store.run(sql, former, id, agreement, name, clock.now())) return
    retirements.doubtDeletion(former)
    notices.add({ id: `claim/${former}`, kind: 'request', person: former, name })
    events.changed('people')
  }
}

function unlessThere(error: unknown): void {
  if (!(error instanceof KithError) || error.code !== 'already-member') throw error
}
