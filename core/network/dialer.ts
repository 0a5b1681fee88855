import type { Connection } from '@libp2p/interface'
import { isLoopback } from '@libp2p/utils'
import type { Multiaddr } from '@multiformats/multiaddr'
import type { Clock } from '../base/clock.ts'
import { getOrCreate } from '../base/collections.ts'
import { LIMITS, SECOND } from '../base/limits.ts'
import {
  distinct,
  has,
  isRelayed,
  nearestFirst,
  peerOf,
  relayOf,
  throughRelay,
  usesPublicRelay,
  withPeer,
} from './address.ts'
import { Allowances } from './allowances.ts'
import { isOverRelay, type Connections } from './connections.ts'
import type { Peer } from './holders.ts'
import type { Libp2pPeer, PeerOptions } from './peer.ts'

/** How long an address has to itself, before the next is tried beside it. */
const HEAD_START_MS = SECOND / 4
/** A router drops what it does not expect in silence, so this is how long a dead address takes. */
export const SOCKET_MS = 4 * SECOND
/** A relayed dial takes about eight round trips, and the machine at either end may be busy. */
const HANDSHAKE_MS = 20 * SECOND

const CANCELLED = new Error('the dial is no longer wanted')

interface Attempt {
  connection: Promise<Connection>
  cancel: AbortController
}

interface Parts {
  libp2p: Libp2pPeer
  connections: Connections
  clock: Clock
  options: Pick<PeerOptions, 'loopback'>
  /** Where a peer was last said to be. */
  known: (peer: Peer) => Promise<Multiaddr[]>
  allowsPublic: () => boolean
  /** Connects to a relay of the public network, for a node that keeps track of those. */
  connectPublicRelay?: (relay: Multiaddr) => Promise<Connection>
}

/**
 * Connects to a peer by the best of its addresses that works. libp2p's own dialler tries them strictly in turn, so
 * each dead one costs a time-out, and it opens a new circuit for every stream to a peer behind a relay.
 */
export class Dialer {
  readonly connections: Connections
  readonly clock: Clock
  readonly #parts: Parts
  readonly #self: Peer
  readonly #attempts = new Map<string, Attempt>()
  readonly #circuits: Allowances
  #stopped = false

  constructor(parts: Parts) {
    this.connections = parts.connections
    this.clock = parts.clock
    this.#circuits = new Allowances(LIMITS.narrow.circuitRate, parts.clock)
    this.#parts = parts
    this.#self = parts.libp2p.peerId.toString()
  }

