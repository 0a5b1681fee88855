/** A run's nodes on the full stack, in real time, dealt out over the processor's cores. */
import type { Suite } from '../../../wasm/predicate.ts'
import type { Input, Method, Output } from '../../api.ts'
import { systemClock, type Clock } from '../../base/clock.ts'
import { Emitter, type KithEvent } from '../../base/events.ts'
import { THREADS } from '../../base/workers.ts'
import type { LinkOptions } from '../link.ts'
import type { LookUp } from '../measures.ts'
import type { Behaviour } from '../mischief.ts'
import type { NodeUsage, SimAccount, SimNetwork, SimNode } from '../nodes.ts'
import { ENTRANCES } from '../world.ts'
import { Threads, type ShardCalls } from './threads.ts'

/** Each thread loads and compiles all the code again, and has a pool of its own. */
const MOST_THREADS = 4

interface Place {
  number: number
  shard: ShardCalls
  onDisk: boolean
  /** The other nodes, oldest first. */
  nodes: FullNode[]
  /** Each account's events, by its id. */
  events: Map<string, Emitter<KithEvent>>
}

class FullNode implements SimNode {
  running = false
  behaviour: Behaviour = 'honest'
  readonly number: number
  readonly cutOff = new Set<FullNode>()
  readonly #place: Place
  readonly #shard: ShardCalls
  #addresses: string[] = []

  constructor(place: Place) {
    this.number = place.number
    this.#place = place
    this.#shard = place.shard
  }

  async start(): Promise<void> {
    if (this.running) return
    const { nodes, onDisk } = this.#place
    const peers = nodes
      .filter((node) => node.running && node.behaviour !== 'stall' && !this.cutOff.has(node))
      .flatMap((node) => node.#addresses)
      .slice(0, ENTRANCES)
    this.#addresses = await this.#shard.start(this.number, { peers, onDisk })
    this.running = true
  }

  stop(): Promise<void> {
    this.running = false
    return this.#shard.stop(this.number)
  }

  misbehave(behaviour: Behaviour): Promise<void> {
    this.behaviour = behaviour
    return this.#shard.misbehave(this.number, behaviour)
  }

  async settle(name: string, suite: Suite): Promise<SimAccount> {
    return this.#account(await this.#shard.settle(this.number, name, suite))
  }

  async lodge(name: string, suite: Suite): Promise<SimAccount> {
    return this.#account(await this.#shard.lodge(this.number, name, suite))
  }

  probe(): Promise<LookUp> {
    return this.#shard.probe(this.number)
  }

  usage(): Promise<NodeUsage> {
    return this.#shard.usage(this.number)
  }

  #account(id: string): SimAccount {
    const [shard, events] = [this.#shard, new Emitter<KithEvent>()]
    this.#place.events.set(id, events)
    return {
      id,
      call: <M extends Method>(method: M, input: Input<M>) =>
        shard.call(id, method, input) as Promise<Output<M>>,
      subscribe: (listener) => events.on(listener),
      hasWork: () => shard.hasWork(id),
      keyFileSize: (author) => shard.keyFileSize(id, author),
    }
  }
}

export class FullNetwork implements SimNetwork<FullNode> {
  readonly clock: Clock = systemClock
  readonly nodes: FullNode[] = []
  readonly #threads: Threads
  readonly #events = new Map<string, Emitter<KithEvent>>()
  #placed = 0

  constructor(seed: number, threads = Math.min(THREADS, MOST_THREADS)) {
    this.#threads = new Threads(threads, seed, { event: (id, event) => this.#events.get(id)?.emit(event) })
  }

  async add({ restarts }: { restarts: boolean }): Promise<FullNode> {
    const [number, { shards }] = [this.#placed++, this.#threads]
    const thread = number % shards.length
    await this.#threads.all((shard) => shard.place(thread))
    const shard = shards[thread] as ShardCalls
    const node = new FullNode({ number, shard, onDisk: restarts, nodes: this.nodes, events: this.#events })
    await node.start()
    this.nodes.push(node)
    return node
  }

  async setLink(options: LinkOptions): Promise<void> {
    await this.#threads.all((shard) => shard.setLink(options))
  }

  async partition(side: FullNode[]): Promise<void> {
    const others = this.nodes.filter((node) => !side.includes(node))
    for (const node of this.nodes)
      for (const beyond of side.includes(node) ? others : side) node.cutOff.add(beyond)
    const numbers = (nodes: FullNode[]): number[] => nodes.map(({ number }) => number)
    await this.#threads.all((shard) => shard.partition(numbers(side), numbers(others)))
  }

  async heal(): Promise<void> {
    for (const node of this.nodes) node.cutOff.clear()
    await this.#threads.all((shard) => shard.heal())
    await this.#threads.all((shard) => shard.rejoin())
  }

  async takeReadDelays(): Promise<number[]> {
    return (await this.#threads.all((shard) => shard.takeReadDelays())).flat()
  }

  async log(): Promise<string[]> {
    return (await this.#threads.all((shard) => shard.log())).flat()
  }

  stop(): Promise<void> {
    return this.#threads.close()
  }
}
