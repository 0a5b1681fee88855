import type { Connection, IdentifyResult } from '@libp2p/interface'
import { peerIdFromString } from '@libp2p/peer-id'
import { getNetConfig, isLoopback, isNetworkAddress } from '@libp2p/utils'
import type { Multiaddr } from '@multiformats/multiaddr'
import { LIMITS, SECOND } from '../base/limits.ts'
import type { Tasks } from '../base/tasks.ts'
import { distinct, has, isPublic, isRelayed, widestFirst, withPeer } from './address.ts'
import type { AddressBook } from './address-book.ts'
import type { Connections } from './connections.ts'
import type { Peer } from './holders.ts'
import { routingTableOf } from './kad.ts'
import { ALWAYS_ON_AGENT, type Libp2pNode } from './peer.ts'
import { DHT_PROTOCOL } from './wire.ts'

/** Kith 0.1.0 does not say when it has found a relay, so it is asked again after this long. */
const ASK_AGAIN_MS = 5 * SECOND

interface Parts {
  libp2p: Libp2pNode
  connections: Connections
  book: AddressBook
  tasks: Tasks
}

const hostOf = (address: Multiaddr): string => (isNetworkAddress(address) ? getNetConfig(address).host : '')

/**
 * Decides which holders belong in the routing table and the address book: those that can be dialled again. The others
 * still hold records for as long as they stay connected.
 */
export class Admission {
  readonly #parts: Parts
  /** For each connected holder, the addresses that are worth passing on. `sure` are those that should work. */
  readonly #holders = new Map<Peer, { addresses: Multiaddr[]; sure: Multiaddr[] }>()
  readonly #askedAgain = new WeakSet<Connection>()

  constructor(parts: Parts) {
    this.#parts = parts
    parts.libp2p.addEventListener('peer:disconnect', ({ detail }) => {
      const holder = this.#holders.get(String(detail))
      this.#holders.delete(String(detail))
      // A laptop that has left is probably asleep, and whoever we sent after it would wait for nothing.
      if (holder?.sure.every(isRelayed)) this.#remove(String(detail))
    })
  }

  /** What a connected holder last said, less what is of no use to others. */
  addressesOf(peer: Peer): Multiaddr[] {
    return this.#holders.get(peer)?.addresses ?? []
  }

  /** Whether a connected peer may have a place in the table. */
  admits(peer: Peer): boolean {
    const holder = this.#holders.get(peer)
    // Until it has said where it listens, all that we know is whether we could dial it.
    if (!holder) return this.#parts.connections.to(peer).some(({ direction }) => direction === 'outbound')
    return holder.sure.length > 0
  }

  /** Whether a peer shares a private network with us, and so may be told private addresses. */
  isNeighbour(peer: Peer): boolean {
    return this.#sockets(peer).some(({ remoteAddr }) => !isPublic(remoteAddr))
  }

  /** A holder has said where it listens. */
  async consider({
    peerId,
    protocols,
    listenAddrs,
    connection,
    agentVersion,
  }: IdentifyResult): Promise<void> {
    const { libp2p, connections, book, tasks } = this.#parts
    const peer = String(peerId)
    if (connections.to(peer).length === 0) return
    const sockets = this.#sockets(peer)
    const dialled = sockets.flatMap(({ direction, remoteAddr }) =>
      direction === 'outbound' ? [remoteAddr] : [],
    )
    // Its private addresses mean something here only if it called from one of them, and not from a router's.
    const isBeside = sockets.some(
      ({ remoteAddr }) => !isPublic(remoteAddr) && listenAddrs.map(hostOf).includes(hostOf(remoteAddr)),
    )
    const stated = listenAddrs.filter((address) =>
      isLoopback(address)
        ? sockets.some(({ remoteAddr }) => isLoopback(remoteAddr))
        : isBeside || isPublic(address) || isRelayed(address),
    )
    const all = [...dialled.filter(isPublic), ...widestFirst([...dialled, ...stated])]
    const addresses = distinct(all.map((address) => withPeer(address, peer))).slice(0, LIMITS.addresses)
    // Most routers keep IPv6 closed, so such an address counts only once we have dialled it.
    const sure = [
      ...dialled,
      ...stated.filter((each) => isRelayed(each) || !isPublic(each) || !has(each, 'ip6')),
    ]
    this.#holders.set(peer, { addresses, sure })
    book.remember(addresses.map(String), 'met')
    const isOpenPort = connection.direction === 'outbound' && connections.kindOf(connection) === 'direct'
    // A friend's laptop may have an open port too, but its address is not ours to pass on to all our friends.
    if (isOpenPort && agentVersion === ALWAYS_ON_AGENT) book.adopt(peer, { chose: false })

    const textOf = (list: Multiaddr[]): string => list.map((each) => String(withPeer(each, peer))).join()
    if (textOf(addresses) !== textOf(listenAddrs))
      await libp2p.peerStore.patch(peerId, { multiaddrs: addresses })
    if (sure.length > 0 && protocols.includes(DHT_PROTOCOL)) {
      // A full bucket may refuse it, which costs nothing while it is connected.
      return routingTableOf(libp2p.services.dht)
        .add(peerId)
        .catch(() => undefined)
    }
    this.#remove(peer)
    if (this.#askedAgain.has(connection)) return
    this.#askedAgain.add(connection)
    tasks.later('asking where a peer listens', ASK_AGAIN_MS, async () => {
      if (!this.admits(peer)) await libp2p.services.identify.identify(connection).catch(() => undefined)
    })
  }

  #sockets(peer: Peer): Connection[] {
    const { connections } = this.#parts
    return connections.to(peer).filter((each) => ['local', 'direct'].includes(connections.kindOf(each)))
  }

  #remove(peer: Peer): void {
    routingTableOf(this.#parts.libp2p.services.dht)
      .remove(peerIdFromString(peer))
      .catch(() => undefined)
  }
}
