import { z } from 'zod'
import { toHex } from '../base/bytes.ts'
import { count, instant } from '../base/codec.ts'
import { getOrCreate } from '../base/collections.ts'
import { randomBytes } from '../base/crypto.ts'
import { Emitter } from '../base/events.ts'
import type { PersonId } from '../identity/id.ts'
import { after, latest, type Vault, type VaultTable } from '../identity/vault.ts'
import type { Store } from '../store/store.ts'
import { evaluate, isPerson, type Atom, type Rule } from './rule.ts'

/**
 * `add.seen` counts the removals that were known when the person was last added. They are a member only if that is
 * all of them, so a removal on one device wins over an add made at the same time on another.
 */
const membership = z.object({
  removals: z.array(z.string()),
  removedAt: instant,
  add: z.object({ seen: count, history: z.boolean(), at: instant }),
})
type Membership = z.infer<typeof membership>

function mergeMemberships(a: Membership, b: Membership): Membership {
  const add = a.add.seen === b.add.seen ? latest(a.add, b.add) : a.add.seen > b.add.seen ? a.add : b.add
  return {
    removals: [...new Set([...a.removals, ...b.removals])].sort(),
    removedAt: Math.max(a.removedAt, b.removedAt),
    add,
  }
}

const isMember = (row: Membership): boolean => row.add.seen === row.removals.length

/** Who is a friend and who is in each circle. `friends` is kept as one more circle. */
export class Roster {
  readonly changed = new Emitter<void>()
  /** A row of someone who was ever unfriended has changed. */
  readonly unfriended = new Emitter<void>()
  readonly #table: VaultTable<Membership>
  #index: Map<Atom, Map<PersonId, Membership>> | undefined
  #unfriendings: number | undefined

  constructor(store: Store, vault: Vault) {
    this.#table = vault.table('membership', membership, mergeMemberships)
    this.#table.changed.on(({ key, value }) => {
      this.#note(key, value)
      if (value.removals.length > 0) this.#unfriendings = undefined
      this.changed.emit()
      if (key.startsWith('friends/') && value.removals.length > 0) this.unfriended.emit()
    })
    store.rolledBack.on(() => (this.#index = this.#unfriendings = undefined))
  }

  has(circle: Atom, person: PersonId): boolean {
    const row = this.#rows(circle).get(person)
    return row !== undefined && isMember(row) && (circle === 'friends' || this.has('friends', person))
  }

  members(circle: Atom): PersonId[] {
    return [...this.#rows(circle).keys()].filter((person) => this.has(circle, person))
  }

  get hasFriends(): boolean {
    return this.#rows('friends').values().some(isMember)
  }

  former(circle: Atom): PersonId[] {
    return [...this.#rows(circle).keys()].filter((person) => !this.has(circle, person))
  }

  /** When `person` was last unfriended, or 0 if they never were. */
  unfriendedAt(person: PersonId): number {
    return this.#rows('friends').get(person)?.removedAt ?? 0
  }

  get unfriendings(): number {
    return (this.#unfriendings ??= [...this.#rows('friends').values()].reduce(
      (sum, row) => sum + row.removals.length,
      0,
    ))
  }

  /** The random marks of every unfriending so far, in a fixed order. */
  unfriendingMarks(): string[] {
    return [...this.#rows('friends').values()].flatMap(({ removals }) => removals).sort()
  }

  /** History is granted unless the owner says no, or the person was removed before. It cannot be taken back. */
  add(circle: Atom, person: PersonId, history: boolean | undefined, now: number): void {
    const row = this.#rows(circle).get(person)
    const already = row !== undefined && isMember(row)
    if (already && (row.add.history || history !== true)) return
    // Another device may have put them in a circle while this one unfriended them.
    if (!already && circle === 'friends') this.#leaveCircles(person, now)
    const removals = row?.removals ?? []
    const add = { seen: removals.length, history: history ?? removals.length === 0, at: after(row?.add, now) }
    this.#table.set(`${circle}/${person}`, { removals, removedAt: row?.removedAt ?? 0, add })
  }

  remove(circle: Atom, person: PersonId, now: number): void {
    const row = this.#rows(circle).get(person)
    if (!row || !isMember(row)) return
    this.#table.set(`${circle}/${person}`, { ...row, removals: [toHex(randomBytes(8))], removedAt: now })
    if (circle === 'friends') this.#leaveCircles(person, now)
  }

  /** Whether a post to `rule`, made now, is for `person`. */
  satisfies(rule: Rule, person: PersonId): boolean {
    return (
      this.has('friends', person) &&
      evaluate(rule, ({ atom, not }) => this.#is(atom, person) !== (not ?? false))
    )
  }

  /**
   * Whether something sent to `rule` earlier may be shown to `person`. A `not` never extends backwards: what
   * was meant for `not family` must not reach a relative who is merely not in that circle yet, or any more.
   * Only what needs no history extends past a `not` of one person, who can never turn out to be someone else.
   */
  inherits(rule: Rule, person: PersonId, { needsHistory }: { needsHistory: boolean }): boolean {
    const hasHistory = (atom: Atom): boolean =>
      isPerson(atom) || this.#rows(atom).get(person)?.add.history === true
    return (
      this.has('friends', person) &&
      evaluate(rule, ({ atom, not }) =>
        not
          ? !needsHistory && isPerson(atom) && atom !== person
          : this.#is(atom, person) && (!needsHistory || hasHistory(atom)),
      )
    )
  }

  select(rule: Rule): PersonId[] {
    const candidates =
      'atom' in rule && isPerson(rule.atom) && !rule.not ? [rule.atom] : this.members('friends')
    return candidates.filter((person) => this.satisfies(rule, person))
  }

  #is(atom: Atom, person: PersonId): boolean {
    return atom === 'public' || atom === person || this.has(atom, person)
  }

  #leaveCircles(person: PersonId, now: number): void {
    for (const circle of this.#circles().keys()) if (circle !== 'friends') this.remove(circle, person, now)
  }

  #rows(circle: Atom): ReadonlyMap<PersonId, Membership> {
    return this.#circles().get(circle) ?? NOBODY
  }

  #circles(): Map<Atom, Map<PersonId, Membership>> {
    if (!this.#index) {
      this.#index = new Map()
      for (const [key, value] of this.#table.all()) this.#note(key, value)
    }
    return this.#index
  }

  #note(key: string, value: Membership): void {
    const [circle = '', person = ''] = key.split('/')
    if (this.#index)
      getOrCreate(this.#index, circle, () => new Map<PersonId, Membership>()).set(person, value)
  }
}

const NOBODY: ReadonlyMap<PersonId, Membership> = new Map()
