/** A libp2p transport that stays inside the process. It opens no socket, and libp2p runs on top as over TCP. */
import {
  ConnectionFailedError,
  transportSymbol,
  TypedEventEmitter,
  type ComponentLogger,
  type Connection,
  type DialTransportOptions,
  type Listener,
  type ListenerEvents,
  type Logger,
  type PeerId,
  type Transport,
  type Upgrader,
} from '@libp2p/interface'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { systemClock, type Clock } from '../base/clock.ts'
import { CableEnd, sizeOf, type EndOptions } from './cable.ts'
import { Random } from './random.ts'

export interface LinkOptions {
  /** One way, in ms, on average over all pairs of nodes. */
  delay?: number
  /** How much the pairs differ: the deviation of the delay's logarithm. 0 makes all alike. */
  spread?: number
  /** The share of packets that are lost. As in TCP, a lost one is sent again and holds up those behind it. */
  loss?: number
  /** Megabits a second that each node can send, and receive, over all its connections together. */
  bandwidth?: number
}

const PACKET_BYTES = 1400
const LEAST_RETRANSMISSION_MS = 200
const HANDSHAKE_TIMEOUT_MS = 30_000
const REFUSED = 'Nobody listens there.'

export type Post = EndOptions['post']

/** One station dials another, over a path that has `distance` times the mean delay. */
export interface Call {
  from: Station
  to: Station
  distance: number
}

/** Bytes on their way: when they were sent, when they had left the sender's line, and how long they then travel. */
export interface Flight {
  sent: number
  left: number
  ms: number
}

/** The way to stations that run on another thread. */
export interface Elsewhere {
  /** The caller's end, made by `plug`, or nothing if the call is refused. */
  connect(call: Call, plug: (post: Post) => CableEnd): Promise<CableEnd | undefined>
}

interface Host {
  upgrader: Upgrader
  peerId: PeerId
  log: Logger
}

/** One machine on the link. */
export class Station {
  readonly address: string
  /** Bytes, with libp2p's overhead but without TCP's. */
  readonly traffic = { sent: 0, received: 0, dials: 0 }
  /** When its line is next free in each direction. */
  readonly busy = { up: 0, down: 0 }
  readonly ends = new Map<CableEnd, Station>()
  readonly cutOff = new Set<Station>()
  /** The node that listens here. */
  listener: Host | undefined
  /** Set if it only stands for a station of another thread. */
  elsewhere: Elsewhere | undefined

  constructor(index: number) {
    this.address = `/ip4/127.1.${index >> 8}.${index & 255}/tcp/4001`
  }
}

interface Components {
  logger: ComponentLogger
  peerId: PeerId
}

interface Setup {
  random?: Random
  clock?: Clock
  /** The link itself tells each end who the other is, so they skip Noise. */
  light?: boolean
}

export class Link {
  /** May be changed at any time. */
  readonly options: Required<LinkOptions>
  readonly #stations = new Map<string, Station>()
  readonly #random: Random
  readonly #clock: Clock
  readonly #light: boolean
  #bytes = 0

  constructor(
    options: LinkOptions = {},
    { random = new Random(1), clock = systemClock, light = false }: Setup = {},
  ) {
    this.options = { delay: 0, spread: 0, loss: 0, bandwidth: Infinity, ...options }
    this.#random = random
    this.#clock = clock
    this.#light = light
  }

  /** Bytes that all stations have sent. */
  get bytes(): number {
    return this.#bytes
  }

