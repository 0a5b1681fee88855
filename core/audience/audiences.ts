import { Part } from '../base/module.ts'
import type { PersonId } from '../identity/id.ts'
import { Attributes } from './attributes.ts'
import { grantHistory } from './history.ts'
import type { Services } from './module.ts'
import { Roster } from './roster.ts'
import { clausesOf, isAtom, PUBLIC, type Atom, type Rule } from './rule.ts'
import { isDeleted, latestVersion, Subjects, type Subject, type Version } from './subjects.ts'

const EVERY_FRIEND = ''

/** Decides which attributes an envelope goes under, and who is owed which keys. Call it inside a transaction. */
export class Audiences extends Part<Services> {
  readonly roster = new Roster(this.services.store, this.services.vault)
  readonly attributes = new Attributes(this.services.store, this.services.vault)
  readonly subjects = new Subjects(this.services.store, this.services.vault)

  constructor(services: Services) {
    super(services)
    services.vault.merged.on(() => {
      // While posts or edits are held back, history waits for them: it must include them, but not text that they replace.
      if (this.subjects.waiting.size > 0) this.#expect('', EVERY_FRIEND)
      else grantHistory(this, this.roster.members('friends'), services.clock.now())
      for (const [id, subject] of this.subjects.published.all())
        if (isDeleted(subject)) this.deliverDeletion(id, subject)
    })
  }

  /** Adds people to a circle. They get its keys only in `welcome`, so someone who is removed before then gets none. */
  admit(circle: Atom, people: PersonId[], history: boolean | undefined): void {
    for (const person of people) {
      this.roster.add(circle, person, history, this.services.clock.now())
      this.#expect(circle, person)
    }
    this.provide(people.length === 0 ? [circle] : circle === 'friends' ? people : [])
  }

  get hasNewcomers(): boolean {
    return this.services.store.has('SELECT 1 FROM newcomers LIMIT 1')
  }

  /** Gives newcomers their keys. Call it only once the vault is merged and the held-back envelopes are released. */
  welcome(): void {
    const rows = this.services.store.all<{ circle: Atom; person: PersonId }>(
      'DELETE FROM newcomers RETURNING *',
    )
    const people = new Set(rows.map(({ person }) => person))
    grantHistory(
      this,
      people.has(EVERY_FRIEND) ? this.roster.members('friends') : [...people],
      this.services.clock.now(),
    )
    this.provide([...new Set(rows.map(({ circle }) => circle))].filter(Boolean))
  }

  /** `circles` are the other circles that the people leave with this one. */
  expel(circle: Atom, people: PersonId[], circles: Atom[] = []): void {
    for (const person of people) this.roster.remove(circle, person, this.services.clock.now())
    this.provide([circle, ...circles])
  }

  /** Makes attributes ahead of their first use, so that keys do not travel at the same moment as a post. */
  provide(atoms: Atom[]): void {
    for (const atom of atoms) this.forNew({ atom })
  }

  /** Anyone can fetch its key, so it has no list of holders. */
  get publicAttribute(): string {
    return this.attributes.current(PUBLIC, [])
  }

  forNew(rule: Rule): string[] {
    if (isAtom(rule, 'public')) return [this.publicAttribute]
    return clausesOf(rule, this.#capacity).map((clause) =>
      this.attributes.current(clause, this.roster.select(clause)),
    )
  }

  /** An edit goes to exactly those who could read the subject and are still in its audience. */
  forEdit(subject: Subject): string[] {
    const rule = this.ruleOf(subject)
    if (isAtom(rule, 'public')) return this.forNew(rule)
    return this.forPeople(rule, new Set(this.roster.select(rule)).intersection(this.keyHolders(subject)))
  }

  /** Attributes that exactly `people` hold. If they are the rule's members, its own attributes save making new keys. */
  forPeople(rule: Rule, people: ReadonlySet<PersonId>): string[] {
    const members = this.roster.select(rule)
    const isSame = members.length === people.size && members.every((person) => people.has(person))
    return isSame ? this.forNew(rule) : [this.attributes.current(undefined, [...people])]
  }

