import { identify } from '@libp2p/identify'
import type { Connection } from '@libp2p/interface'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import type { Clock } from '../../base/clock.ts'
import { Emitter } from '../../base/events.ts'
import { SECOND } from '../../base/limits.ts'
import type { Store } from '../../store/store.ts'
import { has, peerOf } from '../address.ts'
import type { Dialer } from '../dialer.ts'
import type { Peer } from '../holders.ts'
import { IDENTIFY_MS, type Libp2pNode } from '../peer.ts'
import type { Reach } from '../reach.ts'
import { HOP_PROTOCOL, type Relays } from '../relays.ts'

/** A connection this young may be about to carry its first stream. */
const YOUNG_MS = 10 * SECOND
const STOP_PROTOCOL = '/libp2p/circuit/relay/0.2.0/stop'

interface Parts {
  libp2p: Libp2pNode
  dialer: Dialer
  relays: Relays
  reach: Reach
  store: Store
  clock: Clock
  /** False on loopback. */
  available: boolean
}

/** The person's choice about the public libp2p network, and every connection to it. Nothing else dials there. */
export class PublicAccess {
  readonly switched = new Emitter<void>()
  readonly available: boolean
  readonly #parts: Parts
  /** The public nodes that are being dialled, and by how many callers. */
  readonly #dialling = new Map<Peer, number>()
  /** `relays` is the node's answer, once it has been asked whether it does. */
  readonly #nodes = new Map<Connection, { opened: number; relays?: Promise<boolean> }>()

  constructor(parts: Parts) {
    const { libp2p, available } = (this.#parts = parts)
    this.available = available
    libp2p.addEventListener('connection:open', ({ detail }) => {
      const isOurs = detail.direction === 'outbound' && this.#dialling.has(String(detail.remotePeer))
      if (isOurs) this.#nodes.set(detail, { opened: this.#parts.clock.monotonic() })
    })
    libp2p.addEventListener('connection:close', ({ detail }) => this.#nodes.delete(detail))
    // A public node may pass us a circuit, and ask us nothing.
    libp2p.services.internals.components.registrar.use((stream, connection, next) => {
      if (
        stream.direction === 'inbound' &&
        this.isPublicNode(connection) &&
        stream.protocol !== STOP_PROTOCOL
      )
        throw new Error('that protocol is for Kith nodes')
      return next(stream, connection)
    })
  }

  /** `null` until the person has been asked. */
  get choice(): boolean | null {
    const saved = this.#parts.store.setting('public')
    return saved === null ? null : saved === 'true'
  }

  get on(): boolean {
    return this.available && this.choice === true
  }

  async choose(on: boolean): Promise<void> {
    this.#parts.store.durably(() => this.#parts.store.setSetting('public', String(on)))
    this.switched.emit()
    if (!on) for (const peer of this.#dialling.keys()) this.#parts.dialer.cancel(peer)
    if (!on) await Promise.all([...this.#nodes.keys()].map((connection) => this.#hangUp(connection)))
    this.#parts.reach.review()
  }

  isPublicNode(connection: Connection): boolean {
    return this.#nodes.has(connection)
  }

  /** The public nodes that are connected. */
  nodes(): Connection[] {
    return [...this.#nodes.keys()]
  }

  async connect(peer: Peer, addresses: Multiaddr[]): Promise<Connection> {
    const { dialer } = this.#parts
    const dial = (some: Multiaddr[]): Promise<Connection> =>
      this.on ? dialer.dial(peer, some) : Promise.reject(new Error('the public network is switched off'))
    const open = this.on && dialer.connections.best(peer)
    if (open) return open
    const count = (change: number): void => {
      const callers = (this.#dialling.get(peer) ?? 0) + change
      if (callers > 0) this.#dialling.set(peer, callers)
      else this.#dialling.delete(peer)
    }
    count(1)
    // Everyone can reach a relay's IPv4 address, and a punch needs to know our own.
    return dial(addresses.filter((address) => has(address, 'ip4')))
      .catch(() => dial(addresses.filter((address) => !has(address, 'ip4'))))
      .finally(() => count(-1))
  }

  /** Connects to someone's relay. A punch will need our public address, which the relay is asked meanwhile. */
  async connectRelay(relay: Multiaddr): Promise<Connection> {
    const connection = await this.connect(peerOf(String(relay)), [relay])
    void this.#relays(connection)
    return connection
  }

  /** Asks for a place on the relay that we had last time, which keeps the addresses that others have of us true. */
  async reserveAgain(): Promise<boolean> {
    const last = this.#parts.store.setting('public-relay')
    const connection = last && (await this.connectRelay(multiaddr(last)).catch(() => undefined))
    return connection ? this.reserveOn(connection) : false
  }

  async reserveOn(connection: Connection): Promise<boolean> {
    const { relays, reach, store } = this.#parts
    if (!(await this.#relays(connection)) || !this.on || !(await relays.reserveOn(connection, 'public')))
      return false
    await this.#unfile(connection)
    store.setSetting('public-relay', String(connection.remoteAddr))
    reach.review()
    return true
  }

  /** Closes all that is neither our relay nor carrying a circuit. */
  async hangUpIdle(): Promise<void> {
    const ours = this.#parts.relays.of('public')
    const idle = [...this.#nodes].filter(
      ([connection, { opened }]) =>
        connection.streams.length === 0 &&
        !ours.includes(connection) &&
        this.#parts.clock.monotonic() - opened > YOUNG_MS,
    )
    // A graceful close takes a moment, in which a dial could still open a circuit on the connection.
    for (const [connection] of idle) connection.abort(new Error('it is no longer needed'))
    await Promise.all(idle.map(([connection]) => this.#unfile(connection)))
  }

  /** We ask the standard question and never answer it, which would give away our protocols and private addresses. */
  #relays(connection: Connection): Promise<boolean> {
    const { libp2p, reach } = this.#parts
    const ask = async (): Promise<boolean> => {
      const asker = identify({ runOnConnectionOpen: false, timeout: IDENTIFY_MS })
      const result = await asker(libp2p.services.internals.components).identify(connection)
      reach.observe(result)
      return result.protocols.includes(HOP_PROTOCOL)
    }
    const node = this.#nodes.get(connection)
    return node ? (node.relays ??= ask().catch(() => false)) : Promise.resolve(false)
  }

  /** libp2p redials a relay whose address it has on file, whatever the person has chosen since. */
  async #unfile({ remotePeer }: Connection): Promise<void> {
    await this.#parts.libp2p.peerStore.patch(remotePeer, { multiaddrs: [], tags: {} })
  }

  async #hangUp(connection: Connection): Promise<void> {
    await this.#unfile(connection)
    await connection.close().catch((error: Error) => connection.abort(error))
  }
}