  canDial(address: Multiaddr): boolean {
    const { libp2p, options, allowsPublic } = this.#parts
    if (options.loopback && (!isLoopback(address) || isRelayed(address))) return false
    if (!isRelayed(address)) {
      const { transportManager } = libp2p.services.internals.components
      return has(address, 'dnsaddr') || transportManager.dialTransportForMultiaddr(address) !== undefined
    }
    const relay = relayOf(address)
    if (!has(relay, 'p2p') || isRelayed(relay) || peerOf(String(relay)) === this.#self) return false
    return (!usesPublicRelay(address) || allowsPublic()) && this.canDial(relay)
  }

  /** A connection with room for `bytes`: one that is open, or else a new one to `hints` or where the peer was. */
  async connect(peer: Peer, bytes = 0, hints: Multiaddr[] = []): Promise<Connection> {
    const { connections, known } = this.#parts
    if (!connections.best(peer, bytes)) await this.dial(peer, [...hints, ...(await known(peer))], bytes)
    await connections.settled(peer)
    const connection = connections.best(peer, bytes)
    if (!connection) throw new Error('no link to the peer has room for that')
    return connection
  }

  /** Dials these addresses and no others, even if there is a connection already. */
  async dial(peer: Peer, addresses: Multiaddr[], bytes = 0): Promise<Connection> {
    const { connections } = this.#parts
    const before = connections.best(peer, bytes)
    // The peer may also have dialled us meanwhile.
    const fresh = (): Connection | undefined => {
      const connection = connections.best(peer, bytes)
      return connection === before ? undefined : connection
    }
    const usable = addresses
      .map((address) => withPeer(address, peer))
      .filter((address) => peerOf(String(address)) === peer && this.canDial(address))
    const attempts: Attempt[] = []
    const any = (): Promise<Connection> => Promise.any(attempts.map(({ connection }) => connection))
    for (const address of nearestFirst(distinct(usable).slice(0, LIMITS.addressesPerDial))) {
      if (fresh() || attempts.some(({ cancel }) => cancel.signal.reason === CANCELLED)) break
      const attempt = this.#attempt(peer, address)
      attempts.push(attempt)
      await this.clock.atMost(HEAD_START_MS, Promise.allSettled([Promise.race([attempt.connection, any()])]))
    }
    const [outcome] = fresh() ? [] : await Promise.allSettled([any()])
    const connection = fresh()
    if (!connection) throw new Error('no address led to the peer', { cause: outcome })
    // A relayed link may yet be bettered by one of the others.
    if (!isOverRelay(connections.kindOf(connection))) this.cancel(peer)
    return connection
  }

  /** Gives up every dial to `peer` that is under way. */
  cancel(peer: Peer): void {
    for (const [address, { cancel }] of this.#attempts) if (peerOf(address) === peer) cancel.abort(CANCELLED)
  }

  stop(): void {
    this.#stopped = true
    for (const { cancel } of this.#attempts.values()) cancel.abort()
  }

  #attempt(peer: Peer, address: Multiaddr): Attempt {
    return getOrCreate(this.#attempts, String(address), () => {
      const cancel = new AbortController()
      const connection = this.#open(peer, address, cancel).finally(() =>
        this.#attempts.delete(String(address)),
      )
      return { connection, cancel }
    })
  }

  async #open(peer: Peer, address: Multiaddr, cancel: AbortController): Promise<Connection> {
    const { libp2p } = this.#parts
    if (this.#stopped) throw new Error('the node is stopping')
    const target = isRelayed(address) ? await this.#circuit(peer, address) : address
    const { signal } = cancel
    signal.throwIfAborted()
    const giveUp = (ms: number): (() => void) => this.clock.after(ms, () => cancel.abort(), { awaited: true })
    const endHandshakeTimer = giveUp(HANDSHAKE_MS)
    const isSocket = !isRelayed(address) && !has(address, 'dnsaddr')
    const endSocketTimer = isSocket ? giveUp(SOCKET_MS) : undefined
    const onProgress = ({ type }: { type: string }): void =>
      void (type.startsWith('upgrader:') && endSocketTimer?.())
    try {
      // Only libp2p's own dialler follows such a name to the addresses behind it.
      if (has(target, 'dnsaddr') && !isRelayed(target)) return await libp2p.dial(target, { signal })
      const { transportManager } = libp2p.services.internals.components
      return await transportManager.dial(target, { signal, onProgress })
    } finally {
      endHandshakeTimer()
      endSocketTimer?.()
    }
  }

  /** Makes sure of the link to the relay, and gives the address of the circuit over it. */
  async #circuit(peer: Peer, address: Multiaddr): Promise<Multiaddr> {
    const { connections, connectPublicRelay } = this.#parts
    const relay = relayOf(address)
    const relayPeer = peerOf(String(relay))
    const isPublic = usesPublicRelay(address)
    if (isPublic && connectPublicRelay) await connectPublicRelay(relay)
    else if (!['local', 'direct'].includes(connections.kindTo(relayPeer) ?? ''))
      await this.dial(relayPeer, [relay])
    if (isPublic && !this.#circuits.spend(peer, 1)) throw new Error('the public relay has been asked enough')
    return throughRelay(relay, peer, 'kith')
  }
}
