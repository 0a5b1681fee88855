/** How a group's headers follow from each other, when administrators who were apart have written on different branches. */
import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Card } from './card.ts'
import { stepTowards, verifyHeader, type Link, type Signed } from './header.ts'
import type { Services } from './module.ts'

/** Honest links between headers halve the distance at each step, so a longer walk leads nowhere. */
const MOST_STEPS = 64

/** A header that not all of some tips follow from. `tips` has one bit for each that does. */
export interface Unshared {
  signed: Signed
  tips: number
}

export const isMerge = ({ header }: Signed): boolean => header.merges !== undefined

export class Lineage extends Part<Services> {
  /** Where `a` stands to `b`. Of two merges of the same branches one counts as newer, so that they need no merging in turn. */
  async compare(card: Card, a: Signed, b: Signed): Promise<'newer' | 'older' | 'apart'> {
    if (await this.isOnMainLine(card, a, b)) return 'newer'
    if (await this.isOnMainLine(card, b, a)) return 'older'
    const unshared = await this.unshared(card, [a, b])
    const [aHasNews, bHasNews] = [1, 2].map((bit) =>
      unshared.some(({ signed, tips }) => tips === bit && !isMerge(signed)),
    )
    if (aHasNews && bHasNews) return 'apart'
    const aWinsTie = (a.header.sequence - b.header.sequence || (a.id > b.id ? 1 : -1)) > 0
    return aHasNews || (!bHasNews && aWinsTie) ? 'newer' : 'older'
  }

  /** A header's main line leads through its first parent, and has the epochs that its members read. */
  async isOnMainLine(card: Card, from: Signed, earlier: Signed): Promise<boolean> {
    const target = earlier.header.sequence
    let at: Signed | undefined = from
    for (let steps = 0; at && at.header.sequence > target && steps < MOST_STEPS; steps++) {
      const link = stepTowards(at.header, target)
      at = link && (await this.#follow(card, at, link))
    }
    return at?.id === earlier.id
  }

  /** The last header that two main lines share, and what comes after it on that of `a`, the newest first. */
  async parting(card: Card, a: Signed, b: Signed): Promise<{ base: Signed | undefined; since: Signed[] }> {
    const since: Signed[] = []
    let [ours, theirs]: (Signed | undefined)[] = [a, b]
    for (let steps = 0; ours && theirs && steps < LIMITS.groupBranchLength; steps++) {
      if (ours.id === theirs.id) return { base: ours, since }
      if (ours.header.sequence < theirs.header.sequence) theirs = await this.parent(card, theirs)
      else {
        since.push(ours)
        ours = await this.parent(card, ours)
      }
    }
    return { base: undefined, since }
  }

  /** Numbers only fall along links, so by its turn a header is marked by every tip that leads to it. */
  async unshared(card: Card, tips: Signed[]): Promise<Unshared[]> {
    const every = 2 ** tips.length - 1
    const open = new Map(tips.map((signed, index) => [signed.id, { signed, tips: 1 << index }]))
    const found: Unshared[] = []
    for (
      let steps = 0;
      steps < LIMITS.groupBranchLength && open.values().some((each) => each.tips !== every);
      steps++
    ) {
      const next = [...open.values()].reduce((a, b) =>
        b.signed.header.sequence > a.signed.header.sequence ? b : a,
      )
      open.delete(next.signed.id)
      if (next.tips !== every) found.push(next)
      const { links, merges = [] } = next.signed.header
      for (const link of [...links.slice(0, 1), ...merges]) {
        const signed = await this.#follow(card, next.signed, link)
        if (signed) open.set(signed.id, { signed, tips: next.tips | (open.get(signed.id)?.tips ?? 0) })
      }
    }
    return found
  }

  parent(card: Card, from: Signed): Promise<Signed | undefined> {
    const [link] = from.header.links
    return link ? this.#follow(card, from, link) : Promise.resolve(undefined)
  }

  /** `undefined` for a link that is not what it claims to be. */
  async #follow(card: Card, from: Signed, link: Link): Promise<Signed | undefined> {
    if (link.sequence >= from.header.sequence || link.header.size > LIMITS.groupNodeBytes) return undefined
    const bytes = await this.services.groupTree.fetch(link.header).catch((error: unknown) => {
      if (error instanceof KithError && ['malformed', 'bad-seal'].includes(error.code)) return undefined
      throw error
    })
    const signed = bytes && unlessRefused(() => verifyHeader(card, bytes))
    return signed?.header.sequence === link.sequence ? signed : undefined
  }
}
