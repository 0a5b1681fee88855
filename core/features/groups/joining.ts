import { z } from 'zod'
import { toHex, utf8 } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { bytes32, format, instant } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { lookUp } from '../../base/lookup.ts'
import type { Published } from '../../base/route.ts'
import { quoted } from '../../base/text.ts'
import { personId } from '../../identity/id.ts'
import type { Note } from '../../identity/note.ts'
import { personName } from '../../identity/self.ts'
import { after, either, latest } from '../../identity/vault.ts'
import type { Reply } from '../../mail/invitation-protocol.ts'
import { Invitations, type InvitationKind, type Request } from '../../mail/invitations.ts'
import { findInvite, GROUP_LINK, inviteId, readInvite } from '../../mail/invite.ts'
import type { InviteView, OpenInviteView, RequestView } from '../../people/views.ts'
import type { GroupId } from '../../spaces/group/card.ts'
import type { Services } from './module.ts'
import type { AskedView, LinkView } from './views.ts'

const applicant = z.object({ agreement: bytes32, name: personName, at: instant })
const body = applicant.extend({ proof: bytes32 })
const linkRow = z.object({ group: z.string(), expires: instant })
const received = applicant.extend({ group: z.string(), id: personId, link: z.string(), open: z.boolean() })
const asked = applicant.extend({ admin: personId, open: z.boolean() })
type Body = z.infer<typeof body>
type Link = z.infer<typeof linkRow>
type Received = z.infer<typeof received>

export const JOINING: InvitationKind<Link, Body> = {
  link: GROUP_LINK,
  request: format('request to join', 1, body),
  labels: { request: 'group-requests', proof: 'group-applicant', reply: 'group-answer' },
  replyContext: (_, at) => utf8(String(at)),
  tables: { links: 'group-link', outcomes: 'group-outcome' },
  linkRow,
  topic: 'groups',
  searchMs: 2 * LIMITS.inviteLifetimeMs,
  errors: {
    own: 'That link is to your own group. Send it on.',
    expired: (day) => `That link expired on ${day}. Ask for a new one.`,
  },
}

/** The later request wins. Between two copies of the same request, the one that has been answered wins. */
function mergeRequests<T extends { at: number; open: boolean }>(a: T, b: T): T {
  return a.at !== b.at || a.open === b.open ? latest(a, b) : a.open ? b : a
}

/** Joining a group by a link: anyone who has it may ask, and the administrator decides. */
export class Joining extends Invitations<Services, Link, Body> {
  /** Our cancelled links, and our requests through other people's, each by the link's secret. */
  readonly #cancelled = this.table('group-link-cancelled', z.object({ at: instant }), either)
  readonly #asked = this.table('group-asked', asked, mergeRequests)
  /** By the group and the person. */
  readonly #requests = this.table('group-request', received, mergeRequests, { affectsLinks: false })

  constructor(services: Services) {
    super(services, JOINING)
    // Someone who has asked may be added as a friend instead, which answers their request just as well.
    services.groupAdmin.admitted.on(({ group, person, welcome }) => {
      const row = this.#requests.get(`${group}/${person}`)
      if (row?.open) this.#close(row, welcome)
    })
  }

  link(group: GroupId): Promise<InviteView> {
    const { groupHeaders, groupAdmin, clock } = this.services
    groupAdmin.require(group)
    const expires = clock.now() + LIMITS.inviteLifetimeMs
    return this.makeLink(groupHeaders.get(group).header.name, { group, expires })
  }

  /** The links to a group that can still be used, the newest first. */
  open(group: GroupId): OpenInviteView[] {
    this.services.groupAdmin.require(group)
    return this.openLinks().flatMap(({ row, view }) => (row.group === group ? view : []))
  }

