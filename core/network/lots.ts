import { LRUCache } from 'lru-cache'
import { randomInt } from 'node:crypto'
import { getOrCreate } from '../base/collections.ts'
import { LIMITS } from '../base/limits.ts'
import type { Peer } from './holders.ts'

/** A random order of peers that none of them can choose or foresee. It lasts, so requests keep to few connections. */
export class Lots {
  readonly #lots = new LRUCache<Peer, number>({ max: 4 * LIMITS.connections })

  order(peers: Peer[]): Peer[] {
    const lotOf = (peer: Peer): number => getOrCreate(this.#lots, peer, () => randomInt(2 ** 40))
    return peers.toSorted((a, b) => lotOf(a) - lotOf(b))
  }
}
