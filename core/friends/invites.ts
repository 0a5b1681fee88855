import { z } from 'zod'
import type { Audiences } from '../audience/audiences.ts'
import { peerAddresses } from '../audience/key-file.ts'
import { fromHex, toHex } from '../base/bytes.ts'
import { iso, type Clock } from '../base/clock.ts'
import { bytes32, bytesOf, format, instant } from '../base/codec.ts'
import { derive, randomBytes } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { Emitter, type Events } from '../base/events.ts'
import { sealTo, unsealAs } from '../base/keys.ts'
import { LIMITS } from '../base/limits.ts'
import type { Published } from '../base/route.ts'
import { nameKey, quoted } from '../base/text.ts'
import type { Friendships } from '../identity/friendships.ts'
import { keyOf, type PersonId } from '../identity/id.ts'
import type { Identity } from '../identity/identity.ts'
import { signNote, verifyNote } from '../identity/note.ts'
import { personName, type Self } from '../identity/self.ts'
import { either, latest, type Vault, type VaultTable } from '../identity/vault.ts'
import type { Channels } from '../network/channels.ts'
import { invitation, wantsPublic } from '../network/invitation.ts'
import type { Network } from '../network/network.ts'
import type { Notices } from '../notices/notices.ts'
import type { Publisher } from '../wall/publisher.ts'
import type { Friends } from './friends.ts'
import { INVITE_SECRET_BYTES, readInvite, unexpired, writeInvite, type Invite } from './invite.ts'
import type { People } from './people.ts'
import type { InviterView, InviteView, RequestView } from './views.ts'

const introduction = z.object({ agreement: bytes32, name: personName, keyFile: bytes32 })
const ACCEPTANCE = format('acceptance', 1, introduction.extend({ addresses: peerAddresses }))
const issued = z.object({ expires: instant, history: z.boolean().optional() })
/** An acceptance that has been seen. It stays, so that a replay cannot undo an unfriending. */
const answer = introduction.extend({ at: instant, open: z.boolean() })
/** An invite that we accepted. Its secret finds the inviter until they have answered. */
const used = z.object({ secret: bytesOf(INVITE_SECRET_BYTES), at: instant })
type Answer = z.infer<typeof answer>

interface Services {
  identity: Identity
  self: Self
  vault: Vault
  friendships: Friendships
  audiences: Audiences
  network: Network
  channels: Channels
  publisher: Publisher
  people: People
  friends: Friends
  notices: Notices
  events: Events
  clock: Clock
}

const channelOf = (secret: Uint8Array, inviter: PersonId): Uint8Array =>
  derive(secret, 'invite-channel', keyOf(inviter))

/** Making, accepting and completing invites. The two people need never be online together. */
export class Invites {
  /** An invite has been made or used, here or on another device. */
  readonly linksChanged = new Emitter<void>()
  readonly #services: Services
  /** By the invite's secret. */
  readonly #issued: VaultTable<z.infer<typeof issued>>
  /** By the invite's secret and the person. */
  readonly #answers: VaultTable<Answer>
  /** By the inviter. */
  readonly #used: VaultTable<z.infer<typeof used>>

