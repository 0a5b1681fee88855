/** A run's nodes on the full stack, in real time. */
import type { Suite } from '../../../wasm/predicate.ts'
import type { Clock } from '../../base/clock.ts'
import { HostedAccount } from '../hosted-account.ts'
import type { LinkOptions } from '../link.ts'
import type { Behaviour } from '../mischief.ts'
import { observed, probe, timeReads, type LookUp } from '../measures.ts'
import type { NodeUsage, SimAccount, SimNetwork, SimNode } from '../nodes.ts'
import { World, type Member } from '../world.ts'

class FullNode implements SimNode {
  readonly member: Member
  readonly #world: World
  readonly #delays: number[]
  readonly #lodgers: HostedAccount[] = []

  constructor(world: World, member: Member, delays: number[]) {
    this.member = member
    this.#world = world
    this.#delays = delays
    timeReads(member.node.network, delays)
  }

  get running(): boolean {
    return this.member.running
  }

  get behaviour(): Behaviour {
    return this.member.behaviour
  }

  async start(): Promise<void> {
    await this.member.start()
    timeReads(this.member.node.network, this.#delays)
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#lodgers.splice(0), this.member].map((each) => each.stop()))
  }

  misbehave(behaviour: Behaviour): Promise<void> {
    return Promise.resolve(this.member.misbehave(behaviour))
  }

  async settle(name: string, suite: Suite): Promise<SimAccount> {
    const member = await this.#world.settle(this.member, name, suite)
    return observed(member, () => member.node.account)
  }

  lodge(name: string, suite: Suite): Promise<SimAccount> {
    const hosted = HostedAccount.create(name, { host: this.member.node, pool: this.#world.pool }, suite)
    this.#lodgers.push(hosted)
    return Promise.resolve(observed(hosted, () => hosted.account))
  }

  probe(): Promise<LookUp> {
    return probe(this.member.node.network)
  }

  usage(): Promise<NodeUsage> {
    const { sent, received } = this.member.station.traffic
    const { records, bytes } = this.member.node.network.held.usage()
    return Promise.resolve({ sent, received, stored: bytes, records })
  }
}

export class FullNetwork implements SimNetwork<FullNode> {
  readonly clock: Clock
  readonly nodes: FullNode[] = []
  readonly #world: World
  readonly #delays: number[] = []

  constructor(seed: number) {
    this.#world = new World({ seed, realistic: true })
    this.clock = this.#world.clock
  }

  async add({ restarts }: { restarts: boolean }): Promise<FullNode> {
    const member = await this.#world.holder({ mode: 'serve', onDisk: restarts })
    const node = new FullNode(this.#world, member, this.#delays)
    this.nodes.push(node)
    return node
  }

  setLink(options: LinkOptions): Promise<void> {
    Object.assign(this.#world.link.options, options)
    return Promise.resolve()
  }

  partition(side: FullNode[]): Promise<void> {
    const members = side.map(({ member }) => member)
    const others = this.#world.members.filter((member) => !members.includes(member))
    return Promise.resolve(this.#world.partition(members, others))
  }

  heal(): Promise<void> {
    return this.#world.heal()
  }

  takeReadDelays(): Promise<number[]> {
    return Promise.resolve(this.#delays.splice(0))
  }

  log(): Promise<string[]> {
    return Promise.resolve(this.#world.log)
  }

  async stop(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.stop()))
    await this.#world.stop()
  }
}
