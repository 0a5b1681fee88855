import type { PeerInfo } from '@libp2p/interface'
import { peerIdFromString } from '@libp2p/peer-id'
import type { Multiaddr } from '@multiformats/multiaddr'
import type { Clock } from '../base/clock.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import type { Peer } from './holders.ts'
import { findNode, routingTableOf } from './kad.ts'
import type { Libp2pNode } from './peer.ts'
import { Routing } from './routing.ts'

/** A reply has a bucket's worth of peers, and may also name its sender and the very peer that was looked for. */
const MOST_NAMED = { peers: LIMITS.holders + 2, addresses: 32 }

/** Routing over libp2p: kad-dht keeps the table and carries the questions, and the peer store keeps the addresses. */
export class KadRouting extends Routing {
  readonly #libp2p: Libp2pNode
  readonly #named = new Emitter<PeerInfo>()

  constructor(libp2p: Libp2pNode, clock: Clock, holds: boolean) {
    super(String(libp2p.peerId), (...question) => this.#ask(...question), clock, holds)
    this.#libp2p = libp2p
    const table = routingTableOf(libp2p.services.dht)
    table.addEventListener('peer:add', ({ detail }) => this.addToTable(String(detail)))
    table.addEventListener('peer:remove', ({ detail }) => this.removeFromTable(String(detail)))
    libp2p.addEventListener('peer:disconnect', ({ detail }) => this.disconnected(String(detail)))
    this.failed.on((peer) => void table.remove(peerIdFromString(peer)).catch(() => undefined))
  }

  /** The peer may have left again while it was showing that it is a holder. */
  override connected(peer: Peer): void {
    if (!this.isConnected(peer) && this.#libp2p.getConnections(peerIdFromString(peer)).length > 0)
      super.connected(peer)
  }

  /** Asks the network where one peer is. */
  async find(peer: Peer, found: (addresses: Multiaddr[]) => void): Promise<void> {
    const stop = this.#named.on(({ id, multiaddrs }) => String(id) === peer && found(multiaddrs))
    await this.seek(peer)
    stop()
  }

  /** libp2p is told to forget no address by itself, as it would also forget those of peers that are connected. */
  async forgetStrangers(): Promise<void> {
    for (const { id } of await this.#libp2p.peerStore.all()) {
      if (!this.knows(String(id)) && this.#libp2p.getConnections(id).length === 0)
        await this.#libp2p.peerStore.delete(id)
    }
  }

  async #ask(peer: Peer, key: Uint8Array, signal: AbortSignal): Promise<Peer[]> {
    const { services, peerId } = this.#libp2p
    const closer = await findNode(services.dht, peerIdFromString(peer), key, signal)
    this.connected(peer)
    const others = closer
      .slice(0, MOST_NAMED.peers)
      .filter(({ id, multiaddrs }) => id.type === 'Ed25519' && !id.equals(peerId) && multiaddrs.length > 0)
      .map(({ id, multiaddrs }) => ({ id, multiaddrs: multiaddrs.slice(0, MOST_NAMED.addresses) }))
    for (const info of others) {
      // A connected peer says where it is by itself.
      if (!this.isConnected(String(info.id))) await this.#note(info)
      this.#named.emit(info)
    }
    return others.map(({ id }) => String(id))
  }

  /** Each reply of a look-up names much the same peers, and a write to the peer store is costly. */
  async #note({ id, multiaddrs }: PeerInfo): Promise<void> {
    const { peerStore } = this.#libp2p
    const stored = await peerStore.getInfo(id).catch(() => undefined)
    if (!multiaddrs.every((address) => stored?.multiaddrs.some((each) => each.equals(address))))
      await peerStore.merge(id, { multiaddrs })
  }
}
