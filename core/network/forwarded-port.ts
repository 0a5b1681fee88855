/** A port that someone has forwarded in their router by hand, as they would type it. */
import { getNetConfig, isNetworkAddress } from '@libp2p/utils'
import type { Multiaddr } from '@multiformats/multiaddr'
import { isIPv4, isIPv6 } from 'node:net'
import { KithError, unlessRefused } from '../base/errors.ts'
import { LIMITS } from '../base/limits.ts'
import { quoted } from '../base/text.ts'
import { isPublic } from './address.ts'
import { parseAddress } from './peer.ts'

const HOST_AND_PORT = /^(?:(?:\[(?<ipv6>[^\]]+)\]|(?<host>[^:/]+)):)?(?<port>\d{1,5})$/
const NAME = /^([a-z0-9-]+\.)+[a-z][a-z0-9-]*$/

/**
 * Reads `PORT`, `HOST:PORT` or a multiaddr. A port alone stands for whatever our public address is, so it gives
 * `undefined` while `publicIp` is unknown.
 */
export function forwardedAddress(text: string, publicIp: string | undefined): Multiaddr | undefined {
  const refuse = (why: string): never => {
    throw new KithError('bad-address', `${quoted(text)} ${why}`)
  }
  const unreadable = (): never =>
    refuse('is not a port or an address. Write it like 4001 or example.org:4001')
  const tidy = text.trim().toLowerCase()
  if (tidy.length > LIMITS.addressText / 2) return unreadable()
  const { ipv6, host = ipv6 ?? publicIp, port } = HOST_AND_PORT.exec(tidy)?.groups ?? {}
  if (port !== undefined && (Number(port) < 1 || Number(port) > 65535)) return unreadable()
  if (port !== undefined && host === undefined) return undefined
  const kind = host && (isIPv4(host) ? 'ip4' : isIPv6(host) ? 'ip6' : NAME.test(host) ? 'dns' : 'unknown')
  const written = port === undefined ? tidy : `/${kind}/${host}/tcp/${Number(port)}`
  const address = unlessRefused(() => parseAddress(written, { withPeer: false }))
  const [, transport, ...rest] = address?.getComponents() ?? []
  if (
    !address ||
    transport?.name !== 'tcp' ||
    rest.length > 0 ||
    !isNetworkAddress(address) ||
    !getNetConfig(address).port
  )
    return unreadable()
  if (isPublic(address)) return address
  return refuse(
    "works only inside your own network. Give the public address that your router's status page shows.",
  )
}
