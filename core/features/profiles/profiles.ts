import { atomsOf, BUILT_IN, isPerson, type Rule } from '../../audience/rule.ts'
import { nextTurn } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkName, checkText, nameKey, quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import type { PersonView } from '../../people/views.ts'
import type { Item } from '../../spaces/space.ts'
import type { WholeFile } from '../media/api.ts'
import {
  avatarAmong,
  FIELD,
  FIELD_KIND,
  fieldsOf,
  PICTURE,
  shownTo,
  type Field,
  type StoredField,
} from './fields.ts'
import type { Services } from './module.ts'
import { resolveViewer } from './viewer.ts'
import type { DriftView, ProfileView } from './views.ts'

/** Profile fields: envelopes on the wall like posts, each with an audience of its own. */
export class Profiles extends Part<Services> {
  get(who: string | undefined): ProfileView {
    const { identity, people } = this.services
    const person = who === undefined ? identity.id : people.resolve(who)
    return this.#view(person, people.contact(person).blocked ? [] : this.#fields(person))
  }

  viewAs(who: string | null): ProfileView {
    const { identity, audiences } = this.services
    const viewer = resolveViewer(this.services, who)
    return this.#view(identity.id, shownTo(audiences, this.#fields(identity.id), viewer))
  }

  formerFriends(): PersonView[] {
    const { audiences, people } = this.services
    return people.views(audiences.roster.former('friends'))
  }

  rename(name: string): Promise<Published> {
    const { self, publisher, clock } = this.services
    return publisher.change(() => self.set(checkName(name, 'Your name'), self.suite, clock.now()))
  }

  async addField(label: string, value: string, to: string | undefined): Promise<Published> {
    const [taken] = this.#labelled(checkName(label, "A field's label"))
    if (!taken) return this.setField(label, value, to)
    const message = `Your profile already has ${quoted(taken.label)}. Edit that, or choose another label.`
    throw new KithError('bad-name', message)
  }

  async setField(label: string, value: string | null, to: string | undefined): Promise<Published> {
    const tidy = checkName(label, "A field's label")
    const text = value === null ? undefined : checkText(value, LIMITS.fieldText, 'The field')
    return this.#replace(tidy, to, text === undefined ? undefined : { value: text })
  }

  async setPicture(upload: WholeFile | null, to: string | undefined): Promise<Published> {
    if (!upload) return this.#replace(PICTURE, to, undefined)
    return this.services.media.attach(
      [upload],
      ([picture]) => this.#replace(PICTURE, to, { value: '', picture }),
      {
        avatar: true,
      },
    )
  }

  /** A second device, or a crash, can leave an older value that its owner no longer sees but others still do. */
  retractHidden(): Promise<void> {
    const byLabel = Map.groupBy(this.#fields(this.services.identity.id), ({ label }) => nameKey(label))
    return this.#retract([...byLabel.values()].flatMap((fields) => fields.slice(0, -1)))
  }

  /**
   * Publishes a new item and deletes the old one. An edit would leave the old value with those who are no longer in
   * the audience.
   */
  async #replace(
    label: string,
    to: string | undefined,
    field: Pick<Field, 'value' | 'picture'> | undefined,
  ): Promise<Published> {
    const { author, publisher, circles, clock } = this.services
    const old = this.#labelled(label)
    const last = old.at(-1)
    if (field) {
      const before = to === undefined && last ? this.#ruleOf(last.id) : undefined
      const rule = before ? this.#asShown(before) : circles.rule(to ?? 'friends')
      const next = { ...field, label, turn: nextTurn(clock, last?.turn ?? 0) }
      const content = last ? FIELD.revise(last.content, next) : FIELD.encode(next)
      await author.create(FIELD_KIND, rule, content, { standing: true })
    } else if (!last && label !== PICTURE) {
      throw new KithError(
        'not-found',
        `Your profile has no field ${quoted(label)}. Look at it to see which it has.`,
      )
    }
    await this.#retract(old)
    return publisher.publish()
  }

  async #retract(fields: { id: string }[]): Promise<void> {
    for (const { id } of fields) {
      await this.services.author.revise(id, undefined).catch((error: unknown) => {
        if (!(error instanceof KithError && error.code === 'not-found')) throw error
      })
    }
  }

  #ruleOf(id: string): Rule | undefined {
    const subject = this.services.audiences.subjects.get(id)
    return subject && this.services.audiences.ruleOf(subject)
  }

  /**
   * Resolves a rule again by name if one of its circles has been deleted, because `not` of that empty circle would be
   * everyone. It throws unless a new circle has taken the name.
   */
  #asShown(rule: Rule): Rule {
    const { circles } = this.services
    return this.#namesDeletedCircle(rule) ? circles.rule(circles.describe(rule)) : rule
  }

  #namesDeletedCircle(rule: Rule): boolean {
    const live = new Set([...BUILT_IN, ...this.services.circleNames.all().map(({ id }) => id)])
    return atomsOf(rule).some((atom) => !isPerson(atom) && !live.has(atom))
  }

  #drift(id: string | undefined): DriftView | undefined {
    const { audiences, people } = this.services
    const subject = id === undefined ? undefined : audiences.subjects.get(id)
    if (id === undefined || !subject || audiences.isPublic(subject)) return undefined
    const [rule, readers] = [audiences.ruleOf(subject), new Set(audiences.readers(id))]
    const members = new Set(audiences.roster.select(rule))
    const missing = this.#namesDeletedCircle(rule) ? [] : people.views(members.difference(readers))
    const former = people.views(readers.difference(members))
    return missing.length + former.length > 0 ? { missing, former } : undefined
  }

  #labelled(label: string): StoredField[] {
    return this.#fields(this.services.identity.id).filter((each) => nameKey(each.label) === nameKey(label))
  }

  #fields(author: PersonId): StoredField[] {
    return fieldsOf(this.services.store, author)
  }

  #view(person: PersonId, fields: StoredField[]): ProfileView {
    const { people, circles } = this.services
    const byLabel = new Map(fields.map((each) => [nameKey(each.label), each]))
    const audienceOf = (id: string | undefined): string | null => {
      const rule = id === undefined ? undefined : this.#ruleOf(id)
      return rule ? circles.describe(rule) : null
    }
    const portrait = byLabel.get(PICTURE)
    byLabel.delete(PICTURE)
    const pictureDrift = this.#drift(portrait?.id)
    return {
      person: { ...people.contactView(person), avatar: avatarAmong(fields) },
      fields: [...byLabel.values()].map(({ id, label, value }) => {
        const drift = this.#drift(id)
        return { label, value, audience: audienceOf(id), ...(drift && { drift }) }
      }),
      pictureAudience: audienceOf(portrait?.id),
      ...(pictureDrift && { pictureDrift }),
    }
  }

  receive({ id, author, content }: Item): void {
    const { identity, store, people, media, events } = this.services
    if (content) {
      const { picture } = FIELD.decode(content)
      const isNew = store.run('INSERT OR IGNORE INTO fields VALUES (?, ?, ?)', author, id, content) > 0
      if (isNew && picture) media.register(id, [picture])
    } else {
      store.run('REPLACE INTO fields VALUES (?, ?, NULL)', author, id)
      media.release(id, { own: author === identity.id })
    }
    people.setAvatar(author, avatarAmong(this.#fields(author)))
    events.changed('people')
  }
}
