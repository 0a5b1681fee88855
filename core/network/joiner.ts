import type { Multiaddr } from '@multiformats/multiaddr'
import type { Clock } from '../base/clock.ts'
import { LIMITS, SECOND } from '../base/limits.ts'
import { Tasks } from '../base/tasks.ts'
import type { AddressBook } from './address-book.ts'
import { isRelayed, peerOf, usesPublicRelay } from './address.ts'
import type { Dialer } from './dialer.ts'
import type { Peer } from './holders.ts'
import { routingTableOf } from './kad.ts'
import type { Libp2pNode } from './peer.ts'
import type { Routing } from './routing.ts'

const TABLE_MS = 12 * SECOND
/** Once one peer has answered, how long the others get, and then the look-up of our neighbours. */
const GRACE_MS = 500
const NEIGHBOURS_MS = 5 * SECOND
export const DIALS_AT_ONCE = 24

interface Parts {
  libp2p: Libp2pNode
  routing: Routing
  dialer: Dialer
  book: AddressBook
  clock: Clock
  greet: (peer: Peer) => Promise<unknown>
}

interface Options {
  /** Those of the addresses that the person gave, as nodes to rely on. */
  chosen?: string[]
  /** Leave out the relays of the public network, which are not to be asked every few seconds. */
  sparing?: boolean
}

/** Gets a node into the network, from addresses that it is given or remembers. */
export class Joiner {
  readonly #parts: Parts
  readonly #underWay: Tasks

  constructor(parts: Parts) {
    this.#parts = parts
    this.#underWay = new Tasks(parts.clock, () => undefined)
  }

  /** Resolves when no dial or look-up of joining is under way. */
  settled(): Promise<void> {
    return this.#underWay.idle()
  }

  /** Dials `addresses` and then finds our neighbours. Resolves to whether any of them answered. */
  join(addresses: string[], options: Options = {}): Promise<boolean> {
    return this.#underWay.track(this.#join(addresses, options))
  }

  async #join(addresses: string[], { chosen = [], sparing = false }: Options): Promise<boolean> {
    const { routing, book, clock } = this.#parts
    const before = routing.connectedCount
    const usable = book.usable(addresses).filter((address) => !(sparing && usesPublicRelay(address)))
    const dials = [...Map.groupBy(usable, (address) => peerOf(String(address)))].map(async ([peer, ways]) => {
      await this.#underWay.track(this.#dial(peer, ways))
      if (chosen.some((each) => peerOf(each) === peer) && !ways.every(isRelayed))
        book.adopt(peer, { chose: true })
    })
    try {
      await Promise.any(dials)
    } catch {
      return false
    }
    await clock.atMost(GRACE_MS, Promise.allSettled(dials))
    // With many peers already, one more says little about who our neighbours are.
    if (before === 0 || (before < 2 * LIMITS.holders && routing.connectedCount > before))
      await clock.atMost(NEIGHBOURS_MS, routing.lookAround())
    return true
  }

  /** Tries the most recent peers and the always-on ones first, and the others only when none of those answers. */
  async rejoin(options: Options = {}): Promise<void> {
    const { book } = this.#parts
    const known = book.all()
    const peers = [...new Set([...book.alwaysOn(), ...known.keys()])].map((peer) => known.get(peer) ?? [])
    if (!(await this.join(peers.slice(0, DIALS_AT_ONCE).flat(), options)))
      await this.join(peers.slice(DIALS_AT_ONCE).flat(), { ...options, sparing: true })
  }

  async #dial(peer: Peer, ways: Multiaddr[]): Promise<void> {
    const { libp2p, routing, dialer, greet, clock } = this.#parts
    const { remotePeer } = dialer.connections.best(peer) ?? (await dialer.dial(peer, ways))
    // An empty request shows that this is a holder, and opens the stream that we will keep.
    await greet(peer)
    routing.connected(peer)
    // It has answered, whatever becomes of the pings that a place in the table may take.
    await routingTableOf(libp2p.services.dht)
      .add(remotePeer, { signal: clock.timeout(TABLE_MS) })
      .catch(() => undefined)
  }
}
