import type { PeerId } from '@libp2p/interface'
import { peerIdFromString } from '@libp2p/peer-id'
import type { Multiaddr } from '@multiformats/multiaddr'
import { setImmediate } from 'node:timers/promises'
import pLimit from 'p-limit'
import { fromHex } from '../base/bytes.ts'
import type { Clock } from '../base/clock.ts'
import { randomBytes } from '../base/crypto.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS, MINUTE, SECOND } from '../base/limits.ts'
import type { Peer } from './holders.ts'
import { positionOf, routingTableOf } from './kad.ts'
import type { Libp2pNode } from './peer.ts'
import type { Address } from './record.ts'

const LOOKUP_TIMEOUT_MS = 15 * SECOND
/** How many more leading bits than a region's a stand-in key shares with an address. Each doubles the search for it. */
const NEAR_BITS = 4
const MOST_NEAR_BITS = 20
const LOOKUPS_AT_ONCE = 16
const LOOKUP_GOOD_FOR_MS = 10 * MINUTE

/** A part of the address space in which a look-up has shown us every holder. */
interface Region {
  centre: number
  /** How many leading bits its positions share with the centre. */
  bits: number
  until: number
}

/** Which holders are closest to an address: kad-dht's routing table, and whoever else is connected. */
export class Routing {
  /** A holder has connected. */
  readonly arrived = new Emitter<PeerId>()
  /** A connected holder has gone, and our watches there with it. */
  readonly left = new Emitter<Peer>()
  readonly #libp2p: Libp2pNode
  readonly #clock: Clock
  readonly #position: number
  readonly #positions = new Map<Peer, number>()
  readonly #inTable = new Set<Peer>()
  readonly #connected = new Set<Peer>()
  /** The last look-up queued in each region. One costs a hundred requests, and usually answers those behind it. */
  readonly #queues = new Map<number, Promise<void>>()
  readonly #lookups = pLimit(LOOKUPS_AT_ONCE)
  /** How many bits the last region shared. It grows with the network, and look-ups then stop covering each other. */
  #regionBits = 0
  readonly #stopping = new AbortController()
  #regions: Region[] = []

