import { z } from 'zod'
import { equal } from '../../base/bytes.ts'
import { nextTurn } from '../../base/clock.ts'
import { bytesUpTo, instant } from '../../base/codec.ts'
import { getOrCreate } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { signNote, type Note } from '../../identity/note.ts'
import { CHANGE, type Change, Seating, type Person } from '../seating.ts'
import { boardContext, readBoard, type Card, type GroupId, groupId } from './card.ts'
import { digestOf, type Signed } from './header.ts'
import type { Services } from './module.ts'

/** `seen` is when a device of ours first had the change. */
const row = z.object({ note: bytesUpTo(LIMITS.bodyBytes), seen: instant })

export type Administrator = Omit<Person, 'name'>

/**
 * Each group's administrators. Every header carries the signed changes to them, and this keeps all that any header has
 * shown, so that nobody can take one back.
 */
export class Board extends Part<Services> {
  /** By the group and the change's id. */
  readonly #table = this.services.vault.table('group-board', row, (a, b) => (a.seen <= b.seen ? a : b))
  readonly #seatings = new Map<GroupId, Seating>()

  constructor(services: Services) {
    super(services)
    services.store.rolledBack.on(() => this.#seatings.clear())
    this.#table.changed.on(({ key }) => {
      this.#seatings.delete(key.slice(0, key.indexOf('/')))
      services.events.changed('groups', 'feed')
    })
  }

  /** The longest serving first. Until there is a change, it is the founder alone. */
  of(group: GroupId): [Administrator, ...Administrator[]] {
    const { admin, agreement } = this.services.memberships.card(group)
    const [first = { id: admin, agreement }, ...others] = this.#seating(group).members()
    return [first, ...others]
  }

  has(group: GroupId, person = this.services.identity.id): boolean {
    return this.of(group).some(({ id }) => id === person)
  }

  appointmentOf(group: GroupId, person: PersonId): Note<Change> | undefined {
    return this.#seating(group)
      .members()
      .find(({ id }) => id === person)?.change
  }

  /** The name that an administrator, or a former one, goes by in the group. */
  nameOf(group: GroupId, person: PersonId): string {
    const listed = this.#seating(group)
      .everyone()
      .find(({ id }) => id === person)
    return listed?.name ?? this.services.groupHeaders.get(group).header.adminName
  }

  /**
   * Whether a header is an administrator's, or is the one with which its signer stepped down. Any other counts only for
   * its removals.
   */
  trusts(group: GroupId, { signer, header }: Signed): boolean {
    if (this.has(group, signer)) return true
    return (
      this.#hasResigned(group, signer) &&
      this.#seating(group)
        .removalsOf(signer)
        .every(({ body }) => body.header && equal(body.header, digestOf(header)))
    )
  }

  /** Whether we may take a board from this person's welcome. One who is out must not come back by what they say themselves. */
  admits(card: Card, person: PersonId, notes: Uint8Array[] = []): boolean {
    const [group, all] = [groupId(card), [...this.#rows(groupId(card)), ...notes]]
    if (all.length === 0) return person === card.admin
    const seated = new Seating(card.admin, readBoard(card, all).seating.changes()).members()
    return seated.some(({ id }) => id === person) || (this.#rows(group).length > 0 && this.has(group, person))
  }

  #hasResigned(group: GroupId, person: PersonId): boolean {
    const removals = this.#seating(group).removalsOf(person)
    return removals.length > 0 && removals.every(({ author }) => author === person)
  }

  /** Whether we stepped down so lately that others may have done the same without knowing. */
  hasJustResigned(group: GroupId): boolean {
    const { identity, clock } = this.services
    const isRecent = ({ id, author }: Note<Change>): boolean =>
      author === identity.id &&
      clock.now() - (this.#table.get(`${group}/${id}`)?.seen ?? 0) < LIMITS.groupResignationMs
    return this.#seating(group).removalsOf(identity.id).some(isRecent)
  }

  wasOnIt(group: GroupId, person: PersonId): boolean {
    return !this.has(group, person) && this.#seating(group).removalsOf(person).length > 0
  }

  /** Whose headers are read: the administrators, and for a while the former ones. `resigned` adds all who stepped down. */
  heard(group: GroupId, { resigned = false } = {}): PersonId[] {
    const [seating, now] = [this.#seating(group), this.services.clock.now()]
    const isRecent = ({ id }: { id: string }): boolean =>
      now - (this.#table.get(`${group}/${id}`)?.seen ?? 0) < LIMITS.groupAdminGraceMs
    const former = seating.everyone().filter(({ id }) => {
      const removals = seating.removalsOf(id)
      return (removals.length > 0 && removals.every(isRecent)) || (resigned && this.#hasResigned(group, id))
    })
    return [...new Set([...this.of(group), ...former].map(({ id }) => id))]
  }

  /** For a header or a welcome. `undefined` while the founder is alone. */
  signed(group: GroupId): Uint8Array[] | undefined {
    const changes = this.#seating(group).changes()
    return changes.length > 0
      ? changes.flatMap(({ id }) => this.#table.get(`${group}/${id}`)?.note ?? [])
      : undefined
  }

  /** Call it in the transaction that writes a header. */
  change(
    group: GroupId,
    { add = [], remove = [], header }: Partial<Pick<Change, 'add' | 'remove' | 'header'>>,
  ): void {
    const { identity, self, memberships, clock } = this.services
    const seating = this.#seating(group)
    if (seating.changes().length >= LIMITS.groupAdminChanges)
      throw new KithError('too-large', "This group's administrators have changed too often to change again.")
    const parents = seating.heads()
    const founder =
      parents.length > 0 ? [] : [{ id: identity.id, agreement: identity.agreer.publicKey, name: self.name }]
    const turn = nextTurn(clock, seating.changes().at(-1)?.body.turn ?? 0)
    const { bytes } = signNote(identity, boardContext(group), CHANGE, {
      parents,
      turn,
      add: [...founder, ...add],
      remove,
      header,
    })
    this.absorb(memberships.card(group), [...(this.signed(group) ?? []), bytes])
  }

  /** Keeps the changes that count. Those that are `old` are dated by their authors, as they happened before we came. */
  absorb(card: Card, notes: Uint8Array[] | undefined, { old = false } = {}): void {
    const [group, now] = [groupId(card), this.services.clock.now()]
    if (!notes) return
    const { seating, bytes } = readBoard(card, notes)
    const room = 2 * LIMITS.groupAdminChanges - this.#rows(group).length
    const fresh = seating.changes().filter(({ id }) => !this.#table.get(`${group}/${id}`))
    for (const { id, body } of fresh.slice(0, Math.max(0, room)))
      this.#table.set(`${group}/${id}`, {
        note: bytes.get(id) as Uint8Array,
        seen: old ? Math.min(body.turn, now) : now,
      })
  }

  #rows(group: GroupId): Uint8Array[] {
    return [...this.#table.all()].flatMap(([key, { note }]) => (key.startsWith(`${group}/`) ? note : []))
  }

  #seating(group: GroupId): Seating {
    const read = (): Seating => readBoard(this.services.memberships.card(group), this.#rows(group)).seating
    return getOrCreate(this.#seatings, group, read)
  }
}
