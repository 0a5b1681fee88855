import { identify } from '@libp2p/identify'
import type { Connection } from '@libp2p/interface'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { getOrCreate } from '../../base/collections.ts'
import { Emitter } from '../../base/events.ts'
import { SECOND } from '../../base/limits.ts'
import type { Store } from '../../store/store.ts'
import { peerOf } from '../address.ts'
import type { Dialer } from '../dialer.ts'
import type { Peer } from '../holders.ts'
import { IDENTIFY_MS, type Libp2pNode } from '../peer.ts'
import type { Reach } from '../reach.ts'
import { HOP_PROTOCOL, type Relays } from '../relays.ts'

/** A connection this young may be about to carry its first stream. */
const YOUNG_MS = 10 * SECOND

interface Parts {
  libp2p: Libp2pNode
  dialer: Dialer
  relays: Relays
  reach: Reach
  store: Store
  /** False on loopback. */
  available: boolean
}

/** The person's choice about the public libp2p network, and every connection to it. Nothing else dials there. */
export class PublicAccess {
  readonly switched = new Emitter<void>()
  readonly available: boolean
  readonly #parts: Parts
  readonly #dialling = new Set<Peer>()
  /** For each connection that has been asked, whether its node relays. */
  readonly #nodes = new Map<Connection, { opened: number; relays?: Promise<boolean> }>()

  constructor(parts: Parts) {
    this.available = parts.available
    this.#parts = parts
    parts.libp2p.addEventListener('connection:open', ({ detail }) => {
      const isOurs = detail.direction === 'outbound' && this.#dialling.has(String(detail.remotePeer))
      if (isOurs) this.#nodes.set(detail, { opened: performance.now() })
    })
    parts.libp2p.addEventListener('connection:close', ({ detail }) => this.#nodes.delete(detail))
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
    const refuseIfOff = (): void => {
      if (!this.on) throw new Error('the public network is switched off')
    }
    refuseIfOff()
    const open = dialer.connections.best(peer)
    if (open) return open
    this.#dialling.add(peer)
    const connection = await dialer.dial(peer, addresses).finally(() => this.#dialling.delete(peer))
    if (!this.on) await this.#hangUp(connection)
    refuseIfOff()
    return connection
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
    const { libp2p, relays, reach, store } = this.#parts
    if (!(await this.#relays(connection)) || !this.on || !(await relays.reserveOn(connection, 'public')))
      return false
    // libp2p redials a relay that it has on file, whatever the person has chosen since.
    await libp2p.peerStore.delete(connection.remotePeer)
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
        performance.now() - opened > YOUNG_MS,
    )
    await Promise.all(idle.map(([connection]) => this.#hangUp(connection)))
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
    const node = getOrCreate(this.#nodes, connection, () => ({ opened: performance.now() }))
    return (node.relays ??= ask().catch(() => false))
  }

  async #hangUp(connection: Connection): Promise<void> {
    await this.#parts.libp2p.peerStore.delete(connection.remotePeer)
    await connection.close().catch((error: Error) => connection.abort(error))
  }
}
