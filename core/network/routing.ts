import pLimit from 'p-limit'
import type { Clock } from '../base/clock.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS, MINUTE, SECOND } from '../base/limits.ts'
import type { Peer } from './holders.ts'
import { keyNear } from './key-near.ts'
import { lookUp, type Walk } from './look-up.ts'
import {
  keyOfPeer,
  positionOf,
  positionOfAddress,
  positionOfPeer,
  Positions,
  sharedBits,
} from './positions.ts'
import type { Address } from './record.ts'

const LOOKUP_TIMEOUT_MS = 15 * SECOND
/** How many more leading bits than a region's a stand-in key shares with an address. Each doubles the search for it. */
const NEAR_BITS = 4
const LOOKUPS_AT_ONCE = 16
/** A look-up that ends early wastes the questions that are still out. */
const QUESTIONS_AT_ONCE = { whole: 6, early: 2 }
/** By chance alone, about one well-known neighbourhood in twenty is so much sparser than another. */
const SPARSER = 1.7
export const LOOKUP_GOOD_FOR_MS = 10 * MINUTE
/** A bucket with fewer peers than this may well have none that is awake. */
const THIN_BUCKET = 3

/** A part of the address space in which a look-up has shown us every holder. */
interface Region {
  centre: number
  /** How many leading bits its positions share with the centre. */
  bits: number
  until: number
}

/** Asks `peer` whom it knows near `key`. Rejects if it does not answer. */
export type FindNode = (peer: Peer, key: Uint8Array, signal: AbortSignal) => Promise<Peer[]>

/** Which holders are closest to an address, of those in the routing table, those connected and those resting. */
export class Routing {
  /** A holder has connected. */
  readonly arrived = new Emitter<Peer>()
  /** A connected holder has gone, and our watches there with it. */
  readonly left = new Emitter<Peer>()
  /** A holder could not be reached, and must lose its place in the table. */
  readonly failed = new Emitter<Peer>()
  readonly lookedAround = new Emitter<void>()
  /** The peers that this node names to others: a bucket for each length of prefix that they share with it. */
  readonly table = new Positions()
  readonly #self: Peer
  readonly #findNode: FindNode
  readonly #clock: Clock
  readonly #position: number
  readonly #known = new Positions()
  readonly #connected = new Positions()
  /** Holders that we hung up on only to save traffic, the oldest first. Dialling one again needs no look-up. */
  readonly #resting = new Set<Peer>()
  /** The last look-up queued in each region. One costs dozens of requests, and usually answers those behind it. */
  readonly #queues = new Map<number, Promise<void>>()
  readonly #lookups = pLimit(LOOKUPS_AT_ONCE)
  /** How many bits the last region shared. It grows with the network, and look-ups then stop covering each other. */
  #regionBits = 0
  readonly #stopping = new AbortController()
  #regions: Region[] = []

  constructor(self: Peer, findNode: FindNode, clock: Clock, holds: boolean) {
    this.#self = self
    this.#findNode = findNode
    this.#clock = clock
    this.#position = positionOfPeer(self)
    if (holds) this.#known.add(self)
  }

  get connectedCount(): number {
    return this.#connected.size
  }

  /** Whether so few holders are connected that each of them holds everything. */
  get isSmall(): boolean {
    return this.#connected.size < LIMITS.holders
  }

