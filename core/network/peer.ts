/** The libp2p node, and the defaults that had to change for a network of home computers. */
import { privateKeyFromRaw } from '@libp2p/crypto/keys'
import {
  identify,
  identifyPush,
  type Identify,
  type IdentifyComponents,
  type IdentifyPush,
} from '@libp2p/identify'
import type { Libp2p, PeerDiscovery, Upgrader } from '@libp2p/interface'
import type { TransportManager } from '@libp2p/interface-internal'
import { kadDHT, passthroughMapper, type KadDHT, type KadDHTComponents } from '@libp2p/kad-dht'
import { noise } from '@libp2p/noise'
import { peerIdFromString } from '@libp2p/peer-id'
import { ping } from '@libp2p/ping'
import { tcp } from '@libp2p/tcp'
import { getNetConfig, isLoopback } from '@libp2p/utils'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { createLibp2p, type Libp2pOptions } from 'libp2p'
import { concat, fromHex, toHex } from '../base/bytes.ts'
import { randomBytes } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { LIMITS, SECOND } from '../base/limits.ts'
import { signerFrom } from '../base/keys.ts'
import { quoted } from '../base/text.ts'
import type { Store } from '../store/store.ts'
import { pingedYamux, SILENCE_MS } from './keep-alive.ts'
import { DHT_PROTOCOL } from './wire.ts'

export interface PeerOptions {
  /** Multiaddrs. Without any, the node takes the port that it had last time, or else a free one. */
  listen?: string[]
  /** Further addresses to tell others, such as that of a forwarded port. */
  announce?: string[]
  /** Listen on and dial this machine only. */
  loopback?: boolean
  /** Tell peers that this node is meant to stay on, so that they recommend it to their friends. */
  alwaysOn?: boolean
  /** The first nodes to ask of the public network, once the person has agreed to it. */
  bootstrap?: string[]
  /** Replaces TCP. */
  transport?: NonNullable<Libp2pOptions['transports']>[number]
}

/** Pings end a dead connection well before this. */
const SOCKET_SILENCE_MS = 3 * SILENCE_MS.outbound

export const ALWAYS_ON_AGENT = 'kith always-on'

/** Long enough for a relay far away and a busy machine. */
export const IDENTIFY_MS = 20 * SECOND

/** What libp2p hands to each of its modules. Kith starts some modules later than the rest, and needs it for those. */
export type Components = IdentifyComponents &
  KadDHTComponents & { transportManager: TransportManager; upgrader: Upgrader }

type Internals = { internals: { components: Components } }
export type Libp2pPeer = Libp2p<Internals>
export type Libp2pNode = Libp2p<
  Internals & { dht: KadDHT; identify: Identify; push?: IdentifyPush; lan?: PeerDiscovery }
>

const internals = (components: object): Internals['internals'] => ({ components: components as Components })

/** `components`, with `parts` standing in for some of them. */
export function withParts<T extends object>(components: T, parts: Partial<Record<keyof T, object>>): T {
  return new Proxy(components, { get: (own, name) => parts[name as keyof T] ?? own[name as keyof T] })
}

export function parseAddress(text: string, { withPeer }: { withPeer: boolean }): Multiaddr {
  try {
    // Only turning an address into bytes checks its values, and it also gives each peer key one spelling.
    const address = multiaddr(multiaddr(text.trim()).bytes)
    const last = address.getComponents().at(-1)
    if (last?.name === 'p2p') peerIdFromString(last.value ?? '')
    if (last && (!withPeer || last.name === 'p2p')) return address
  } catch {
    // Reported below, with an example.
  }
  const example = `/ip4/192.0.2.7/tcp/4001${withPeer ? '/p2p/12D3KooW…' : ''}`
  throw new KithError('bad-address', `${quoted(text)} is not an address. Write it like ${example}`)
}

type Traversal = typeof import('./traversal.ts') | undefined

/** Whether there may be routers between this node and others. */
export function crossesRouters({ loopback, transport }: PeerOptions): boolean {
  return !loopback && !transport
}

async function traversalFor(options: PeerOptions): Promise<Traversal> {
  return crossesRouters(options) ? import('./traversal.ts') : undefined
}

function connecting(
  options: PeerOptions,
  traversal: Traversal,
): Pick<
  Libp2pOptions,
  'transports' | 'connectionEncrypters' | 'streamMuxers' | 'connectionMonitor' | 'connectionGater'
> {
  return {
    transports: [
      options.transport ??
        tcp({
          inboundSocketInactivityTimeout: SOCKET_SILENCE_MS,
          outboundSocketInactivityTimeout: SOCKET_SILENCE_MS,
        }),
      ...(traversal ? [traversal.relayTransport] : []),
    ],
    connectionEncrypters: [noise()],
    streamMuxers: [pingedYamux()],
    connectionMonitor: { enabled: false },
    connectionGater: options.loopback ? { denyDialMultiaddr: (address) => !isLoopback(address) } : {},
  }
}