  constructor(services: Services) {
    this.#services = services
    this.#issued = services.vault.table('invite', issued, either)
    this.#answers = services.vault.table('answer', answer, (a, b) =>
      a.open === b.open ? either(a, b) : a.open ? b : a,
    )
    this.#used = services.vault.table('invite-used', used, latest)
    for (const table of [this.#issued, this.#used]) table.changed.on(() => this.linksChanged.emit())
    this.#answers.changed.on(() => services.events.changed('people'))
  }

  async create(history: boolean | undefined): Promise<InviteView> {
    const { identity, self, network, publisher } = this.#services
    const secret = randomBytes(INVITE_SECRET_BYTES)
    const expires = network.time.reading() + LIMITS.inviteLifetimeMs
    const { addresses, ...reach } = await invitation(network)
    await publisher.change(() => this.#issued.set(toHex(secret), { expires, history }))
    await this.#collect(toHex(secret))
    const invite = writeInvite(identity, { secret, expires, name: self.name, addresses })
    return { invite, expires: iso(expires), ...reach }
  }

  preview(text: string): InviterView {
    const { id, name, addresses } = this.#read(text)
    return { id, name, wantsPublic: wantsPublic(this.#services.network, addresses) }
  }

  async accept(text: string, history: boolean | undefined): Promise<InviterView & Published> {
    const { identity, network, channels, publisher, friends, clock } = this.#services
    const { id, name, agreement, secret, addresses } = this.#read(text)
    const channel = channelOf(secret, id)
    const own = { ...friends.introduction(id), addresses: network.reach.ownAddresses() }
    const acceptance = signNote(identity, channel, ACCEPTANCE, own)
    const sealed = sealTo(agreement, acceptance.bytes)
    await network.meet(addresses, [secret])
    const published = await publisher.change(() => {
      friends.add(id, { agreement, name }, history)
      this.#used.set(id, { secret, at: clock.now() })
      channels.append(channel, acceptance.id, sealed)
    })
    return { id, name, wantsPublic: wantsPublic(network, addresses), ...published }
  }

  /** The secrets of our invites that are still good and that nobody has used, the newest first. */
  openSecrets(): Uint8Array[] {
    const answered = new Set([...this.#answers.all().keys()].map((key) => key.split('/')[0]))
    return unexpired(this.#issued.all(), this.#services.clock.now())
      .filter((secret) => !answered.has(secret))
      .map(fromHex)
  }

  /** The secrets of invites that we accepted, and whose makers have not answered. */
  awaitedSecrets(): Uint8Array[] {
    const { friendships, people, clock } = this.#services
    return [...this.#used.all()]
      .filter(([person]) => people.isFriend(person) && !friendships.table.get(person)?.keyFile)
      .flatMap(([, { secret, at }]) => (at + LIMITS.inviteLifetimeMs > clock.now() ? [secret] : []))
  }

  /** Completes invites that have been accepted, and collects the answers to those that we accepted. */
  async pull(): Promise<void> {
    const { friends, clock } = this.#services
    // Someone may accept on the last day, while we are away.
    const open = [...this.#issued.all()].filter(
      ([, { expires }]) => expires + LIMITS.inviteLifetimeMs > clock.now(),
    )
    await Promise.all([...open.map(([secret]) => this.#collect(secret)), friends.pullGreetings()])
  }

  requests(): RequestView[] {
    return [
      ...new Map(
        this.#openAnswers().map(({ person, name, at }) => [person, { id: person, name, time: iso(at) }]),
      ).values(),
    ]
  }

  /** The agreement key of someone whose request is open. */
  agreementOf(person: PersonId): Uint8Array | undefined {
    return this.#openAnswers().find((open) => open.person === person)?.agreement
  }

  answer(who: string, approve: boolean, history: boolean | undefined): Promise<Published> {
    const { publisher, friends } = this.#services
    const matches = this.#openAnswers().filter(({ person, name }) =>
      [person, nameKey(name)].includes(nameKey(who)),
    )
    const [first] = matches
    if (!first)
      throw new KithError('unknown-person', `Nobody called ${quoted(who)} has asked. List the requests.`)
    if (matches.some(({ person }) => person !== first.person)) {
      throw new KithError('ambiguous-person', `Several people called ${quoted(who)} have asked. Use an id.`)
    }
    return publisher.change(() => {
      for (const { key } of matches)
        this.#answers.set(key, { ...(this.#answers.get(key) as Answer), open: false })
      // The invite was meant for someone else, so only its refusal of history carries over.
      const refused = this.#issued.get(first.secret)?.history === false ? false : undefined
      if (approve) friends.welcome(first.person, first, history ?? refused)
    })
  }

  #openAnswers(): (Answer & { key: string; secret: string; person: PersonId })[] {
    const { people } = this.#services
    return [...this.#answers.all()]
      .filter(([, row]) => row.open)
      .map(([key, row]) => ({
        ...row,
        key,
        secret: key.split('/')[0] ?? '',
        person: key.split('/')[1] ?? '',
      }))
      .filter(({ person }) => !people.contact(person).blocked && !people.isFriend(person))
  }

  #read(text: string): Invite {
    const { identity, people, clock } = this.#services
    const invite = readInvite(text)
    if (invite.id === identity.id)
      throw new KithError('invite-own', 'That is your own invite. Send it to a friend.')
    if (invite.expires < clock.now()) {
      const day = iso(invite.expires).slice(0, 10)
      throw new KithError(
        'invite-expired',
        `That invite expired on ${day}. Ask ${quoted(invite.name)} for a new one.`,
      )
    }
    if (people.contact(invite.id).blocked) {
      throw new KithError(
        'blocked',
        `You have blocked ${quoted(invite.name)}. Unblock them to accept their invite.`,
      )
    }
    return invite
  }

  async #collect(secret: string): Promise<void> {
    const { identity, channels, publisher } = this.#services
    const channel = channelOf(fromHex(secret), identity.id)
    let received = false
    await channels.pull(channel, {
      receive: (sealed) => (received = this.#receive(secret, channel, sealed) || received),
      onChange: () => this.#collect(secret),
    })
    if (received) await publisher.publish()
  }

  #receive(secret: string, channel: Uint8Array, sealed: Uint8Array): boolean {
    const { identity, network, people, friends, notices, clock } = this.#services
    const { id, author, body } = verifyNote(channel, ACCEPTANCE, unsealAs(identity.agreer, sealed))
    const { addresses, ...introduced } = body
    // Refuses a key of small order now, while the acceptance can still simply be dropped.
    identity.agreer.agree(body.agreement)
    const key = `${secret}/${author}`
    if (author === identity.id || people.contact(author).blocked || this.#answers.get(key)) return false
    const invite = this.#issued.get(secret)
    const earlier = [...this.#answers.all().keys()].filter((other) => other.startsWith(secret)).length
    if (!invite || earlier >= LIMITS.answersPerInvite) return false
    const wasFriend = people.isFriend(author)
    // An old invite must not let someone back in who was unfriended since.
    const unfriendedAt = this.#services.audiences.roster.unfriendedAt(author)
    const isGood = invite.expires >= clock.now() && invite.expires - LIMITS.inviteLifetimeMs >= unfriendedAt
    const completes = wasFriend || (earlier === 0 && isGood)
    this.#answers.set(key, { ...introduced, at: clock.now(), open: !completes })
    if (completes) {
      friends.welcome(author, introduced, wasFriend ? undefined : invite.history)
      network.book.remember(addresses, 'hearsay')
    }
    if (!wasFriend)
      notices.add({ id, kind: completes ? 'friend' : 'request', person: author, name: body.name })
    return true
  }
}
