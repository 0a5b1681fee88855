import { start, stop, type PeerInfo } from '@libp2p/interface'
import { kadDHT, passthroughMapper, type KadDHT } from '@libp2p/kad-dht'
import { peerIdFromString } from '@libp2p/peer-id'
import type { Multiaddr } from '@multiformats/multiaddr'
import { CID } from 'multiformats/cid'
import { code as RAW } from 'multiformats/codecs/raw'
import { create as createDigest } from 'multiformats/hashes/digest'
import { sha256 } from 'multiformats/hashes/sha2'
import type { Clock } from '../../base/clock.ts'
import { randomBytes } from '../../base/crypto.ts'
import { DAY, LIMITS, SECOND } from '../../base/limits.ts'
import { has, isPublic, isRelayed, peerOf } from '../address.ts'
import type { Peer } from '../holders.ts'
import { dialThrough, makeVisitor, routingTableOf } from '../kad.ts'
import { withParts, type Libp2pNode } from '../peer.ts'
import type { PublicAccess } from './access.ts'

const QUERY_MS = { find: 25 * SECOND, announce: 60 * SECOND }

const cidOf = (key: Uint8Array): CID => CID.createV1(RAW, createDigest(sha256.code, key))

interface Parts {
  clock: Clock
  libp2p: Libp2pNode
  access: PublicAccess
  bootstrap: Multiaddr[]
  /** What an announcement says. */
  addresses: () => Multiaddr[]
}

/**
 * One visit to the public network's DHT, whose provider records say who can be found under a key. It is a client that
 * answers nothing and refreshes nothing, and it is thrown away afterwards.
 */
export class Directory {
  readonly #dht: KadDHT
  readonly #self: Peer
  readonly #clock: Clock
  readonly #closing = new AbortController()

  static async open(parts: Parts): Promise<Directory> {
    const { libp2p, access } = parts
    const known = Map.groupBy(parts.bootstrap, (address) => peerOf(String(address)))
    for (const { remotePeer, remoteAddr } of access.nodes()) known.set(String(remotePeer), [remoteAddr])
    const seeds = [...known.keys()]
    const dht = kadDHT({
      clientMode: true,
      datastorePrefix: '/public',
      peerInfoMapper: passthroughMapper,
      allowQueryWithZeroPeers: true,
      alpha: 3,
      disjointPaths: 1,
      initialQuerySelfInterval: DAY,
      networkDialTimeout: { minTimeout: 10 * SECOND },
    })(
      withParts(libp2p.services.internals.components, {
        addressManager: { getAddresses: parts.addresses },
        // Public nodes stay out of the store from which Kith's own DHT answers, and from which libp2p redials.
        peerStore: {
          merge: () => Promise.resolve(),
          all: () => Promise.resolve([]),
          get: (id: PeerInfo['id']) => Promise.resolve({ id, addresses: [] }),
        },
      }),
    )
    // A stranger must not be able to send us to our own network, by an address or by a name.
    const canDial = (address: Multiaddr): boolean =>
      (has(address, 'ip4') || has(address, 'ip6')) && isPublic(address) && !isRelayed(address)
    dialThrough(dht, { canDial, connect: (peer) => access.connect(peer, known.get(peer) ?? []) })
    makeVisitor(dht, ({ id, multiaddrs }) => {
      if (!known.has(String(id))) known.set(String(id), multiaddrs.filter(canDial))
    })
    await start(dht)
    for (const peer of seeds) await routingTableOf(dht).add(peerIdFromString(peer))
    return new Directory(dht, String(libp2p.peerId), parts.clock)
  }

  private constructor(dht: KadDHT, self: Peer, clock: Clock) {
    this.#clock = clock
    this.#dht = dht
    this.#self = self
  }

  /** Resolves to whether any node took the announcement. */
  async announce(key: Uint8Array): Promise<boolean> {
    let taken = false
    await this.#follow(this.#dht.provide(cidOf(key), this.#within(QUERY_MS.announce)), (event) => {
      taken ||= event.name === 'PEER_RESPONSE' && event.messageName === 'ADD_PROVIDER'
    })
    await this.#dht.cancelReprovide(cidOf(key))
    return taken
  }

  /** Reports each device as it is named. Nodes may know different addresses of one, so it can come up again. */
  async find(key: Uint8Array, found: (peer: Peer, addresses: Multiaddr[]) => void): Promise<void> {
    const reported = new Set<string>()
    await this.#follow(this.#dht.findProviders(cidOf(key), this.#within(QUERY_MS.find)), (event) => {
      if (event.name !== 'PEER_RESPONSE') return
      for (const { id, multiaddrs } of event.providers) {
        const addresses = multiaddrs.filter(isPublic).slice(0, LIMITS.addressesPerDial)
        const report = [id, ...addresses].join()
        if (String(id) === this.#self || addresses.length === 0 || reported.has(report)) continue
        if (reported.add(report).size <= LIMITS.devicesPerKey) found(String(id), addresses)
      }
    })
  }

  /** Meets some nodes from anywhere in the network. */
  async wander(): Promise<void> {
    await this.#follow(
      this.#dht.getClosestPeers(randomBytes(32), this.#within(QUERY_MS.find)),
      () => undefined,
    )
  }

  async close(): Promise<void> {
    this.#closing.abort()
    await stop(this.#dht)
  }

  async #follow<T>(events: AsyncIterable<T>, take: (event: T) => void): Promise<void> {
    try {
      for await (const event of events) take(event)
    } catch {
      // A query that runs out of time has still reported whatever it found until then.
    }
  }

  #within(ms: number): { signal: AbortSignal } {
    return { signal: this.#clock.timeout(ms, this.#closing.signal) }
  }
}
