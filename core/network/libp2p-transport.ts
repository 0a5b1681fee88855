import type { Connection } from '@libp2p/interface'
import { peerIdFromString } from '@libp2p/peer-id'
import { getOrCreate } from '../base/collections.ts'
import { Emitter } from '../base/events.ts'
import type { AddressBook } from './address-book.ts'
import type { Dialer } from './dialer.ts'
import { findAndConnect, type Search } from './finder.ts'
import { FORWARD_PROTOCOL } from './forwarding/wire.ts'
import type { Peer } from './holders.ts'
import type { Joiner } from './joiner.ts'
import type { KadRouting } from './kad-routing.ts'
import { Links } from './links.ts'
import type { Libp2pNode } from './peer.ts'
import { rangeOf } from './range.ts'
import type { Relays } from './relays.ts'
import type { Transport } from './transport.ts'
import { RECORD_PROTOCOL } from './wire.ts'

interface Parts {
  libp2p: Libp2pNode
  routing: KadRouting
  dialer: Dialer
  joiner: Joiner
  relays: Relays
  book: AddressBook
}

/** Streams of these protocols stay open while idle. Any other stream is a sign of use, such as a relayed circuit. */
const KEPT_OPEN = [RECORD_PROTOCOL.name, FORWARD_PROTOCOL.name]

export function libp2pTransport({ libp2p, routing, dialer, joiner, relays, book }: Parts): Transport {
  const { connections, clock } = dialer
  const [identified, disconnected] = [new Emitter<{ peer: Peer; protocols: string[] }>(), new Emitter<Peer>()]
  libp2p.addEventListener('peer:identify', ({ detail: { peerId, protocols } }) =>
    identified.emit({ peer: String(peerId), protocols }),
  )
  libp2p.addEventListener('peer:disconnect', ({ detail }) => disconnected.emit(String(detail)))
  const ranges = new WeakMap<Connection, string>()
  const search: Search = (peer, found) => routing.find(peer, found)
  // A caller names a peer and never an address, so it cannot have this node dial what is not a Kith node.
  const findWide = async (peer: Peer, bytes: number): Promise<Connection> => {
    const connection = await findAndConnect(dialer, [search], peerIdFromString(peer).toString(), bytes)
    if (connections.kindOf(connection) === 'narrow') throw new Error('the link carries too little')
    return connection
  }
  const isSpare = (connection: Connection): boolean =>
    ['local', 'direct'].includes(connections.kindOf(connection)) &&
    connection.streams.every(({ protocol }) => KEPT_OPEN.includes(protocol)) &&
    !relays.isUsed(connection)
  return {
    ...{ self: String(libp2p.peerId), routing, identified, disconnected },
    improved: connections.improved,
    thinned: connections.thinned,
    records: (onUnasked) =>
      new Links(clock, (peer, bytes) => dialer.connect(peer, bytes), RECORD_PROTOCOL, onUnasked),
    forwarding: (onUnasked) => new Links(clock, findWide, FORWARD_PROTOCOL, onUnasked),
    connect: async (peer) => connections.kindOf(await dialer.connect(peer)) === 'narrow',
    isNarrow: (peer) => connections.kindTo(peer) === 'narrow',
    rangeOf(peer) {
      const [connection] = connections.to(peer)
      return connection ? getOrCreate(ranges, connection, () => rangeOf(connection)) : peer
    },
    joined: () => joiner.settled(),
    canHangUp(peer) {
      const links = connections.to(peer)
      const weDialled = links.some(({ direction }) => direction === 'outbound')
      return weDialled && links.every(isSpare) && !book.alwaysOn().includes(peer)
    },
    hangUp(peer) {
      for (const link of connections.to(peer)) link.close().catch((error: Error) => link.abort(error))
    },
  }
}
