import { peerIdFromString } from '@libp2p/peer-id'
import type { Multiaddr } from '@multiformats/multiaddr'
import type { Clock } from '../base/clock.ts'
import { SECOND } from '../base/limits.ts'
import { coalesced, Tasks, type Log } from '../base/tasks.ts'
import type { Store } from '../store/store.ts'
import { AddressBook } from './address-book.ts'
import { Admission } from './admission.ts'
import { Connections } from './connections.ts'
import { Dht } from './dht.ts'
import { Dialer } from './dialer.ts'
import { DirectLinks } from './direct-links.ts'
import { FORWARD_PROTOCOL } from './forwarding/wire.ts'
import { greetPeers } from './greeting.ts'
import type { Peer } from './holders.ts'
import { invitation, wantsPublic } from './invitation.ts'
import { Joiner } from './joiner.ts'
import { KadRouting } from './kad-routing.ts'
import {
  admitBy,
  answerOverRelays,
  dialThrough,
  keepPrivateAddresses,
  onlyRoute,
  spareRepeats,
} from './kad.ts'
import { libp2pTransport } from './libp2p-transport.ts'
import {
  crossesRouters,
  parseAddress,
  peerSeed,
  startPeer,
  type Libp2pNode,
  type PeerOptions,
} from './peer.ts'
import type { Place } from './place.ts'
import { PortMapping } from './port-mapping.ts'
import { stayPresent } from './presence.ts'
import { PublicAccess } from './public/access.ts'
import { Meetings } from './public/meetings.ts'
import { Puncher } from './punching.ts'
import { Reach } from './reach.ts'
import { Relays } from './relays.ts'
import { serve } from './server.ts'
import { RECORD_PROTOCOL } from './wire.ts'

export interface NetworkOptions extends PeerOptions {
  /** Listen, and hold records for others. */
  listens: boolean
  /** Registers further protocols, before the first connection can arrive. */
  prepare: (libp2p: Libp2pNode) => Promise<void>
  /** Whether others depend on this node and know it only by its peer key, as they do a helper. */
  servesOthers: () => boolean
  /** How many bytes are free on the disk that the node's database is on. */
  freeDisk: () => number
  clock: Clock
  log: Log
}

/** How long the local network gets to answer. */
const LAN_MS = 1.5 * SECOND

/** A node's place in the DHT, over libp2p. It knows nothing of identities, and runs with or without one. */
export class Network extends Dht implements Place {
  declare readonly routing: KadRouting
  readonly loopback: boolean
  readonly libp2p: Libp2pNode
  readonly book: AddressBook
  readonly connections: Connections
  readonly dialer: Dialer
  readonly admission: Admission
  readonly joiner: Joiner
  readonly relays: Relays
  readonly reach: Reach
  /** Missing where there are no routers to get past. */
  readonly directLinks: DirectLinks | undefined
  readonly access: PublicAccess
  readonly meetings: Meetings
  /** Takes places with the Kith nodes that offer to relay, unless this one can be dialled. */
  readonly findRelays = coalesced(async () => {
    if (this.reach.port !== undefined && !this.reach.isConfirmed('ip4')) await this.relays.reserve()
    this.reach.review()
  })
  readonly #puncher: Puncher | undefined

