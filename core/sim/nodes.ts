/** What a run needs of its nodes. The full stack and the light simulator each provide it. */
import type { Suite } from '../../wasm/predicate.ts'
import type { Kith } from '../api.ts'
import type { Clock } from '../base/clock.ts'
import type { LinkOptions } from './link.ts'
import type { Behaviour } from './mischief.ts'
import type { KeyFileSize, LookUp } from './measures.ts'

export type Purpose = 'dials' | 'pings' | 'lookUps' | 'records' | 'forwarded'

/** Bytes, except `records`. */
export interface NodeUsage {
  sent: number
  received: number
  stored: number
  records: number
  /** What the bytes that were sent and received were for. Only the light simulator can tell. */
  spent?: Record<Purpose, number>
}

export interface SimAccount extends Kith {
  readonly id: string
  /** Whether something of its own has yet to reach the network. */
  hasWork(): Promise<boolean>
  keyFileSize(author: string): Promise<KeyFileSize>
}

export interface SimNode {
  readonly running: boolean
  readonly behaviour: Behaviour
  /** Resolves once it has joined the network again. */
  start(): Promise<void>
  /** A node that falls `asleep` says nothing to its peers. Only the light simulator has that. */
  stop(options?: { asleep: boolean }): Promise<void>
  misbehave(behaviour: Behaviour): Promise<void>
  /** Gives the node its identity. */
  settle(name: string, suite: Suite): Promise<SimAccount>
  /** A further account, which shares this node's connections and pulls only when told to. */
  lodge(name: string, suite: Suite): Promise<SimAccount>
  probe(): Promise<LookUp>
  usage(): Promise<NodeUsage>
}

export interface SimNetwork<Node extends SimNode = SimNode> {
  readonly clock: Clock
  /** In the order in which they were added. */
  readonly nodes: Node[]
  /** Resolves once the node has joined. Only one that `restarts` can start again after a stop. */
  add(options: { restarts: boolean }): Promise<Node>
  setLink(options: LinkOptions): Promise<void>
  /** Cuts `side` off from all other nodes. */
  partition(side: Node[]): Promise<void>
  /** Ends all partitions, and has every node call on its old peers. */
  heal(): Promise<void>
  /** In ms, how long each answered read of another node has taken since the last call. */
  takeReadDelays(): Promise<number[]>
  /** Failures of the nodes' background work. */
  log(): Promise<string[]>
  stop(): Promise<void>
}
