/** Many real nodes in one process: how tests, the simulator and the demo make, befriend, stop and partition peers. */
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Pool } from '../../wasm/pool.ts'
import type { Suite } from '../../wasm/predicate.ts'
import type { NodeOptions } from '../options.ts'
import { Link, type LinkOptions } from './link.ts'
import { Member } from './member.ts'
import { Random } from './random.ts'

export type { Member }

export interface WorldOptions {
  link?: LinkOptions
  /** Fixes the link's delays and losses, and `world.random`. Keys are always fresh. */
  seed?: number
  /** Lets several worlds share their threads. `stop` leaves it open. */
  pool?: Pool
}

export interface MemberOptions extends Partial<Pick<NodeOptions, 'mode' | 'clock' | 'peers' | 'pool'>> {
  /** In a temporary folder, as by default. A member in memory is quicker, but cannot start again. */
  onDisk?: boolean
  /** A profile that already exists. */
  home?: string
}

/** A newcomer joins through this many of the oldest running nodes. */
const ENTRANCES = 3

export class World {
  readonly link: Link
  readonly random: Random
  /** Shared by all members. Its `counts` are those of all who share it. */
  readonly pool: Pool
  readonly members: Member[] = []
  /** Failures of the nodes' background work. */
  readonly log: string[] = []
  readonly #ownPool: Pool | undefined
  #folder: string | undefined
  #stopped = false

  constructor({ link, seed = 1, pool }: WorldOptions = {}) {
    this.random = new Random(seed)
    this.link = new Link(link, this.random.fork('link'))
    this.pool = pool ?? (this.#ownPool = new Pool())
  }

  /** A node with no identity. */
  async holder({ onDisk = true, ...options }: MemberOptions = {}): Promise<Member> {
    if (this.#stopped) throw new Error('The world has stopped.')
    const station = this.link.station()
    const number = this.members.length
    const home = options.home
      ? options.home
      : onDisk
        ? join((this.#folder ??= mkdtempSync(join(tmpdir(), 'kith-'))), String(number))
        : null
    const member: Member = new Member(station, home, () => ({
      home,
      mode: 'manual',
      listen: [station.address],
      loopback: true,
      transport: this.link.transport(station),
      peers: this.#entrances(member),
      pool: this.pool,
      log: (message) => this.log.push(`${member.name || `node ${number}`}: ${message}`),
      ...options,
    }))
    this.members.push(member)
    await member.start()
    return member
  }

  async person(name: string, options: MemberOptions & Partial<Suite> = {}): Promise<Member> {
    const { scheme, length, ...rest } = options
    return this.settle(await this.holder(rest), name, { scheme, length })
  }

  /** Gives a node that only held an identity. */
  async settle(member: Member, name: string, suite: Partial<Suite>): Promise<Member> {
    const { id, phrase } = await member.call('identity.create', { name, ...suite })
    return Object.assign(member, { id, name, phrase })
  }

  /** A second device, restored from the phrase. */
  async device({ id, name, phrase }: Member, options: MemberOptions = {}): Promise<Member> {
    const member = await this.holder(options)
    await member.call('identity.restore', { phrase })
    return Object.assign(member, { id, name, phrase })
  }

  /** `inviter` invites, `guest` accepts, and both see it through. `history` is what each grants the other. */
  async befriend(inviter: Member, guest: Member, { history }: { history?: boolean } = {}): Promise<void> {
    const { invite } = await inviter.call('invite.create', { history })
    await guest.call('invite.accept', { invite, history })
    await inviter.call('friends.list', { pull: true })
    await guest.call('friends.list', { pull: true })
  }

  /** Members of neither group still reach both. */
  partition(one: Member[], other: Member[]): void {
    this.link.partition(
      one.map(({ station }) => station),
      other.map(({ station }) => station),
    )
  }

  /** Ends all partitions. Everyone then calls on old peers at once, as a serving node does within minutes. */
  async heal(): Promise<void> {
    this.link.heal()
    for (const member of this.members) {
      if (member.running) await member.node.network.joiner.rejoin()
    }
  }

  async stop(): Promise<void> {
    this.#stopped = true
    await Promise.all(this.members.map((member) => member.stop()))
    await this.#ownPool?.close()
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true })
  }

  #entrances(newcomer: Member): string[] {
    return this.members
      .filter((member) => member !== newcomer && member.running && member.behaviour !== 'stall')
      .filter(({ station }) => !station.cutOff.has(newcomer.station))
      .flatMap(({ node }) => node.network.libp2p.getMultiaddrs().map(String))
      .slice(0, ENTRANCES)
  }
}