  static async start(store: Store, options: NetworkOptions): Promise<Network> {
    const network = await startPeer(store, options, async (libp2p) => {
      const network = new Network(libp2p, store, options)
      if (!options.listens) return network
      await serve(libp2p, RECORD_PROTOCOL, network.responder, options.clock)
      await serve(libp2p, FORWARD_PROTOCOL, network.forwarder, options.clock)
      await options.prepare(libp2p)
      return network
    })
    const { libp2p, reach } = network
    if (reach.port === undefined) return network
    await answerOverRelays(libp2p, libp2p.services.dht)
    if (!crossesRouters(options)) return network
    reach.mapping = new PortMapping(reach.port, options.clock)
    network.tasks.run('preparing to punch', () => network.#puncher?.listen())
    return network
  }

  private constructor(libp2p: Libp2pNode, store: Store, options: NetworkOptions) {
    const { listens, freeDisk, clock, log, servesOthers } = options
    const announced = (options.announce ?? []).map((each) => parseAddress(each, { withPeer: false }))
    const bootstrap = (options.bootstrap ?? []).map((each) => parseAddress(each, { withPeer: true }))
    const { dht, internals } = libp2p.services
    const tasks = new Tasks(clock, log)
    const book = new AddressBook(store, clock, String(libp2p.peerId))
    const connections = new Connections(libp2p, clock)
    const dialer = new Dialer({
      ...{ libp2p, connections, clock, options },
      known: (peer) => this.whereIs(peer),
      allowsPublic: () => this.access.on,
      connectPublicRelay: (relay) => this.access.connectRelay(relay),
    })
    const routing = new KadRouting(libp2p, clock, listens)
    const greet = (peer: Peer): Promise<unknown> => this.ask(peer, 'get', [])
    const joiner = new Joiner({ libp2p, routing, dialer, book, greet, clock })
    const relays = new Relays(libp2p, connections, clock)
    const transport = libp2pTransport({ libp2p, routing, dialer, joiner, relays, book })
    super({ transport, store, seed: peerSeed(store), listens, freeDisk, tasks, clock })
    this.loopback = options.loopback ?? false
    this.libp2p = libp2p
    this.book = book
    this.connections = connections
    this.dialer = dialer
    this.joiner = joiner
    this.relays = relays
    const admission = (this.admission = new Admission({ libp2p, connections, book, tasks }))
    const reach = (this.reach = new Reach({ libp2p, connections, relays, store, announced }))
    const available = crossesRouters(options)
    this.#puncher = available
      ? new Puncher(internals.components, connections, clock, () => reach.publicIp)
      : undefined
    this.directLinks = this.#puncher && new DirectLinks(dialer, this.#puncher, clock)
    const access = (this.access = new PublicAccess({
      libp2p,
      dialer,
      relays,
      reach,
      store,
      clock,
      available,
    }))
    const meeting = { access, reach, relays, routing, joiner, book, bootstrap, servesOthers }
    this.meetings = new Meetings({ libp2p, clock, ...meeting })
    greetPeers(this, tasks)

    onlyRoute(dht)
    spareRepeats(libp2p)
    dialThrough(dht, dialer)
    keepPrivateAddresses(dht, (peer) => admission.isNeighbour(peer))
    // Nobody is dialled for the table's sake. A peer loses its place when a request to it fails.
    admitBy(dht, (peer) =>
      Promise.resolve(
        connections.to(peer).length > 0
          ? admission.admits(peer) && routing.hasRoomFor(peer)
          : routing.table.has(peer),
      ),
    )
  }

  /** Every address of this node, the most widely usable first. */
  addresses(): Multiaddr[] {
    return this.reach.ways().map(({ address }) => address)
  }

  /** Where a peer was last said to be, by itself or by others. */
  async whereIs(peer: Peer): Promise<Multiaddr[]> {
    const stored = await this.libp2p.peerStore.get(peerIdFromString(peer)).catch(() => undefined)
    return [...(stored?.addresses.map(({ multiaddr }) => multiaddr) ?? []), ...this.book.of(peer)]
  }

  /** Dials `peers` and those that we remember. Being alone afterwards is not a failure. */
  async join(peers: string[]): Promise<void> {
    const { joiner, routing, meetings } = this
    this.reach.ownAddresses()
    this.book.remember(peers, 'met')
    const rejoined = this.tasks.track(joiner.rejoin({ chosen: peers }))
    if (!this.libp2p.services.lan) return rejoined
    // A node that stays goes on searching by itself, and one that lives for a command has only this chance.
    const searched = this.reach.port === undefined && this.tasks.track(meetings.searchIfAlone(rejoined))
    // A neighbour may answer long before old addresses have timed out, or just after all have refused.
    const anyone = new Promise((resolve) => routing.arrived.on(resolve))
    await Promise.race([
      anyone.then(() => this.clock.atMost(2 * LAN_MS, rejoined)),
      Promise.all([rejoined, searched]).then(() => this.clock.atMost(LAN_MS, anyone)),
    ])
  }

  /**
   * Dials addresses that someone gave us, and if those fail looks up `secrets` on the public network. With company
   * already, it does not wait long.
   */
  async meet(addresses: string[], secrets: Uint8Array[] = []): Promise<void> {
    const hasCompany = this.routing.connectedCount > 0
    this.book.remember(addresses, 'hearsay')
    const meeting = this.tasks.track(this.meetings.joinOrSeek(addresses, secrets))
    await (hasCompany ? this.clock.atMost(this.access.on ? 10 * SECOND : 2 * SECOND, meeting) : meeting)
  }

  /** Resolves once the first tries at a mapped port and at relays are over. */
  async settled(): Promise<void> {
    await Promise.all([this.reach.mapping?.attend(), this.findRelays(), this.meetings.reserve()])
  }

  /** Also keeps a long-running node in the network. */
  override maintain(): void {
    stayPresent(this, this.tasks, this.clock)
    super.maintain()
  }

  invitation(): ReturnType<Place['invitation']> {
    return invitation(this)
  }

  wantsPublic(addresses: string[]): boolean {
    return wantsPublic(this, addresses)
  }

  textOnlyPeers(): Peer[] {
    const { connections, routing } = this
    return connections
      .peers()
      .filter(
        (peer) =>
          routing.isConnected(peer) && connections.kindTo(peer) === 'narrow' && !connections.settled(peer),
      )
  }

  async stop(): Promise<void> {
    const stopped = this.tasks.stop()
    this.routing.stop()
    this.dialer.stop()
    await Promise.all([
      this.meetings.stop(),
      this.#puncher?.stop(),
      this.reach.mapping?.stop(),
      this.libp2p.stop(),
    ])
    await stopped
  }
}