  station(): Station {
    const station = new Station(this.#stations.size + 1)
    this.#stations.set(station.address, station)
    return station
  }

  at(address: string): Station | undefined {
    return this.#stations.get(address)
  }

  /** For a node's `transport` option. The node must listen on `station.address`. */
  transport(station: Station): (components: Components) => Transport {
    const all = (addresses: Multiaddr[]): Multiaddr[] => addresses
    return ({ logger, peerId }) => {
      const log = logger.forComponent('kith:link')
      return {
        [transportSymbol]: true,
        [Symbol.toStringTag]: 'kith-link',
        listenFilter: all,
        dialFilter: all,
        createListener: ({ upgrader }) => listenerFor(station, { upgrader, peerId, log }),
        dial: (address, options) => this.#dial(station, address, options, { peerId, log }),
      }
    }
  }

  /** Breaks every connection between the two sides, and refuses new ones until `heal`. */
  partition(one: Station[], other: Station[]): void {
    const cut = (near: Station[], far: Station[]): void => {
      for (const station of near) {
        for (const beyond of far) station.cutOff.add(beyond)
        for (const [end, remote] of station.ends) if (station.cutOff.has(remote)) end.onRemoteReset()
      }
    }
    cut(one, other)
    cut(other, one)
  }

  heal(): void {
    for (const station of this.#stations.values()) station.cutOff.clear()
  }

  /** Sends `bytes` over a path that has `distance` times the mean delay, and says when they arrive. */
  carry(from: Station, to: Station, distance: number, bytes: number, now = this.#clock.monotonic()): number {
    return this.arrive(to, bytes, this.depart(from, distance, bytes, now))
  }

  /** The sender's half of `carry`. */
  depart(from: Station, distance: number, bytes: number, now = this.#clock.monotonic()): Flight {
    const { delay, loss } = this.options
    this.#bytes += bytes
    from.traffic.sent += bytes
    from.busy.up = Math.max(from.busy.up, now) + this.#onLine(bytes)
    let losses = 0
    for (let packet = 0; loss > 0 && packet < bytes / PACKET_BYTES; packet++) {
      let tries = 0
      while (this.#random.next() < loss && tries < 8) tries++
      losses = Math.max(losses, tries)
    }
    const oneWay = delay * distance
    const resending = (2 ** losses - 1) * (LEAST_RETRANSMISSION_MS + 2 * oneWay)
    return { sent: now, left: from.busy.up, ms: oneWay + resending }
  }

  /** The receiver's half of `carry`. */
  arrive(to: Station, bytes: number, { sent, left, ms }: Flight): number {
    to.traffic.received += bytes
    to.busy.down = Math.max(to.busy.down, sent) + this.#onLine(bytes)
    return Math.max(left, to.busy.down) + ms
  }

  /** The called station's end of a new connection, or nothing if it refuses. */
  answer({ from, to }: Call, post: Post, caller?: PeerId): CableEnd | undefined {
    if (!to.listener || to.cutOff.has(from)) return undefined
    const { upgrader, log } = to.listener
    const end = this.#plug(to, from, { remoteAddr: multiaddr(from.address), direction: 'inbound', log, post })
    upgrader
      .upgradeInbound(end, { signal: this.#clock.timeout(HANDSHAKE_TIMEOUT_MS), ...this.#vouchFor(caller) })
      .catch((error: Error) => end.abort(error))
    return end
  }

  async #dial(
    from: Station,
    address: Multiaddr,
    options: DialTransportOptions,
    { log, peerId }: Omit<Host, 'upgrader'>,
  ): Promise<Connection> {
    from.traffic.dials++
    const to = this.at(address.toString().replace(/\/p2p\/.*/, ''))
    const pair = this.#random.fork([from.address, to?.address].sort().join())
    const distance = pair.logNormal(1, this.options.spread)
    // TCP's own handshake, or its refusal.
    if (this.options.delay > 0) await this.#clock.sleep(2 * this.options.delay * distance, options.signal)
    if (!to) throw new ConnectionFailedError(REFUSED)

    const listening = to.listener?.peerId
    const called = address.getComponents().find(({ name }) => name === 'p2p')?.value
    if (this.#light && called && listening && called !== String(listening))
      throw new ConnectionFailedError('Another node listens there.')

    const call = { from, to, distance }
    const plug = (post: Post): CableEnd =>
      this.#plug(from, to, { remoteAddr: address, direction: 'outbound', log, post })
    const near = to.elsewhere ? await to.elsewhere.connect(call, plug) : this.#connect(call, plug, peerId)
    if (!near) throw new ConnectionFailedError(REFUSED)
    try {
      return await options.upgrader.upgradeOutbound(near, { ...options, ...this.#vouchFor(listening) })
    } catch (error) {
      near.abort(error as Error)
      throw error
    }
  }

  #connect(call: Call, plug: (post: Post) => CableEnd, caller: PeerId): CableEnd | undefined {
    const { from, to, distance } = call
    const back: Post = (parcel) => near?.expect(parcel, this.carry(to, from, distance, sizeOf(parcel)))
    const far = this.answer(call, back, caller)
    const near = far && plug((parcel) => far.expect(parcel, this.carry(from, to, distance, sizeOf(parcel))))
    return near
  }

  #plug(station: Station, remote: Station, options: Omit<EndOptions, 'clock'>): CableEnd {
    const end = new CableEnd({ ...options, clock: this.#clock })
    station.ends.set(end, remote)
    end.addEventListener('close', () => station.ends.delete(end), { once: true })
    return end
  }

  #vouchFor(remotePeer: PeerId | undefined): object {
    return this.#light ? { skipEncryption: true, remotePeer } : {}
  }

  #onLine(bytes: number): number {
    return (bytes * 8) / (this.options.bandwidth * 1000)
  }
}

function listenerFor(station: Station, host: Host): Listener {
  const events = new TypedEventEmitter<ListenerEvents>()
  const become = (state: 'listening' | 'close'): Promise<void> => {
    station.listener = state === 'listening' ? host : undefined
    events.safeDispatchEvent(state)
    return Promise.resolve()
  }
  return Object.assign(events, {
    listen: () => become('listening'),
    close: () => become('close'),
    getAddrs: () => (station.listener?.upgrader === host.upgrader ? [multiaddr(station.address)] : []),
    updateAnnounceAddrs: () => undefined,
  })
}
