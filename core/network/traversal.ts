/** The libp2p modules that get past home routers. A node on loopback needs none, and does not load this file. */
import {
  circuitRelayServer,
  circuitRelayTransport,
  type CircuitRelayTransportComponents,
} from '@libp2p/circuit-relay-v2'
import type { Transport } from '@libp2p/interface'
import { mdns } from '@libp2p/mdns'
import { LIMITS, SECOND } from '../base/limits.ts'
import { withParts } from './peer.ts'

const { circuits, reservations, bytes, durationMs } = LIMITS.relay

const transport = circuitRelayTransport({
  maxInboundStopStreams: circuits,
  reservationCompletionTimeout: 20 * SECOND,
  // Whenever one reservation completes, the transport drops those that are queued. So none may have to queue.
  reservationConcurrency: 16,
  // We choose our relays, so the transport is told that it has seen every one before.
  discoveryFilter: { has: () => true, add: () => undefined, remove: () => undefined },
})

/** Called through any node at all, the transport would by itself take a place there, and listen on it. */
export function relayTransport(components: CircuitRelayTransportComponents): Transport {
  return transport(withParts(components, { transportManager: { listen: () => Promise.resolve() } }))
}

export const relayServer = circuitRelayServer({
  // The defaults, 128 KiB and two minutes, would cut off a single photo.
  reservations: {
    maxReservations: reservations,
    defaultDataLimit: BigInt(bytes),
    defaultDurationLimit: durationMs,
  },
  maxInboundHopStreams: circuits,
  maxOutboundHopStreams: circuits,
  maxOutboundStopStreams: circuits,
})

/** Finds the Kith nodes of this local network. */
export const lanDiscovery = mdns({ serviceTag: '_kith._udp.local', interval: 20 * SECOND })
