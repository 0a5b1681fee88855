/**
 * Who is in a set that any of its members may change, also while they are apart: a chat's people, or a group's
 * administrators. Each change is signed and names the changes that its author had seen. Any two devices that have the
 * same changes arrive at the same members:
 *
 * - A change counts only if its author was a member by the changes that it names.
 * - Every removal stands, also against an addition that had not seen it.
 * - An addition is void if its author was being removed at the same time. So a removed person brings nobody in.
 */
import { z } from 'zod'
import { bytes32, count, format, shortId } from '../base/codec.ts'
import { getOrCreate } from '../base/collections.ts'
import { LIMITS } from '../base/limits.ts'
import { personId, type PersonId } from '../identity/id.ts'
import type { Note } from '../identity/note.ts'
import { personName } from '../identity/self.ts'

const person = z.object({ id: personId, agreement: bytes32, name: personName })
export type Person = z.infer<typeof person>

/** `turn` is later than all that its author had seen. The first change has no parents, and adds its own author. */
const change = z.object({
  parents: z.array(shortId).max(LIMITS.memberChanges),
  turn: count,
  add: z.array(person).max(LIMITS.chatMembers),
  remove: z.array(personId).max(LIMITS.chatMembers),
  name: personName.optional(),
  /** For an administrator who steps down, the digest of the last header that they may sign. */
  header: bytes32.optional(),
})
export type Change = z.infer<typeof change>
export const CHANGE = format('change of members', 1, change)

export interface Seat extends Person {
  /** The change that added them. */
  change: Note<Change>
}

/** Sets of changes are bit masks, with one bit for each. */
interface Step {
  note: Note<Change>
  bit: bigint
  /** The changes that it names, and all before those. */
  past: bigint
}

const isBefore = (a: Step, b: Step): boolean => (b.past & a.bit) !== 0n
const byTurn = (a: Note<Change>, b: Note<Change>): number =>
  a.body.turn - b.body.turn || (a.id < b.id ? -1 : 1)

export class Seating {
  readonly #founder: PersonId
  readonly #keepsOne: boolean
  readonly #steps = new Map<string, Step>()
  readonly #additions = new Map<PersonId, Step[]>()
  readonly #removals = new Map<PersonId, Step[]>()
  #all = 0n