  /** The subjects whose waiting version would open for someone who has since left the audience. */
  tooWide(): string[] {
    // An import leaves thousands waiting, nearly all under the same attributes.
    const alike = Map.groupBy(
      this.subjects.waiting,
      ([, subject]) => `${subject.rule} ${latestVersion(subject).attributes.join()}`,
    )
    return [...alike.values()].flatMap((group) => {
      const [, subject] = group[0] as [string, Subject]
      const hasLeft = (person: PersonId): boolean => !this.roster.satisfies(this.ruleOf(subject), person)
      return this.keyHolders(subject).values().some(hasLeft) ? group.map(([id]) => id) : []
    })
  }

  /**
   * A deletion goes to everyone who could read the subject. An envelope may not have room for all of their
   * attributes, so `deliverDeletion` gives its key to whoever is left over.
   */
  forDeletion(subject: Subject): string[] {
    return [...new Set(subject.versions.flatMap(({ attributes }) => attributes))].slice(0, this.#capacity)
  }

  deliverDeletion(id: string, subject: Subject): void {
    const deletion = latestVersion(subject)
    for (const person of this.keyHolders(subject)) {
      if (!this.opens(deletion, person)) {
        this.attributes.grant(deletion.envelope, person, { since: this.services.clock.now(), subject: id })
      }
    }
  }

  ruleOf(subject: Subject): Rule {
    return this.attributes.rule(subject.rule)
  }

  isPublic(subject: Subject): boolean {
    return isAtom(this.ruleOf(subject), 'public')
  }

  /** Everyone who has been given a key to any version. The key to a public subject is not given, but found. */
  keyHolders(subject: Subject): Set<PersonId> {
    const ids = subject.versions.flatMap(({ attributes, envelope }) => [...attributes, envelope])
    return new Set(ids.flatMap((id) => [...this.attributes.holders(id)]))
  }

  opens({ attributes, envelope }: Version, person: PersonId): boolean {
    return [...attributes, envelope].some((id) => this.attributes.holds(person, id))
  }

  /** Those who can read some version of a private subject, or will as soon as what is waiting has left. */
  readers(id: string): PersonId[] {
    const subject = this.subjects.get(id)
    if (!subject || this.isPublic(subject)) return []
    const owed = this.hasNewcomers ? this.roster.members('friends') : []
    const candidates = new Set([...this.keyHolders(subject), ...owed])
    return [...candidates].filter(this.#viewer(id, subject))
  }

  /** The version that `person`, or with `null` a stranger, sees, or will as soon as what is waiting has left. */
  versionFor(id: string, person: PersonId | null): Version | undefined {
    const subject = this.subjects.get(id)
    if (!subject || isDeleted(subject)) return undefined
    if (this.isPublic(subject)) return latestVersion(subject)
    return person === null ? undefined : this.#viewer(id, subject)(person)
  }

  /**
   * Finds the version that a person can read. A friend who has not answered yet counts too, because our acceptance
   * has told them where their keys are.
   */
  #viewer(id: string, subject: Subject): (person: PersonId) => Version | undefined {
    const [rule, waiting] = [this.ruleOf(subject), this.subjects.waiting.get(id)?.versions[0]]
    const isOwed = this.hasNewcomers
    return (person) => {
      if (isOwed && this.roster.inherits(rule, person, { needsHistory: !subject.standing }))
        return latestVersion(subject)
      return subject.versions.findLast(
        (version) =>
          this.opens(version, person) && (version !== waiting || this.roster.satisfies(rule, person)),
      )
    }
  }

  #expect(circle: Atom, person: PersonId): void {
    this.services.store.run('INSERT OR IGNORE INTO newcomers VALUES (?, ?)', circle, person)
  }

  get #capacity(): number {
    return this.services.self.suite.length - 1
  }
}
