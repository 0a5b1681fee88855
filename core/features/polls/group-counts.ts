/** A group's trends and reports. Both are CR-PDA with a threshold, and the founder is their issuer. */
import { z } from 'zod'
import { asBuffer, fromHex, toHex, utf8 } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { instant } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { HOUR, SECOND } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { quoted } from '../../base/text.ts'
import { after, latest } from '../../identity/vault.ts'
import type { Job } from '../../jobs/job.ts'
import { sizeOf } from '../../roles/tally/rules.ts'
import { idOfTally, type Terms } from '../../roles/tally/terms.ts'
import type { GroupId } from '../../spaces/group/card.ts'
import type { Helper } from '../helpers/helpers.ts'
import { POST } from '../posts/post.ts'
import type { Services } from './module.ts'
import type { Target } from './outbox.ts'
import {
  bindingOf,
  nextStart,
  readRound,
  termsOf,
  withRound,
  type Kind,
  type Round,
  type Slot,
} from './rounds.ts'
import { topicsIn } from './topics.ts'
import type { CountView, GroupCountsView, ReportView, TrendView } from './views.ts'

/** A server that is away must not hold up everything else for longer. */
const PATIENCE_MS = 8 * SECOND
const consent = z.object({ shares: z.boolean(), at: instant })

export interface Plan {
  proxy?: string | undefined
  counter?: string | undefined
  threshold: number
  /** The length of a period of trends. */
  hours: number
  agreed?: boolean | undefined
}

type Count = Target & { round: Round }

const rollSetting = (terms: Terms): string => `roll/${idOfTally(terms)}`
const dismissal = (terms: Terms, post: string): string => `dismissed/${idOfTally(terms)}/${post}`

export class GroupCounts extends Part<Services> {
  readonly #consents = this.services.vault.table('consent to trends', consent, latest)

  constructor(services: Services) {
    super(services)
    this.#consents.changed.on(() => services.events.changed('tallies'))
    services.groupHeaders.changed.on(() => services.events.changed('tallies'))
  }

  /** Queues the topics of what we have liked. It runs on a timer, so that no server can match a like to a reaction. */
  offerLikes(): void {
    for (const group of this.services.memberships.ids())
      if (!this.#isOver(group) && this.#consents.get(group)?.shares) this.#offerLikes(group)
  }

  /** Our groups whose period of trends has ended, so that the next must start. */
  endedPeriods(): Job[] {
    return this.#administered()
      .filter((group) => this.#isOver(group))
      .map((key) => ({ key, title: "Starting the next period of a group's trends" }))
  }

  /** Our groups whose members have changed since a count's proxy was last told them. */
  staleRolls(): Job[] {
    const { store } = this.services
    return this.#administered().flatMap((key) => {
      const isStale = ({ terms }: Count): boolean =>
        store.setting(rollSetting(terms)) !== this.#rollState(key)
      return this.#counts(key).some(isStale)
        ? { key, version: this.#rollState(key), title: "Updating who counts in a group's trends and reports" }
        : []
    })
  }

  async updateRolls(group: GroupId): Promise<void> {
    await Promise.all(this.#counts(group).map(({ terms }) => this.#enrol(group, terms)))
  }

  view(group: GroupId): GroupCountsView {
    const view = (kind: Kind): CountView | null => {
      const round = this.#find(group, kind)?.round
      if (!round) return null
      return {
        threshold: round.threshold,
        proxy: this.services.helpers.view(round.proxy),
        counter: this.services.helpers.view(round.counter),
        ends: round.ends ? iso(round.ends) : null,
      }
    }
    return {
      trends: view('trends'),
      reports: view('reports'),
      sharesLikes: this.#consents.get(group)?.shares ?? false,
    }
  }

  /** Starts a count afresh, or with no plan switches it off. A period of trends that is under way ends. */
  async set(group: GroupId, kind: Kind, plan: Plan | undefined): Promise<Published> {
    const { identity, helpers, groups, clock } = this.services
    this.#requireFounder(group)
    if (!plan) return this.#replace(group, kind, undefined)
    const [proxy, counter] = (await helpers.choose(
      [
        { role: 'proxy', address: plan.proxy },
        { role: 'counter', address: plan.counter },
      ],
      {
        audience: (await groups.members(group)).map(({ id }) => id),
        agreed: plan.agreed,
        trustsVolunteers: plan.agreed === undefined,
        warning: (names) =>
          `Only members are free to count this, so ${names} would: the two who count could together work out ${kind === 'trends' ? 'what each member likes' : 'what is reported before enough members have'}.`,
      },
    )) as [Helper, Helper]
    if ([proxy, counter].some((each) => helpers.operatorOf(each) === identity.id))
      throw new KithError(
        'same-helper',
        `The administrator cannot be the proxy or the counter, and could then learn more than the ${kind}. Choose other people's nodes.`,
      )
    const length = kind === 'trends' ? plan.hours * HOUR : 0
    const round = await this.#open(
      group,
      kind,
      { proxy, counter, threshold: plan.threshold },
      clock.now(),
      length,
    )
    return this.#replace(group, kind, round)
  }

  /** The next period is opened first, so that this one goes on if a server is away. */
  async nextPeriod(group: GroupId): Promise<Published> {
    this.#requireFounder(group)
    const { round } = this.#require(group, 'trends')
    const starts = nextStart(round, this.services.clock.now())
    return this.#replace(
      group,
      'trends',
      await this.#open(group, 'trends', round, starts, round.ends - round.starts),
    )
  }

