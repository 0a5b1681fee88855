import { parseExpression, spell } from '../audience/expression.ts'
import { BUILT_IN, describe, isAtom, isPerson, toRule, type Atom, type Rule } from '../audience/rule.ts'
import { KithError } from '../base/errors.ts'
import { Part } from '../base/module.ts'
import type { Published } from '../base/route.ts'
import { nameKey, quoted } from '../base/text.ts'
import type { PersonId } from '../identity/id.ts'
import type { Services } from './module.ts'
import type { AudienceView, CircleView } from './views.ts'

/** Circles as a person edits them, and audiences as a person writes them. */
export class Circles extends Part<Services> {
  list(): CircleView[] {
    const { roster } = this.services.audiences
    return this.services.circleNames.all().map(({ id, name }) => ({
      id,
      name,
      members: roster.members(id),
      former: roster.former(id).filter((person) => roster.has('friends', person)),
    }))
  }

  idsWith(person: PersonId): Atom[] {
    const { audiences, circleNames } = this.services
    return circleNames.all().flatMap(({ id }) => (audiences.roster.has(id, person) ? [id] : []))
  }

  /** Refuses a name that is in use, where `add` would take that circle. */
  create(name: string): Promise<Published> {
    const { publisher, circleNames } = this.services
    return publisher.change(() => circleNames.create(name))
  }

  add(name: string, who: string[], history: boolean | undefined): Promise<Published> {
    const { audiences, publisher, people, circleNames } = this.services
    const joining = who.map((each) => people.resolveFriend(each))
    return publisher.change(() =>
      audiences.admit(circleNames.find(name) ?? circleNames.create(name), joining, history),
    )
  }

  remove(name: string, who: string[]): Promise<Published> {
    const { audiences, publisher, people, circleNames } = this.services
    const circle = circleNames.resolve(name)
    const leaving = who.map((each) => {
      const person = people.resolveFriend(each)
      if (audiences.roster.has(circle, person)) return person
      throw new KithError(
        'not-found',
        `${quoted(each)} is not in ${quoted(name)}. Check the list of circles.`,
      )
    })
    return publisher.change(() => audiences.expel(circle, leaving))
  }

  rename(name: string, to: string): Promise<Published> {
    const { publisher, circleNames } = this.services
    return publisher.change(() => circleNames.rename(circleNames.resolve(name), to))
  }

  delete(name: string): Promise<Published> {
    const { audiences, publisher, circleNames } = this.services
    const circle = circleNames.resolve(name)
    return publisher.change(() => {
      audiences.expel(circle, audiences.roster.members(circle))
      circleNames.delete(circle)
    })
  }

  /** An unknown name is an error, never an empty audience. */
  rule(text: string): Rule {
    const { identity, people, circleNames } = this.services
    const expression = parseExpression(text)
    return toRule(expression, (type, name) => {
      if (type === 'person') return people.resolve(name) === identity.id ? 'me' : people.resolveFriend(name)
      if (nameKey(name) === 'public' && expression.type !== 'circle') {
        throw new KithError(
          'bad-audience',
          'Anyone can read a public post, so "public" must stand alone. Remove the rest.',
        )
      }
      return BUILT_IN.find((word) => word === nameKey(name)) ?? circleNames.resolve(name)
    })
  }

  /**
   * A stored rule as it should be applied today. A deleted circle is empty, so `not` of it would choose the very
   * people whom it was there to leave out. Everyone who was ever in it stays out instead.
   */
  standing(rule: Rule): Rule {
    if ('all' in rule) return { all: rule.all.map((part) => this.standing(part)) }
    if ('any' in rule) return { any: rule.any.map((part) => this.standing(part)) }
    const { audiences, circleNames } = this.services
    if (!rule.not || !circleNames.isDeleted(rule.atom)) return rule
    const former = audiences.roster.former(rule.atom).sort()
    return { all: [rule, ...former.map((atom): Rule => ({ atom, not: true }))] }
  }

  /** The names of the deleted circles that a stored rule leaves out. */
  deletedExceptions(rule: Rule): string[] {
    const { circleNames } = this.services
    if (!('atom' in rule))
      return ('all' in rule ? rule.all : rule.any).flatMap((part) => this.deletedExceptions(part))
    return rule.not && circleNames.isDeleted(rule.atom) ? [circleNames.nameOf(rule.atom) ?? rule.atom] : []
  }

  describe(rule: Rule): string {
    const { circleNames } = this.services
    return describe(rule, (atom) => (isPerson(atom) ? `@${atom}` : spell(circleNames.nameOf(atom) ?? atom)))
  }

  preview(text: string): AudienceView {
    const { audiences, people } = this.services
    const rule = this.rule(text)
    const chosen = people.views(audiences.roster.select(rule))
    return {
      public: isAtom(rule, 'public'),
      people: chosen.map((view) => ({ ...view, pending: people.isPending(view.id) })),
    }
  }
}
