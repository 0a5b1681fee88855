import { z } from 'zod'
import { equal, fromHex, toHex } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { instant } from '../../base/codec.ts'
import { randomBytes } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Published } from '../../base/route.ts'
import { coalesced } from '../../base/tasks.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { signNote } from '../../identity/note.ts'
import { either, type VaultTable } from '../../identity/vault.ts'
import {
  findInvite,
  INVITE_SECRET_BYTES,
  inviteId,
  openInviteView,
  unexpired,
  writeInvite,
} from '../../mail/invite.ts'
import { invitation } from '../../network/invitation.ts'
import type { InviteView, OpenInviteView, RequestView } from '../../people/views.ts'
import { byOwnName, findPerson } from '../../people/who.ts'
import {
  ACCEPTANCE,
  introduction,
  inviteChannel,
  openAcceptance,
  REFUSAL,
  refusalChannel,
} from './acceptance.ts'
import { Accepting } from './accepting.ts'
import type { Services } from './module.ts'

const issued = z.object({ expires: instant, history: z.boolean().optional() })
type Issued = z.infer<typeof issued>
/** An acceptance that has been seen. It stays, so that a replay cannot undo an unfriending. */
const answer = introduction.extend({ at: instant, open: z.boolean() })
type Answer = z.infer<typeof answer>
type Filed = Answer & { key: string; secret: string; person: PersonId }

/** An acceptance that has been fetched, and waits until the others to its invite have been too. */
interface Arrival {
  secret: string
  person: PersonId
  note: string
  body: Uint8Array
}

/** Making, changing and completing invites. The two people need never be online together. */
export class Invites {
  /** An invite has been made, used or cancelled, here or on another device. */
  readonly linksChanged = new Emitter<void>()
  /** Other people's invites. */
  readonly accepting: Accepting
  readonly #services: Services
  /** By the invite's secret. */
  readonly #issued: VaultTable<Issued>
  /** By the invite's secret and the person. An answer of our own cancels the invite, and uses it up for 0.1.0 too. */
  readonly #answers: VaultTable<Answer>
  readonly #settle = coalesced(() => this.#settleArrivals())

  constructor(services: Services) {
    this.#services = services
    this.#issued = services.vault.table('invite', issued, either)
    this.#answers = services.vault.table('answer', answer, (a, b) =>
      a.open === b.open ? either(a, b) : a.open ? b : a,
    )
    this.accepting = new Accepting(services, () => this.linksChanged.emit())
    for (const table of [this.#issued, this.#answers]) {
      table.changed.on(() => {
        this.linksChanged.emit()
        services.events.changed('people')
      })
    }
  }

