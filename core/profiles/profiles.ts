import { z } from 'zod'
import type { Audiences } from '../audience/audiences.ts'
import type { Rule } from '../audience/rule.ts'
import { nextTurn, type Clock } from '../base/clock.ts'
import { count, format } from '../base/codec.ts'
import { KithError } from '../base/errors.ts'
import type { Events } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import type { Published } from '../base/route.ts'
import { checkName, checkText, nameKey, quoted } from '../base/text.ts'
import type { Circles } from '../friends/circles.ts'
import type { People } from '../friends/people.ts'
import type { PersonId } from '../identity/id.ts'
import type { Identity } from '../identity/identity.ts'
import type { Self } from '../identity/self.ts'
import type { Upload } from '../media/api.ts'
import { attachment, attachmentId } from '../media/attachment.ts'
import type { Media } from '../media/media.ts'
import type { Store } from '../store/store.ts'
import type { Author } from '../wall/author.ts'
import type { Entry } from '../wall/body.ts'
import type { Opener } from '../wall/opener.ts'
import type { Publisher } from '../wall/publisher.ts'
import type { ProfileView } from './views.ts'

const KIND = 'field'
/** The picture is the field with no label. */
const PICTURE = ''

const field = z.object({
  turn: count,
  label: z.string().max(LIMITS.name),
  value: z.string().max(LIMITS.fieldText),
  picture: attachment.refine((each): boolean => 'width' in each).optional(),
})
type Field = z.infer<typeof field>
const FIELD = format('profile field', 1, field)

interface Services {
  identity: Identity
  self: Self
  store: Store
  audiences: Audiences
  opener: Opener
  author: Author
  publisher: Publisher
  people: People
  circles: Circles
  media: Media
  events: Events
  clock: Clock
}

/** Profile fields: envelopes on the wall like posts, each with an audience of its own. */
export class Profiles {
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
    services.opener.on(KIND, (entry) => this.#receive(entry))
  }

  get(who: string | undefined): ProfileView {
    const { identity, people } = this.#services
    const person = who === undefined ? identity.id : people.resolve(who)
    return this.#view(person, people.contact(person).blocked ? [] : this.#fields(person))
  }

  viewAs(who: string | null): ProfileView {
    const { identity, audiences, people } = this.#services
    const viewer = who === null ? null : people.resolve(who)
    const shown = this.#fields(identity.id).filter(({ id }) => {
      const subject = audiences.subjects.get(id)
      return subject && audiences.shows(subject, viewer)
    })
    return this.#view(identity.id, shown)
  }

  rename(name: string): Promise<Published> {
    const { self, publisher, clock } = this.#services
    return publisher.change(() => self.set(checkName(name, 'Your name'), self.suite, clock.now()))
  }

  async setField(label: string, value: string | null, to: string | undefined): Promise<Published> {
    const tidy = checkName(label, "A field's label")
    const text = value === null ? undefined : checkText(value, LIMITS.fieldText, 'The field')
    return this.#replace(tidy, to, text === undefined ? undefined : { value: text })
  }

  async setPicture(upload: Upload | null, to: string | undefined): Promise<Published> {
    if (!upload) return this.#replace(PICTURE, to, undefined)
    return this.#services.media.attach(
      [upload],
      ([picture]) => this.#replace(PICTURE, to, { value: '', picture }),
      {
        avatar: true,
      },
    )
  }

  /** A second device, or a crash, can leave an older value that its owner no longer sees but others still do. */
  retractHidden(): Promise<void> {
    const byLabel = Map.groupBy(this.#fields(this.#services.identity.id), ({ label }) => nameKey(label))
    return this.#retract([...byLabel.values()].flatMap((fields) => fields.slice(0, -1)))
  }

  /** A new subject and the old one's deletion, so that a narrower audience takes the field away from the rest. */
  async #replace(
    label: string,
    to: string | undefined,
    field: Pick<Field, 'value' | 'picture'> | undefined,
  ): Promise<Published> {
    const { identity, author, publisher, circles, clock } = this.#services
    const old = this.#fields(identity.id).filter((each) => nameKey(each.label) === nameKey(label))
    const last = old.at(-1)
    if (field) {
      // By way of its text, so that the audience is the one that the owner sees, even if a circle was made anew.
      const before = last && this.#ruleOf(last.id)
      const rule = circles.rule(to ?? (before ? circles.describe(before) : 'friends'))
      const next = { ...field, label, turn: nextTurn(clock, last?.turn ?? 0) }
      const content = last ? FIELD.revise(last.content, next) : FIELD.encode(next)
      await author.create(KIND, rule, content, { standing: true })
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
      await this.#services.author.revise(id, undefined).catch((error: unknown) => {
        if (!(error instanceof KithError && error.code === 'not-found')) throw error
      })
    }
  }

  #ruleOf(id: string): Rule | undefined {
    const subject = this.#services.audiences.subjects.get(id)
    return subject && this.#services.audiences.ruleOf(subject)
  }

  /** Oldest first. */
  #fields(author: PersonId): (Field & { id: string; content: Uint8Array })[] {
    const sql =
      'SELECT id, content FROM fields WHERE author = ? AND content NOT NULL ORDER BY rowid DESC LIMIT ?'
    return this.#services.store
      .all<{ id: string; content: Uint8Array }>(sql, author, LIMITS.fields)
      .map(({ id, content }) => ({ ...FIELD.decode(content), id, content }))
      .sort((a, b) => a.turn - b.turn || (a.id < b.id ? -1 : 1))
  }

  #view(person: PersonId, fields: (Field & { id: string })[]): ProfileView {
    const { people, circles } = this.#services
    const byLabel = new Map(fields.map((each) => [nameKey(each.label), each]))
    const audienceOf = (id: string | undefined): string | null => {
      const rule = id === undefined ? undefined : this.#ruleOf(id)
      return rule ? circles.describe(rule) : null
    }
    const portrait = byLabel.get(PICTURE)
    byLabel.delete(PICTURE)
    return {
      person: {
        ...people.contactView(person),
        avatar: portrait?.picture ? attachmentId(portrait.picture) : null,
      },
      fields: [...byLabel.values()].map(({ id, label, value }) => ({
        label,
        value,
        audience: audienceOf(id),
      })),
      pictureAudience: audienceOf(portrait?.id),
    }
  }

  #receive({ id, author, content }: Entry): void {
    const { identity, store, people, media, events } = this.#services
    if (content) {
      const { picture } = FIELD.decode(content)
      const isNew = store.run('INSERT OR IGNORE INTO fields VALUES (?, ?, ?)', author, id, content) > 0
      if (isNew && picture) media.register(id, [picture])
    } else {
      store.run('REPLACE INTO fields VALUES (?, ?, NULL)', author, id)
      media.release(id, { own: author === identity.id })
    }
    const picture = this.#fields(author).findLast(({ label }) => label === PICTURE)?.picture
    people.setAvatar(author, picture ? attachmentId(picture) : null)
    events.changed('people')
  }
}
