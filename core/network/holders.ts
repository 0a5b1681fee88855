import type { Clock } from '../base/clock.ts'
import type { Address } from './record.ts'
import type { Answer, Item, Verb } from './wire.ts'

/** A libp2p peer id, as text. */
export type Peer = string

/** The network as reading and writing see it. */
export interface Holders {
  /** This node, which answers like any other holder when it is one. */
  readonly self: Peer
  readonly clock: Clock
  /** The closest holders that are known without asking anyone, the closest first. */
  closest(address: Address): Peer[]
  /** Whether most of those are probably not the true closest, so that a look-up should come before asking them. */
  isUncharted?(address: Address): boolean
  isConnected(peer: Peer): boolean
  /** Whether we hung up on the peer only to save traffic, so that it is probably still there. */
  isResting?(peer: Peer): boolean
  /** Whether the peer has left us waiting for some time, so that a writer need not wait for it again. */
  isStalled?(peer: Peer): boolean
  /** The address range that the peer is in, which is costlier to have many of than peer keys are. */
  rangeOf?(peer: Peer): string
  /** The ways for a request whose sender is a secret. Each is chosen only when the one before has failed. */
  hiddenRoutes?(): AsyncIterable<Holders>
  /** A full Kademlia look-up, after which `closest` reaches this address. It never rejects. */
  lookUp(address: Address): Promise<void>
  /** Rejects when the peer cannot be reached, takes too long or breaks the protocol. */
  ask<V extends Verb>(peer: Peer, verb: V, items: Item<V>[]): Promise<Answer<V>[]>
}

/** Whether asking `peer` is unlikely to mean waiting for a dial that fails. */
export function isInReach(holders: Holders, peer: Peer): boolean {
  return holders.isConnected(peer) || (holders.isResting?.(peer) ?? false)
}

/** The ways to ask, in the order to try them. There is always one. */
export function routesOf(holders: Holders, hidden: boolean | undefined): AsyncIterable<Holders> | Holders[] {
  return (hidden && holders.hiddenRoutes?.()) || [holders]
}

/** For work that can wait for another day, and so never falls back to a way that shows more. */
export async function bestRoute(holders: Holders, hidden: boolean): Promise<Holders> {
  for await (const route of routesOf(holders, hidden)) return route
  return holders
}