  /** With `keepsOne`, when the last members remove each other or leave at once, the one who came first stays. */
  constructor(founder: PersonId, changes: Note<Change>[], { keepsOne = false } = {}) {
    this.#founder = founder
    this.#keepsOne = keepsOne
    for (let waiting = changes.toSorted(byTurn), before = Infinity; waiting.length < before;) {
      before = waiting.length
      waiting = waiting.filter((note) => !this.#place(note))
    }
  }

  /** Those that count, the earliest first. */
  changes(): Note<Change>[] {
    return Array.from(this.#steps.values(), ({ note }) => note).sort(byTurn)
  }

  /** The changes that no other names, which the next one must. */
  heads(): string[] {
    const named = new Set([...this.#steps.values()].flatMap(({ note }) => note.body.parents))
    return [...this.#steps.keys()].filter((id) => !named.has(id)).sort()
  }

  /** As of `heads`, or of now. Those who came first are first. */
  members(heads?: string[]): Seat[] {
    const among = heads ? (this.#upTo(heads) ?? 0n) : this.#all
    const seats = this.#seats(among)
    return seats.length > 0 || !this.#keepsOne ? seats : this.#lastToGo(among).slice(0, 1)
  }

  /** Everyone who has been added, whether or not that stands. */
  everyone(): Seat[] {
    return this.#sorted([...this.#additions].map(([id, [first]]) => this.#seat(id, first as Step)))
  }

  /** The changes that removed a person since they were last added. */
  removalsOf(id: PersonId): Note<Change>[] {
    const additions = this.#additions.get(id) ?? []
    return (this.#removals.get(id) ?? [])
      .filter((removal) => !additions.some((addition) => isBefore(removal, addition)))
      .map(({ note }) => note)
  }

  /** The removals that `heads` had not seen, with the changes that are needed to check them. */
  removalsSince(heads: string[]): string[] {
    const known = this.#upTo(heads) ?? 0n
    const removals = [...this.#removals.values()].flat()
    const needed = removals.reduce((set, { bit, past }) => set | bit | past, 0n) & ~known
    return [...this.#steps].flatMap(([id, { bit }]) => ((needed & bit) === 0n ? [] : id))
  }

  /** The spans of turns, each after `from` and before `to`, in which a person was out. */
  absences(id: PersonId): { from: number; to: number }[] {
    const standing = this.#standing(this.#all)
    const returns = (this.#additions.get(id) ?? []).filter((step) => standing.has(step))
    const voided = (this.#additions.get(id) ?? []).filter((step) => !standing.has(step))
    const until = (steps: Step[]): number => Math.min(...steps.map(({ note }) => note.body.turn))
    return [
      ...(this.#removals.get(id) ?? []).map((removal) => ({
        from: removal.note.body.turn,
        to: until(returns.filter((step) => isBefore(removal, step))),
      })),
      ...voided.map(() => ({ from: 0, to: until(returns) })),
    ]
  }

  /** Returns false while a parent is missing. */
  #place(note: Note<Change>): boolean {
    const { parents, add, remove } = note.body
    const past = this.#upTo(parents)
    if (past === undefined) return false
    const mayChange =
      parents.length === 0
        ? note.author === this.#founder
        : this.members(parents).some(({ id }) => id === note.author)
    if (!mayChange || this.#steps.has(note.id)) return true
    const step = { note, past, bit: 1n << BigInt(this.#steps.size) }
    this.#steps.set(note.id, step)
    this.#all |= step.bit
    for (const { id } of add) getOrCreate(this.#additions, id, () => []).push(step)
    for (const id of remove) getOrCreate(this.#removals, id, () => []).push(step)
    return true
  }

  #upTo(heads: string[]): bigint | undefined {
    const steps = heads.map((id) => this.#steps.get(id))
    if (!steps.every((step) => step !== undefined)) return undefined
    return steps.reduce((set, { bit, past }) => set | bit | past, 0n)
  }

  /** The changes whose additions are not void. */
  #standing(among: bigint): Set<Step> {
    const standing = new Set<Step>()
    for (const step of this.#steps.values()) {
      if ((among & step.bit) === 0n || step.note.body.add.length === 0) continue
      const { author, body } = step.note
      const isSeated =
        body.parents.length === 0 ||
        this.#additions.get(author)?.some((each) => standing.has(each) && isBefore(each, step))
      const isOusted = this.#removalsAmong(author, among).some(
        (removal) => removal !== step && !isBefore(removal, step) && !isBefore(step, removal),
      )
      if (isSeated && !isOusted) standing.add(step)
    }
    return standing
  }

  #removalsAmong(id: PersonId, among: bigint): Step[] {
    return (this.#removals.get(id) ?? []).filter(({ bit }) => (among & bit) !== 0n)
  }

  #seats(among: bigint): Seat[] {
    const standing = this.#standing(among)
    return this.#sorted(
      [...this.#additions].flatMap(([id, additions]) => {
        const removals = this.#removalsAmong(id, among)
        const seats = additions
          .filter((step) => standing.has(step) && removals.every((removal) => isBefore(removal, step)))
          .map((step) => this.#seat(id, step))
        return this.#sorted(seats).slice(0, 1)
      }),
    )
  }

  /** Those whom the latest removals removed, as they were seated then. */
  #lastToGo(among: bigint): Seat[] {
    const removals = [...this.#removals.keys()].flatMap((id) => this.#removalsAmong(id, among))
    const latest = removals.filter((removal) => !removals.some((other) => isBefore(removal, other)))
    return this.#sorted(
      latest.flatMap(({ note: { body } }) =>
        this.members(body.parents).filter(({ id }) => body.remove.includes(id)),
      ),
    )
  }

  #seat(id: PersonId, { note }: Step): Seat {
    return { ...(note.body.add.find((each) => each.id === id) as Person), change: note }
  }

  #sorted(seats: Seat[]): Seat[] {
    const place = ({ id, change }: Seat): number => change.body.add.findIndex((each) => each.id === id)
    return seats.sort((a, b) => (a.change === b.change ? place(a) - place(b) : byTurn(a.change, b.change)))
  }
}
