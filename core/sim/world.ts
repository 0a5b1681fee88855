/** Many real nodes in one process: how tests, the simulator and the demo make, befriend, stop and partition peers. */
import { existsSync, mkdtempSync, rmSync, statfsSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Pool } from '../../wasm/pool.ts'
import type { Suite } from '../../wasm/predicate.ts'
import { systemClock, type Clock } from '../base/clock.ts'
import { MINUTE, SECOND } from '../base/limits.ts'
import type { NodeOptions } from '../options.ts'
import { Link, type LinkOptions, type Station } from './link.ts'
import { Member } from './member.ts'
import { Random } from './random.ts'
import { VirtualTime } from './virtual-time.ts'

export type { Member }

export interface WorldOptions {
  link?: LinkOptions
  /** Fixes the link's delays and losses, and `world.random`. Keys are always fresh. */
  seed?: number
  /** In place of the world's usual threads. `stop` leaves it open. */
  pool?: Pool
  /** Connections are encrypted with Noise, as over TCP. Otherwise the link is light, and skips that. */
  fullStack?: boolean
  /** Real time, the full stack, a real disk and threads of its own, for measuring and showing. Its log fails nothing. */
  realistic?: boolean
}

export interface MemberOptions extends Partial<
  Pick<NodeOptions, 'mode' | 'clock' | 'peers' | 'pool' | 'helps'>
> {
  /** In a temporary folder, as by default. A member in memory is quicker, but cannot start again. */
  onDisk?: boolean
  /** A profile that already exists. */
  home?: string
  /** A place on the link that has already been made. */
  station?: Station
}

/** A newcomer joins through this many of the oldest running nodes. */
export const ENTRANCES = 3
const PAUSE_MS = { first: 50, longest: 10 * SECOND }

/** Starting threads takes longer than most tests do, so their worlds share these. Idle, they keep no process alive. */
let sharedPool: Pool | undefined

/** Linux keeps /dev/shm in memory, where a commit waits for no disk. A container's is often too small. */
function quickFolder(): string {
  const room = existsSync('/dev/shm') ? statfsSync('/dev/shm') : undefined
  return room && room.bavail * room.bsize > 4 * 2 ** 30 ? '/dev/shm' : tmpdir()
}

export class World {
  readonly link: Link
  readonly random: Random
  /** Every member's, unless it is given another. `clock.sleep` lets time pass. */
  readonly clock: Clock
  /** Shared by all members. In a realistic world, its `counts` are that world's alone. */
  readonly pool: Pool
  readonly members: Member[] = []
  /** Failures of the nodes' background work. `stop` rejects if any is left here. */
  readonly log: string[] = []
  readonly #time: VirtualTime | undefined
  readonly #realistic: boolean
  readonly #ownPool: Pool | undefined
  #folder: string | undefined
  #stopped = false

  constructor({ link, seed = 1, pool, realistic = false, fullStack = realistic }: WorldOptions = {}) {
    this.random = new Random(seed)
    this.#realistic = realistic
    this.#time = realistic ? undefined : new VirtualTime(() => this.link.bytes)
    this.clock = this.#time?.clock ?? systemClock
    this.link = new Link(link, { random: this.random.fork('link'), clock: this.clock, light: !fullStack })
    this.pool = pool ?? (realistic ? (this.#ownPool = new Pool()) : (sharedPool ??= new Pool()))
  }

  /** A node with no identity. */
  async holder({
    onDisk = true,
    station = this.link.station(),
    ...options
  }: MemberOptions = {}): Promise<Member> {
    if (this.#stopped) throw new Error('The world has stopped.')
    const number = this.members.length
    const home = options.home ?? (onDisk ? this.#newHome(number) : null)
    const member: Member = new Member(station, home, () => ({
      home,
      mode: 'manual',
      listen: [station.address],
      loopback: true,
      clock: this.clock,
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

  /** The world's clock, but with a time of day that is wrong by `ms`, or by what `ms` returns at each reading. */
  clockAhead(ms: number | (() => number)): Clock {
    return { ...this.clock, now: () => this.clock.now() + (typeof ms === 'number' ? ms : ms()) }
  }

  /** Lets time pass until `assertion` stops throwing. If it still throws after `withinMs`, so does this. */
  async eventually(assertion: () => unknown, withinMs = MINUTE): Promise<void> {
    const end = this.clock.monotonic() + withinMs
    for (let pause = PAUSE_MS.first; ; pause = Math.min(2 * pause, PAUSE_MS.longest)) {
      try {
        return void (await assertion())
      } catch (error) {
        if (this.clock.monotonic() >= end) throw error
      }
      await this.clock.sleep(Math.min(pause, end - this.clock.monotonic()))
    }
  }

  /** Lets time pass until `condition` holds, and rejects if it does not within `withinMs`. */
  until(condition: () => unknown, withinMs = MINUTE): Promise<void> {
    return this.eventually(async () => {
      if (!(await condition())) throw new Error(`Still false after ${withinMs} ms: ${String(condition)}`)
    }, withinMs)
  }

  /** Takes the lines that match out of the log, so that they do not fail the test. Throws if there is none. */
  expectLog(pattern: RegExp): void {
    const others = this.log.filter((line) => !pattern.test(line))
    if (others.length === this.log.length) throw new Error(`Nothing in the log matches ${String(pattern)}.`)
    this.log.splice(0, Infinity, ...others)
  }

  async stop(): Promise<void> {
    this.#stopped = true
    await Promise.all(this.members.map((member) => member.stop()))
    this.#time?.stop()
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true })
    await this.#ownPool?.close()
    if (!this.#realistic && this.log.length > 0)
      throw new Error(`Background work failed:\n${this.log.splice(0).join('\n')}`)
  }

  #newHome(number: number): string {
    this.#folder ??= mkdtempSync(join(this.#realistic ? tmpdir() : quickFolder(), 'kith-'))
    return join(this.#folder, String(number))
  }

  #entrances(newcomer: Member): string[] {
    return this.members
      .filter((member) => member !== newcomer && member.running && member.behaviour !== 'stall')
      .filter(({ station }) => !station.cutOff.has(newcomer.station))
      .flatMap(({ node }) => node.network.libp2p.getMultiaddrs().map(String))
      .slice(0, ENTRANCES)
  }
}
