import { KithError } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { GroupId } from './card.ts'
import { signHeader, verifyHeader } from './header.ts'
import type { Header, HeaderProblem, Signed } from './header.ts'
import type { Services } from './module.ts'
import type { Offer } from './slots.ts'
import { unlessUnreachable } from './tree.ts'

const PROBLEMS: Record<HeaderProblem, (name: string) => string> = {
  forged: (name) =>
    `The newest header of ${name} is not signed by its administrator, so it was refused. Ask the administrator.`,
  forked: (name) =>
    `${name} was changed in two places at once. It goes on when an administrator next opens Kith.`,
  'rolled-back': (name) =>
    `The newest header of ${name} is older than the one that you have seen, so it was refused. Ask the administrator.`,
}

/** The epochs after `base` were on a branch that lost. Everyone from both branches has the key of `joined`. */
export interface Switch {
  group: GroupId
  base: number
  joined: number
}

/** The newest header of each group that this device has accepted, and the branches that have yet to be merged with it. */
export class Headers extends Part<Services> {
  /** Both are emitted inside the transaction that accepts a new header. */
  readonly changed = new Emitter<{ group: GroupId; header: Header }>()
  readonly switched = new Emitter<Switch>()
  readonly #known = new Map<GroupId, Signed>()
  /** The groups for which no peer answered at the last pull. */
  readonly #unheard = new Set<GroupId>()

