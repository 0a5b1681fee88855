import { clausesOf, ruleId, type Rule } from '../../audience/rule.ts'
import { latestVersion } from '../../audience/subjects.ts'
import { getOrCreate } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { PersonView } from '../../people/views.ts'
import type { Member, Place, ReadersView, Revisable, Sent, Space } from '../space.ts'
import { subjectId } from './body.ts'
import type { Services } from './module.ts'

const MOST_CLAUSES = 64

/** The same for `a or b` and `b or a`. */
const meaning = (rule: Rule): string => clausesOf(rule, MOST_CLAUSES).map(ruleId).sort().join()

const notYours = (): KithError => new KithError('not-yours', 'Only its author knows who can read a post.')

/** One person's wall. Our own has members only together with a rule, because each item has its own audience. */
export class Wall extends Part<Services> implements Space {
  readonly id: PersonId
  readonly owner: PersonId
  readonly #rule: Rule | undefined
  readonly #members: Rule | undefined
  /** By the id of a stored rule. */
  readonly #isSameRule = new Map<string, boolean>()

  /** `members` is the rule as it applies today, where that differs from how it was stored. */
  constructor(services: Services, author: PersonId, rule: Rule | undefined, members = rule) {
    super(services)
    this.id = this.owner = author
    this.#rule = rule
    this.#members = members
  }

  get isJoined(): boolean {
    return this.id === this.services.identity.id || this.services.people.isFriend(this.id)
  }

  get #audience(): Rule {
    if (!this.#members) throw notYours()
    return this.#members
  }

  idFor(seed: Uint8Array): string {
    return subjectId(this.id, seed)
  }

  async publish(kind: string, content: Uint8Array, seed?: Uint8Array): Promise<Sent> {
    const { author, publisher } = this.services
    const id = await author.create(kind, this.#audience, content, { seed })
    return { id, ...(await publisher.publish()) }
  }

  async revise({ id }: Revisable, content: Uint8Array | undefined): Promise<Sent> {
    const { author, publisher } = this.services
    await author.revise(id, content)
    return { id, ...(await publisher.publish()) }
  }

  async pull(): Promise<void> {
    const { identity, publisher, walls } = this.services
    await (this.id === identity.id ? publisher.pullOwn() : walls.pull([this.id]))
  }

  /** Nobody is told that they have left a wall's audience, so there is nothing to check. */
  requireMember(): void {}

  confirmMember(): Promise<void> {
    return Promise.resolve()
  }

  members(): Promise<Member[]> {
    const { id, agreer } = this.services.identity
    return Promise.resolve([...this.#friends(), { id, agreement: agreer.publicKey, historyFrom: 0 }])
  }

  membersVersion(): string | undefined {
    const friends = this.#rule && this.#friends().map(({ id, historyFrom }) => `${id} ${historyFrom}`)
    return friends && JSON.stringify(friends.sort())
  }

  outdated(): Promise<PersonView[]> {
    return Promise.resolve(this.services.editions.among(this.#rule ? this.#friends() : [{ id: this.id }]))
  }

  /**
   * Nobody gets history for a rule with a `not`. This finds those who lack it only for that reason, and can open all
   * of `items`.
   */
  readersOfAll(items: string[]): PersonId[] {
    const { audiences } = this.services
    const { roster, subjects } = audiences
    const versions = items.flatMap((id) => subjects.get(id) ?? []).map(latestVersion)
    const positive = (part: Rule, id: PersonId): Rule => {
      if ('all' in part) return { all: part.all.map((each) => positive(each, id)) }
      if ('any' in part) return { any: part.any.map((each) => positive(each, id)) }
      return part.not ? { atom: roster.satisfies(part, id) ? 'friends' : 'me' } : part
    }
    return this.#friends()
      .filter(({ historyFrom }) => historyFrom > 0)
      .map(({ id }) => id)
      .filter((id) => roster.inherits(positive(this.#audience, id), id, { needsHistory: true }))
      .filter((id) => versions.every((version) => audiences.opens(version, id)))
  }

  covers(item: string): boolean {
    const { subjects, attributes } = this.services.audiences
    const [ours, theirs] = [this.#rule, subjects.get(item)?.rule]
    if (!ours || !theirs) return false
    return getOrCreate(this.#isSameRule, theirs, () => meaning(attributes.rule(theirs)) === meaning(ours))
  }

  isWaiting(item: string): boolean {
    const { audiences, ownHead, ledger } = this.services
    const subject = audiences.subjects.get(item)
    if (audiences.subjects.waiting.has(item) || ledger.isWallLost) return true
    return subject !== undefined && ownHead.isUnsent(latestVersion(subject).envelope)
  }

  place(): Place {
    return { audience: this.#rule ? this.services.circles.describe(this.#rule) : '', group: null }
  }

  readerCount(item: string): number | undefined {
    return this.#rule && this.services.audiences.readers(item).length
  }

  readers(item: string): ReadersView {
    const { audiences, people } = this.services
    const subject = audiences.subjects.get(item)
    if (!subject) throw notYours()
    const rule = audiences.ruleOf(subject)
    return {
      public: audiences.isPublic(subject),
      people: people
        .views(audiences.readers(item))
        .map((view) => ({ ...view, current: audiences.roster.satisfies(rule, view.id) })),
    }
  }

  #friends(): Member[] {
    const { audiences, friendships } = this.services
    const rule = this.#audience
    return audiences.roster.select(rule).flatMap((id) => {
      const agreement = friendships.table.get(id)?.agreement
      const hasHistory = audiences.roster.inherits(rule, id, { needsHistory: true })
      return agreement ? { id, agreement, historyFrom: hasHistory ? 0 : Infinity } : []
    })
  }
}

export function openWall(services: Services, author: PersonId, item: string | undefined): Wall {
  const { identity, audiences } = services
  const subject = item !== undefined && author === identity.id ? audiences.subjects.get(item) : undefined
  return new Wall(services, author, subject && audiences.ruleOf(subject))
}
