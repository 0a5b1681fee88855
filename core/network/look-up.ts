/**
 * Kademlia's look-up. kad-dht's own starts from its table alone, and asks twenty peers there however far they are, so
 * it costs three times the requests. This one starts from all that the node knows.
 */
import { LIMITS } from '../base/limits.ts'
import type { Peer } from './holders.ts'
import { positionOfPeer } from './positions.ts'

export interface Question {
  target: number
  self: Peer
  start: Peer[]
  /** Resolves to the peers that `peer` names, or to `undefined` if it does not answer. */
  ask: (peer: Peer) => Promise<Peer[] | undefined>
  atOnce: number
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

interface Candidate {
  peer: Peer
  distance: number
  /** How many referrals led to it. */
  depth: number
  state: 'named' | 'asked' | 'answered'
}

/** Asks ever closer peers, until the closest that anyone has named have all answered. */
export async function lookUp({ target, self, start, ask, atOnce, isDone }: Question): Promise<Walk> {
  const [seen, named] = [new Set([self]), new Set<Peer>()]
  /** The closest first. */
  const candidates: Candidate[] = []
  const consider = (peer: Peer, depth: number): void => {
    if (seen.has(peer)) return
    seen.add(peer)
    const distance = (positionOfPeer(peer) ^ target) >>> 0
    const place = candidates.findLastIndex((other) => other.distance <= distance) + 1
    candidates.splice(place, 0, { peer, distance, depth, state: 'named' })
  }
  let [requests, running, wake] = [0, 0, (): void => undefined]
  const visit = async (candidate: Candidate): Promise<void> => {
    candidate.state = 'asked'
    requests++
    running++
    const closer = await ask(candidate.peer)
    running--
    if (closer) candidate.state = 'answered'
    else candidates.splice(candidates.indexOf(candidate), 1)
    // The reply may also name the very peer that was looked for.
    for (const each of closer ? [candidate.peer, ...closer.slice(0, LIMITS.holders + 2)] : []) {
      named.add(each)
      consider(each, candidate.depth + 1)
    }
    wake()
  }
  for (const peer of start) consider(peer, 1)
  for (;;) {
    const closest = candidates.slice(0, LIMITS.holders)
    if (isDone() || closest.every(({ state }) => state === 'answered'))
      return { named, hops: closest[0]?.depth ?? 0, requests }
    for (const each of closest) if (running < atOnce && each.state === 'named') void visit(each)
    await new Promise<void>((resolve) => (wake = resolve))
  }
}
