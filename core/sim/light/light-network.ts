/** A run's nodes without libp2p, in virtual time. */
import { Pool } from '../../../wasm/pool.ts'
import type { Clock } from '../../base/clock.ts'
import { getOrCreate } from '../../base/collections.ts'
import { SECOND } from '../../base/limits.ts'
import { verifyRecord, type DhtRecord } from '../../network/record.ts'
import { Link, type LinkOptions } from '../link.ts'
import type { SimNetwork } from '../nodes.ts'
import { Random } from '../random.ts'
import { EventTime } from './event-time.ts'
import { LightNode, type Setting } from './light-node.ts'

/** A newcomer joins through this many running nodes. The first few of all can be dialled, and have room. */
const ENTRANCES = 3
const MEGABYTE = 2 ** 20

/** Shares of the nodes. */
export interface Computers {
  undialable: number
  smallDisks: number
  diskMegabytes: number
}

export class LightNetwork implements SimNetwork<LightNode> {
  readonly clock: Clock
  readonly nodes: LightNode[] = []
  readonly #time = new EventTime()
  readonly #setting: Setting
  readonly #computers: Computers | undefined
  readonly #random: Random
  readonly #log: string[] = []
  readonly #ownPool: Pool | undefined
  #sides = 0

  constructor(seed: number, { computers, pool }: { computers?: Computers | undefined; pool?: Pool } = {}) {
    const [clock, random] = [this.#time.clock, new Random(seed)]
    const verified = new WeakMap<Uint8Array, DhtRecord>()
    this.clock = clock
    this.#computers = computers
    this.#random = random.fork('computers')
    this.#setting = {
      ...{ clock, random, transports: new Map(), readDelays: [] },
      link: new Link({}, { random: random.fork('link'), clock }),
      pool: pool ?? (this.#ownPool = new Pool()),
      verify: (bytes) => getOrCreate(verified, bytes, () => verifyRecord(bytes)),
      log: (message) => this.#log.push(message),
    }
  }

  async add(): Promise<LightNode> {
    const [{ nodes }, random] = [this, this.#random]
    const {
      undialable = 0,
      smallDisks = 0,
      diskMegabytes = 0,
    } = (nodes.length >= ENTRANCES && this.#computers) || {}
    const node = new LightNode(this.#setting, {
      isDialable: random.next() >= undialable,
      diskBytes: random.next() < smallDisks ? Math.round(diskMegabytes * MEGABYTE) : undefined,
    })
    const entrances = nodes.slice(0, ENTRANCES).map((first) => {
      const other = random.pick(nodes)
      return other.running && other.place.transport.isDialable && other.place.routing.connectedCount > 0
        ? other
        : first
    })
    nodes.push(node)
    await node.place.join(entrances.map(({ place }) => place.self))
    // Nodes join one after another, so that the connections of joining do not all exist at once.
    await this.clock.sleep(SECOND)
    return node
  }

  setLink(options: LinkOptions): Promise<void> {
    Object.assign(this.#setting.link.options, options)
    return Promise.resolve()
  }

  partition(side: LightNode[]): Promise<void> {
    const { transports } = this.#setting
    const number = ++this.#sides
    for (const { place } of side) place.transport.side = number
    for (const { place } of side) {
      for (const peer of place.routing.connectedPeers())
        if (transports.get(peer)?.side !== number) place.transport.hangUp(peer)
    }
    return Promise.resolve()
  }

  async heal(): Promise<void> {
    for (const { place } of this.nodes) place.transport.side = 0
    await Promise.all(this.nodes.map(async ({ running, place }) => running && place.rejoin()))
  }

  takeReadDelays(): Promise<number[]> {
    return Promise.resolve(this.#setting.readDelays.splice(0))
  }

  log(): Promise<string[]> {
    return Promise.resolve([...this.#log])
  }

  async stop(): Promise<void> {
    this.#time.stop()
    await this.#ownPool?.close()
    for (const node of this.nodes) node.end()
  }
}
