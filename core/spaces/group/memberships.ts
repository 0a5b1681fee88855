import pLimit, { type LimitFunction } from 'p-limit'
import { z } from 'zod'
import { count } from '../../base/codec.ts'
import { getOrCreate } from '../../base/collections.ts'
import { Emitter } from '../../base/events.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import type { VaultTable } from '../../identity/vault.ts'
import { card, groupId, WELCOME, type Card, type GroupId } from './card.ts'
import type { Services } from './module.ts'

export const WELCOME_KIND = 'group'

/** The numbers of the headers at which we were last added and last left, so an old welcome cannot undo leaving. */
const membership = z.object({ card, added: count, left: count })

/** The groups that this account follows. */
export class Memberships {
  /** A welcome has come. */
  readonly gained = new Emitter<GroupId>()
  readonly #identity: Identity
  readonly #table: VaultTable<z.infer<typeof membership>>
  readonly #turns = new Map<GroupId, LimitFunction>()

  constructor({ identity, vault, events }: Services) {
    this.#identity = identity
    this.#table = vault.table('group', membership, (a, b) => ({
      card: a.card,
      added: Math.max(a.added, b.added),
      left: Math.max(a.left, b.left),
    }))
    this.#table.changed.on(() => events.changed('groups', 'feed'))
  }

  ids(): GroupId[] {
    return [...this.#table.all().keys()].filter((group) => this.follows(group))
  }

  follows(group: GroupId): boolean {
    const row = this.#table.get(group)
    return row !== undefined && row.added > row.left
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
    return this.card(group).admin === this.#identity.id
  }

  add(card: Card, sequence: number): void {
    this.#table.set(groupId(card), { card, added: sequence, left: 0 })
  }

  welcomeTo(group: GroupId, sequence: number): Uint8Array {
    return WELCOME.encode({ card: this.card(group), sequence })
  }

  /** Only a group's own administrator can welcome us to it. */
  welcome(from: PersonId, content: Uint8Array): void {
    const { card, sequence } = WELCOME.decode(content)
    if (card.admin !== from || from === this.#identity.id) return
    this.#identity.agreer.agree(card.agreement)
    this.add(card, sequence)
    this.gained.emit(groupId(card))
  }

  /** Returns the header number up to which every welcome is now spent. */
  leave(group: GroupId, sequence: number): number {
    const left = Math.max(sequence, this.added(group))
    this.#table.set(group, { card: this.card(group), added: 0, left })
    return left
  }

  /** Work on one group runs one piece at a time. `work` must not take another turn of the same group. */
  inTurn<T>(group: GroupId, work: () => Promise<T>): Promise<T> {
    return getOrCreate(this.#turns, group, () => pLimit(1))(work)
  }
}
