import { z } from 'zod'
import { equal, toHex } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { bytesOf, instant } from '../../base/codec.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Published } from '../../base/route.ts'
import { coalesced } from '../../base/tasks.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Note } from '../../identity/note.ts'
import { after, either, latest } from '../../identity/vault.ts'
import type { Reply } from '../../mail/invitation-protocol.ts'
import { Invitations, type Request } from '../../mail/invitations.ts'
import { findInvite, INVITE_SECRET_BYTES, type Invite } from '../../mail/invite.ts'
import type {
  DeclinedView,
  InviterView,
  InviteView,
  OpenInviteView,
  RequestView,
} from '../../people/views.ts'
import { FRIENDSHIP, introduction, type Acceptance, type Issued } from './acceptance.ts'
import type { Services } from './module.ts'

/** An acceptance that has been seen. It stays, so that a replay cannot undo an unfriending. */
const answer = introduction.extend({ at: instant, open: z.boolean() })
type Answer = z.infer<typeof answer>
const used = z.object({ secret: bytesOf(INVITE_SECRET_BYTES), at: instant })

/** An acceptance that has been fetched, and waits until the others to its invite have been too. */
type Arrival = { secret: string; person: PersonId; note: string; body: Uint8Array }

/** Invites to be friends. Each is meant for one guest, who gets in without being approved unless there is doubt. */
export class Invites extends Invitations<Services, Issued, Acceptance> {
  /** By the invite's secret and the guest. A row under our own id cancels the invite, in a way that 0.1.0 obeys too. */
  readonly #answers = this.table('answer', answer, (a, b) =>
    a.open === b.open ? either(a, b) : a.open ? b : a,
  )
  /** The last invite that we accepted from each person. */
  readonly #used = this.table('invite-used', used, latest)
  readonly #otherWays: (() => Promise<void>)[] = []
  protected override readonly afterRequests = coalesced(() => this.#decideArrivals())

  constructor(services: Services) {
    super(services, FRIENDSHIP)
  }

  create(history: boolean | undefined): Promise<InviteView> {
    const { self, network } = this.services
    return this.makeLink(self.name, { expires: network.time.reading() + LIMITS.inviteLifetimeMs, history })
  }

  /** Our invites that are still good and that nobody has used, the newest first. */
  open(): (OpenInviteView & { history: boolean })[] {
    return this.openLinks().map(({ row, view }) => ({ ...view, history: row.history !== false }))
  }

  update(given: string, history: boolean | undefined): Promise<{ used: boolean } & Published> {
    return this.#change(given, (link) => {
      // In every version of Kith, the row that expires later wins a merge. So a change adds a millisecond, and a
      // refusal of history adds two, to win over a change made elsewhere at the same time.
      const expires = (this.links.get(link) as Issued).expires + (history === false ? 2 : 1)
      this.links.set(link, { expires, history })
    })
  }

  /** Friends and requests that it has already made stay. */
  cancel(given: string): Promise<{ used: boolean } & Published> {
    const { identity, friends, clock } = this.services
    const own = { ...friends.introduction(identity.id), at: clock.now(), open: false }
    return this.#change(given, (link) => this.#answers.set(`${link}/${identity.id}`, own))
  }

  /** Has every `pull` also look for friends who have come in another way. */
  alsoPull(pull: () => Promise<void>): void {
    this.#otherWays.push(pull)
  }

  /** Completes invites that have been accepted, and collects the answers to those that we accepted. */
  async pull(): Promise<void> {
    const others = this.#otherWays.map((pull) => pull())
    await Promise.all([this.pullRequests(), this.services.friends.pullGreetings(), ...others])
    // Refusals are read last, so that an old one cannot end a friendship that has been completed since.
    await this.pullReplies()
  }

  requests(): (RequestView & { history: boolean })[] {
    return [...Map.groupBy(this.#openRequests(), ({ id }) => id)].map(([id, requests]) => {
      const { name, at } = requests.at(-1) as Request
      return { id, name, time: iso(at), history: !this.#refusesHistory(requests) }
    })
  }

  /** The agreement key of someone whose request is open. */
  agreementOf(person: PersonId): Uint8Array | undefined {
    return this.#openRequests().find(({ id }) => id === person)?.agreement
  }

  answer(who: string, approve: boolean, history: boolean | undefined): Promise<Published> {
    const { publisher, friends } = this.services
    const requests = this.requestsFrom(who, this.#openRequests())
    return publisher.change(() => {
      for (const request of requests) {
        const { link, id, ...row } = request
        this.#answers.set(`${link}/${id}`, { ...row, open: false })
        if (!approve) this.reply(request)
      }
      // The invite may have been meant for someone else, so only its refusal of history carries over.
      const refused = this.#refusesHistory(requests) ? false : undefined
      if (approve) friends.welcome(requests[0].id, requests[0], history ?? refused)
    })
  }

  preview(text: string): InviterView {
    const invite = this.readLink(text)
    return { id: invite.id, ...this.describe(invite) }
  }

  async accept(text: string, history: boolean | undefined): Promise<InviterView & Published> {
    const { network, friends, clock } = this.services
    const invite = this.readLink(text)
    const { id, name, agreement, secret } = invite
    const own = { ...friends.introduction(id), addresses: network.reach.ownAddresses() }
    const published = await this.sendRequest(invite, own, () => {
      friends.add(id, { agreement, name }, history)
      this.#used.set(id, { secret, at: after(this.#used.get(id), clock.now()) })
    })
    return { id, ...this.describe(invite), ...published }
  }

  /** Those who turned down our last acceptance, until that is dismissed or a month old. */
  declined(): DeclinedView[] {
    const { people, clock } = this.services
    return [...this.#used.all().keys()].flatMap((id) => {
      const outcome = this.outcomes.get(this.#lastUsed(id))
      if (!outcome || outcome.dismissed || people.isFriend(id)) return []
      const isRecent = outcome.at + LIMITS.inviteLifetimeMs > clock.now()
      return isRecent ? { id, name: people.view(id).name, time: iso(outcome.at) } : []
    })
  }

  dismiss(person: PersonId): Promise<Published> {
    const outcome = this.outcomes.get(this.#lastUsed(person))
    if (outcome) return this.dismissOutcome(this.#lastUsed(person), outcome.at)
    throw new KithError('not-found', 'That person has not declined. Check the list of friends.')
  }

  protected override readLink(text: string): Invite {
    const invite = super.readLink(text)
    const name = quoted(invite.name)
    if (this.services.people.contact(invite.id).blocked)
      throw new KithError('blocked', `You have blocked ${name}. Unblock them to accept their invite.`)
    if (this.outcomes.get(`${invite.id}/${toHex(invite.secret)}`))
      throw new KithError('refused', `${name} has declined or cancelled that invite. Ask for a new one.`)
    return invite
  }

  protected unanswered(): Request[] {
    const { people, friendships } = this.services
    return [...this.#used.all()].flatMap(([id, { secret, at }]) => {
      const known = friendships.table.get(id)
      return known && people.isPending(id) ? { ...known, link: toHex(secret), id, at } : []
    })
  }

  /** Only a refusal comes this way. A yes is a greeting, which `Friends` reads. */
  protected receiveReply({ id, link }: Request, welcome: Reply): boolean {
    const { people, friends, clock } = this.services
    if (welcome || !people.isPending(id)) return false
    this.outcomes.set(`${id}/${link}`, { at: clock.now(), declined: true, dismissed: false })
    // A later invite from the same person may have been accepted while this was being read.
    if (this.#lastUsed(id) === `${id}/${link}`) friends.remove(id)
    return true
  }

  protected closedLinks(): Set<string> {
    return new Set(this.#allRequests().map(({ link }) => link))
  }

  protected receiveRequest(link: string, { id, author, body }: Note<Acceptance>): boolean {
    const { store } = this.services
    const waiting = store.number('SELECT count(*) FROM invite_arrivals WHERE secret = ?', link)
    const sql = 'INSERT OR IGNORE INTO invite_arrivals VALUES (?, ?, ?, ?)'
    if (waiting < LIMITS.answersPerInvite && !this.#answers.get(`${link}/${author}`))
      store.run(sql, link, author, id, FRIENDSHIP.request.encode(body))
    return false
  }

  /** The key in `outcomes` of the last invite that we accepted from `person`. */
  #lastUsed(person: PersonId): string {
    return `${person}/${toHex(this.#used.get(person)?.secret ?? new Uint8Array())}`
  }

  async #change(given: string, work: (link: string) => void): Promise<{ used: boolean } & Published> {
    const { publisher, people } = this.services
    const link = findInvite(given, this.links.all().keys())
    const published = await publisher.change(() => work(link))
    const used = this.#allRequests().some((each) => each.link === link && people.isFriend(each.id))
    return { used, ...published }
  }

  #refusesHistory(requests: Request[]): boolean {
    return requests.some(({ link }) => this.links.get(link)?.history === false)
  }

  #allRequests(): (Request & Answer)[] {
    return [...this.#answers.all()].map(([key, row]) => {
      const [link = '', id = ''] = key.split('/')
      return { ...row, link, id }
    })
  }

  #openRequests(): (Request & Answer)[] {
    const { people } = this.services
    return this.#allRequests().filter(
      ({ open, id }) =>
        open && !people.contact(id).blocked && !people.isFriend(id) && !this.services.retirements.of(id),
    )
  }

  async #decideArrivals(): Promise<void> {
    const { store, publisher } = this.services
    if (store.number('SELECT count(*) FROM invite_arrivals') === 0) return
    // Another device may have completed, changed or cancelled the invite.
    await publisher.pullOwn()
    await publisher.change(() => {
      const arrivals = store.all<Arrival>('SELECT * FROM invite_arrivals ORDER BY rowid')
      store.run('DELETE FROM invite_arrivals')
      const earlier = Map.groupBy(this.#allRequests(), ({ link }) => link)
      for (const [secret, all] of Map.groupBy(arrivals, (each) => each.secret)) {
        const fresh = all.filter(({ person }) => !this.#answers.get(`${secret}/${person}`))
        const before = earlier.get(secret)?.length ?? 0
        for (const arrival of fresh.slice(0, Math.max(0, LIMITS.answersPerInvite - before)))
          this.#decide(arrival, before + fresh.length === 1)
      }
    })
  }

  /**
   * Completes an invite, or files the guest as a request. We cannot tell which of several guests an invite was meant
   * for, so it completes by itself only for a guest who `isAlone`.
   */
  #decide({ secret, person, note, body }: Arrival, isAlone: boolean): void {
    const { identity, audiences, network, people, friends, notices, clock } = this.services
    const { addresses, proof, ...introduced } = FRIENDSHIP.request.decode(body)
    const [invite, at] = [this.links.get(secret), clock.now()]
    if (!invite || people.contact(person).blocked || this.services.retirements.of(person)) return
    if (!proof && this.#isAnothersKey(introduced.agreement, person)) return
    const wasFriend = people.isFriend(person)
    const isCancelled = this.#answers.get(`${secret}/${identity.id}`) !== undefined
    // An old invite must not let someone back in who was unfriended since.
    const unfriendedAt = audiences.roster.unfriendedAt(person)
    const isGood = invite.expires >= at && invite.expires - LIMITS.inviteLifetimeMs >= unfriendedAt
    const completes = wasFriend || (isAlone && isGood)
    this.#answers.set(`${secret}/${person}`, { ...introduced, at, open: !completes && !isCancelled })
    if (completes) {
      friends.welcome(person, introduced, wasFriend ? undefined : invite.history)
      network.book.remember(addresses, 'hearsay')
    } else if (isCancelled) return this.reply({ ...introduced, link: secret, id: person, at })
    if (!wasFriend)
      notices.add({ id: note, kind: completes ? 'friend' : 'request', person, name: introduced.name })
  }

  /** One X25519 key has several encodings, so keys are compared by the secret that each gives with ours. */
  #isAnothersKey(agreement: Uint8Array, person: PersonId): boolean {
    const { identity, friendships } = this.services
    const { agreer } = identity
    const others = [...friendships.table.all()].filter(([id]) => id !== person)
    const shared = agreer.agree(agreement)
    return [agreer.publicKey, ...others.map(([, each]) => each.agreement)].some((key) =>
      unlessRefused(() => equal(agreer.agree(key), shared)),
    )
  }
}
