import { z } from 'zod'
import { equal, fromHex, toHex } from '../base/bytes.ts'
import { iso } from '../base/clock.ts'
import { instant } from '../base/codec.ts'
import { derive, randomBytes } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { Emitter, type Topic } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import type { Published } from '../base/route.ts'
import { quoted } from '../base/text.ts'
import { keyOf, type PersonId } from '../identity/id.ts'
import type { Note } from '../identity/note.ts'
import { either, latest, type Merge, type VaultTable } from '../identity/vault.ts'
import type { InviteView, OpenInviteView } from '../people/views.ts'
import { byOwnName, findPerson } from '../people/who.ts'
import {
  replyMailbox,
  requestMailbox,
  type Protocol,
  type Reply,
  type RequestBody,
} from './invitation-protocol.ts'
import { INVITE_SECRET_BYTES, inviteId, readInvite, writeInvite, type Invite } from './invite.ts'
import type { Mailbox } from './mailbox.ts'
import type { Services } from './module.ts'

export interface InvitationKind<Link, Body extends RequestBody> extends Protocol<Body> {
  tables: Record<'links' | 'outcomes', string>
  /** What the vault keeps of each link that we made. */
  linkRow: z.ZodType<Link>
  topic: Topic
  /** How long a guest who has had no reply looks for the maker's devices. */
  searchMs: number
  errors: { own: string; expired: (day: string, name: string) => string }
}

/** A request through the link whose secret is `link`, in hex. `id` and `agreement` are the other person's. */
export interface Request {
  link: string
  id: PersonId
  agreement: Uint8Array
  name: string
  at: number
}

/** What became of a request that we made at `at`. `dismissed` means that the person no longer wants to see it. */
const outcome = z.object({ at: instant, declined: z.boolean(), dismissed: z.boolean() })
type Outcome = z.infer<typeof outcome>
const mergeOutcomes: Merge<Outcome> = (a, b) =>
  a.at === b.at
    ? { at: a.at, declined: a.declined || b.declined, dismissed: a.dismissed || b.dismissed }
    : latest(a, b)

/**
 * Someone makes a link, a guest leaves a request through it, and the maker replies. A subclass says who gets in, and
 * keeps the requests, because each kind has its own rows in the vault.
 */
export abstract class Invitations<
  S extends Services,
  Link extends { expires: number },
  Body extends RequestBody,