  /** Requests that have already come through it stay. Later ones are turned down unseen. */
  cancel(group: GroupId, given: string): Promise<Published> {
    const { publisher, groupAdmin, clock } = this.services
    groupAdmin.require(group)
    const links = [...this.links.all()].flatMap(([link, row]) => (row.group === group ? link : []))
    const link = findInvite(given, links, GROUP_LINK)
    return publisher.change(() => this.#cancelled.set(link, { at: clock.now() }))
  }

  /** Collects requests to our groups, and the answers to our own. */
  async pull(): Promise<void> {
    await Promise.all([this.pullRequests(), this.pullReplies()])
  }

  requests(group: GroupId): RequestView[] {
    return this.#openRequests(group).map(({ id, name, at }) => ({ id, name, time: iso(at) }))
  }

  async answer(group: GroupId, who: string, approve: boolean): Promise<Published> {
    const { publisher, memberships, groupRoll, groupHeaders, groupAdmin } = this.services
    groupAdmin.require(group)
    const [row] = this.requestsFrom(who, this.#openRequests(group))
    if (!approve) return publisher.change(() => this.#close(row))
    await groupAdmin.attend(group)
    const seat = await groupRoll.seat(group, groupHeaders.get(group).header, row.id)
    if (seat) return publisher.change(() => this.#close(row, memberships.welcomeTo(group, seat.since)))
    return groupAdmin.admit(group, [{ id: row.id, agreement: row.agreement, name: row.name }])
  }

  preview(text: string): LinkView {
    return this.describe(readInvite(text, GROUP_LINK))
  }

  async ask(text: string): Promise<LinkView & Published> {
    const { identity, self, clock } = this.services
    const invite = this.readLink(text)
    const [{ id: admin, agreement, name }, link] = [invite, toHex(invite.secret)]
    const at = after(this.#asked.get(link), clock.now())
    const own = { agreement: identity.agreer.publicKey, name: self.name, at }
    const save = (): void => this.#asked.set(link, { admin, agreement, name, at, open: true })
    const published = await this.sendRequest(invite, own, save)
    await this.pullReplies((request) => request.link === link)
    return { ...this.describe(invite), ...published }
  }

  /** The groups that we have asked to join, with no answer yet. */
  asked(): AskedView[] {
    return this.#listed().flatMap(({ view, open }) => (open ? view : []))
  }

  /** The groups that have turned our last request down. */
  declined(): AskedView[] {
    return this.#listed().flatMap(({ view, declined }) => (declined ? view : []))
  }

  /** Takes a request off `asked` or `declined`. One that is still open can be approved all the same. */
  dismiss(given: string): Promise<Published> {
    const all = this.#listed().map(({ view, link, at }) => ({ id: view.id, names: [view.name], link, at }))
    const found = lookUp(given, all, { plural: 'groups', ambiguous: 'ambiguous-group', shortestId: 8 })
    if (found) return this.dismissOutcome(found.link, found.at)
    throw new KithError('not-found', `You have not asked to join ${quoted(given)}. Check the list of groups.`)
  }

  protected unanswered(): Request[] {
    return this.#recentlyAsked().filter(({ open }) => open)
  }

  protected receiveReply({ link, id: admin, agreement, name, at }: Request, welcome: Reply): boolean {
    if (welcome) this.services.memberships.welcome(admin, welcome)
    else this.outcomes.set(link, { at, declined: true, dismissed: false })
    this.#asked.set(link, { agreement, name, at, admin, open: false })
    return true
  }

  protected closedLinks(): ReadonlyMap<string, unknown> {
    return this.#cancelled.all()
  }

  protected receiveRequest(link: string, { author, body: { agreement, name, at } }: Note<Body>): boolean {
    const { notices, groupHeaders } = this.services
    const { group } = this.links.get(link) as Link
    const [id, row] = [`${group}/${author}`, { agreement, name, at, group, id: author, link, open: true }]
    if (this.#cancelled.get(link)) return this.#turnAway(row)
    if (this.#openRequests(group).length >= LIMITS.answersPerInvite) return false
    this.#requests.set(id, row)
    const excerpt = groupHeaders.find(group)?.header.name ?? ''
    if (this.#requests.get(id)?.open)
      notices.add({ id, kind: 'applicant', person: author, name, time: at, excerpt, space: group })
    return false
  }

  /** Refuses a request through a cancelled link. It stops at a limit, so that a flood cannot make us write for ever. */
  #turnAway(row: Received): boolean {
    const { store, people } = this.services
    const setting = `link-refusals/${inviteId(row.link)}`
    const sent = Number(store.setting(setting))
    // Another device may have filed this request before the link was cancelled.
    const isFiled = this.#requests.get(`${row.group}/${row.id}`)?.at === row.at
    if (isFiled || people.contact(row.id).blocked || sent >= LIMITS.answersPerInvite) return false
    store.setSetting(setting, String(sent + 1))
    this.reply(row)
    return true
  }

  #close(row: Received, welcome?: Reply): void {
    this.reply(row, welcome)
    this.#requests.set(`${row.group}/${row.id}`, { ...row, open: false })
  }

  #openRequests(group: GroupId): Received[] {
    const { people } = this.services
    return [...this.#requests.all().values()].filter(
      (row) =>
        row.group === group &&
        row.open &&
        !people.contact(row.id).blocked &&
        !this.services.retirements.of(row.id),
    )
  }

  #recentlyAsked(): (Request & { open: boolean })[] {
    const oldest = this.services.clock.now() - JOINING.searchMs
    return [...this.#asked.all()].flatMap(([link, row]) =>
      row.at > oldest ? { ...row, link, id: row.admin } : [],
    )
  }

  /** Our last request to each group that we are not in. A link hides its group's id, so administrator and name stand for it. */
  #listed(): { view: AskedView; link: string; at: number; open: boolean; declined: boolean }[] {
    const { memberships, groupBoard, groupHeaders, groupEpochs } = this.services
    const joined = memberships
      .ids()
      .filter((group) => groupHeaders.find(group) && groupEpochs.joined(group) !== undefined)
      .flatMap((group) =>
        groupBoard.of(group).map(({ id }) => `${id}/${groupHeaders.get(group).header.name}`),
      )
    const oldestFirst = this.#recentlyAsked().sort((a, b) => a.at - b.at)
    const newest = new Map(oldestFirst.map((request) => [`${request.id}/${request.name}`, request]))
    return [...newest].flatMap(([group, { link, name, at, open }]) => {
      const stored = this.outcomes.get(link)
      const { declined = false, dismissed = false } = stored?.at === at ? stored : {}
      if (joined.includes(group) || dismissed || !(open || declined)) return []
      return { view: { id: inviteId(link), name, time: iso(at) }, link, at, open, declined }
    })
  }
}
