/** Everything that we use of kad-dht beyond its public types. Its version is pinned, and kad.test.ts checks these. */
import type { Connection, Libp2p, PeerId, PeerInfo, Stream, TypedEventTarget } from '@libp2p/interface'
import { MessageType, type KadDHT, type QueryEvent } from '@libp2p/kad-dht'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { LRUCache } from 'lru-cache'
import { isPublic } from './address.ts'
import type { Peer } from './holders.ts'
import { DHT_PROTOCOL } from './wire.ts'

export interface RoutingTable extends TypedEventTarget<{
  'peer:add': CustomEvent<PeerId>
  'peer:remove': CustomEvent<PeerId>
}> {
  add(peer: PeerId, options?: { signal?: AbortSignal }): Promise<void>
  remove(peer: PeerId): Promise<void>
  closestPeers(position: Uint8Array, options: { count: number }): PeerId[]
}

interface Handler {
  handle(asker: PeerId, message: unknown): Promise<{ closer: { multiaddrs: Uint8Array[] }[] }>
}

interface Internals {
  routingTable: RoutingTable & { pingContact(contact: { peerId: PeerId }): Promise<boolean> }
  routingTableRefresh: unknown
  querySelf: unknown
  queryManager: { connectionManager: unknown }
  network: {
    components: unknown
    safeDispatchEvent(type: string, init: { detail: PeerInfo }): boolean
    sendRequest(to: PeerId, message: object, options: { signal: AbortSignal }): AsyncIterable<QueryEvent>
  }
  rpc: {
    handlers: { FIND_NODE: Handler } & Record<string, unknown>
    onIncomingStream(stream: Stream, connection: Connection): Promise<void>
  }
}

interface Dialling {
  canDial(address: Multiaddr): boolean
  connect(peer: Peer): Promise<Connection>
}

export function routingTableOf(dht: KadDHT): RoutingTable {
  return (dht as unknown as Internals).routingTable
}

/**
 * Leaves kad-dht its table and FIND_NODE. It would keep anyone's values and provider records in memory with no quota,
 * dial every peer that a reply names, and walk the network for each bucket every few minutes.
 */
export function onlyRoute(dht: KadDHT): void {
  const internals = dht as unknown as Internals
  delete internals.rpc.handlers.PUT_VALUE
  delete internals.rpc.handlers.ADD_PROVIDER
  internals.routingTableRefresh = undefined
  internals.querySelf = undefined
  internals.network.safeDispatchEvent = () => true
}

/** Asks one peer whom it knows near `key`. */
export async function findNode(
  dht: KadDHT,
  peer: PeerId,
  key: Uint8Array,
  signal: AbortSignal,
): Promise<PeerInfo[]> {
  const { network } = dht as unknown as Internals
  for await (const event of network.sendRequest(peer, { type: MessageType.FIND_NODE, key }, { signal })) {
    if (event.name === 'PEER_RESPONSE') return event.closer
    if (event.name === 'QUERY_ERROR') throw event.error
  }
  throw new Error('the node is stopping')
}

/** kad-dht's own dials give up on a peer behind a relay, and know nothing of what the person has agreed to. */
export function dialThrough(dht: KadDHT, dialling: Dialling): void {
  const { network, queryManager } = dht as unknown as Internals
  const connectionManager = {
    isDialable: (addresses: Multiaddr[]) => addresses.some((address) => dialling.canDial(address)),
    async openStream(peer: PeerId, protocol: string, { signal }: { signal: AbortSignal }): Promise<Stream> {
      const connection = await dialling.connect(peer.toString())
      return connection.newStream(protocol, { signal, runOnLimitedConnection: true })
    },
  }
  network.components = { connectionManager }
  queryManager.connectionManager = connectionManager
}

/** Call it once the node has started, which is when kad-dht registers itself for direct connections only. */
export function answerOverRelays(libp2p: Libp2p, dht: KadDHT): Promise<void> {
  const { rpc } = dht as unknown as Internals
  return libp2p.handle(DHT_PROTOCOL, rpc.onIncomingStream.bind(rpc), {
    force: true,
    runOnLimitedConnection: true,
  })
}

/** Replaces the ping by which a peer earns and keeps its place in the table. */
export function admitBy(dht: KadDHT, admits: (peer: Peer) => Promise<boolean>): void {
  ;(dht as unknown as Internals).routingTable.pingContact = ({ peerId }) => admits(peerId.toString())
}

/** Private addresses go only to those for whom they can mean the same. */
export function keepPrivateAddresses(dht: KadDHT, isNeighbour: (peer: Peer) => boolean): void {
  const handler = (dht as unknown as Internals).rpc.handlers.FIND_NODE
  const handle = handler.handle.bind(handler)
  handler.handle = async (asker, message) => {
    const reply = await handle(asker, message)
    if (isNeighbour(asker.toString())) return reply
    for (const peer of reply.closer)
      peer.multiaddrs = peer.multiaddrs.filter((each) => isPublic(multiaddr(each)))
    return { ...reply, closer: reply.closer.filter(({ multiaddrs }) => multiaddrs.length > 0) }
  }
}

/** For a short visit to another DHT: it dials only those that a query asks, and never walks to fill its table. */
export function makeVisitor(dht: KadDHT, named: (peer: PeerInfo) => void): void {
  const internals = dht as unknown as Internals
  internals.routingTableRefresh = undefined
  internals.network.safeDispatchEvent = (type, { detail }) => {
    if (type === 'peer') named(detail)
    return true
  }
  admitBy(dht, () => Promise.resolve(true))
}

/** kad-dht reads twenty peers from the peer store for each answer, and they seldom change. */
export function spareRepeats(libp2p: Libp2p): void {
  const { peerStore } = libp2p
  const [read, known] = [peerStore.getInfo.bind(peerStore), new LRUCache<string, PeerInfo>({ max: 2000 })]
  libp2p.addEventListener('peer:update', ({ detail }) => known.delete(detail.peer.id.toString()))
  peerStore.getInfo = async (peer, options) => {
    const info = known.get(peer.toString()) ?? (await read(peer, options))
    known.set(peer.toString(), info)
    return { ...info }
  }
}
