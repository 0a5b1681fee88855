/** Who may search one of our archives. Searching shows its whole past, so access is a grant of history. */
import { z } from 'zod'
import type { Audiences } from '../../audience/audiences.ts'
import type { Rule } from '../../audience/rule.ts'
import { latestVersion } from '../../audience/subjects.ts'
import type { Clock } from '../../base/clock.ts'
import { instant } from '../../base/codec.ts'
import type { Circles } from '../../people/circles.ts'
import type { Epochs } from '../../spaces/group/epochs.ts'
import type { Groups } from '../groups/groups.ts'
import type { Roll } from '../../spaces/group/roll.ts'
import type { Friendships } from '../../identity/friendships.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { after, latest, type Vault, type VaultTable } from '../../identity/vault.ts'
import type { Contents } from './contents.ts'
import type { Draft } from './record.ts'

/** The owner's word on one person. `usual` leaves it to their history. */
const decision = z.object({ state: z.enum(['granted', 'revoked', 'usual']), at: instant })
type State = z.infer<typeof decision>['state']

interface Member {
  id: PersonId
  agreement: Uint8Array
  name?: string
  hasHistory: boolean
}
export type Standing = Member & { access: 'yes' | 'revoked' | 'no-history' }

interface Services {
  identity: Identity
  vault: Vault
  friendships: Friendships
  audiences: Audiences
  circles: Circles
  groups: Groups
  groupRoll: Roll
  groupEpochs: Epochs
  archiveContents: Contents
  clock: Clock
}

export class Access {
  readonly #services: Services
  readonly #decisions: VaultTable<z.infer<typeof decision>>

  constructor(services: Services) {
    this.#services = services
    this.#decisions = services.vault.table('archive-access', decision, latest)
  }

  decide(archive: Draft, person: PersonId, state: State): void {
    const key = `${archive.id}/${person}`
    this.#decisions.set(key, { state, at: after(this.#decisions.get(key), this.#services.clock.now()) })
  }

  /** Everyone in the audience but ourselves. */
  async standings(archive: Draft): Promise<Standing[]> {
    const { audience } = archive
    const members =
      'rule' in audience ? this.#circle(audience.rule) : await this.#group(archive, audience.group)
    const decided = this.#decided(archive)
    return members.map((member) => {
      const state = decided.get(member.id)
      const access =
        state === 'revoked' ? state : state === 'granted' || member.hasHistory ? 'yes' : 'no-history'
      return { ...member, access }
    })
  }

  /** Those who can search, ourselves first. A grant ends here when its holder is found to have left. */
  async clients(archive: Draft): Promise<Pick<Member, 'id' | 'agreement'>[]> {
    const { id, agreer } = this.#services.identity
    const standings = await this.standings(archive)
    const present = new Set(standings.map((each) => each.id))
    for (const [person, state] of this.#decided(archive)) {
      if (state === 'granted' && !present.has(person)) this.decide(archive, person, 'usual')
    }
    return [{ id, agreement: agreer.publicKey }, ...standings.filter(({ access }) => access === 'yes')]
  }

  /** Changes whenever `clients` might, and needs no network. */
  fingerprint(archive: Draft): string {
    const { audience } = archive
    const members =
      'rule' in audience
        ? this.#circle(audience.rule).map(({ id, hasHistory }) => `${id} ${hasHistory}`)
        : [this.#services.groups.header(audience.group).state, this.#since(archive)]
    return JSON.stringify([members.sort(), [...this.#decided(archive)].sort()])
  }

  /**
   * A `not` never extends backwards, so nobody inherits an audience that has one. Call this when the archive is
   * made: it admits those who are in the audience now, joined with history, and can already read all its posts.
   */
  admitFounders(archive: Draft): void {
    const { roster, attributes, subjects } = this.#services.audiences
    if (!('rule' in archive.audience)) return
    const rule = attributes.rule(archive.audience.rule)
    const posts = this.#services.archiveContents.posts(archive).flatMap(({ id }) => subjects.get(id) ?? [])
    for (const { id, hasHistory } of this.#circle(archive.audience.rule)) {
      const positive = (part: Rule): Rule => {
        if ('all' in part) return { all: part.all.map(positive) }
        if ('any' in part) return { any: part.any.map(positive) }
        return part.not ? { atom: roster.satisfies(part, id) ? 'friends' : 'me' } : part
      }
      if (hasHistory || !roster.inherits(positive(rule), id, { needsHistory: true })) continue
      if (posts.every((post) => this.#services.audiences.opens(latestVersion(post), id)))
        this.decide(archive, id, 'granted')
    }
  }

  #decided({ id }: Draft): Map<PersonId, State> {
    const own = [...this.#decisions.all()].filter(
      ([key, { state }]) => key.startsWith(id) && state !== 'usual',
    )
    return new Map(own.map(([key, { state }]) => [key.slice(id.length + 1), state]))
  }

  #circle(ruleId: string): Member[] {
    const { audiences, friendships, circles } = this.#services
    const rule = circles.standing(audiences.attributes.rule(ruleId))
    return audiences.roster.select(rule).flatMap((id) => {
      const agreement = friendships.table.get(id)?.agreement
      return agreement
        ? { id, agreement, hasHistory: audiences.roster.inherits(rule, id, { needsHistory: true }) }
        : []
    })
  }

  /** Where a group has ever hidden its past from newcomers, only those who came before the first document have it. */
  async #group(archive: Draft, group: string): Promise<Member[]> {
    const { identity, groups, groupRoll, groupEpochs } = this.#services
    const header = groups.header(group)
    const epochs = Array.from({ length: header.epoch }, (_, back) =>
      groupEpochs.header(group, header.epoch - back),
    )
    const isOpen = header.sharesHistory && epochs.every((each) => each && each.before?.key !== 'hidden')
    const since = this.#since(archive)
    const seats = (await groupRoll.seats(header)).filter(({ id }) => id !== identity.id)
    return seats.map(({ id, agreement, name, time }) => ({
      id,
      agreement,
      name,
      hasHistory: isOpen || time <= since,
    }))
  }

  #since(archive: Draft): number {
    return Math.min(archive.created, this.#services.archiveContents.posts(archive)[0]?.time ?? Infinity)
  }
}