  async create(history: boolean | undefined): Promise<InviteView> {
    const { identity, self, network, publisher } = this.#services
    const secret = randomBytes(INVITE_SECRET_BYTES)
    const expires = network.time.reading() + LIMITS.inviteLifetimeMs
    const { addresses, ...reach } = await invitation(network)
    await publisher.change(() => this.#issued.set(toHex(secret), { expires, history }))
    await this.#collect([toHex(secret)])
    const invite = writeInvite(identity, { secret, expires, name: self.name, addresses })
    return { id: inviteId(toHex(secret)), invite, expires: iso(expires), ...reach }
  }

  /** Our invites that are still good and that nobody has used, the newest first. */
  open(): (OpenInviteView & { history: boolean })[] {
    return this.openSecrets()
      .map(toHex)
      .map((secret) => {
        const { expires, history } = this.#issued.get(secret) as Issued
        return { ...openInviteView(secret, expires), history: history !== false }
      })
  }

  async update(given: string, history: boolean | undefined): Promise<{ used: boolean } & Published> {
    const secret = findInvite(given, this.#issued.all().keys())
    const { expires } = this.#issued.get(secret) as Issued
    // In every version of Kith, the row that expires later wins a merge. So a change adds a millisecond, and a
    // refusal of history adds two, to win over a change made elsewhere at the same time.
    const changed = { expires: expires + (history === false ? 2 : 1), history }
    const published = await this.#services.publisher.change(() => this.#issued.set(secret, changed))
    return { used: this.#isUsed(secret), ...published }
  }

  /** Friends and requests that it has already made stay. */
  async cancel(given: string): Promise<{ used: boolean } & Published> {
    const { identity, publisher, friends, clock } = this.#services
    const secret = findInvite(given, this.#issued.all().keys())
    const own = { ...friends.introduction(identity.id), at: clock.now(), open: false }
    const published = await publisher.change(() => this.#answers.set(`${secret}/${identity.id}`, own))
    return { used: this.#isUsed(secret), ...published }
  }

  openSecrets(): Uint8Array[] {
    const answered = new Set([...this.#answers.all().keys()].map((key) => key.split('/')[0]))
    return unexpired(this.#issued.all(), this.#services.clock.now())
      .filter((secret) => !answered.has(secret))
      .map(fromHex)
  }

  awaitedSecrets(): Uint8Array[] {
    return this.accepting.awaitedSecrets()
  }

  /** Completes invites that have been accepted, and collects the answers to those that we accepted. */
  async pull(): Promise<void> {
    const { friends, clock } = this.#services
    // Someone may accept on the last day, while we are away.
    const open = unexpired(this.#issued.all(), clock.now() - LIMITS.inviteLifetimeMs)
    await Promise.all([this.#collect(open), friends.pullGreetings()])
    // Last, so that an old refusal does not end a friendship that has come about since.
    await this.accepting.pullRefusals()
  }

  requests(): (RequestView & { history: boolean })[] {
    return [...Map.groupBy(this.#openAnswers(), ({ person }) => person)].map(([id, answers]) => {
      const { name, at } = answers.at(-1) as Filed
      return { id, name, time: iso(at), history: !this.#refusesHistory(answers) }
    })
  }

  /** The agreement key of someone whose request is open. */
  agreementOf(person: PersonId): Uint8Array | undefined {
    return this.#openAnswers().find((open) => open.person === person)?.agreement
  }

  answer(who: string, approve: boolean, history: boolean | undefined): Promise<Published> {
    const { identity, publisher, friends } = this.#services
    const person = findPerson(who, identity.id, () => this.requests().map(byOwnName))
    const answers = this.#openAnswers().filter((each) => each.person === person)
    const [first] = answers
    if (!first)
      throw new KithError('unknown-person', `Nobody called ${quoted(who)} has asked. List the requests.`)
    return publisher.change(() => {
      for (const { key, secret, agreement } of answers) {
        this.#answers.set(key, { ...(this.#answers.get(key) as Answer), open: false })
        if (!approve) this.#refuse(secret, first.person, agreement)
      }
      // The invite may have been meant for someone else, so only its refusal of history carries over.
      const refused = this.#refusesHistory(answers) ? false : undefined
      if (approve) friends.welcome(first.person, first, history ?? refused)
    })
  }

  #refusesHistory(answers: Filed[]): boolean {
    return answers.some(({ secret }) => this.#issued.get(secret)?.history === false)
  }

  #filed(): Filed[] {
    return [...this.#answers.all()].map(([key, row]) => {
      const [secret = '', person = ''] = key.split('/')
      return { ...row, key, secret, person }
    })
  }

  #openAnswers(): Filed[] {
    const { people } = this.#services
    return this.#filed().filter(
      ({ open, person }) => open && !people.contact(person).blocked && !people.isFriend(person),
    )
  }

  #isUsed(secret: string): boolean {
    return this.#filed().some((each) => each.secret === secret && this.#services.people.isFriend(each.person))
  }

  async #collect(secrets: string[]): Promise<void> {
    const { identity, channels } = this.#services
    await Promise.all(
      secrets.map((secret) => {
        const channel = inviteChannel(fromHex(secret), identity.id)
        return channels.pull(channel, {
          receive: (sealed) => this.#receive(secret, channel, sealed),
          onChange: () => this.#collect([secret]),
        })
      }),
    )
    await this.#settle()
  }

  #receive(secret: string, channel: Uint8Array, sealed: Uint8Array): void {
    const { identity, store } = this.#services
    const { id, author, body } = openAcceptance(identity, channel, sealed)
    if (author === identity.id || this.#answers.get(`${secret}/${author}`)) return
    const waiting = store.number('SELECT count(*) FROM invite_arrivals WHERE secret = ?', secret)
    if (waiting >= LIMITS.answersPerInvite) return
    const sql = 'INSERT OR IGNORE INTO invite_arrivals VALUES (?, ?, ?, ?)'
    store.run(sql, secret, author, id, ACCEPTANCE.encode(body))
  }

  async #settleArrivals(): Promise<void> {
    const { store, publisher } = this.#services
    if (store.number('SELECT count(*) FROM invite_arrivals') === 0) return
    // Another device may have completed, changed or cancelled the invite.
    await publisher.pullOwn()
    await publisher.change(() => {
      const arrivals = store.all<Arrival>('SELECT * FROM invite_arrivals ORDER BY rowid')
      store.run('DELETE FROM invite_arrivals')
      const earlier = Map.groupBy(this.#answers.all().keys(), (key) => key.split('/')[0])
      for (const [secret, all] of Map.groupBy(arrivals, (each) => each.secret)) {
        const fresh = all.filter(({ person }) => !this.#answers.get(`${secret}/${person}`))
        const before = earlier.get(secret)?.length ?? 0
        for (const arrival of fresh.slice(0, Math.max(0, LIMITS.answersPerInvite - before)))
          this.#decide(arrival, before + fresh.length === 1)
      }
    })
  }

  /** Nothing says which of several guests an invite was meant for, so only one who `isAlone` completes it. */
  #decide({ secret, person, note, body }: Arrival, isAlone: boolean): void {
    const { identity, audiences, network, people, friends, notices, clock } = this.#services
    const { addresses, proof, ...introduced } = ACCEPTANCE.decode(body)
    const invite = this.#issued.get(secret)
    if (!invite || people.contact(person).blocked) return
    if (!proof && this.#isAnothers(introduced.agreement, person)) return
    const wasFriend = people.isFriend(person)
    const isCancelled = this.#answers.get(`${secret}/${identity.id}`) !== undefined
    // An old invite must not let someone back in who was unfriended since.
    const unfriendedAt = audiences.roster.unfriendedAt(person)
    const isGood = invite.expires >= clock.now() && invite.expires - LIMITS.inviteLifetimeMs >= unfriendedAt
    const completes = wasFriend || (isAlone && isGood)
    this.#answers.set(`${secret}/${person}`, {
      ...introduced,
      at: clock.now(),
      open: !completes && !isCancelled,
    })
    if (completes) {
      friends.welcome(person, introduced, wasFriend ? undefined : invite.history)
      network.book.remember(addresses, 'hearsay')
    } else if (isCancelled) return this.#refuse(secret, person, introduced.agreement)
    if (!wasFriend)
      notices.add({ id: note, kind: completes ? 'friend' : 'request', person, name: introduced.name })
  }

  /** One X25519 key has several spellings, so keys are compared by the secret that each gives with ours. */
  #isAnothers(agreement: Uint8Array, person: PersonId): boolean {
    const { identity, friendships } = this.#services
    const { agreer } = identity
    const others = [...friendships.table.all()].filter(([id]) => id !== person)
    const shared = agreer.agree(agreement)
    return [agreer.publicKey, ...others.map(([, each]) => each.agreement)].some((key) =>
      unlessRefused(() => equal(agreer.agree(key), shared)),
    )
  }

  #refuse(secret: string, guest: PersonId, agreement: Uint8Array): void {
    const { identity, channels } = this.#services
    const channel = refusalChannel(identity.agreer.agree(agreement), fromHex(secret), guest)
    const { id, bytes } = signNote(identity, channel, REFUSAL, { declined: true })
    channels.append(channel, id, bytes)
  }
}
