/**
 * Kademlia's look-up. kad-dht's own starts from its table alone, and asks twenty peers there however far they are, so
 * it costs three times the requests. This one starts from all that the node knows.
 */
import { LIMITS } from '../base/limits.ts'
import type { Peer } from './holders.ts'
import { Positions } from './positions.ts'

const AT_ONCE = 6

export interface Question {
  target: number
  self: Peer
  start: Peer[]
  /** Resolves to the peers that `peer` names, or to `undefined` if it does not answer. */
  ask: (peer: Peer) => Promise<Peer[] | undefined>
  /** Ends the look-up early. */
  isDone: () => boolean
}

export interface Walk {
  /** All who answered or were named, living or not. */
  named: Set<Peer>
  /** The length of the chain of referrals that ended at the closest peer. */
  hops: number
  requests: number
}

/** Asks ever closer peers, until the closest that anyone has named have all answered. */
export async function lookUp({ target, self, start, ask, isDone }: Question): Promise<Walk> {
  const [candidates, named, asked, answered] = [
    new Positions(),
    new Set<Peer>(),
    new Set<Peer>(),
    new Set<Peer>(),
  ]
  const depths = new Map<Peer, number>()
  const consider = (peer: Peer, depth: number): void => {
    if (peer === self || depths.has(peer)) return
    depths.set(peer, depth)
    candidates.add(peer)
  }
  let [running, wake] = [0, (): void => undefined]
  const visit = async (peer: Peer): Promise<void> => {
    asked.add(peer)
    running++
    const closer = await ask(peer)
    running--
    if (closer) answered.add(peer)
    else candidates.delete(peer)
    // The reply may also name the very peer that was looked for.
    for (const each of closer ? [peer, ...closer.slice(0, LIMITS.holders + 2)] : []) {
      named.add(each)
      consider(each, (depths.get(peer) as number) + 1)
    }
    wake()
  }
  for (const peer of start) consider(peer, 1)
  for (;;) {
    const closest = candidates.closest(target, LIMITS.holders)
    if (isDone() || closest.every((peer) => answered.has(peer)))
      return { named, hops: depths.get(closest[0] ?? '') ?? 0, requests: asked.size }
    for (const peer of closest) if (running < AT_ONCE && !asked.has(peer)) void visit(peer)
    await new Promise<void>((resolve) => (wake = resolve))
  }
}