> extends Part<S> {
  /** A link has been made, used or cancelled, here or on another device. */
  readonly linksChanged = new Emitter<void>()
  /** Our own links, by their secrets. */
  protected readonly links: VaultTable<Link>
  protected readonly outcomes: VaultTable<Outcome>
  readonly #kind: InvitationKind<Link, Body>

  constructor(services: S, kind: InvitationKind<Link, Body>) {
    super(services)
    this.#kind = kind
    this.links = this.table(kind.tables.links, kind.linkRow, either)
    this.outcomes = this.table(kind.tables.outcomes, outcome, mergeOutcomes, { affectsLinks: false })
  }

  /** The secrets of our links that are cancelled or used up. */
  protected abstract closedLinks(): { has(link: string): boolean }
  /** Takes a guest's request, inside a transaction. Its proof, if it has one, is right. Returns true if it replied. */
  protected abstract receiveRequest(link: string, request: Note<Body>): boolean
  /** Runs when every request that could be fetched has been received. */
  protected readonly afterRequests?: () => Promise<void>
  /** Our own requests that wait for a reply. */
  protected abstract unanswered(): Request[]
  /** Takes the maker's reply, inside a transaction. Returns false if it changed nothing. */
  protected abstract receiveReply(request: Request, welcome: Reply): boolean

  /** The secrets of our links that can still be used, the newest first. */
  openSecrets(): Uint8Array[] {
    return this.openLinks().map(({ secret }) => fromHex(secret))
  }

  /** The secrets of the links that we have used. They find their makers, until those have replied. */
  awaitedSecrets(): Uint8Array[] {
    const oldest = this.services.clock.now() - this.#kind.searchMs
    return this.unanswered().flatMap(({ link, at }) => (at > oldest ? [fromHex(link)] : []))
  }

  /** Fetches the replies to our requests: to all, or to those that `only` picks. */
  async pullReplies(only: (request: Request) => boolean = () => true): Promise<void> {
    await Promise.all(
      this.unanswered()
        .filter(only)
        .map((request) => this.#pullReply(request)),
    )
  }

  protected table<T>(
    name: string,
    row: z.ZodType<T>,
    merge: Merge<T>,
    { affectsLinks = true } = {},
  ): VaultTable<T> {
    const table = this.services.vault.table(name, row, merge)
    table.changed.on(() => {
      if (affectsLinks) this.linksChanged.emit()
      this.services.events.changed(this.#kind.topic)
    })
    return table
  }

  /** `name` is what the guest is shown. */
  protected async makeLink(name: string, row: Link): Promise<InviteView> {
    const { identity, network, publisher } = this.services
    const [secret, { expires }] = [randomBytes(INVITE_SECRET_BYTES), row]
    const { addresses, ...reach } = await network.invitation()
    await publisher.change(() => this.links.set(toHex(secret), row))
    await this.pullRequests([toHex(secret)])
    const invite = writeInvite(identity, { secret, expires, name, addresses }, this.#kind.link)
    return { id: inviteId(toHex(secret)), invite, expires: iso(expires), ...reach }
  }

  /** Our links that can still be used, the newest first. */
  protected openLinks(): { secret: string; row: Link; view: OpenInviteView }[] {
    const closed = this.closedLinks()
    return this.#linksGoodAt(this.services.clock.now()).flatMap(([secret, row]) => {
      const [made, expires] = [iso(row.expires - LIMITS.inviteLifetimeMs), iso(row.expires)]
      return closed.has(secret) ? [] : { secret, row, view: { id: inviteId(secret), made, expires } }
    })
  }

  /** By default also of links that expired lately, because a guest may ask on the last day, while we are away. */
  protected async pullRequests(links?: string[]): Promise<void> {
    links ??= this.#linksGoodAt(this.services.clock.now() - LIMITS.inviteLifetimeMs).map(([link]) => link)
    // Among many holders each watch keeps a connection, so a late guest of a closed link waits for the next sync.
    const closed = this.services.network.routing.isSmall ? new Set() : this.closedLinks()
    await Promise.all(links.map((link) => this.#pullRequests(link, { watch: !closed.has(link) })))
    await this.afterRequests?.()
  }

  /** Those of the `open` requests that come from `who`. Throws if there are none. */
  protected requestsFrom<R extends Request>(who: string, open: R[]): [R, ...R[]] {
    const guests = new Map(open.map((request) => [request.id, byOwnName(request)]))
    const guest = findPerson(who, this.services.identity.id, () => [...guests.values()])
    const [first, ...others] = open.filter(({ id }) => id === guest)
    if (first) return [first, ...others]
    throw new KithError('unknown-person', `Nobody called ${quoted(who)} has asked. List the requests.`)
  }

  /** With no `welcome`, the reply is no. Call it inside a transaction. */
  protected reply(request: Request, welcome?: Reply): void {
    this.services.mail.send(this.#replyMailbox(request, request.id), welcome)
  }

  /** Throws for a link that is damaged, expired or our own. */
  protected readLink(text: string): Invite {
    const [{ identity, clock }, { link, errors }] = [this.services, this.#kind]
    const invite = readInvite(text, link)
    if (invite.id === identity.id) throw new KithError('invite-own', errors.own)
    if (invite.expires >= clock.now()) return invite
    throw new KithError(
      'invite-expired',
      errors.expired(iso(invite.expires).slice(0, 10), quoted(invite.name)),
    )
  }

  protected describe({ name, addresses }: Invite): { name: string; wantsPublic: boolean } {
    return { name, wantsPublic: this.services.network.wantsPublic(addresses) }
  }

  /** Leaves a request for the maker of `invite`. `save` runs in the same transaction. */
  protected async sendRequest(
    invite: Invite,
    body: Omit<Body, 'proof'>,
    save: () => void,
  ): Promise<Published> {
    const { identity, network, mail, publisher } = this.services
    const mailbox = requestMailbox(this.#kind, invite)
    const proof = this.#proof(invite.agreement, mailbox.address, identity.id)
    await network.meet(invite.addresses, [invite.secret])
    return publisher.change(() => {
      save()
      mail.send(mailbox, { ...body, proof } as Body)
    })
  }

  /** Stops listing the request that `key` and `at` name. */
  protected dismissOutcome(key: string, at: number): Promise<Published> {
    return this.services.publisher.change(() =>
      this.outcomes.set(key, { at, declined: false, dismissed: true }),
    )
  }

  #linksGoodAt(time: number): [string, Link][] {
    const good = [...this.links.all()].filter(([, { expires }]) => expires > time)
    return good.sort(([, a], [, b]) => b.expires - a.expires)
  }

  /** Throws for an agreement key of small order. */
  #proof(theirs: Uint8Array, address: Uint8Array, guest: PersonId): Uint8Array {
    return derive(this.services.identity.agreer.agree(theirs), this.#kind.labels.proof, address, keyOf(guest))
  }

  #replyMailbox({ link, agreement, at }: Request, guest: PersonId): Mailbox<Reply> {
    const shared = this.services.identity.agreer.agree(agreement)
    return replyMailbox(this.#kind, shared, { secret: fromHex(link), guest, at })
  }

  async #pullRequests(link: string, { watch }: { watch: boolean }): Promise<void> {
    const { identity, mail, publisher } = this.services
    const own = { id: identity.id, agreement: identity.agreer.publicKey, secret: fromHex(link) }
    const mailbox = requestMailbox(this.#kind, own)
    let hasReplied = false
    await mail.pull(mailbox, {
      receive: (request) => {
        const { author, body } = request
        const expected = this.#proof(body.agreement, mailbox.address, author)
        if (author === identity.id || (body.proof && !equal(body.proof, expected))) return
        if (this.receiveRequest(link, request)) hasReplied = true
      },
      ...(watch && { onChange: () => this.pullRequests([link]) }),
    })
    if (hasReplied) await publisher.publish()
  }

  async #pullReply(request: Request): Promise<void> {
    const { identity, mail, publisher } = this.services
    let isAnswered = false
    await mail.pull(this.#replyMailbox(request, identity.id), {
      receive: ({ author, body }) => {
        if (author === request.id && this.receiveReply(request, body)) isAnswered = true
      },
      onChange: () => this.pullReplies(({ id, link }) => id === request.id && link === request.link),
    })
    if (isAnswered) await publisher.publish()
  }
}
