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
  type PeerId,
  type Transport,
  type Upgrader,
} from '@libp2p/interface'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { systemClock, type Clock } from '../base/clock.ts'
import { CableEnd } from './cable.ts'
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
  listener: { upgrader: Upgrader; peerId: PeerId } | undefined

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

  /** For a node's `transport` option. The node must listen on `station.address`. */
  transport(station: Station): (components: Components) => Transport {
    const all = (addresses: Multiaddr[]): Multiaddr[] => addresses
    return (components) => ({
      [transportSymbol]: true,
      [Symbol.toStringTag]: 'kith-link',
      listenFilter: all,
      dialFilter: all,
      createListener: ({ upgrader }) => listenerFor(station, upgrader, components.peerId),
      dial: (address, options) => this.#dial(station, address, options, components),
    })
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

  async #dial(
    from: Station,
    address: Multiaddr,
    options: DialTransportOptions,
    { logger, peerId }: Components,
  ): Promise<Connection> {
    from.traffic.dials++
    const to = this.#stations.get(address.toString().replace(/\/p2p\/.*/, ''))
    const pair = this.#random.fork([from.address, to?.address].sort().join())
    const distance = pair.logNormal(1, this.options.spread)
    // TCP's own handshake, or its refusal.
    if (this.options.delay > 0) await this.#clock.sleep(2 * this.options.delay * distance, options.signal)
    if (!to?.listener || from.cutOff.has(to)) throw new ConnectionFailedError('Nobody listens there.')

    const called = address.getComponents().find(({ name }) => name === 'p2p')?.value
    if (this.#light && called && called !== String(to.listener.peerId))
      throw new ConnectionFailedError('Another node listens there.')
    const vouchFor = (remotePeer: PeerId): object => (this.#light ? { skipEncryption: true, remotePeer } : {})

    const log = logger.forComponent('kith:link')
    const carry = (a: Station, b: Station) => (bytes: number) => this.carry(a, b, distance, bytes)
    const [near, far] = CableEnd.pair(
      this.#clock,
      { remoteAddr: address, direction: 'outbound', log, carry: carry(from, to) },
      { remoteAddr: multiaddr(from.address), direction: 'inbound', log, carry: carry(to, from) },
    )
    plug(near, from, to)
    plug(far, to, from)
    to.listener.upgrader
      .upgradeInbound(far, { signal: this.#clock.timeout(HANDSHAKE_TIMEOUT_MS), ...vouchFor(peerId) })
      .catch((error: Error) => far.abort(error))
    try {
      return await options.upgrader.upgradeOutbound(near, { ...options, ...vouchFor(to.listener.peerId) })
    } catch (error) {
      near.abort(error as Error)
      throw error
    }
  }

  /** Sends `bytes` over a path that has `distance` times the mean delay, and says when they arrive. */
  carry(from: Station, to: Station, distance: number, bytes: number, now = this.#clock.monotonic()): number {
    const { delay, loss, bandwidth } = this.options
    this.#bytes += bytes
    from.traffic.sent += bytes
    to.traffic.received += bytes
    const onLine = (bytes * 8) / (bandwidth * 1000)
    from.busy.up = Math.max(from.busy.up, now) + onLine
    to.busy.down = Math.max(to.busy.down, now) + onLine
    let losses = 0
    for (let packet = 0; loss > 0 && packet < bytes / PACKET_BYTES; packet++) {
      let tries = 0
      while (this.#random.next() < loss && tries < 8) tries++
      losses = Math.max(losses, tries)
    }
    const oneWay = delay * distance
    const resending = (2 ** losses - 1) * (LEAST_RETRANSMISSION_MS + 2 * oneWay)
    return Math.max(from.busy.up, to.busy.down) + oneWay + resending
  }
}

function plug(end: CableEnd, station: Station, remote: Station): void {
  station.ends.set(end, remote)
  end.addEventListener('close', () => station.ends.delete(end), { once: true })
}

function listenerFor(station: Station, upgrader: Upgrader, peerId: PeerId): Listener {
  const events = new TypedEventEmitter<ListenerEvents>()
  const become = (state: 'listening' | 'close'): Promise<void> => {
    station.listener = state === 'listening' ? { upgrader, peerId } : undefined
    events.safeDispatchEvent(state)
    return Promise.resolve()
  }
  return Object.assign(events, {
    listen: () => become('listening'),
    close: () => become('close'),
    getAddrs: () => (station.listener?.upgrader === upgrader ? [multiaddr(station.address)] : []),
    updateAnnounceAddrs: () => undefined,
  })
}