  connectedPeers(): Peer[] {
    return [...this.#connected.values()]
  }

  isConnected(peer: Peer): boolean {
    return this.#connected.has(peer)
  }

  isResting(peer: Peer): boolean {
    return this.#resting.has(peer)
  }

  knows(peer: Peer): boolean {
    return this.#known.has(peer)
  }

  connected(peer: Peer): void {
    if (this.#connected.has(peer)) return
    this.#resting.delete(peer)
    this.#connected.add(peer)
    this.#known.add(peer)
    this.arrived.emit(peer)
  }

  disconnected(peer: Peer): void {
    if (!this.#connected.delete(peer)) return
    this.#review(peer)
    this.left.emit(peer)
  }

  /** Call it before hanging up on a holder that is still there. */
  rest(peer: Peer): void {
    this.#resting.add(peer)
    if (this.#resting.size <= LIMITS.restingPeers) return
    const [oldest = peer] = this.#resting
    this.#resting.delete(oldest)
    this.#review(oldest)
  }

  /** As in Kademlia, a full bucket keeps its old peers for as long as they answer. */
  hasRoomFor(peer: Peer): boolean {
    return (
      this.table.has(peer) ||
      this.#bucketSize(sharedBits(this.#position, positionOfPeer(peer))) < LIMITS.holders
    )
  }

  addToTable(peer: Peer): void {
    this.table.add(peer)
    this.#known.add(peer)
  }

  removeFromTable(peer: Peer): void {
    if (this.table.delete(peer)) this.#review(peer)
  }

  /** A holder that cannot be dialled gives its place to the next closest, until it shows up again. */
  unreachable(peer: Peer): void {
    if (this.#connected.has(peer) || !this.#known.delete(peer)) return
    this.#resting.delete(peer)
    this.table.delete(peer)
    const position = positionOfPeer(peer)
    this.#regions = this.#regions.filter(({ centre, bits }) => sharedBits(centre, position) < bits - 1)
    this.failed.emit(peer)
  }

  closest(address: Address): Peer[] {
    return this.#known.closest(positionOfAddress(address), LIMITS.holders)
  }

  /** A node knows all its own neighbours, so where known peers lie much further apart than those, many are missing. */
  isUncharted(address: Address): boolean {
    const radius = (position: number): number => this.#known.radius(position, LIMITS.holders)
    return radius(positionOfAddress(address)) > SPARSER * radius(this.#position)
  }

  /** The connected holders that are closest to this node itself. */
  neighbours(): Peer[] {
    return this.#connected.closest(this.#position, LIMITS.holders)
  }

  /** Whether `peer` is close enough to this node that both may be among the holders of one record. */
  sharesRecordsWith(peer: Peer): boolean {
    return (
      this.#known.sharing(this.#position, sharedBits(this.#position, positionOfPeer(peer)) + 2) <=
      LIMITS.holders
    )
  }

  /**
   * Whether this node is among the closest holders. Knowing of few closer ones is not enough, because away from its
   * own neighbourhood a node knows few at all.
   */
  isNear(address: Address): boolean {
    const [target, own] = [positionOfAddress(address), this.#position]
    return (
      this.#known.sharing(own, sharedBits(own, target) + 1) <= LIMITS.holders &&
      !this.#known.hasCloser(LIMITS.holders, target, own)
    )
  }

  /** Whether so many closer holders are connected that this node is surely not needed for the address. */
  isFar(address: Address): boolean {
    if (this.#connected.size < 2 * LIMITS.holders) return false
    return this.#connected.hasCloser(2 * LIMITS.holders, positionOfAddress(address), this.#position)
  }

  /** Looks up an unrelated key in the same part of the address space, so that nobody is shown `address` itself. */
  async lookUpNear(address: Address): Promise<void> {
    const target = positionOfAddress(address)
    if (!this.#isCovered(target)) await this.lookUp(await keyNear(target, this.#regionBits + NEAR_BITS))
  }

  lookUp(key: Uint8Array): Promise<void> {
    const centre = positionOf(key)
    if (this.#isCovered(centre)) return Promise.resolve()
    return this.#inTurn(centre, async () => {
      if (this.#isCovered(centre)) return
      const signal = this.#lookUpSignal()
      const { named } = await this.walk(key, { signal })
      // A look-up that was cut short shows nothing.
      if (signal.aborted || named.size === 0) return
      // The whole of the smallest subtree with the closest in it is not known, but its nearer half is.
      const shared = Array.from(named, (peer) => sharedBits(positionOfPeer(peer), centre)).sort(
        (a, b) => b - a,
      )[LIMITS.holders - 1]
      const bits = shared === undefined ? 0 : shared + 1
      const goodFor = shared === undefined ? 10 * SECOND : LOOKUP_GOOD_FOR_MS
      this.#regionBits = bits
      this.#regions.push({ centre, bits, until: this.#clock.now() + goodFor })
    })
  }

  /** Asks who our neighbours are, and connects to them. */
  async lookAround(): Promise<void> {
    this.#regions = []
    await this.lookUp(keyOfPeer(this.#self))
    this.lookedAround.emit()
  }

  /** Finds peers for the buckets that have too few, without which this node could not pass a look-up on. */
  async fillBuckets(): Promise<void> {
    for (let bits = 0; bits < this.#regionBits; bits++) {
      // This node may hold records of the last bucket, and must know enough of its peers to tell which.
      const wanted = bits === this.#regionBits - 1 ? LIMITS.holders : THIN_BUCKET
      const isFilled = (): boolean => this.#bucketSize(bits) >= wanted
      // A random place in the bucket keeps all nodes from filling their buckets with the same few peers.
      const target = this.#position ^ (1 << (31 - bits)) ^ (this.#clock.chance() * 2 ** (31 - bits))
      if (!isFilled())
        await this.walk(await keyNear(target, this.#regionBits), {
          until: isFilled,
          atOnce: QUESTIONS_AT_ONCE.early,
        })
    }
  }

  /** Asks the network where one peer is, until it is connected. */
  async seek(peer: Peer): Promise<void> {
    await this.walk(keyOfPeer(peer), { until: () => this.isConnected(peer), atOnce: QUESTIONS_AT_ONCE.early })
  }

  /** One look-up, whatever earlier ones have shown. It never rejects. */
  walk(
    key: Uint8Array,
    { signal = this.#lookUpSignal(), until = (): boolean => false, atOnce = QUESTIONS_AT_ONCE.whole } = {},
  ): Promise<Walk> {
    const target = positionOf(key)
    const ask = (peer: Peer): Promise<Peer[] | undefined> =>
      this.#findNode(peer, key, signal).catch(() => void (signal.aborted || this.unreachable(peer)))
    const start = this.#known.closest(target, 3 * LIMITS.holders)
    return lookUp({
      clock: this.#clock,
      target,
      self: this.#self,
      start,
      ask,
      atOnce,
      isDone: () => signal.aborted || until(),
    })
  }

  stop(): void {
    this.#stopping.abort()
  }

  #bucketSize(bits: number): number {
    return this.table.sharing(this.#position, bits) - this.table.sharing(this.#position, bits + 1)
  }

  #isCovered(position: number): boolean {
    const now = this.#clock.now()
    this.#regions = this.#regions.filter((region) => region.until > now)
    return this.#regions.some(({ centre, bits }) => sharedBits(centre, position) >= bits)
  }

  #inTurn(centre: number, work: () => Promise<void>): Promise<void> {
    const region = Math.floor((centre >>> 0) / 2 ** (32 - this.#regionBits))
    const turn: Promise<void> = (this.#queues.get(region) ?? Promise.resolve())
      .then(() => this.#lookups(work))
      .finally(() => this.#queues.get(region) === turn && this.#queues.delete(region))
    this.#queues.set(region, turn)
    return turn
  }

  #lookUpSignal(): AbortSignal {
    return this.#clock.timeout(LOOKUP_TIMEOUT_MS, this.#stopping.signal)
  }

  #review(peer: Peer): void {
    if (!this.table.has(peer) && !this.#connected.has(peer) && !this.#resting.has(peer))
      this.#known.delete(peer)
  }
}
