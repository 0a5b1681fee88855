/** Joining by a link: anyone who has it may ask, and the administrator decides. */
import { z } from 'zod'
import { equal, fromHex, toHex } from '../base/bytes.ts'
import { iso, type Clock } from '../base/clock.ts'
import { bytes32, bytesUpTo, format, instant } from '../base/codec.ts'
import { derive, randomBytes } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { Emitter, type Events } from '../base/events.ts'
import { sealTo, unsealAs } from '../base/keys.ts'
import { LIMITS } from '../base/limits.ts'
import type { Published } from '../base/route.ts'
import { nameKey, quoted } from '../base/text.ts'
import { GROUP_LINK, INVITE_SECRET_BYTES, readInvite, unexpired, writeInvite } from '../friends/invite.ts'
import type { People } from '../friends/people.ts'
import type { InviteView, RequestView } from '../friends/views.ts'
import { idOf, keyOf, looksLikeId, personId, type PersonId } from '../identity/id.ts'
import type { Identity } from '../identity/identity.ts'
import { signNote, verifyNote } from '../identity/note.ts'
import { personName, type Self } from '../identity/self.ts'
import { after, either, latest, type Vault, type VaultTable } from '../identity/vault.ts'
import type { Channels } from '../network/channels.ts'
import { invitation, wantsPublic } from '../network/invitation.ts'
import type { Network } from '../network/network.ts'
import type { Notices } from '../notices/notices.ts'
import type { Publisher } from '../wall/publisher.ts'
import type { Admin } from './admin.ts'
import type { GroupId } from './card.ts'
import type { Headers } from './headers.ts'
import type { Memberships } from './memberships.ts'
import type { Roll } from './roll.ts'
import type { AskedView, LinkView } from './views.ts'

const applicant = z.object({ agreement: bytes32, name: personName, at: instant })
/** `proof` shows that the agreement key is the applicant's own. Otherwise they could take someone else's place. */
export const REQUEST = format('request to join', 1, applicant.extend({ proof: bytes32 }))
const ANSWER = format('answer to a request', 1, bytesUpTo(LIMITS.bodyBytes))
const link = z.object({ group: z.string(), expires: instant })
const request = applicant.extend({ group: z.string(), id: personId, link: z.string(), open: z.boolean() })
const asked = applicant.extend({ admin: personId, open: z.boolean() })
type Request = z.infer<typeof request>

interface Services {
  identity: Identity
  self: Self
  vault: Vault
  network: Network
  channels: Channels
  publisher: Publisher
  people: People
  notices: Notices
  memberships: Memberships
  groupRoll: Roll
  groupHeaders: Headers
  groupAdmin: Admin
  events: Events
  clock: Clock
}

export const requestChannel = (secret: string, admin: PersonId): Uint8Array =>
  derive(fromHex(secret), 'group-requests', keyOf(admin))

const proofOf = (shared: Uint8Array, channel: Uint8Array, applicant: PersonId): Uint8Array =>
  derive(shared, 'group-applicant', channel, keyOf(applicant))

/** A later request opens a row again, and an answer to the same one closes it. */
function settle<T extends { at: number; open: boolean }>(a: T, b: T): T {
  return a.at !== b.at || a.open === b.open ? latest(a, b) : a.open ? b : a
}

export class Joining {
  /** A link has been made or used, here or on another device. */
  readonly linksChanged = new Emitter<void>()
  readonly #services: Services
  /** Our links, and the links that we have used, each by its secret. */
  readonly #links: VaultTable<z.infer<typeof link>>
  readonly #asked: VaultTable<z.infer<typeof asked>>
  /** By the group and the person. */
  readonly #requests: VaultTable<Request>

