import type { Connection, PeerId } from '@libp2p/interface'
import type { Multiaddr } from '@multiformats/multiaddr'
import { LRUCache } from 'lru-cache'
import { expiring, type Clock } from '../base/clock.ts'
import { MINUTE } from '../base/limits.ts'
import { isPublic, throughRelay, withPeer } from './address.ts'
import type { Connections } from './connections.ts'
import type { Libp2pNode } from './peer.ts'

export const HOP_PROTOCOL = '/libp2p/circuit/relay/0.2.0/hop'
const KITH_RELAYS = 2
const ASK_AGAIN_MS = 2 * MINUTE

type Owner = 'kith' | 'public'

/** The relay transport's own list, which renews each place and drops those that fail. Its version is pinned. */
interface Reservations {
  addRelay(relay: PeerId, type: 'configured'): Promise<unknown>
  hasReservation(relay: PeerId): boolean
}

/**
 * Keeps a node that nobody can dial reachable through nodes that it dialled itself. libp2p's own search for
 * relays walks the DHT without rest when it finds none, which is how most small networks start.
 */
export class Relays {
  readonly #libp2p: Libp2pNode
  readonly #connections: Connections
  readonly #reserved = new Map<Connection, Owner>()
  /** Links to Kith nodes that offer to relay. */
  readonly #offers = new Set<Connection>()
  readonly #asked: LRUCache<string, true>

  constructor(libp2p: Libp2pNode, connections: Connections, clock: Clock) {
    this.#asked = new LRUCache({ max: 1000, ...expiring(clock, ASK_AGAIN_MS) })
    this.#libp2p = libp2p
    this.#connections = connections
    libp2p.addEventListener('connection:close', ({ detail }) => this.#offers.delete(detail))
  }

  /** Built on the address that we dialled, which works even when the relay does not know its own. */
  addresses(): Multiaddr[] {
    return this.#live().map(([{ remoteAddr, remotePeer }, owner]) =>
      throughRelay(withPeer(remoteAddr, String(remotePeer)), String(this.#libp2p.peerId), owner),
    )
  }

  of(owner: Owner): Connection[] {
    return this.#live().flatMap(([connection, each]) => (each === owner ? [connection] : []))
  }

  isUsed(connection: Connection): boolean {
    return this.#reserved.has(connection)
  }

  offered(connection: Connection): void {
    const isOpenPort =
      connection.direction === 'outbound' && this.#connections.kindOf(connection) === 'direct'
    if (isOpenPort && connection.status === 'open') this.#offers.add(connection)
  }

  /** Takes places with Kith nodes until it has enough. Those on a VPN are of no use to others, and count apart. */
  async reserve(): Promise<void> {
    for (const connection of this.#offers) {
      const alike = this.of('kith').filter(
        ({ remoteAddr }) => isPublic(remoteAddr) || !isPublic(connection.remoteAddr),
      )
      const isNew = !this.#reservations().hasReservation(connection.remotePeer)
      if (alike.length >= KITH_RELAYS || !isNew || this.#asked.has(connection.id)) continue
      this.#asked.set(connection.id, true)
      await this.reserveOn(connection, 'kith')
    }
  }

  /** Resolves to false if the relay refuses, as one that is full does. */
  async reserveOn(connection: Connection, owner: Owner): Promise<boolean> {
    try {
      await this.#reservations().addRelay(connection.remotePeer, 'configured')
    } catch {
      return false
    }
    this.#reserved.set(connection, owner)
    return true
  }

  #live(): [Connection, Owner][] {
    for (const connection of this.#reserved.keys()) {
      const isLive =
        connection.status === 'open' && this.#reservations().hasReservation(connection.remotePeer)
      if (!isLive) this.#reserved.delete(connection)
    }
    return [...this.#reserved]
  }

  #reservations(): Reservations {
    const transports = this.#libp2p.services.internals.components.transportManager.getTransports()
    const relaying = transports.find((transport) => 'reservationStore' in transport)
    return (relaying as unknown as { reservationStore: Reservations }).reservationStore
  }
}
