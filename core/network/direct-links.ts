import type { Multiaddr } from '@multiformats/multiaddr'
import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { Backoff } from '../base/backoff.ts'
import type { Clock } from '../base/clock.ts'
import { getOrCreate } from '../base/collections.ts'
import { HOUR, LIMITS, SECOND } from '../base/limits.ts'
import { isPublic, isRelayed } from './address.ts'
import { isOverRelay } from './connections.ts'
import type { Dialer } from './dialer.ts'
import type { Peer } from './holders.ts'
import type { Puncher } from './punching.ts'

/** An open port gives the better link, so it gets this long before a punch is tried beside it. */
const OPEN_PORT_MS = 1.5 * SECOND
/** Longer than a punch takes to fail, so that two are never under way between the same pair. */
const FIRST_RETRY_MS = 30 * SECOND
const PUNCHES_AT_ONCE = 8

/** Replaces relayed links with direct ones, wherever the two routers allow it. */
export class DirectLinks {
  readonly #dialer: Dialer
  readonly #puncher: Puncher
  readonly #clock: Clock
  readonly #tries = new LRUCache<Peer, Backoff>({ max: LIMITS.connections })
  readonly #punches = pLimit(PUNCHES_AT_ONCE)

  constructor(dialer: Dialer, puncher: Puncher, clock: Clock) {
    this.#dialer = dialer
    this.#puncher = puncher
    this.#clock = clock
    dialer.connections.improved.on((peer) => this.#tries.delete(peer))
  }

  /** A peer has said where it listens. The side that dialled punches first, and the other only if that fails. */
  async greeted(peer: Peer, listening: Multiaddr[], weDialled: boolean): Promise<void> {
    if (!this.#isRelayed(peer)) return
    const isOurTurn = this.#backoff(peer).take() && weDialled
    const ports = listening.filter((address) => isPublic(address) && !isRelayed(address))
    await this.#clock.atMost(OPEN_PORT_MS, Promise.allSettled([this.#dialer.dial(peer, ports)]))
    if (isOurTurn) await this.#punch(peer)
  }

  /** Tries again, ever more seldom. */
  async retry(peer: Peer): Promise<void> {
    if (this.#isRelayed(peer) && this.#backoff(peer).take()) await this.#punch(peer)
  }

  /** What failed behind one router may work behind another. */
  forget(peer?: Peer): void {
    if (peer) this.#tries.delete(peer)
    else this.#tries.clear()
  }

  #punch(peer: Peer): Promise<void> {
    const { connections } = this.#dialer
    return this.#punches(async () => {
      const punched = connections.peers().filter((other) => connections.kindTo(other) === 'punched')
      if (!this.#isRelayed(peer) || punched.length >= LIMITS.punchedLinks) return
      // About a third of all pairs of routers cannot be punched. The relayed link stays, and `doctor` tells of it.
      await this.#puncher.punch(peer).catch(() => undefined)
    })
  }

  #isRelayed(peer: Peer): boolean {
    return isOverRelay(this.#dialer.connections.kindTo(peer))
  }

  #backoff(peer: Peer): Backoff {
    return getOrCreate(this.#tries, peer, () => new Backoff(this.#clock, FIRST_RETRY_MS, HOUR))
  }
}