  constructor(services: Services) {
    this.#services = services
    this.#links = services.vault.table('group-link', link, either)
    this.#asked = services.vault.table('group-asked', asked, settle)
    this.#requests = services.vault.table('group-request', request, settle)
    for (const table of [this.#asked, this.#requests])
      table.changed.on(() => services.events.changed('groups'))
    for (const table of [this.#links, this.#asked]) table.changed.on(() => this.linksChanged.emit())
  }

  async link(group: GroupId): Promise<InviteView> {
    const { identity, network, publisher, groupHeaders, groupAdmin, clock } = this.#services
    groupAdmin.require(group)
    const secret = randomBytes(INVITE_SECRET_BYTES)
    const expires = clock.now() + LIMITS.inviteLifetimeMs
    const { addresses, ...reach } = await invitation(network)
    const { name } = groupHeaders.get(group).header
    await publisher.change(() => this.#links.set(toHex(secret), { group, expires }))
    await this.#collect(toHex(secret), group)
    const invite = writeInvite(identity, { secret, expires, name, addresses }, GROUP_LINK)
    return { invite, expires: iso(expires), ...reach }
  }

  preview(text: string): LinkView {
    const { name, addresses } = readInvite(text, GROUP_LINK)
    return { name, wantsPublic: wantsPublic(this.#services.network, addresses) }
  }

  async ask(text: string): Promise<LinkView & Published> {
    const { identity, self, network, channels, publisher, clock } = this.#services
    const { id: admin, name, agreement, addresses, expires, ...invite } = readInvite(text, GROUP_LINK)
    if (admin === identity.id)
      throw new KithError('invite-own', 'That link is to your own group. Send it on.')
    if (expires < clock.now())
      throw new KithError(
        'invite-expired',
        `That link expired on ${iso(expires).slice(0, 10)}. Ask for a new one.`,
      )
    const secret = toHex(invite.secret)
    const [channel, at] = [requestChannel(secret, admin), after(this.#asked.get(secret), clock.now())]
    const note = signNote(identity, channel, REQUEST, {
      agreement: identity.agreer.publicKey,
      name: self.name,
      at,
      proof: proofOf(identity.agreer.agree(agreement), channel, identity.id),
    })
    const sealed = sealTo(agreement, note.bytes)
    await network.meet(addresses, [invite.secret])
    const published = await publisher.change(() => {
      this.#asked.set(secret, { admin, agreement, name, at, open: true })
      channels.append(channel, note.id, sealed)
    })
    await this.#awaitAnswer(secret)
    return { name, wantsPublic: wantsPublic(network, addresses), ...published }
  }

  /** The secrets of our links that are still good, the newest first. */
  openSecrets(): Uint8Array[] {
    return unexpired(this.#links.all(), this.#services.clock.now()).map(fromHex)
  }

  /** The secrets of the links that we have used, with no answer yet. */
  awaitedSecrets(): Uint8Array[] {
    return this.#waiting().map(([secret]) => fromHex(secret))
  }

  /** Collects requests to our groups, and the answers to our own. */
  async pull(): Promise<void> {
    const now = this.#services.clock.now()
    const links = [...this.#links.all()].filter(([, { expires }]) => expires + LIMITS.inviteLifetimeMs > now)
    await Promise.all([
      ...links.map(([secret, { group }]) => this.#collect(secret, group)),
      ...this.#waiting().map(([secret]) => this.#awaitAnswer(secret)),
    ])
  }

  /** The groups that we have asked to join, with no answer yet. */
  asked(): AskedView[] {
    return this.#waiting().map(([, { name, at }]) => ({ name, time: iso(at) }))
  }

  requests(group: GroupId): RequestView[] {
    return this.#open(group).map(({ id, name, at }) => ({ id, name, time: iso(at) }))
  }

  async answer(group: GroupId, who: string, approve: boolean): Promise<Published> {
    const { identity, channels, publisher, memberships, groupRoll, groupHeaders, groupAdmin } = this.#services
    groupAdmin.require(group)
    // An id is never read as a name, because an applicant can take another's id for theirs.
    const [row, other] = this.#open(group).filter(({ id, name }) =>
      looksLikeId(who) ? id === idOf(keyOf(who)) : nameKey(name) === nameKey(who),
    )
    if (!row)
      throw new KithError('unknown-person', `Nobody called ${quoted(who)} has asked. List the requests.`)
    if (other)
      throw new KithError('ambiguous-person', `Several people called ${quoted(who)} have asked. Use an id.`)
    const close = (): void => this.#requests.set(`${group}/${row.id}`, { ...row, open: false })
    if (!approve) return publisher.change(close)
    const tell = (_: PersonId, welcome: Uint8Array): void => {
      const channel = this.#answerChannel(row.link, row)
      const note = signNote(identity, channel, ANSWER, welcome)
      channels.append(channel, note.id, note.bytes)
      close()
    }
    await groupAdmin.attend(group)
    const seat = await groupRoll.seat(group, groupHeaders.get(group).header, row.id)
    if (seat) return publisher.change(() => tell(row.id, memberships.welcomeTo(group, seat.since)))
    return groupAdmin.admit(group, [{ id: row.id, agreement: row.agreement, name: row.name }], tell)
  }

  #open(group: GroupId): Request[] {
    const { people } = this.#services
    return [...this.#requests.all().values()].filter(
      (row) => row.group === group && row.open && !people.contact(row.id).blocked,
    )
  }

  #waiting(): [string, z.infer<typeof asked>][] {
    const oldest = this.#services.clock.now() - 2 * LIMITS.inviteLifetimeMs
    return [...this.#asked.all()].filter(([, { open, at }]) => open && at > oldest)
  }

  /** Only the two of them can derive it, and it is new for each request. */
  #answerChannel(secret: string, { agreement, at }: { agreement: Uint8Array; at: number }): Uint8Array {
    const shared = this.#services.identity.agreer.agree(agreement)
    return derive(shared, 'group-answer', fromHex(secret), Buffer.from(String(at)))
  }

  async #awaitAnswer(secret: string): Promise<void> {
    const { channels, publisher, memberships } = this.#services
    const row = this.#asked.get(secret)
    if (!row?.open) return
    const channel = this.#answerChannel(secret, row)
    await channels.pull(channel, {
      receive: (bytes) => {
        const { author, body } = verifyNote(channel, ANSWER, bytes)
        if (author !== row.admin) return
        memberships.welcome(author, body)
        this.#asked.set(secret, { ...row, open: false })
      },
      onChange: () => this.#awaitAnswer(secret),
    })
    if (!this.#asked.get(secret)?.open) await publisher.publish()
  }

  #collect(secret: string, group: GroupId): Promise<void> {
    const { identity, channels, notices, groupHeaders } = this.#services
    const channel = requestChannel(secret, identity.id)
    const receive = (sealed: Uint8Array): void => {
      const { author, body } = verifyNote(channel, REQUEST, unsealAs(identity.agreer, sealed))
      const { proof, ...applicant } = body
      if (!equal(proof, proofOf(identity.agreer.agree(body.agreement), channel, author))) return
      if (author === identity.id || this.#open(group).length >= LIMITS.answersPerInvite) return
      const id = `${group}/${author}`
      this.#requests.set(id, { ...applicant, group, id: author, link: secret, open: true })
      if (!this.#requests.get(id)?.open) return
      const excerpt = groupHeaders.find(group)?.header.name ?? ''
      notices.add({ id, kind: 'applicant', person: author, name: body.name, time: body.at, excerpt })
    }
    return channels.pull(channel, { receive, onChange: () => this.#collect(secret, group) })
  }
}
