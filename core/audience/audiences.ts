import type { Clock } from '../base/clock.ts'
import type { PersonId } from '../identity/id.ts'
import type { Self } from '../identity/self.ts'
import type { Vault } from '../identity/vault.ts'
import type { Store } from '../store/store.ts'
import { Attributes } from './attributes.ts'
import { grantHistory } from './history.ts'
import { Roster } from './roster.ts'
import { clausesOf, isAtom, PUBLIC, type Atom, type Rule } from './rule.ts'
import {
  isDeleted,
  latestVersion,
  subjectsIn,
  type Subject,
  type Subjects,
  type Version,
} from './subjects.ts'

/** Decides which attributes an envelope goes under, and who is owed which keys. Call it inside a transaction. */
export class Audiences {
  readonly roster: Roster
  readonly attributes: Attributes
  readonly subjects: Subjects
  readonly #self: Self
  readonly #clock: Clock

  constructor({ store, vault, self, clock }: { store: Store; vault: Vault; self: Self; clock: Clock }) {
    this.roster = new Roster(store, vault)
    this.attributes = new Attributes(store, vault)
    this.subjects = subjectsIn(vault)
    this.#self = self
    this.#clock = clock
    vault.merged.on(() => {
      grantHistory(this, this.roster.members('friends'), clock.now())
      for (const [id, subject] of this.subjects.all())
        if (isDeleted(subject)) this.deliverDeletion(id, subject)
    })
  }

  admit(circle: Atom, people: PersonId[], history: boolean | undefined): void {
    const now = this.#clock.now()
    for (const person of people) this.roster.add(circle, person, history, now)
    grantHistory(this, people, now)
    this.provide(circle === 'friends' ? [circle, ...people] : [circle])
  }

  /** `circles` are the other circles that the people leave with this one. */
  expel(circle: Atom, people: PersonId[], circles: Atom[] = []): void {
    for (const person of people) this.roster.remove(circle, person, this.#clock.now())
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
    const [members, readers] = [this.roster.select(rule), this.readers(subject)]
    const still = members.filter((person) => readers.has(person))
    const unchanged = isAtom(rule, 'public') || still.length === members.length
    return unchanged ? this.forNew(rule) : [this.attributes.current(undefined, still)]
  }

  /** A deletion goes to everyone who could read the subject. `deliverDeletion` reaches those that these miss. */
  forDeletion(subject: Subject): string[] {
    return [...new Set(subject.versions.flatMap(({ attributes }) => attributes))].slice(0, this.#capacity)
  }

  deliverDeletion(id: string, subject: Subject): void {
    const deletion = latestVersion(subject)
    for (const person of this.readers(subject)) {
      if (!this.opens(deletion, person)) {
        this.attributes.grant(deletion.envelope, person, { since: this.#clock.now(), subject: id })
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
  readers(subject: Subject): Set<PersonId> {
    const ids = subject.versions.flatMap(({ attributes, envelope }) => [...attributes, envelope])
    return new Set(ids.flatMap((id) => [...this.attributes.holders(id)]))
  }

  opens({ attributes, envelope }: Version, person: PersonId): boolean {
    return [...attributes, envelope].some((id) => this.attributes.holds(person, id))
  }

  /** Whether `person`, or with `null` a stranger, can read some version. */
  shows(subject: Subject, person: PersonId | null): boolean {
    return (
      this.isPublic(subject) ||
      (person !== null && subject.versions.some((version) => this.opens(version, person)))
    )
  }

  get #capacity(): number {
    return this.#self.suite.length - 1
  }
}
