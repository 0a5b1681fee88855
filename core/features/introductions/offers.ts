import { z } from 'zod'
import { equal } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { instant } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { coalesced } from '../../base/tasks.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Note } from '../../identity/note.ts'
import { personName } from '../../identity/self.ts'
import { after, latest } from '../../identity/vault.ts'
import type { FriendRequestView, RequestView } from '../../people/views.ts'
import type { Services } from './module.ts'
import { OFFER, offerAgreer, offerKey, offersTo, proofOf, tokenOf, type Offer } from './offer.ts'
import { placeAt, whereMet } from './places.ts'

/** `isOpen` until the two are friends, or we take it back. */
const consent = z.object({
  at: instant,
  name: personName,
  history: z.boolean().optional(),
  isOpen: z.boolean(),
})
const mergeConsents = (a: Consent, b: Consent): Consent =>
  a.at === b.at && a.isOpen !== b.isOpen ? (a.isOpen ? b : a) : latest(a, b)
type Consent = z.infer<typeof consent>

/** Becoming friends without an invite: with someone whom we have met, or whom a friend has introduced. Both must say yes. */
export class Offers extends Part<Services> {
  /** Our own yes, by the person. */
  readonly #consents = this.services.vault.table('offer', consent, mergeConsents)
  /** The time of each person's last offer that we have answered, so that a replay of it does nothing. */
  readonly #answered = this.services.vault.table('offer-answered', instant, Math.max)
  readonly #setting = this.services.vault.table(
    'offers-allowed',
    z.object({ allowed: z.boolean(), at: instant }),
    latest,
  )
  readonly pull = coalesced(() => this.#pull())

  constructor(services: Services) {
    super(services)
    for (const { changed } of [this.#consents, this.#answered, this.#setting])
      changed.on(() => services.events.changed('people'))
    services.invites.alsoPull(this.pull)
  }

  get areAllowed(): boolean {
    return this.#setting.get('')?.allowed ?? true
  }

  allow(allowed: boolean): Promise<Published> {
    const { publisher, clock } = this.services
    return publisher.change(() =>
      this.#setting.set('', { allowed, at: after(this.#setting.get(''), clock.now()) }),
    )
  }

  async ask(
    person: PersonId,
    history: boolean | undefined,
  ): Promise<{ id: PersonId; name: string; friends: boolean } & Published> {
    const { identity, people, publisher } = this.services
    if (person === identity.id) throw new KithError('bad-id', "That is you. Give someone else's id.")
    if (people.contact(person).blocked)
      throw new KithError('blocked', 'You have blocked that person. Unblock them first.')
    if (people.isFriend(person) && !people.isPending(person))
      throw new KithError('already-member', `${quoted(people.view(person).name)} is already your friend.`)
    this.services.friends.refuseRetired(person)
    await this.pull()
    const [met, request] = [
      await whereMet(this.services, person),
      this.requests().find(({ id }) => id === person),
    ]
    if (!met && !request)
      throw new KithError(
        'unknown-person',
        'You have not met that person in a thread, a chat or a group. Send them an invite instead.',
      )
    const { name } = people.view(person, request?.name ?? met?.name)
    const published = await publisher.change(() => this.#consent(person, name, history, met?.id))
    return { id: person, name, friends: people.isFriend(person), ...published }
  }

  /** Those who have asked us, and those who have been introduced, whom we have not answered. */
  requests(): FriendRequestView[] {
    const { people, introductions } = this.services
    if (!this.areAllowed) return []
    const asking = this.#unanswered().flatMap(({ person, offer }): FriendRequestView | [] => {
      const place = offer.place && placeAt(this.services, offer.place.id)
      if (
        !place ||
        !equal(tokenOf(place.secret, person, this.services.identity.id), offer.place?.token as Uint8Array)
      )
        return []
      const time = iso(Math.min(offer.at, this.services.clock.now()))
      return {
        id: person,
        name: offer.name,
        time,
        history: true,
        metIn: { kind: place.kind, name: place.name },
      }
    })
    return [...new Map([...introductions.open(), ...asking].map((each) => [each.id, each])).values()].filter(
      ({ id }) => !people.isFriend(id) && !people.contact(id).blocked && !this.#openConsent(id),
    )
  }

  /** A no is told to nobody. */
  answer(person: PersonId, approve: boolean, history: boolean | undefined): Promise<Published> {
    const { publisher, introductions } = this.services
    const name = this.requests().find(({ id }) => id === person)?.name ?? ''
    return publisher.change(() => {
      if (approve) return this.#consent(person, name, history, undefined)
      introductions.close(person)
      for (const { offer } of this.#unanswered().filter((each) => each.person === person))
        this.#answered.set(person, offer.at)
    })
  }

  /** Those to whom we have said yes, and who have not yet. */
  waiting(): RequestView[] {
    return [...this.#consents.all()].flatMap(([id, { name, at }]) =>
      this.#openConsent(id) && !this.services.people.isFriend(id) ? { id, name, time: iso(at) } : [],
    )
  }

  withdraw(person: PersonId): Promise<Published> {
    const row = this.#openConsent(person)
    if (!row)
      throw new KithError('not-found', 'You are not waiting for that person. Check the list of friends.')
    return this.services.publisher.change(() => {
      this.#consents.set(person, { ...row, at: after(row, this.services.clock.now()), isOpen: false })
      this.#send(person, { isAnswer: true, isWithdrawn: true })
    })
  }

  /** Raises a notice for each new request. One counts only once the place that it names has reached this device. */
  announce(): void {
    const { store, notices } = this.services
    const asking = this.requests().filter(({ metIn }) => metIn)
    if (asking.length === 0) return
    store.transaction(() => {
      for (const { id, name } of asking) {
        const at = store.number('SELECT at FROM offers WHERE person = ?', id)
        notices.add({ id: `offer/${id}/${at}`, kind: 'request', person: id, name, time: at })
      }
    })
  }

  async #pull(): Promise<void> {
    const { identity, mail, publisher } = this.services
    if (!this.areAllowed && this.waiting().length === 0) return
    await mail.pull(offersTo(identity.id), { receive: (note) => this.#receive(note), onChange: this.pull })
    const isDue = (): { person: PersonId; offer: Offer }[] =>
      this.#unanswered().filter(
        ({ person }) => this.#openConsent(person) ?? this.services.people.isFriend(person),
      )
    if (isDue().length > 0) {
      // Another device may have taken our yes back, or blocked them.
      await publisher.pullOwn()
      await publisher.change(() => isDue().forEach(({ person, offer }) => this.#complete(person, offer)))
    }
    this.announce()
  }

  #receive({ author, body, content }: Note<Offer>): void {
    const { identity, store, events } = this.services
    const isOwnKey = equal(
      body.proof,
      proofOf(offerAgreer(identity).agree(body.agreement), author, identity.id),
    )
    if (!isOwnKey || author === identity.id) return
    const isAwaited =
      this.#openConsent(author) !== undefined || (body.place && placeAt(this.services, body.place.id))
    const most = isAwaited ? 2 * LIMITS.offers : LIMITS.offers
    if (store.number('SELECT count(*) FROM offers') >= most && !this.#openConsent(author)) return
    const sql = `INSERT INTO offers VALUES (?, ?, ?)
                 ON CONFLICT DO UPDATE SET (at, body) = (excluded.at, excluded.body) WHERE excluded.at > at`
    if (store.run(sql, author, body.at, content) > 0) events.changed('people')
  }

  #consent(person: PersonId, name: string, history: boolean | undefined, place: string | undefined): void {
    const { introductions, clock } = this.services
    this.#consents.set(person, {
      at: after(this.#consents.get(person), clock.now()),
      name,
      history,
      isOpen: true,
    })
    introductions.close(person)
    const theirs = this.#unanswered().find((each) => each.person === person)
    if (theirs) this.#complete(person, theirs.offer, { mustAnswer: true })
    else this.#send(person, { isAnswer: false, place })
  }

  /** We answer even if we made an offer before, because they may have declined that one, or unfriended us since. */
  #complete(person: PersonId, offer: Offer, { mustAnswer = false } = {}): void {
    const { people, friends, notices } = this.services
    const [wasFriend, own] = [people.isFriend(person), this.#openConsent(person)]
    friends.add(person, offer, wasFriend ? undefined : own?.history)
    this.#answered.set(person, offer.at)
    if (own) this.#consents.set(person, { ...own, isOpen: false })
    if (mustAnswer || !offer.isAnswer) this.#send(person, { isAnswer: true })
    if (!wasFriend && !mustAnswer)
      notices.add({ id: `friend/${person}/${offer.at}`, kind: 'friend', person, name: offer.name })
  }

  #send(
    person: PersonId,
    { place: id, ...kind }: Pick<Offer, 'isAnswer' | 'isWithdrawn'> & { place?: string | undefined },
  ): void {
    const { identity, friends, mail, clock } = this.services
    const secret = id === undefined ? undefined : placeAt(this.services, id)?.secret
    mail.send(offersTo(person), {
      ...friends.introduction(person),
      at: after(this.#consents.get(person), clock.now()),
      proof: proofOf(identity.agreer.agree(offerKey(person)), identity.id, person),
      place: id !== undefined && secret ? { id, token: tokenOf(secret, identity.id, person) } : undefined,
      ...kind,
    })
  }

  #unanswered(): { person: PersonId; offer: Offer }[] {
    const { store, people, clock } = this.services
    const sql = 'SELECT * FROM offers WHERE at > ?'
    return store
      .all<{ person: PersonId; at: number; body: Uint8Array }>(sql, clock.now() - 2 * LIMITS.inviteLifetimeMs)
      .filter(({ person, at }) => at > (this.#answered.get(person) ?? 0) && !people.contact(person).blocked)
      .filter(({ person }) => !this.services.retirements.of(person))
      .map(({ person, body }) => ({ person, offer: OFFER.decode(body) }))
      .filter(({ offer }) => !offer.isWithdrawn)
  }

  /** A yes from before an unfriending does not bring that person back. */
  #openConsent(person: PersonId): Consent | undefined {
    const row = this.#consents.get(person)
    return row?.isOpen && row.at >= this.services.audiences.roster.unfriendedAt(person) ? row : undefined
  }
}
