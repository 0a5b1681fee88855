/** Joining by a link: anyone who has it may ask, and the administrator decides. */
import { z } from 'zod'
import { equal, fromHex, toHex } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { bytes32, bytesUpTo, format, instant } from '../../base/codec.ts'
import { derive, randomBytes } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { sealTo, unsealAs } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { lookUp } from '../../base/lookup.ts'
import type { Published } from '../../base/route.ts'
import { quoted } from '../../base/text.ts'
import { keyOf, personId, type PersonId } from '../../identity/id.ts'
import { signNote, verifyNote } from '../../identity/note.ts'
import { personName } from '../../identity/self.ts'
import { after, either, latest, type VaultTable } from '../../identity/vault.ts'
import {
  findInvite,
  GROUP_LINK,
  INVITE_SECRET_BYTES,
  inviteId,
  openInviteView,
  readInvite,
  unexpired,
  writeInvite,
} from '../../mail/invite.ts'
import { outcomesIn, type Outcomes } from '../../mail/outcomes.ts'
import { invitation, wantsPublic } from '../../network/invitation.ts'
import type { InviteView, OpenInviteView, RequestView } from '../../people/views.ts'
import { byOwnName, findPerson } from '../../people/who.ts'
import type { GroupId } from '../../spaces/group/card.ts'
import { REFUSAL } from '../friends/acceptance.ts'
import type { Services } from './module.ts'
import type { AskedView, LinkView } from './views.ts'

const applicant = z.object({ agreement: bytes32, name: personName, at: instant })
/** `proof` shows that the agreement key is the applicant's own. Otherwise they could take someone else's place. */
export const REQUEST = format('request to join', 1, applicant.extend({ proof: bytes32 }))
const ANSWER = format('answer to a request', 1, bytesUpTo(LIMITS.bodyBytes))
const link = z.object({ group: z.string(), expires: instant })
const request = applicant.extend({ group: z.string(), id: personId, link: z.string(), open: z.boolean() })
const asked = applicant.extend({ admin: personId, open: z.boolean() })
const cancellation = z.object({ at: instant })
type Request = z.infer<typeof request>
type Asked = z.infer<typeof asked>

export const requestChannel = (secret: string, admin: PersonId): Uint8Array =>
  derive(fromHex(secret), 'group-requests', keyOf(admin))

const proofOf = (shared: Uint8Array, channel: Uint8Array, applicant: PersonId): Uint8Array =>
  derive(shared, 'group-applicant', channel, keyOf(applicant))

/** A later request opens a row again, and an answer to the same one closes it. */
function settle<T extends { at: number; open: boolean }>(a: T, b: T): T {
  return a.at !== b.at || a.open === b.open ? latest(a, b) : a.open ? b : a
}

export class Joining {
  /** A link has been made, used or cancelled, here or on another device. */
  readonly linksChanged = new Emitter<void>()
  readonly #services: Services
  /** Our links, and the links that we have used, each by its secret. */
  readonly #links: VaultTable<z.infer<typeof link>>
  readonly #cancelled: VaultTable<z.infer<typeof cancellation>>
  readonly #asked: VaultTable<Asked>
  readonly #outcomes: Outcomes
  /** By the group and the person. */
  readonly #requests: VaultTable<Request>

