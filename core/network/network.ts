import { peerIdFromString } from '@libp2p/peer-id'
import type { Multiaddr } from '@multiformats/multiaddr'
import { LRUCache } from 'lru-cache'
import pLimit, { type LimitFunction } from 'p-limit'
import { fromHex } from '../base/bytes.ts'
import type { Clock } from '../base/clock.ts'
import { getOrCreate } from '../base/collections.ts'
import { Emitter } from '../base/events.ts'
import { DAY, LIMITS, MINUTE, SECOND } from '../base/limits.ts'
import { coalesced, Tasks, type Log } from '../base/tasks.ts'
import type { Store } from '../store/store.ts'
import { AddressBook } from './address-book.ts'
import { Admission } from './admission.ts'
import { Allowances } from './allowances.ts'
import { Budget } from './budget.ts'
import { Connections } from './connections.ts'
import { Dialer } from './dialer.ts'
import { DirectLinks } from './direct-links.ts'
import { findAndConnect, type Search } from './finder.ts'
import { Forwarder } from './forwarding/forwarder.ts'
import { SealedLine } from './forwarding/line.ts'
import { SealedHolders } from './forwarding/sealed-holders.ts'
import { agreerOf } from './forwarding/sealing.ts'
import { FORWARD_PROTOCOL } from './forwarding/wire.ts'
import { greetPeers } from './greeting.ts'
import { Handover } from './handover.ts'
import { Held } from './held.ts'
import { Holder, type Client } from './holder.ts'
import type { Holders, Peer } from './holders.ts'
import { Joiner } from './joiner.ts'
import {
  admitBy,
  answerOverRelays,
  dialThrough,
  keepPrivateAddresses,
  refuseStorage,
  spareRepeats,
} from './kad.ts'
import { Links } from './links.ts'
import { askNarrowly } from './narrow.ts'
import {
  crossesRouters,
  parseAddress,
  peerSeed,
  startPeer,
  type Libp2pNode,
  type PeerOptions,
} from './peer.ts'
import { PortMapping } from './port-mapping.ts'
import { stayPresent } from './presence.ts'
import { PublicAccess } from './public/access.ts'
import { Meetings } from './public/meetings.ts'
import { Puncher } from './punching.ts'
import { rangeOf } from './range.ts'
import { Reach } from './reach.ts'
import type { Address } from './record.ts'
import { Relays } from './relays.ts'
import { Routing } from './routing.ts'
import { serve, type Responder } from './server.ts'
import { SteadyClock } from './steady-clock.ts'
import { RECORD_PROTOCOL, type Answer, type Item, type Reply, type Request, type Verb } from './wire.ts'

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
const STALLED_MS = 2 * SECOND

function costOf(request: Request): number {
  const bytes = request.verb === 'put' ? request.items.reduce((sum, { record }) => sum + record.length, 0) : 0
  return 1 + request.items.length + bytes / LIMITS.bytesPerRecordCharged
}

/** A node's place in the DHT. It knows nothing of identities, and runs with or without one. */
export class Network implements Holders {
  readonly self: Peer
  readonly clock: Clock
  readonly loopback: boolean
  readonly libp2p: Libp2pNode
  readonly time: SteadyClock
  readonly budget: Budget
  readonly held: Held
  readonly holder: Holder
  readonly handover: Handover
  readonly forwarder: Forwarder
  readonly book: AddressBook
  readonly connections: Connections
  readonly dialer: Dialer
  readonly routing: Routing
  readonly admission: Admission
  readonly joiner: Joiner
  readonly relays: Relays
  readonly reach: Reach
  /** Missing where there are no routers to get past. */
  readonly directLinks: DirectLinks | undefined
  readonly access: PublicAccess
  readonly meetings: Meetings
  /** A holder says that a record we watch has a new version. */
  readonly changed = new Emitter<{ address: Address; holder: Peer }>()
  /** Running totals of what this node has asked of other nodes. */
  readonly counts = { requests: 0, get: 0, put: 0, offer: 0 }
  /** Takes places with the Kith nodes that offer to relay, unless this one can be dialled. */
  readonly findRelays = coalesced(async () => {
    if (this.reach.port !== undefined && !this.reach.isConfirmed('ip4')) await this.relays.reserve()
    this.reach.review()
  })
  readonly #links: Links<Request, Reply>
  readonly #responder: Responder<Request, Reply>
  readonly #sealed: SealedHolders
  readonly #puncher: Puncher | undefined
  /** Requests over a narrow link take turns, so that each knows how much room is left. */
  readonly #turns = new LRUCache<Peer, LimitFunction>({ max: LIMITS.connections })
  readonly #tasks: Tasks
  readonly #ownClient: Client = { peer: '', range: '', tell: () => undefined }
  #nextId = 0

