/** Kademlia's address space, in which the distance between two positions is their exclusive or. */
import { peerIdFromString } from '@libp2p/peer-id'
import { hash } from 'node:crypto'
import { fromHex } from '../base/bytes.ts'
import type { Peer } from './holders.ts'

const BITS = 32
const REMEMBERED = 50_000

/** These are asked for so often that the bookkeeping of an `LRUCache` would cost more than starting afresh does. */
function remembered(position: (name: string) => number): (name: string) => number {
  const known = new Map<string, number>()
  return (name) => {
    let value = known.get(name)
    if (value !== undefined) return value
    if (known.size === REMEMBERED) known.clear()
    known.set(name, (value = position(name)))
    return value
  }
}

/** Where kad-dht places a key. 32 bits order the few thousand peers that one node knows. */
export function positionOf(key: Uint8Array): number {
  return hash('sha256', key, 'buffer').readUInt32BE()
}

/** The key under which a peer is looked up. */
export function keyOfPeer(peer: Peer): Uint8Array {
  return peerIdFromString(peer).toMultihash().bytes
}

export const positionOfPeer = remembered((peer) => positionOf(keyOfPeer(peer)))
export const positionOfAddress = remembered((address) => positionOf(fromHex(address)))

/** How many leading bits two positions have in common. */
export const sharedBits = (a: number, b: number): number => Math.clz32(a ^ b)

/** A set of peers, kept in the order of their positions so that finding the closest does not mean sorting them all. */
export class Positions {
  readonly #members = new Set<Peer>()
  readonly #peers: Peer[] = []
  readonly #positions: number[] = []

  get size(): number {
    return this.#peers.length
  }

  has(peer: Peer): boolean {
    return this.#members.has(peer)
  }

  /** In the order in which they were added. */
  values(): SetIterator<Peer> {
    return this.#members.values()
  }

  add(peer: Peer): void {
    if (this.#members.has(peer)) return
    const position = positionOfPeer(peer)
    const index = this.#indexOf(position)
    this.#members.add(peer)
    this.#peers.splice(index, 0, peer)
    this.#positions.splice(index, 0, position)
  }

  delete(peer: Peer): boolean {
    if (!this.#members.delete(peer)) return false
    const index = this.#peers.indexOf(peer, this.#indexOf(positionOfPeer(peer)))
    this.#peers.splice(index, 1)
    this.#positions.splice(index, 1)
    return true
  }

  /** The closest first. */
  closest(target: number, count: number): Peer[] {
    const found: Peer[] = []
    // Those that share a prefix lie side by side, so the array is a binary tree.
    const walk = (from: number, to: number, prefix: number, depth: number): void => {
      if (found.length === count) return
      if (to - from <= 1 || depth === BITS) {
        for (let at = from; at < to && found.length < count; at++) found.push(this.#peers[at] as Peer)
        return
      }
      const bit = 1 << (BITS - 1 - depth)
      const middle = this.#indexOf((prefix | bit) >>> 0, from, to)
      if (target & bit) walk(middle, to, prefix | bit, depth + 1)
      walk(from, middle, prefix, depth + 1)
      if (!(target & bit)) walk(middle, to, prefix | bit, depth + 1)
    }
    walk(0, this.size, 0, 0)
    return found
  }

  /** How many share at least `bits` leading bits with `position`. */
  sharing(position: number, bits: number): number {
    if (bits > BITS) return 0
    const span = 2 ** (BITS - bits)
    const first = (position >>> 0) - ((position >>> 0) % span)
    return this.#indexOf(first + span) - this.#indexOf(first)
  }

  /** Whether at least `count` are closer to `target` than `position` is. */
  hasCloser(count: number, target: number, position: number): boolean {
    return this.radius(target, count) < (position ^ target) >>> 0
  }

  /** The distance from `target` within which `count` lie. */
  radius(target: number, count: number): number {
    const last = this.closest(target, count)[count - 1]
    return last === undefined ? Infinity : (positionOfPeer(last) ^ target) >>> 0
  }

  /** The first index whose position is at least `position`. */
  #indexOf(position: number, from = 0, to = this.size): number {
    while (from < to) {
      const middle = (from + to) >> 1
      if ((this.#positions[middle] as number) < position) from = middle + 1
      else to = middle
    }
    return from
  }
}