  constructor(services: Services) {
    this.#services = services
    this.#links = services.vault.table('group-link', link, either)
    this.#asked = services.vault.table('group-asked', asked, settle)
    this.#requests = services.vault.table('group-request', request, settle)
    this.#cancelled = services.vault.table('group-link-cancelled', cancellation, either)
    this.#outcomes = outcomesIn(services.vault, 'group-outcome')
    for (const table of [this.#links, this.#cancelled, this.#asked, this.#outcomes, this.#requests])
      table.changed.on(() => services.events.changed('groups'))
    for (const table of [this.#links, this.#cancelled, this.#asked])
      table.changed.on(() => this.linksChanged.emit())
    // Someone who has asked may be added as a friend instead, which answers their request just as well.
    services.groupAdmin.admitted.on(({ group, person, welcome }) => {
      const row = this.#requests.get(`${group}/${person}`)
      if (row?.open) this.#close(row, welcome)
    })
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
    return { id: inviteId(toHex(secret)), invite, expires: iso(expires), ...reach }
  }

  /** The links to a group that can still be used, the newest first. */
  openLinks(group: GroupId): OpenInviteView[] {
    this.#services.groupAdmin.require(group)
    return this.openSecrets()
      .map(toHex)
      .flatMap((secret) => {
        const row = this.#links.get(secret)
        return row?.group === group ? openInviteView(secret, row.expires) : []
      })
  }

  /** Requests that have already come through it stay. Later ones are turned down unseen. */
  cancel(group: GroupId, given: string): Promise<Published> {
    const { publisher, groupAdmin, clock } = this.#services
    groupAdmin.require(group)
    const secrets = [...this.#links.all()].flatMap(([secret, row]) => (row.group === group ? secret : []))
    const secret = findInvite(given, secrets, GROUP_LINK)
    return publisher.change(() => this.#cancelled.set(secret, { at: clock.now() }))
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
    return unexpired(this.#links.all(), this.#services.clock.now())
      .filter((secret) => !this.#cancelled.get(secret))
      .map(fromHex)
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
    return this.#shown((row) => row.open)
  }

  /** The groups that have turned our last request down. */
  declined(): AskedView[] {
    return this.#shown((_, isDeclined) => isDeclined)
  }

  /** Takes a request off `asked` or `declined`. One that is still open can be approved all the same. */
  dismiss(given: string): Promise<Published> {
    const shown = [...this.asked(), ...this.declined()].map(({ id, name }) => ({ id, names: [name] }))
    const found = lookUp(given, shown, { plural: 'groups', ambiguous: 'ambiguous-group', shortestId: 8 })
    const [secret, row] = [...this.#asked.all()].find(([each]) => inviteId(each) === found?.id) ?? []
    if (!secret || !row)
      throw new KithError(
        'not-found',
        `You have not asked to join ${quoted(given)}. Check the list of groups.`,
      )
    return this.#services.publisher.change(() =>
      this.#outcomes.set(secret, { at: row.at, declined: false, dismissed: true }),
    )
  }

  requests(group: GroupId): RequestView[] {
    return this.#open(group).map(({ id, name, at }) => ({ id, name, time: iso(at) }))
  }

  async answer(group: GroupId, who: string, approve: boolean): Promise<Published> {
    const { identity, publisher, memberships, groupRoll, groupHeaders, groupAdmin } = this.#services
    groupAdmin.require(group)
    const person = findPerson(who, identity.id, () => this.#open(group).map(byOwnName))
    const row = this.#open(group).find(({ id }) => id === person)
    if (!row)
      throw new KithError('unknown-person', `Nobody called ${quoted(who)} has asked. List the requests.`)
    if (!approve) return publisher.change(() => this.#close(row))
    await groupAdmin.attend(group)
    const seat = await groupRoll.seat(group, groupHeaders.get(group).header, row.id)
    if (seat) return publisher.change(() => this.#close(row, memberships.welcomeTo(group, seat.since)))
    return groupAdmin.admit(group, [{ id: row.id, agreement: row.agreement, name: row.name }])
  }

  #close(row: Request, welcome?: Uint8Array): void {
    this.#tell(row, welcome)
    this.#requests.set(`${row.group}/${row.id}`, { ...row, open: false })
  }

  /** With no `welcome`, the answer is no. */
  #tell(row: Request, welcome?: Uint8Array): void {
    const { identity, channels } = this.#services
    const channel = this.#answerChannel(row.link, row)
    const { id, bytes } = welcome
      ? signNote(identity, channel, ANSWER, welcome)
      : signNote(identity, channel, REFUSAL, { declined: true })
    channels.append(channel, id, bytes)
  }

  /** A link does not give away its group's id, so requests to one group are known by its administrator and name. */
  #shown(isWanted: (row: Asked, isDeclined: boolean) => boolean): AskedView[] {
    const { memberships, groupHeaders, groupEpochs } = this.#services
    const joined = memberships
      .ids()
      .filter((group) => groupHeaders.find(group) && groupEpochs.joined(group) !== undefined)
      .map((group) => `${memberships.card(group).admin}/${groupHeaders.get(group).header.name}`)
    const oldestFirst = this.#recent().sort(([, a], [, b]) => a.at - b.at)
    const newest = new Map(oldestFirst.map(([secret, row]) => [`${row.admin}/${row.name}`, { secret, row }]))
    return [...newest].flatMap(([group, { secret, row }]) => {
      const stored = this.#outcomes.get(secret)
      const outcome = stored?.at === row.at ? stored : undefined
      if (joined.includes(group) || outcome?.dismissed || !isWanted(row, outcome?.declined ?? false))
        return []
      return { id: inviteId(secret), name: row.name, time: iso(row.at) }
    })
  }

  #open(group: GroupId): Request[] {
    const { people } = this.#services
    return [...this.#requests.all().values()].filter(
      (row) => row.group === group && row.open && !people.contact(row.id).blocked,
    )
  }

  #recent(): [string, Asked][] {
    const oldest = this.#services.clock.now() - 2 * LIMITS.inviteLifetimeMs
    return [...this.#asked.all()].filter(([, { at }]) => at > oldest)
  }

  #waiting(): [string, Asked][] {
    return this.#recent().filter(([, { open }]) => open)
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
        const refusal = unlessRefused(() => verifyNote(channel, REFUSAL, bytes))
        const { author, body } = refusal ?? verifyNote(channel, ANSWER, bytes)
        if (author !== row.admin) return
        if (body instanceof Uint8Array) memberships.welcome(author, body)
        else this.#outcomes.set(secret, { at: row.at, declined: true, dismissed: false })
        this.#asked.set(secret, { ...row, open: false })
      },
      onChange: () => this.#awaitAnswer(secret),
    })
    if (!this.#asked.get(secret)?.open) await publisher.publish()
  }

  async #collect(secret: string, group: GroupId): Promise<void> {
    const { identity, channels, publisher, notices, groupHeaders } = this.#services
    const channel = requestChannel(secret, identity.id)
    let hasRefused = false
    const receive = (sealed: Uint8Array): void => {
      const { author, body } = verifyNote(channel, REQUEST, unsealAs(identity.agreer, sealed))
      const { proof, ...applicant } = body
      if (!equal(proof, proofOf(identity.agreer.agree(body.agreement), channel, author))) return
      if (author === identity.id) return
      const [id, row] = [`${group}/${author}`, { ...applicant, group, id: author, link: secret, open: true }]
      if (this.#cancelled.get(secret)) {
        hasRefused = this.#turnAway(row) || hasRefused
        return
      }
      if (this.#open(group).length >= LIMITS.answersPerInvite) return
      this.#requests.set(id, row)
      if (!this.#requests.get(id)?.open) return
      const excerpt = groupHeaders.find(group)?.header.name ?? ''
      notices.add({ id, kind: 'applicant', person: author, name: body.name, time: body.at, excerpt })
    }
    await channels.pull(channel, { receive, onChange: () => this.#collect(secret, group) })
    if (hasRefused) await publisher.publish()
  }

  /** Answers a request through a cancelled link. It stops at a limit, so that a flood cannot make us write for ever. */
  #turnAway(row: Request): boolean {
    const { store, people } = this.#services
    const setting = `link-refusals/${inviteId(row.link)}`
    const sent = Number(store.setting(setting))
    // Another device may have filed this request before the link was cancelled.
    const isFiled = this.#requests.get(`${row.group}/${row.id}`)?.at === row.at
    if (isFiled || people.contact(row.id).blocked || sent >= LIMITS.answersPerInvite) return false
    store.setSetting(setting, String(sent + 1))
    this.#tell(row)
    return true
  }
}
