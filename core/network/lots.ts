import { randomInt } from 'node:crypto'
import { getOrCreate } from '../base/collections.ts'
import { LIMITS } from '../base/limits.ts'
import type { Peer } from './holders.ts'

/** A random order of peers that none of them can choose or foresee. It lasts, so requests keep to few connections. */
export class Lots {
  readonly #lots = new Map<Peer, number>()

  order(peers: Peer[]): Peer[] {
    if (this.#lots.size > 2 * LIMITS.restingPeers) this.#lots.clear()
    return peers
      .map((peer) => ({ peer, lot: getOrCreate(this.#lots, peer, () => randomInt(2 ** 40)) }))
      .sort((a, b) => a.lot - b.lot)
      .map(({ peer }) => peer)
  }
}
