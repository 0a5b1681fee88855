/** The nodes of a run that one thread holds. Nodes are named by their order on the link, and accounts by their ids. */
import type { MessagePort } from 'node:worker_threads'
import type { Suite } from '../../../wasm/predicate.ts'
import type { Input, Method } from '../../api.ts'
import { getOrCreate } from '../../base/collections.ts'
import type { KithEvent } from '../../base/events.ts'
import { HostedAccount } from '../hosted-account.ts'
import type { LinkOptions, Station } from '../link.ts'
import { observed, probe, timeReads, type KeyFileSize, type LookUp } from '../measures.ts'
import type { Behaviour } from '../mischief.ts'
import type { NodeUsage, SimAccount } from '../nodes.ts'
import { World, type Member } from '../world.ts'
import { Bridge } from './bridge.ts'

export interface ShardSetup {
  seed: number
  /** To each other thread, by its number. */
  bridges: Map<number, MessagePort>
}

/** What a shard tells the run unasked. */
export interface Reports {
  event(account: string, event: KithEvent): unknown
}

export class Shard {
  readonly #world: World
  readonly #reports: Reports
  readonly #bridges: Map<number, Bridge>
  readonly #stations: Station[] = []
  readonly #members = new Map<number, Member>()
  readonly #lodgers = new Map<number, HostedAccount[]>()
  readonly #accounts = new Map<string, SimAccount>()
  readonly #delays: number[] = []

  constructor({ seed, bridges }: ShardSetup, reports: Reports) {
    const { link } = (this.#world = new World({ seed, realistic: true }))
    this.#reports = reports
    this.#bridges = new Map([...bridges].map(([thread, port]) => [thread, new Bridge(link, port)]))
  }

  /** Makes the next station, whose node is to run on `thread`. Every shard is told of every station. */
  place(thread: number): void {
    const station = this.#world.link.station()
    station.elsewhere = this.#bridges.get(thread)
    this.#stations.push(station)
  }

  /** Starts a node, for the first time or again, and resolves to its addresses once it has joined. */
  async start(node: number, { peers, onDisk }: { peers: string[]; onDisk: boolean }): Promise<string[]> {
    let member = this.#members.get(node)
    if (member) await member.start({ peers })
    else member = await this.#world.holder({ mode: 'serve', station: this.#station(node), peers, onDisk })
    this.#members.set(node, member)
    timeReads(member.node.network, this.#delays)
    return member.node.network.libp2p.getMultiaddrs().map(String)
  }

  async stop(node: number): Promise<void> {
    const lodgers = this.#lodgers.get(node)?.splice(0) ?? []
    await Promise.all([...lodgers, this.#member(node)].map((each) => each.stop()))
  }

  misbehave(node: number, behaviour: Behaviour): void {
    this.#member(node).misbehave(behaviour)
  }

  async settle(node: number, name: string, suite: Suite): Promise<string> {
    const member = await this.#world.settle(this.#member(node), name, suite)
    return this.#enrol(observed(member, () => member.node.account))
  }

  lodge(node: number, name: string, suite: Suite): string {
    const hosted = HostedAccount.create(
      name,
      { host: this.#member(node).node, pool: this.#world.pool },
      suite,
    )
    getOrCreate(this.#lodgers, node, () => []).push(hosted)
    return this.#enrol(observed(hosted, () => hosted.account))
  }

  probe(node: number): Promise<LookUp> {
    return probe(this.#member(node).node.network)
  }

  usage(node: number): NodeUsage {
    const { sent, received } = this.#station(node).traffic
    const { records, bytes } = this.#member(node).node.network.held.usage()
    return { sent, received, stored: bytes, records }
  }

  call(account: string, method: Method, input: unknown): Promise<unknown> {
    return this.#account(account).call(method, input as Input<Method>)
  }

  hasWork(account: string): Promise<boolean> {
    return this.#account(account).hasWork()
  }

  keyFileSize(account: string, author: string): Promise<KeyFileSize> {
    return this.#account(account).keyFileSize(author)
  }

  setLink(options: LinkOptions): void {
    Object.assign(this.#world.link.options, options)
  }

  partition(one: number[], other: number[]): void {
    const stations = (nodes: number[]): Station[] => nodes.map((node) => this.#station(node))
    this.#world.link.partition(stations(one), stations(other))
  }

  /** Apart from `rejoin`, because every thread must take calls again before any node makes one. */
  heal(): void {
    this.#world.link.heal()
  }

  rejoin(): Promise<void> {
    return this.#world.heal()
  }

  takeReadDelays(): number[] {
    return this.#delays.splice(0)
  }

  log(): string[] {
    return this.#world.log
  }

  async close(): Promise<void> {
    await Promise.all([...this.#members.keys()].map((node) => this.stop(node)))
    await this.#world.stop()
  }

  #enrol(account: SimAccount): string {
    this.#accounts.set(account.id, account)
    account.subscribe((event) => this.#reports.event(account.id, event))
    return account.id
  }

  #station(node: number): Station {
    return this.#stations[node] as Station
  }

  #member(node: number): Member {
    return this.#members.get(node) as Member
  }

  #account(id: string): SimAccount {
    return this.#accounts.get(id) as SimAccount
  }
}
