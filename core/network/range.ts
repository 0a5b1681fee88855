import type { Connection } from '@libp2p/interface'
import { getNetConfig, isLoopback, isNetworkAddress, isPrivate } from '@libp2p/utils'
import { has } from './address.ts'

function ipv6Prefix(host: string): string {
  const [left = '', right = ''] = host.split('::')
  const [before, after] = [left, right].map((part) => (part ? part.split(':') : [])) as [string[], string[]]
  const zeros = Array<string>(Math.max(0, 8 - before.length - after.length)).fill('0')
  return [...before, ...zeros, ...after].slice(0, 3).join(':')
}

/**
 * Whom a quota is charged to. Peer keys are free, so it is the address range: a /24 or a /48. On our own network
 * each machine counts alone, and on our own machine each peer. What comes through a relay is charged to the relay.
 * libp2p does not say where a punched link leads, so those all share one range.
 */
export function rangeOf({ remoteAddr, remotePeer }: Pick<Connection, 'remoteAddr' | 'remotePeer'>): string {
  if (has(remoteAddr, 'webrtc')) return 'punched'
  if (!isNetworkAddress(remoteAddr) || isLoopback(remoteAddr)) return remotePeer.toString()
  const { type, host } = getNetConfig(remoteAddr)
  if (isPrivate(remoteAddr)) return host
  if (type === 'ip4') return host.slice(0, host.lastIndexOf('.'))
  return type === 'ip6' ? ipv6Prefix(host) : host
}
