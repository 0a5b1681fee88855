/** Where an address is, seen from this machine. */
import { getNetConfig, isLoopback, isNetworkAddress } from '@libp2p/utils'
import type { Multiaddr } from '@multiformats/multiaddr'
import { BlockList, isIPv6 } from 'node:net'
import { networkInterfaces } from 'node:os'
import { isPublic } from './address.ts'

/** The subnets that this machine is on, such as `192.168.1.20/24`. */
export function ownSubnets(): string[] {
  return Object.values(networkInterfaces()).flatMap((each) =>
    (each ?? []).flatMap(({ internal, cidr }) => (internal || !cidr ? [] : [cidr])),
  )
}

/** This machine's own IP address on the subnet that `host` is on, if it is on that one. */
export function ownAddressBeside(host: string): string | undefined {
  const familyOf = (ip: string): 'ipv4' | 'ipv6' => (isIPv6(ip) ? 'ipv6' : 'ipv4')
  for (const [own = '', bits] of ownSubnets().map((subnet) => subnet.split('/'))) {
    const subnet = new BlockList()
    subnet.addSubnet(own, Number(bits), familyOf(own))
    if (subnet.check(host, familyOf(host))) return own
  }
  return undefined
}

/** On this machine or one of its local networks. A rented server's neighbours are strangers, and do not count. */
export function isLocal(address: Multiaddr): boolean {
  if (!isNetworkAddress(address) || isLoopback(address)) return true
  const { type, host } = getNetConfig(address)
  return (type === 'ip6' || !isPublic(address)) && ownAddressBeside(host) !== undefined
}