  constructor(services: Services) {
    super(services)
    services.store.rolledBack.on(() => this.#known.clear())
  }

  find(group: GroupId): Signed | undefined {
    const { store, memberships } = this.services
    if (!this.#known.has(group)) {
      const bytes = store.value<Uint8Array>('SELECT header FROM groups WHERE id = ?', group)
      if (bytes) this.#known.set(group, verifyHeader(memberships.card(group), bytes))
    }
    return this.#known.get(group)
  }

  get(group: GroupId): Signed {
    const signed = this.find(group)
    if (signed) return signed
    throw new KithError(
      'unreachable',
      'That group has not been fetched yet. Connect to a peer and try again.',
    )
  }

  problem(group: GroupId): HeaderProblem | null {
    return this.services.store.value<HeaderProblem>('SELECT problem FROM groups WHERE id = ?', group) ?? null
  }

  requireSound(group: GroupId): void {
    const problem = this.problem(group)
    if (!problem) return
    const name = quoted(this.get(group).header.name)
    throw new KithError('group-header', PROBLEMS[problem](name))
  }

  branches(group: GroupId): Signed[] {
    const { store, memberships } = this.services
    return store
      .column<Uint8Array>('SELECT bytes FROM group_branches WHERE group_id = ? AND bytes NOT NULL', group)
      .map((bytes) => verifyHeader(memberships.card(group), bytes))
  }

  /** Keeps a header that a member has seen and that is in no slot any more, for the next pull to place. */
  consider(group: GroupId, bytes: Uint8Array): void {
    const { memberships, groupBoard } = this.services
    const signed = verifyHeader(memberships.card(group), bytes)
    if (groupBoard.heard(group).includes(signed.signer)) this.#keepBranch(group, signed)
  }

  /** Resolves to whether our header is now known to be the newest. */
  async pull(group: GroupId): Promise<boolean> {
    const { identity, store, network, publisher, groupBoard, groupSlots, groupEnclave, adminNotes, events } =
      this.services
    const known = this.find(group)
    const offers = await groupSlots.read(group, { isNew: !known })
    const answered = offers.values().every((offer) => offer.answered) || network.book.isEmpty
    if (answered || publisher.isOnlyHolder) this.#unheard.delete(group)
    else this.#unheard.add(group)
    const offered = [...offers.values()].flatMap(({ versions }) => versions)
    const unplaced = [
      ...new Map([...offered, ...this.branches(group)].map((each) => [each.id, each])).values(),
    ]
      .filter((each) => !this.#isPast(group, each))
      .sort((a, b) => b.header.sequence - a.header.sequence)
    const newest = await this.#newest(group, known, unplaced)
    if (!newest) return false
    const { past, apart } = await this.#place(group, newest, known ? [known, ...unplaced] : unplaced)
    const lost = known && (await this.#switch(group, known, newest))
    const inSlot = offers.get(newest.signer)?.signed
    const problem = await this.#problem(group, newest, inSlot, apart)
    if (problem !== this.problem(group)) events.changed('groups')
    const isUnsent = groupSlots.unsent().includes(group)
    // Our other device may have overwritten the slot with something that this header replaces.
    const isOverwritten =
      newest.signer === identity.id && typeof inSlot === 'object' && inSlot.id !== newest.id
    const own = isOverwritten ? newest : isUnsent ? known : undefined
    const awaitsMerge = apart.some(({ id, signer }) => signer === identity.id && id !== own?.id)
    store.transaction(() => {
      this.#accept(group, newest)
      if (lost) this.switched.emit(lost)
      for (const each of past) this.markPast(group, each)
      for (const each of apart) this.#keepBranch(group, each)
      store.run('DELETE FROM group_branches WHERE group_id = ? AND id = ?', group, newest.id)
      store.run(
        'UPDATE groups SET problem = ?, unsent = unsent AND ? WHERE id = ?',
        problem,
        Number(newest === known),
        group,
      )
      if (own && !past.includes(own) && !awaitsMerge && !this.#unheard.has(group))
        groupSlots.publish(group, own)
      const inSlots = new Set(
        [...offers.values()].map(({ signed }) => typeof signed === 'object' && signed.id),
      )
      if (problem === 'forked' && !groupBoard.has(group))
        for (const each of [newest, ...apart]) if (!inSlots.has(each.id)) adminNotes.report(group, each)
    })
    if (problem || offered.length === 0) return false
    // Without an answer, ours is still the newest if only this device writes headers.
    return answered || (groupBoard.of(group).length === 1 && groupEnclave.has(group, newest.header))
  }

  /** Our next header, as administrator. Call it inside a transaction. */
  write(group: GroupId, header: Header, merged: Signed[] = []): void {
    const { identity, self, store, memberships, groupBoard, groupSlots } = this.services
    const whole = { ...header, adminName: self.name, board: groupBoard.signed(group) }
    const signed = signHeader(identity, memberships.card(group), whole, this.find(group))
    this.#accept(group, signed)
    for (const each of merged) this.markPast(group, each)
    if (this.#unheard.has(group)) store.run('UPDATE groups SET unsent = 1 WHERE id = ?', group)
    else groupSlots.publish(group, signed)
  }

  /** A header that has not left yet, such as our resignation, still does. */
  forget(group: GroupId): void {
    const { store, groupSlots } = this.services
    if (groupSlots.unsent().includes(group)) groupSlots.publish(group, this.get(group))
    store.run('DELETE FROM groups WHERE id = ?', group)
    this.#known.delete(group)
  }

  #isPast(group: GroupId, { id }: Signed): boolean {
    return this.services.store.has(
      'SELECT 1 FROM group_branches WHERE group_id = ? AND id = ? AND bytes IS NULL',
      group,
      id,
    )
  }

  async #newest(group: GroupId, known: Signed | undefined, unplaced: Signed[]): Promise<Signed | undefined> {
    const { memberships, groupBoard, groupLineage } = this.services
    const trusted = unplaced.filter((each) => groupBoard.trusts(group, each))
    // A device that has seen no header still knows the number of the one that added us.
    let newest = known ?? trusted.find(({ header }) => header.sequence >= memberships.added(group))
    for (const offered of trusted) {
      if (!newest || offered.id === newest.id) continue
      const stands = await groupLineage.compare(memberships.card(group), offered, newest)
      if (stands === 'newer' || (stands === 'apart' && !groupBoard.trusts(group, newest))) newest = offered
    }
    return newest
  }

  async #place(
    group: GroupId,
    newest: Signed,
    others: Signed[],
  ): Promise<{ past: Signed[]; apart: Signed[] }> {
    const { memberships, groupBoard, groupLineage } = this.services
    const [past, apart]: [Signed[], Signed[]] = [[], []]
    for (const other of others.filter(({ id }) => id !== newest.id)) {
      const comparing = groupLineage.compare(memberships.card(group), other, newest)
      // A former administrator must not be able to hold the group up with a header whose past nobody has.
      const stands = await (groupBoard.has(group, other.signer)
        ? comparing
        : comparing.catch(unlessUnreachable))
      if (stands) (stands === 'apart' ? apart : past).push(other)
    }
    return { past, apart }
  }

  async #switch(group: GroupId, known: Signed, newest: Signed): Promise<Switch | undefined> {
    const { memberships, groupLineage } = this.services
    const card = memberships.card(group)
    if (await groupLineage.isOnMainLine(card, newest, known)) return undefined
    const { base, since } = await groupLineage.parting(card, newest, known)
    const merge = since.findLast(({ header }) => header.merges) ?? newest
    return { group, base: base?.header.epoch ?? 0, joined: merge.header.epoch }
  }

  async #problem(
    group: GroupId,
    newest: Signed,
    inSlot: Offer['signed'],
    apart: Signed[],
  ): Promise<HeaderProblem | null> {
    const { identity, memberships, groupBoard, groupLineage } = this.services
    if (apart.some((each) => groupBoard.trusts(group, each))) return 'forked'
    if (inSlot === 'forged') return inSlot
    if (!inSlot || inSlot.id === newest.id || newest.signer === identity.id) return null
    return (await groupLineage.isOnMainLine(memberships.card(group), newest, inSlot)) ? 'rolled-back' : null
  }

  #keepBranch(group: GroupId, { id, bytes }: Signed): void {
    const { store } = this.services
    const kept = store.number(
      'SELECT count(*) FROM group_branches WHERE group_id = ? AND bytes NOT NULL',
      group,
    )
    if (kept < LIMITS.groupBranches)
      store.run('INSERT OR IGNORE INTO group_branches VALUES (?, ?, ?)', group, id, bytes)
  }

  /** The header is never looked at again. */
  markPast(group: GroupId, { id }: Signed): void {
    this.services.store.run('REPLACE INTO group_branches VALUES (?, ?, NULL)', group, id)
  }

  #accept(group: GroupId, signed: Signed): void {
    const { store, events } = this.services
    if (this.find(group)?.id === signed.id) return
    store.run(
      'INSERT INTO groups (id, header) VALUES (?, ?) ON CONFLICT DO UPDATE SET header = excluded.header, problem = NULL',
      group,
      signed.bytes,
    )
    this.#known.set(group, signed)
    this.changed.emit({ group, header: signed.header })
    events.changed('groups', 'feed')
  }
}
