/** The addresses that go into an invite or a recovery kit, and what can truthfully be said of them. */
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { LIMITS, SECOND } from '../base/limits.ts'
import { isPublic, isRelayed, peerOf, relayOf, usesPublicRelay } from './address.ts'
import type { Network } from './network.ts'
import type { Place } from './place.ts'
import type { InviteReach } from './views.ts'

const OTHERS = 3
/** How long an invite waits for a node that has just started to find its ways in. */
const SETTLING_MS = 10 * SECOND

/** One address each of other nodes, those that are connected first. Private ones only if there are no others. */
export function introductions({ book, routing }: Place, most: number): string[] {
  const best = [...book.all().values()].flatMap(([first]) => first ?? [])
  const outward = best.filter((address) => isPublic(multiaddr(address)))
  const rank = (address: string): number =>
    (routing.isConnected(peerOf(address)) ? 0 : 2) + Number(isRelayed(multiaddr(address)))
  return (outward.length > 0 ? outward : best).sort((a, b) => rank(a) - rank(b)).slice(0, most)
}

/** What friends are told: where this device is, and then the always-on nodes that it uses. */
export function addressesForFriends({ reach, book }: Place): string[] {
  const nodes = book.alwaysOn().flatMap((peer) => book.of(peer).slice(0, 1).map(String))
  return [...reach.ownAddresses(), ...nodes].slice(0, LIMITS.addresses)
}

export async function invitation(network: Network): Promise<InviteReach & { addresses: string[] }> {
  const { reach, routing, connections, admission } = network
  await network.clock.atMost(SETTLING_MS, network.settled())
  const others = introductions(network, OTHERS)
  const addresses = [...reach.ownAddresses(), ...others]
  // We know that an address works if we dialled it, or if its relay and its owner are both still there.
  const works = (address: Multiaddr): boolean => {
    const peer = peerOf(String(address))
    if (!routing.isConnected(peer)) return false
    if (network.loopback) return true
    if (usesPublicRelay(address)) return admission.addressesOf(peer).some((each) => each.equals(address))
    if (isRelayed(address)) return isPublic(address) && routing.isConnected(peerOf(String(relayOf(address))))
    return connections.to(peer).some(({ remoteAddr }) => isPublic(address) && remoteAddr.equals(address))
  }
  const ways = reach.ways().filter(({ kind }) => kind !== 'local')
  const throughOthers = others.map((address) => multiaddr(address)).filter(works)
  const usable = [
    ...ways.filter((way) => reach.isUsable(way)).map(({ address }) => address),
    ...throughOthers,
  ]
  const reachable = network.loopback ? addresses.length > 0 : usable.length > 0
  const unreachable = ways.length > 0 ? 'unproven' : 'nearby'
  return {
    addresses,
    reachable,
    reach: throughOthers.length > 0 ? 'any-time' : reachable ? 'while-open' : unreachable,
    needsPublic: usable.length > 0 && usable.every(usesPublicRelay),
  }
}

export function wantsPublic({ access, routing, book }: Network, addresses: string[]): boolean {
  if (!access.available || access.on || addresses.some((each) => routing.isConnected(peerOf(each))))
    return false
  return book.usable(addresses).some(usesPublicRelay)
}