  async shareLikes(group: GroupId, shares: boolean): Promise<void> {
    const { store, clock } = this.services
    const count = shares ? this.#require(group, 'trends') : this.#find(group, 'trends')
    store.durably(() => {
      this.#consents.set(group, { shares, at: after(this.#consents.get(group), clock.now()) })
      if (count && !shares)
        store.run("DELETE FROM tally_outbox WHERE tally = ? AND state = 'waiting'", idOfTally(count.terms))
    })
    await this.#catchUp()
  }

  /** Those of the last period that ended. */
  async trends(group: GroupId, pull: boolean): Promise<TrendView[]> {
    const { tallies, clock } = this.services
    if (pull) await this.#catchUp()
    const current = this.#find(group, 'trends')
    const count = current && current.round.ends <= clock.now() ? current : this.#find(group, 'past')
    if (!count) return []
    if (pull) await tallies.pull(count.terms)
    return this.#released(count).map(({ key, count }) => ({ key: asBuffer(key).toString(), count }))
  }

  async report(post: string): Promise<void> {
    const { posts, groups, groupEntries, spaces, tallyOutbox } = this.services
    const { id, space } = posts.find(post)
    const group = spaces.of({ space }).place().group?.id
    if (!group)
      throw new KithError(
        'usage',
        'Only a post in a group can be reported. You can mute or block its author.',
      )
    await groups.pullOne(group)
    groupEntries.requireMember(group)
    await tallyOutbox.deliver(this.#require(group, 'reports'), { key: fromHex(id), value: 0 }, 'report')
  }

  /** Posts that have since been removed or dismissed are left out. */
  async reports(group: GroupId, pull: boolean): Promise<ReportView[]> {
    const { store, tallies } = this.services
    this.#requireFounder(group)
    const { terms, round } = this.#require(group, 'reports')
    if (pull) await tallies.pull(terms)
    return this.#released({ terms, round }).flatMap(({ key, count }) => {
      const post = toHex(key)
      const content = store.value<Uint8Array | null>(
        'SELECT content FROM posts WHERE id = ? AND space = ?',
        post,
        group,
      )
      const isStruck = store.has('SELECT 1 FROM group_struck WHERE group_id = ? AND post = ?', group, post)
      const isDismissed = count <= Number(store.setting(dismissal(terms, post)))
      if (key.length !== 16 || content === null || isStruck || isDismissed) return []
      return [{ post, count, text: content ? POST.decode(content).text : null }]
    })
  }

  /** On this device, until another member reports it. */
  async dismiss(group: GroupId, given: string): Promise<void> {
    const { store, events } = this.services
    const [report, other] = (await this.reports(group, false)).filter(({ post }) => post.startsWith(given))
    if (!report || other)
      throw new KithError(
        'not-found',
        `${quoted(given)} is not one reported post. List the reports for their ids.`,
      )
    store.setSetting(dismissal(this.#require(group, 'reports').terms, report.post), String(report.count))
    events.changed('tallies')
  }

  #released({ terms, round }: Pick<Count, 'terms' | 'round'>): { key: Uint8Array; count: number }[] {
    const rows = this.services.tallies.known(terms).rows.map((row) => ({ key: row.key, count: sizeOf(row) }))
    return rows.filter(({ count }) => count >= round.threshold)
  }

  #find(group: GroupId, slot: Slot): Count | undefined {
    const header = this.services.groupHeaders.find(group)?.header
    const round = header && readRound(header, slot)
    if (!round) return undefined
    const card = this.services.memberships.card(group)
    const terms = termsOf(group, card, slot === 'past' ? 'trends' : slot, round)
    return terms && { round, terms, agreement: card.agreement }
  }

  #require(group: GroupId, kind: Kind): Count {
    const count = this.#find(group, kind)
    if (count) return count
    throw new KithError(
      'not-found',
      `That group does not count ${kind}. Its administrator can switch them on.`,
    )
  }

  /** Call this before contacting a helper. A device without the group's keys could close a count, but not announce the next. */
  #requireFounder(group: GroupId): void {
    const { identity, groups, groupAdmin } = this.services
    groupAdmin.require(group)
    if (groups.founder(group).id !== identity.id)
      throw new KithError(
        'not-yours',
        "Only the group's founder can run its counts, because members' votes are tied to their key.",
      )
  }

  async #open(
    group: GroupId,
    kind: Kind,
    plan: Pick<Round, 'proxy' | 'counter' | 'threshold'>,
    from: number,
    length: number,
  ): Promise<Round> {
    const { memberships, tallies } = this.services
    const card = memberships.card(group)
    const starts = Math.max(from, (this.#find(group, kind)?.round.starts ?? 0) + 1)
    const issuer = toHex(tallies.issuer(bindingOf(group, card, kind, starts)).publicKey)
    const round = { ...plan, issuer, starts, ends: length && starts + length }
    await this.#enrol(group, termsOf(group, card, kind, round) as Terms)
    return round
  }

  async #replace(group: GroupId, kind: Kind, round: Round | undefined): Promise<Published> {
    const { groups, groupSettings, tallies, tasks } = this.services
    const old = this.#find(group, kind)
    // Servers that are gone for good must not keep a group from choosing others.
    if (old)
      await this.services.clock.atMost(
        PATIENCE_MS,
        Promise.allSettled([tasks.track(tallies.close(old.terms))]),
      )
    const helpers = withRound(groups.header(group).helpers, kind, round)
    return groupSettings.setHelpers(
      group,
      kind === 'trends' ? withRound(helpers, 'past', round && old?.round) : helpers,
    )
  }

  /** Tells the proxy who the members are. Each keeps one pseudonym, so leaving and joining again gives no second vote. */
  async #enrol(group: GroupId, terms: Terms): Promise<void> {
    const { store, groups, tallies } = this.services
    const { sequence } = groups.header(group)
    const [setting, state] = [rollSetting(terms), this.#rollState(group)]
    if (store.setting(setting) === state) return
    await tallies.issue(terms, await groups.members(group), sequence)
    store.setSetting(setting, state)
  }

  #rollState(group: GroupId): string {
    const { epoch, members } = this.services.groups.header(group)
    return `${epoch} ${members}`
  }

  #counts(group: GroupId): Count[] {
    return [this.#find(group, 'trends'), this.#find(group, 'reports')].filter((count) => count !== undefined)
  }

  #administered(): GroupId[] {
    const { identity, memberships } = this.services
    return memberships
      .ids()
      .filter((group) => memberships.card(group).admin === identity.id && memberships.administers(group))
  }

  #isOver(group: GroupId): boolean {
    return (this.#find(group, 'trends')?.round.ends ?? Infinity) <= this.services.clock.now()
  }

  #catchUp(): Promise<void> {
    this.offerLikes()
    return this.services.jobs.run()
  }

  #offerLikes(group: GroupId): void {
    const { identity, store, groups, tallyOutbox } = this.services
    const count = this.#find(group, 'trends')
    if (!count || !groups.view(group).member) return
    const liked = store.column<Uint8Array>(
      `SELECT content FROM posts JOIN reactions ON post = id AND target = '' AND reactions.author = ?
       WHERE space = ? AND content NOT NULL AND emoji NOT NULL AND turn >= ?`,
      ...[identity.id, group, count.round.starts],
    )
    for (const topic of liked.flatMap((content) => topicsIn(POST.decode(content).text)))
      tallyOutbox.put(count, { key: utf8(topic), value: 0 })
  }
}
