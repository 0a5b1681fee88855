/** What happens when another node connects, or says that its addresses have changed. */
import type { IdentifyResult } from '@libp2p/interface'
import { LIMITS, SECOND } from '../base/limits.ts'
import type { Tasks } from '../base/tasks.ts'
import { inTurn } from '../base/turns.ts'
import { isRelayed } from './address.ts'
import type { Network } from './network.ts'
import { HOP_PROTOCOL } from './relays.ts'
import { RECORD_PROTOCOL } from './wire.ts'

export function greetPeers(network: Network, tasks: Tasks): void {
  const { libp2p, connections, dialer, routing, admission, relays, reach, access, joiner, directLinks } =
    network

  libp2p.addEventListener('connection:open', ({ detail: connection }) => {
    if (access.isPublicNode(connection)) return
    libp2p.services.identify.identify(connection).catch((error: Error) => {
      // This is how a punch that failed shows itself.
      if (!connections.to(String(connection.remotePeer)).includes(connection)) connection.abort(error)
    })
  })

  const reserve = tasks.debounced('finding a relay', SECOND / 10, () => network.findRelays())
  const identified = (result: IdentifyResult): void => {
    const { peerId, protocols, listenAddrs, connection } = result
    if (access.isPublicNode(connection)) return
    connections.trust(connection)
    reach.observe(result)
    if (!protocols.includes(RECORD_PROTOCOL.name)) return
    routing.connected(String(peerId))
    tasks.run('remembering a peer', () => inTurn(() => admission.consider(result)))
    if (!directLinks) return
    const weDialled = connection.direction === 'outbound'
    tasks.run('going direct', () => directLinks.greeted(String(peerId), listenAddrs, weDialled))
    if (!protocols.includes(HOP_PROTOCOL)) return
    relays.offered(connection)
    reserve()
  }
  libp2p.addEventListener('peer:identify', ({ detail }) => identified(detail))
  libp2p.addEventListener('peer:disconnect', ({ detail }) => directLinks?.forget(String(detail)))
  reach.changed.on(() => tasks.run('telling peers our addresses', () => libp2p.services.push?.push()))

  libp2p.services.lan?.addEventListener('peer', ({ detail: { id, multiaddrs } }) => {
    const peer = String(id)
    if (peer === network.self || connections.kindTo(peer) === 'local' || admission.isNeighbour(peer)) return
    const addresses = multiaddrs.filter((address) => !isRelayed(address)).slice(0, LIMITS.addresses)
    tasks.run('greeting a neighbour', async () => {
      // It may be connected already, by way of the internet.
      await dialer.dial(peer, addresses).catch(() => undefined)
      await joiner.join(addresses.map((address) => `${String(address)}/p2p/${peer}`))
    })
  })
}