/** A peer with a fresh key, which only dials out and tells nobody anything about itself. */
export async function createAnonymousPeer(options: PeerOptions): Promise<Libp2pPeer> {
  const traversal = await traversalFor(options)
  return createLibp2p({
    ...connecting(options, traversal),
    services: {
      internals,
      // The relay transport insists on this service, but nothing makes us run it.
      ...(traversal && { identify: identify({ protocolPrefix: 'kith', runOnConnectionOpen: false }) }),
    },
  })
}

/** The peer key belongs to the device. It is random, so it says nothing of who uses it. */
export function peerSeed(store: Store): Uint8Array {
  const seed = store.setting('peer-key') ?? toHex(randomBytes(32))
  store.setSetting('peer-key', seed)
  return fromHex(seed)
}

async function create(
  store: Store,
  options: PeerOptions,
  listen: string[],
  addresses: () => Multiaddr[],
): Promise<Libp2pNode> {
  const traversal = await traversalFor(options)
  const seed = peerSeed(store)
  const identifying = { protocolPrefix: 'kith', timeout: IDENTIFY_MS }
  return createLibp2p({
    start: false,
    // libp2p would derive the public key in JavaScript, and first spend 50 ms on tables.
    privateKey: privateKeyFromRaw(concat(seed, signerFrom(seed).publicKey)),
    nodeInfo: { name: 'kith', version: '1', userAgent: options.alwaysOn ? ALWAYS_ON_AGENT : 'kith' },
    // libp2p hides a public address until AutoNAT confirms it, which takes more peers than a family has.
    addresses: { listen, announceFilter: addresses },
    // By default an address is forgotten after an hour, even that of a peer who is connected.
    peerStore: { maxAddressAge: Infinity, maxPeerAge: Infinity },
    ...connecting(options, traversal),
    connectionManager: {
      maxConnections: LIMITS.connections,
      // A household or an office shares one address, and the default allows it five connections a second.
      inboundConnectionThreshold: 200,
      maxIncomingPendingConnections: 200,
      inboundUpgradeTimeout: 20 * SECOND,
      // We redial from our own list of peers, and only when we need them.
      reconnectRetries: 0,
    },
    services: {
      internals,
      ...(traversal && listen.length > 0 && { relay: traversal.relayServer }),
      ...(traversal && {
        lan: traversal.lanDiscovery,
        push: identifyPush({ ...identifying, runOnSelfUpdate: false, debounce: SECOND / 10 }),
      }),
      // Nodes of the public network are not asked, so it cannot run on every connection by itself.
      identify: identify({ ...identifying, runOnConnectionOpen: false }),
      ping: ping({ protocolPrefix: 'kith' }),
      dht: kadDHT({
        protocol: DHT_PROTOCOL,
        clientMode: listen.length === 0,
        peerInfoMapper: passthroughMapper,
        allowQueryWithZeroPeers: true,
        kBucketSize: LIMITS.holders,
        // By default the table splits six times, and so cannot tell apart the nodes of a network of over 1,280.
        prefixLength: 32,
        networkDialTimeout: { minTimeout: 10 * SECOND },
      }),
    },
  })
}

/** `prepare` registers protocols before the first connection can arrive, and says which addresses to tell others. */
export async function startPeer<T extends { addresses(): Multiaddr[] }>(
  store: Store,
  options: PeerOptions & { listens: boolean },
  prepare: (libp2p: Libp2pNode) => Promise<T>,
): Promise<T> {
  const onPort = (port: string): string[] => [
    `/ip4/${options.loopback ? '127.0.0.1' : '0.0.0.0'}/tcp/${port}`,
  ]
  const chosen = options.listen ?? []
  for (const address of chosen) {
    const parsed = parseAddress(address, { withPeer: false })
    if (options.loopback && !isLoopback(parsed)) {
      throw new KithError(
        'bad-address',
        `${address} is not on loopback. Use 127.0.0.1, or unset KITH_LOOPBACK.`,
      )
    }
  }
  // Keeping the port keeps old invites, and what peers remember of us, true.
  const lastPort = store.setting('port') ?? '0'
  const automatic = [...new Set([lastPort, '0'])].map(onPort)
  const attempts = !options.listens ? [[]] : chosen.length > 0 ? [chosen] : automatic
  let cause: unknown
  for (const listen of attempts) {
    const libp2p = await create(store, options, listen, () => prepared.addresses())
    const prepared: T = await prepare(libp2p)
    try {
      await libp2p.start()
    } catch (error) {
      cause = error
      continue
    }
    const { transportManager } = libp2p.services.internals.components
    const [first] = transportManager.getAddrs()
    const port = first && getNetConfig(first).port
    if (port) store.setSetting('port', String(port))
    if (port && chosen.length === 0 && crossesRouters(options)) {
      // Many computers have IPv6 switched off.
      await transportManager.listen([multiaddr(`/ip6/::/tcp/${port}`)]).catch(() => undefined)
    }
    return prepared
  }
  const where = attempts.flat().join(', ')
  throw new KithError('bad-address', `Kith cannot listen on ${where}. Free that port, or choose another.`, {
    cause,
  })
}
