import pLimit, { type LimitFunction } from 'p-limit'
import { z } from 'zod'
import { count } from '../../base/codec.ts'
import { getOrCreate } from '../../base/collections.ts'
import { Emitter } from '../../base/events.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { card, groupId, WELCOME, type Card, type GroupId } from './card.ts'
import type { Services } from './module.ts'

export const WELCOME_KIND = 'group'

/** The numbers of the headers at which we were last added and last left, so an old welcome cannot undo leaving. */
const membership = z.object({ card, added: count, left: count })

/** The groups that this account follows. */
export class Memberships extends Part<Services> {
  /** A welcome has come. */
  readonly gained = new Emitter<GroupId>()
  /** We have left a group, here or on another device. Emitted inside the transaction. */
  readonly left = new Emitter<GroupId>()
  readonly #table = this.services.vault.table('group', membership, (a, b) => ({
    card: a.card,
    added: Math.max(a.added, b.added),
    left: Math.max(a.left, b.left),
  }))
  readonly #turns = new Map<GroupId, LimitFunction>()

  constructor(services: Services) {
    super(services)
    this.#table.changed.on(({ key }) => {
      if (!this.follows(key)) this.left.emit(key)
      services.events.changed('groups', 'feed')
    })
  }

  ids(): GroupId[] {
    return [...this.#table.all().keys()].filter((group) => this.follows(group))
  }

  follows(group: GroupId): boolean {
    const row = this.#table.get(group)
    return row !== undefined && row.added > row.left
  }

  /** The groups that we have left, each with the number that `leave` was given. */
  former(): { group: GroupId; left: number }[] {
    return [...this.#table.all()].flatMap(([group, { left }]) => (this.follows(group) ? [] : { group, left }))
  }

  card(group: GroupId): Card {
    const row = this.#table.get(group)
    if (!row) throw new Error(`${group} was never one of our groups`)
    return row.card
  }

  /** The number of the header that last added us. */
  added(group: GroupId): number {
    return this.#table.get(group)?.added ?? 0
  }

  administers(group: GroupId): boolean {
    return this.services.groupBoard.has(group)
  }

  add(card: Card, sequence: number): void {
    this.#table.set(groupId(card), { card, added: sequence, left: 0 })
  }

  welcomeTo(group: GroupId, sequence: number): Uint8Array {
    return WELCOME.encode({ card: this.card(group), sequence, board: this.services.groupBoard.signed(group) })
  }

  /** Only one of a group's own administrators can welcome us to it. */
  welcome(from: PersonId, content: Uint8Array): void {
    const { identity, groupBoard } = this.services
    const { card, sequence, board } = WELCOME.decode(content)
    if (from === identity.id || !groupBoard.admits(card, from, board)) return
    identity.agreer.agree(card.agreement)
    groupBoard.absorb(card, board, { old: true })
    this.add(card, sequence)
    this.gained.emit(groupId(card))
  }

  /** A welcome from the header of number `sequence`, or an earlier one, then no longer makes us a member. */
  leave(group: GroupId, sequence: number): void {
    this.#table.set(group, { card: this.card(group), added: 0, left: sequence })
  }

  /** Runs `work` after all earlier work on this group. If `work` waits for `inTurn` on the same group, it never ends. */
  inTurn<T>(group: GroupId, work: () => Promise<T>): Promise<T> {
    return getOrCreate(this.#turns, group, () => pLimit(1))(work)
  }
}
