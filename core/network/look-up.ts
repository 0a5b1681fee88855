/**
 * Kademlia's look-up. kad-dht's own starts from its table alone, and asks twenty peers there however far they are, so
 * it costs three times the requests. This one starts from all that the node knows.
 */
import type { Clock } from '../base/clock.ts'
import { LIMITS, SECOND } from '../base/limits.ts'
import type { Peer } from './holders.ts'
import { positionOfPeer } from './positions.ts'

/** A dial to a sleeping laptop takes many seconds to fail, so after this long the look-up goes on without it. */
const LATE_MS = SECOND
/** With fewer answers than this, the late ones may be all that there is, and are waited for. */
const ENOUGH_ANSWERS = LIMITS.holders / 2

export interface Question {
  clock: Clock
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
  state: 'named' | 'asked' | 'late' | 'answered' | 'failed'
}

/** Asks ever closer peers, until the closest that anyone has named have all answered. */
export async function lookUp({ clock, target, self, start, ask, atOnce, isDone }: Question): Promise<Walk> {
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
  const counts = { named: 0, asked: 0, late: 0, answered: 0, failed: 0 }
  let wake = (): void => undefined
  const move = (candidate: Candidate, state: Candidate['state']): void => {
    counts[candidate.state]--
    counts[(candidate.state = state)]++
    wake()
  }
  const visit = async (candidate: Candidate): Promise<void> => {
    move(candidate, 'asked')
    const cancel = clock.after(LATE_MS, () => move(candidate, 'late'), { awaited: true })
    const closer = await ask(candidate.peer)
    cancel()
    for (const each of closer ? [candidate.peer, ...closer] : []) {
      named.add(each)
      consider(each, candidate.depth + 1)
    }
    move(candidate, closer ? 'answered' : 'failed')
  }
  for (const peer of start) consider(peer, 1)
  for (;;) {
    const { asked, late, answered, failed } = counts
    // Where many are asleep, more must be asked, and more at once, for as many to answer.
    const extra = Math.min(late + failed, LIMITS.holders)
    const hopeful: Candidate[] = []
    for (const each of candidates) {
      if (each.state !== 'late' && each.state !== 'failed' && hopeful.push(each) === LIMITS.holders + extra)
        break
    }
    const isPatient = late > 0 && answered < ENOUGH_ANSWERS
    const isSettled = hopeful.every(({ state }, rank) => state === 'answered' || rank >= LIMITS.holders)
    if (isDone() || (isSettled && !isPatient))
      return { named, hops: hopeful[0]?.depth ?? 0, requests: asked + late + answered + failed }
    for (const each of hopeful) if (counts.asked < atOnce + extra && each.state === 'named') void visit(each)
    await new Promise<void>((resolve) => (wake = resolve))
  }
}
