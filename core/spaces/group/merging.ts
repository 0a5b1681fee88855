/** What a group is after its branches have been joined. */
import { isDeepStrictEqual } from 'node:util'
import { fromHex } from '../../base/bytes.ts'
import { getOrCreate } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import type { PersonId } from '../../identity/id.ts'
import type { GroupId } from './card.ts'
import { MERGED_AT_ONCE, type Header, type Settings, type Signed } from './header.ts'
import { isMerge } from './lineage.ts'
import type { Services } from './module.ts'
import type { Seat } from './roll.ts'

/**
 * Everyone on any branch, less everyone whom a branch removed that theirs had not seen. The first of `tips` is ours. An
 * administrator who was being deposed meanwhile brings nobody in.
 */
export async function mergedSeats(services: Services, group: GroupId, tips: Signed[]): Promise<Seat[]> {
  const { memberships, groupLineage, groupRoll, groupBoard } = services
  const card = memberships.card(group)
  const lists = new Map<string, Promise<Seat[]>>()
  const seatsOf = ({ header }: Signed): Promise<Seat[]> =>
    getOrCreate(lists, header.state, () => groupRoll.seats(header))
  /** For each person who was removed, the tips that have seen all of their removals. */
  const aware = new Map<PersonId, number>()
  for (const { signed, tips: seenBy } of await groupLineage.unshared(card, tips)) {
    const parent = isMerge(signed) ? undefined : await groupLineage.parent(card, signed)
    if (!parent) continue
    const staying = new Set((await seatsOf(signed)).map(({ id }) => id))
    for (const { id } of await seatsOf(parent))
      if (!staying.has(id)) aware.set(id, (aware.get(id) ?? -1) & seenBy)
  }
  const seats = new Map<PersonId, Seat>()
  for (const [index, tip] of tips.entries()) {
    if (index > 0 && !groupBoard.trusts(group, tip)) continue
    for (const seat of await seatsOf(tip))
      if (!seats.has(seat.id) && (aware.get(seat.id) ?? -1) & (1 << index)) seats.set(seat.id, seat)
  }
  return [...seats.values()]
}

type Merged = Settings & Pick<Header, 'sharesHistory'> & { struckIds: Uint8Array }

/** A setting that only one branch changed keeps that change, and otherwise ours stays. Pins and removed posts add up. */
export async function mergedSettings(
  services: Services,
  group: GroupId,
  [own, ...branches]: [Signed, ...Signed[]],
): Promise<Merged> {
  const { memberships, groupLineage, groupTree, groupBoard } = services
  const { name, about, helpers, sharesHistory, pinned, deleted } = own.header
  const merged = { name, about, helpers, sharesHistory, pinned, deleted }
  const struck = new Set(await groupTree.ids(own.header.struck))
  for (const branch of branches.filter((each) => groupBoard.trusts(group, each))) {
    const base = (await groupLineage.parting(memberships.card(group), own, branch)).base?.header
    const theirs = branch.header
    for (const field of ['name', 'about', 'helpers', 'sharesHistory'] as const)
      if (isDeepStrictEqual(merged[field], base?.[field])) Object.assign(merged, { [field]: theirs[field] })
    const [before, ours, others] = [new Set(base?.pinned), new Set(merged.pinned), new Set(theirs.pinned)]
    const unpinned = before.difference(ours.intersection(others))
    merged.pinned = [...ours.union(others).difference(unpinned)].slice(0, LIMITS.groupPins)
    merged.deleted ??= theirs.deleted
    for (const id of await groupTree.ids(theirs.struck)) struck.add(id)
  }
  return { ...merged, struckIds: fromHex([...struck].join('')) }
}

/** The branches that can be merged now. One that is damaged is dropped, so that it holds up no other, and no later change. */
export async function mergeable(services: Services, group: GroupId): Promise<Signed[]> {
  const { groupHeaders, groupBoard } = services
  const found: Signed[] = []
  for (const branch of groupHeaders.branches(group)) {
    const tips: [Signed, Signed] = [groupHeaders.get(group), branch]
    try {
      await Promise.all([mergedSeats(services, group, tips), mergedSettings(services, group, tips)])
      if (found.push(branch) === MERGED_AT_ONCE) break
    } catch (error) {
      if (
        !(error instanceof KithError) ||
        ['profile-damaged', 'stopped', 'unknown-version'].includes(error.code)
      )
        throw error
      if (error.code !== 'unreachable' || !groupBoard.heard(group).includes(branch.signer))
        groupHeaders.markPast(group, branch)
    }
  }
  return found
}