  constructor(libp2p: Libp2pNode, clock: Clock, holds: boolean) {
    this.#libp2p = libp2p
    this.#clock = clock
    this.#position = positionOf(libp2p.peerId.toMultihash().bytes)
    if (holds) this.#know(libp2p.peerId)
    const table = routingTableOf(libp2p.services.dht)
    table.addEventListener('peer:add', ({ detail }) => this.#inTable.add(this.#know(detail)))
    table.addEventListener('peer:remove', ({ detail }) => this.#leave(this.#inTable, detail.toString()))
    libp2p.addEventListener('peer:disconnect', ({ detail }) => {
      if (this.#leave(this.#connected, detail.toString())) this.left.emit(detail.toString())
    })
  }

  get connectedCount(): number {
    return this.#connected.size
  }

  isConnected(peer: Peer): boolean {
    return this.#connected.has(peer)
  }

  connected(id: PeerId): void {
    if (this.#connected.has(id.toString()) || this.#libp2p.getConnections(id).length === 0) return
    this.#connected.add(this.#know(id))
    this.arrived.emit(id)
  }

  /** A holder that cannot be dialled gives its place to the next closest, until it shows up again. */
  unreachable(peer: Peer): void {
    if (this.#connected.has(peer) || !this.#positions.delete(peer)) return
    this.#regions = []
    const table = routingTableOf(this.#libp2p.services.dht)
    table.remove(peerIdFromString(peer)).catch(() => undefined)
  }

  closest(address: Address): Peer[] {
    const target = positionOf(fromHex(address))
    const peers = [...this.#positions.keys()]
    // Distance and index packed in one number sort natively, several times faster than with a comparison function.
    const order = new Float64Array(peers.length)
    let index = 0
    for (const position of this.#positions.values())
      order[index] = ((position ^ target) >>> 0) * 2 ** 16 + index++
    return Array.from(order.sort().subarray(0, LIMITS.holders), (packed) => peers[packed % 2 ** 16] as Peer)
  }

  /**
   * Whether this node is among the closest holders. Knowing of few closer ones is not enough, because away from its
   * own neighbourhood a node knows few at all.
   */
  isNear(address: Address): boolean {
    const target = positionOf(fromHex(address))
    const own = (this.#position ^ target) >>> 0
    let [closer, neighbours] = [0, 0]
    for (const position of this.#positions.values()) {
      if ((position ^ target) >>> 0 < own) closer++
      if (Math.clz32(position ^ this.#position) > Math.clz32(own)) neighbours++
    }
    return closer < LIMITS.holders && neighbours <= LIMITS.holders
  }

  /** Whether so many closer holders are connected that this node is surely not needed for the address. */
  isFar(address: Address): boolean {
    const target = positionOf(fromHex(address))
    const distance = (position = this.#position): number => (position ^ target) >>> 0
    const closer = this.#connected.values().filter((peer) => distance(this.#positions.get(peer)) < distance())
    return closer.toArray().length >= 2 * LIMITS.holders
  }

  /** Looks up a random key in the same part of the address space, so that nobody is shown `address` itself. */
  async lookUpNear(address: Address): Promise<void> {
    const [target, bits] = [
      positionOf(fromHex(address)),
      Math.min(this.#regionBits + NEAR_BITS, MOST_NEAR_BITS),
    ]
    const key = Buffer.from(randomBytes(32))
    for (let tries = 1; Math.clz32(positionOf(key) ^ target) < bits; tries++) {
      key.writeUInt32BE(tries)
      if (tries % 4096 === 0) await setImmediate()
    }
    return this.lookUp(key)
  }

  /** `key` is an address, or our own peer id. */
  lookUp(key: Uint8Array, afresh?: 'afresh'): Promise<void> {
    if (afresh) this.#regions = []
    const centre = positionOf(key)
    const covered = (): boolean => {
      const now = this.#clock.now()
      this.#regions = this.#regions.filter((region) => region.until > now)
      return this.#regions.some((region) => Math.clz32(region.centre ^ centre) >= region.bits)
    }
    if (covered()) return Promise.resolve()
    return this.#inTurn(centre, async () => {
      if (covered() || this.#inTable.size === 0) return
      const named = await this.#query(key)
      if (!named) return
      // The whole of the smallest subtree with the closest in it is not known, but its nearer half is.
      const shared = named.map((position) => Math.clz32(position ^ centre)).sort((a, b) => b - a)[
        LIMITS.holders - 1
      ]
      const bits = shared === undefined ? 0 : shared + 1
      const goodFor = shared === undefined ? 10 * SECOND : LOOKUP_GOOD_FOR_MS
      this.#regionBits = bits
      this.#regions.push({ centre, bits, until: this.#clock.now() + goodFor })
    })
  }

  /** Asks the network where one peer is. */
  async find(peer: Peer, found: (addresses: Multiaddr[]) => void): Promise<void> {
    if (this.#inTable.size === 0) return
    try {
      const options = { signal: this.#lookUpSignal(), useCache: false }
      for await (const event of this.#libp2p.services.dht.findPeer(peerIdFromString(peer), options))
        if (event.name === 'FINAL_PEER') found(event.peer.multiaddrs)
    } catch {
      // Nobody knows it.
    }
  }

  /** libp2p is told to forget no address by itself, as it would also forget those of peers that are connected. */
  async forgetStrangers(): Promise<void> {
    for (const { id } of await this.#libp2p.peerStore.all()) {
      if (!this.#positions.has(id.toString()) && this.#libp2p.getConnections(id).length === 0)
        await this.#libp2p.peerStore.delete(id)
    }
  }

  stop(): void {
    this.#stopping.abort()
  }

  #inTurn(centre: number, lookUp: () => Promise<void>): Promise<void> {
    const region = Math.floor((centre >>> 0) / 2 ** (32 - this.#regionBits))
    const turn: Promise<void> = (this.#queues.get(region) ?? Promise.resolve())
      .then(() => this.#lookups(lookUp))
      .finally(() => this.#queues.get(region) === turn && this.#queues.delete(region))
    this.#queues.set(region, turn)
    return turn
  }

  /**
   * The positions of all who were named, living or not: few answers do not mean a small network. A
   * look-up that was cut short shows nothing.
   */
  async #query(key: Uint8Array): Promise<number[] | undefined> {
    const signal = this.#lookUpSignal()
    const named = new Map<Peer, PeerId>()
    try {
      for await (const event of this.#libp2p.services.dht.getClosestPeers(key, { signal })) {
        if (event.name !== 'PEER_RESPONSE') continue
        this.connected(event.from)
        for (const id of [event.from, ...event.closer.map((peer) => peer.id)]) named.set(id.toString(), id)
      }
    } catch {
      // Whoever answered before the time ran out is known by now.
    }
    return signal.aborted || named.size === 0
      ? undefined
      : Array.from(named.values(), (id) => positionOf(id.toMultihash().bytes))
  }

  #lookUpSignal(): AbortSignal {
    return this.#clock.timeout(LOOKUP_TIMEOUT_MS, this.#stopping.signal)
  }

  #know(id: PeerId): Peer {
    const peer = id.toString()
    if (!this.#positions.has(peer)) this.#positions.set(peer, positionOf(id.toMultihash().bytes))
    return peer
  }

  #leave(group: Set<Peer>, peer: Peer): boolean {
    const left = group.delete(peer)
    if (left && !this.#inTable.has(peer) && !this.#connected.has(peer)) this.#positions.delete(peer)
    return left
  }
}
