/**
 * What an address says by itself. A device has four kinds:
 *
 *   /ip4/192.168.1.5/tcp/4001/p2p/DEVICE      on a private network
 *   /dns4/example.org/tcp/4001/p2p/DEVICE     public
 *   RELAY/p2p-circuit/p2p/DEVICE              through a Kith node
 *   RELAY/p2p-circuit/webrtc/p2p/DEVICE       through a relay of the public network
 *
 * The last is told apart so that only those who have agreed to that network dial it. Kith 0.1.0 cannot.
 */
import { isLoopback, isNetworkAddress, isPrivate } from '@libp2p/utils'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import type { Peer } from './holders.ts'

export function has(address: Multiaddr, protocol: string): boolean {
  return address.getComponents().some(({ name }) => name === protocol)
}

/** Takes a whole address, or a peer key by itself. */
export function peerOf(address: string): Peer {
  return address.slice(address.lastIndexOf('/') + 1)
}

export function withPeer(address: Multiaddr, peer: Peer): Multiaddr {
  return address.getComponents().at(-1)?.name === 'p2p' ? address : address.encapsulate(`/p2p/${peer}`)
}

export function isRelayed(address: Multiaddr): boolean {
  return has(address, 'p2p-circuit')
}

export function usesPublicRelay(address: Multiaddr): boolean {
  return String(address).includes('/p2p-circuit/webrtc')
}

/** The far end of a WebRTC link, which has no IP address. A circuit over such a link does not count. */
export function isPunched(address: Multiaddr): boolean {
  return has(address, 'webrtc') && !isRelayed(address)
}

export function relayOf(address: Multiaddr): Multiaddr {
  return address.decapsulate('/p2p-circuit')
}

export function throughRelay(relay: Multiaddr, peer: Peer, owner: 'kith' | 'public'): Multiaddr {
  return multiaddr(`${String(relay)}/p2p-circuit${owner === 'public' ? '/webrtc' : ''}/p2p/${peer}`)
}

/** Whether it means the same from every network. For a relayed address, that depends on the relay. */
export function isPublic(address: Multiaddr): boolean {
  return isNetworkAddress(address) && !isPrivate(address)
}

/** The order in which to give addresses to someone who may be anywhere. */
export function widestFirst(addresses: Multiaddr[]): Multiaddr[] {
  const rank = (address: Multiaddr): number => {
    if (!isPublic(address)) return isLoopback(address) ? 6 : isRelayed(address) ? 4 : 5
    if (isRelayed(address)) return usesPublicRelay(address) ? 2 : 1
    // Most routers let nobody in over IPv6, and many people have none.
    return has(address, 'ip6') ? 3 : 0
  }
  return addresses.toSorted((a, b) => rank(a) - rank(b))
}

/** The order in which to dial: the best link that might work comes first. */
export function nearestFirst(addresses: Multiaddr[]): Multiaddr[] {
  const rank = (address: Multiaddr): number =>
    usesPublicRelay(address) ? 3 : isRelayed(address) ? 2 : Number(isPublic(address))
  return addresses.toSorted((a, b) => rank(a) - rank(b))
}

export function distinct(addresses: Multiaddr[]): Multiaddr[] {
  return [...new Map(addresses.map((address) => [String(address), address])).values()]
}