  static async start(store: Store, options: NetworkOptions): Promise<Network> {
    const network = await startPeer(store, options, async (libp2p) => {
      const network = new Network(libp2p, store, options)
      if (!options.listens) return network
      await serve(libp2p, RECORD_PROTOCOL, network.#responder, options.clock)
      await serve(libp2p, FORWARD_PROTOCOL, network.forwarder, options.clock)
      await options.prepare(libp2p)
      return network
    })
    const { libp2p, reach } = network
    if (reach.port === undefined) return network
    await answerOverRelays(libp2p, libp2p.services.dht)
    if (!crossesRouters(options)) return network
    reach.mapping = new PortMapping(reach.port, options.clock)
    network.#tasks.run('preparing to punch', () => network.#puncher?.listen())
    return network
  }

  private constructor(libp2p: Libp2pNode, store: Store, options: NetworkOptions) {
    const { listens, clock, log, servesOthers } = options
    const announced = (options.announce ?? []).map((each) => parseAddress(each, { withPeer: false }))
    const bootstrap = (options.bootstrap ?? []).map((each) => parseAddress(each, { withPeer: true }))
    const { dht, internals } = libp2p.services
    this.self = libp2p.peerId.toString()
    this.loopback = options.loopback ?? false
    this.libp2p = libp2p
    this.clock = clock
    const tasks = (this.#tasks = new Tasks(clock, log))

    const book = (this.book = new AddressBook(store, clock, this.self))
    const connections = (this.connections = new Connections(libp2p, clock))
    const dialer = (this.dialer = new Dialer({
      libp2p,
      connections,
      clock,
      options,
      known: (peer) => this.whereIs(peer),
      allowsPublic: () => this.access.on,
      connectPublicRelay: (relay) => this.access.connectRelay(relay),
    }))
    const routing = (this.routing = new Routing(libp2p, clock, listens))
    const admission = (this.admission = new Admission({ libp2p, connections, book, tasks }))
    const greet = (peer: Peer): Promise<unknown> => this.ask(peer, 'get', [])
    const joiner = (this.joiner = new Joiner({ libp2p, routing, dialer, book, greet, clock }))
    const relays = (this.relays = new Relays(libp2p, connections, clock))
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

    refuseStorage(dht)
    spareRepeats(libp2p, dht)
    dialThrough(dht, dialer)
    keepPrivateAddresses(dht, (peer) => admission.isNeighbour(peer))
    admitBy(dht, (peer) =>
      dialer.connect(peer).then(
        () => admission.admits(peer),
        () => false,
      ),
    )

    this.time = new SteadyClock(store, clock)
    this.budget = new Budget(store, options.freeDisk)
    this.held = new Held(store, this.budget, this.time)
    this.holder = new Holder(this.held, routing, clock)
    this.#links = new Links(
      clock,
      (peer, bytes) => dialer.connect(peer, bytes),
      RECORD_PROTOCOL,
      (peer, reply) => this.#onUnasked(peer, reply),
    )
    // In a small network every write comes here too, which is news even when our watches elsewhere have been lost.
    this.holder.received.on(({ address, from }) => {
      if (from !== this.#ownClient)
        queueMicrotask(() => this.#onUnasked(this.self, { verb: 'changed', address }))
    })
    this.handover = new Handover(this, this.held, this.time)
    const allowances = new Allowances(LIMITS.recordRate, clock)
    this.#responder = {
      answer: (request, caller) =>
        allowances.spend(caller.range, costOf(request))
          ? this.holder.answer(request, caller)
          : { verb: 'busy', id: request.id },
      forget: (caller) => this.holder.forget(caller),
    }
    const expect = listens ? this.#welcomeHolders() : undefined
    const search: Search = (peer, found) => routing.find(peer, found)
    // A caller names a peer and never an address, so it cannot have this node dial what is not a Kith node.
    const line = new SealedLine(clock, async (peer, bytes) => {
      const connection = await findAndConnect(dialer, [search], peerIdFromString(peer).toString(), bytes)
      if (connections.kindOf(connection) === 'narrow') throw new Error('the link carries too little')
      return connection
    })
    const sealed = (this.#sealed = new SealedHolders(this, line))
    // No sealed write reaches a holder that runs 0.1.0, so it is handed the records instead.
    const onWritten = (): void => sealed.unable().forEach((peer) => expect?.(peer))
    const agreer = agreerOf(peerSeed(store))
    this.forwarder = new Forwarder({ line, agreer, holder: this.#responder, onWritten, clock })
  }

  /** The same network through forwarders. Missing while too few nodes are in reach. */
  get sealed(): Holders | undefined {
    return this.#sealed.isAvailable && !this.#tasks.stopped ? this.#sealed : undefined
  }

  hiddenRoutes(): AsyncIterable<Holders> {
    return this.#sealed.routes()
  }

  rangeOf(peer: Peer): string {
    const [connection] = this.connections.to(peer)
    return connection ? rangeOf(connection) : peer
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
    const rejoined = this.#tasks.track(joiner.rejoin({ chosen: peers }))
    if (!this.libp2p.services.lan) return rejoined
    // A node that stays goes on searching by itself, and one that lives for a command has only this chance.
    const searched = this.reach.port === undefined && this.#tasks.track(meetings.searchIfAlone(rejoined))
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
    const meeting = this.#tasks.track(this.meetings.joinOrSeek(addresses, secrets))
    await (hasCompany ? this.clock.atMost(this.access.on ? 10 * SECOND : 2 * SECOND, meeting) : meeting)
  }

  /** Resolves once the first tries at a mapped port and at relays are over. */
  async settled(): Promise<void> {
    await Promise.all([this.reach.mapping?.attend(), this.findRelays(), this.meetings.reserve()])
  }

  /** Keeps a long-running node in the network, and its records with the right holders. */
  maintain(): void {
    stayPresent(this, this.#tasks, this.clock)
    this.held.tidy()
    this.#tasks.repeat(
      'repairing',
      () => (DAY / 2) * (0.5 + this.clock.chance()),
      () => this.handover.repair(),
    )
    this.#tasks.repeat(
      'passing promises on',
      () => 10 * MINUTE,
      () => this.handover.shed(),
    )
  }

  /** The holders that are connected, but only through a relay that allows too little for media. */
  textOnlyPeers(): Peer[] {
    const { connections, routing } = this
    return connections
      .peers()
      .filter(
        (peer) =>
          routing.isConnected(peer) && connections.kindTo(peer) === 'narrow' && !connections.settled(peer),
      )
  }

  closest(address: Address): Peer[] {
    return this.routing.closest(address)
  }

  isConnected(peer: Peer): boolean {
    return peer === this.self || this.routing.isConnected(peer)
  }

  isStalled(peer: Peer): boolean {
    return this.#links.silenceMs(peer) > STALLED_MS
  }

  lookUp(address: Address): Promise<void> {
    return this.routing.lookUp(fromHex(address))
  }

  async ask<V extends Verb>(peer: Peer, verb: V, items: Item<V>[]): Promise<Answer<V>[]> {
    if (peer === this.self) return this.#exchange(peer, verb, items, 0)
    try {
      if (this.connections.kindOf(await this.dialer.connect(peer)) !== 'narrow')
        return await this.#exchange(peer, verb, items, 0)
      const inTurn = getOrCreate(this.#turns, peer, () => pLimit(1))
      return await inTurn(() => askNarrowly(verb, items, (...request) => this.#exchange(peer, ...request)))
    } catch (error) {
      this.routing.unreachable(peer)
      throw error
    }
  }

  async stop(): Promise<void> {
    const stopped = this.#tasks.stop()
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

  /** Returns what has a connected peer offered the records that it may lack. */
  #welcomeHolders(): (peer: Peer) => void {
    // Staggered, so that the first holder to hand a record over saves the others the trouble.
    const welcome = this.#tasks.debounced('handing over', 100 + 900 * this.clock.chance(), () =>
      this.handover.welcome(),
    )
    const expect = (peer: Peer): void => {
      if (!this.routing.isConnected(peer) || this.connections.kindTo(peer) === 'narrow') return
      this.handover.expect(peer)
      welcome()
    }
    this.routing.arrived.on((id) => expect(id.toString()))
    this.connections.improved.on(expect)
    return expect
  }

  async #exchange<V extends Verb>(
    peer: Peer,
    verb: V,
    items: Item<V>[],
    replyBytes: number,
  ): Promise<Answer<V>[]> {
    if (this.#tasks.stopped) throw new Error('the node is stopping')
    const request = { verb, id: this.#nextId++, items } as Request
    if (peer !== this.self) {
      this.counts.requests++
      this.counts[verb] += items.length
    }
    const reply =
      peer === this.self
        ? this.holder.answer(request, this.#ownClient)
        : await this.#links.send(peer, request, replyBytes)
    if (!('items' in reply) || reply.verb !== verb || reply.items.length !== items.length) {
      throw new Error('the holder is busy, or answered another question')
    }
    if (reply.verb === 'get' && reply.minute !== undefined && peer !== this.self)
      this.time.hear(peer, reply.minute * MINUTE)
    return reply.items as Answer<V>[]
  }

  #onUnasked(holder: Peer, reply: Reply): void {
    if (reply.verb === 'changed' && !this.#tasks.stopped) {
      this.changed.emit({ address: reply.address, holder })
    }
  }
}
