import { LRUCache } from 'lru-cache'
import pLimit, { type LimitFunction } from 'p-limit'
import { fromHex } from '../base/bytes.ts'
import type { Clock } from '../base/clock.ts'
import { getOrCreate } from '../base/collections.ts'
import { Emitter } from '../base/events.ts'
import { DAY, HOUR, LIMITS, MINUTE, SECOND } from '../base/limits.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Store } from '../store/store.ts'
import { Allowances } from './allowances.ts'
import { Budget } from './budget.ts'
import { Forwarder } from './forwarding/forwarder.ts'
import { SealedLine } from './forwarding/line.ts'
import { SealedHolders } from './forwarding/sealed-holders.ts'
import { agreerOf } from './forwarding/sealing.ts'
import { Handover } from './handover.ts'
import { Held } from './held.ts'
import { Holder, type Client, type Verify } from './holder.ts'
import type { Holders, Peer } from './holders.ts'
import { IdleLinks } from './idle-links.ts'
import { askNarrowly } from './narrow.ts'
import type { Address } from './record.ts'
import type { Routing } from './routing.ts'
import type { Responder } from './server.ts'
import { SteadyClock } from './steady-clock.ts'
import type { Requests, Transport } from './transport.ts'
import { isWatching, type Answer, type Item, type Reply, type Request, type Verb } from './wire.ts'

export interface DhtParts {
  transport: Transport
  store: Store
  /** The secret of the peer key, which also opens sealed requests. */
  seed: Uint8Array
  /** Whether this node holds records for others. */
  listens: boolean
  /** How many bytes are free on the disk that the node's database is on. */
  freeDisk: () => number
  /** Simulated holders share one, so that a record that is sent to twenty of them is verified once. */
  verify?: Verify
  tasks: Tasks
  clock: Clock
}

const STALLED_MS = 2 * SECOND
/** A reader sets its watches again at least once a day. */
const WATCH_MS = DAY + HOUR

/** A holder that is asked too fast says so. A writer then waits for its allowance to grow, and gives up if it does not. */
const BUSY = { waitMs: 2 * SECOND, waits: 8 }

function costOf(request: Request): number {
  const lengths = request.verb === 'put' ? request.items.map(({ record }) => record.length) : []
  const unitOf = (length: number): number =>
    length >= LIMITS.blockSizes[3] ? LIMITS.bytesPerFileBlockCharged : LIMITS.bytesPerRecordCharged
  return 1 + request.items.length + lengths.reduce((sum, length) => sum + length / unitOf(length), 0)
}

/** A node's part in the DHT, over any transport: holding records, asking other holders, and forwarding. */
export class Dht implements Holders {
  readonly self: Peer
  readonly clock: Clock
  readonly transport: Transport
  readonly routing: Routing
  readonly time: SteadyClock
  readonly budget: Budget
  readonly held: Held
  readonly holder: Holder
  readonly handover: Handover
  /** These two answer other nodes' requests. */
  readonly responder: Responder<Request, Reply>
  readonly forwarder: Forwarder
  /** A holder says that a record we watch has a new version. */
  readonly changed = new Emitter<{ address: Address; holder: Peer }>()
  /** The watches that we set at this holder have ended. With `hidden`, all that went through a forwarder may have. */
  readonly watchesLost = new Emitter<{ holder: Peer; hidden: boolean }>()
  /** Running totals of what this node has asked of other nodes. */
  readonly counts = { requests: 0, get: 0, put: 0, offer: 0 }
  protected readonly tasks: Tasks
  readonly #requests: Requests<Request, Reply>
  readonly #line: SealedLine
  readonly #sealed: SealedHolders
  readonly #idle: IdleLinks
  /** Requests over a narrow link take turns, so that each knows how much room is left. */
  #turns: LRUCache<Peer, LimitFunction> | undefined
  readonly #ownClient: Client = { peer: '', range: '', tell: () => undefined }
  #nextId = 0

  constructor({ transport, store, seed, listens, freeDisk, verify, tasks, clock }: DhtParts) {
    this.self = transport.self
    this.clock = clock
    this.transport = transport
    this.routing = transport.routing
    this.tasks = tasks
    this.time = new SteadyClock(store, clock)
    this.budget = new Budget(store, freeDisk)
    this.held = new Held(store, this.budget, this.time)
    this.holder = new Holder(this.held, this.routing, clock, verify)
    this.handover = new Handover(this, this.holder, this.held, this.time)
    const idle = (this.#idle = new IdleLinks(
      transport,
      clock,
      (peer) => !!this.held.loyalties?.isFriend(peer),
    ))
    this.#requests = transport.records((peer, reply) => this.#onUnasked(peer, reply))
    // In a small network every write comes here too, which is news even when our watches elsewhere have been lost.
    this.holder.received.on(({ address, from }) => {
      if (from !== this.#ownClient)
        queueMicrotask(() => this.#onUnasked(this.self, { verb: 'changed', address }))
    })
    const allowances = new Allowances(LIMITS.recordRate, clock)
    this.responder = {
      answer: (request, caller) => {
        idle.used(caller.peer, isWatching(request) ? WATCH_MS : 0)
        return allowances.spend(caller.range, costOf(request))
          ? this.holder.answer(request, caller)
          : { verb: 'busy', id: request.id }
      },
      forget: (caller) => this.holder.forget(caller),
    }
    const line = (this.#line = new SealedLine(transport, idle, clock))
    const sealed = (this.#sealed = new SealedHolders(this, line))
    const expect = listens ? this.#welcomeHolders() : undefined
    // No sealed write reaches a holder that runs 0.1.0, so it is handed the records instead.
    const onWritten = (): void => sealed.unable().forEach((peer) => expect?.(peer))
    const agreer = agreerOf(seed)
    this.forwarder = new Forwarder({ line, idle, agreer, holder: this.responder, onWritten, clock })
    for (const source of [this.routing.left, transport.thinned]) source.on((peer) => this.#lose(peer))
  }

  /** The same network through forwarders. Missing while too few nodes are in reach. */
  get sealed(): Holders | undefined {
    return this.#sealed.isAvailable && !this.tasks.stopped ? this.#sealed : undefined
  }

  hiddenRoutes(): AsyncIterable<Holders> {
    return this.#sealed.routes()
  }

  rangeOf(peer: Peer): string {
    return this.transport.rangeOf(peer)
  }

  /** Keeps a long-running node's records with the right holders, and its table and its links fit for use. */
  maintain(): void {
    const { tasks, clock, routing, handover, held } = this
    const twiceADay = (): number => (DAY / 2) * (0.5 + clock.chance())
    held.tidy()
    this.#idle.start(tasks)
    const shedLater = tasks.debounced('passing promises on', 10 * MINUTE, async () => {
      if (held.excess > 0) await handover.shed().finally(shedLater)
    })
    shedLater()
    this.budget.changed.on(shedLater)
    tasks.repeat('repairing', twiceADay, () =>
      handover.repair().finally(() => held.excess > 0 && shedLater()),
    )
    // Newcomers ask this node the way at once, and would be led to a wrong neighbourhood by empty buckets.
    routing.lookedAround.on(() => tasks.run('filling buckets', () => routing.fillBuckets()))
    let rounds = 0
    tasks.repeat(
      'looking around',
      // Whoever joins calls on their neighbours, so only a node that may be missing some has to look often.
      () => (routing.isSmall ? HOUR / 2 : 2 * twiceADay()),
      // The first pause is chosen before the node has joined.
      () => (rounds++ > 0 || routing.isSmall) && routing.lookAround(),
    )
  }

  closest(address: Address): Peer[] {
    return this.routing.closest(address)
  }

  isConnected(peer: Peer): boolean {
    return peer === this.self || this.routing.isConnected(peer)
  }

  isResting(peer: Peer): boolean {
    return this.routing.isResting(peer)
  }

  isUncharted(address: Address): boolean {
    return this.routing.isUncharted(address)
  }

  isStalled(peer: Peer): boolean {
    return this.#requests.silenceMs(peer) > STALLED_MS
  }

  lookUp(address: Address): Promise<void> {
    return this.routing.lookUp(fromHex(address))
  }

  async ask<V extends Verb>(peer: Peer, verb: V, items: Item<V>[]): Promise<Answer<V>[]> {
    if (peer === this.self) return this.#exchange(peer, verb, items, 0)
    try {
      if (!(await this.transport.connect(peer))) return await this.#exchange(peer, verb, items, 0)
      this.#turns ??= new LRUCache({ max: LIMITS.connections })
      const inTurn = getOrCreate(this.#turns, peer, () => pLimit(1))
      return await inTurn(() => askNarrowly(verb, items, (...request) => this.#exchange(peer, ...request)))
    } catch (error) {
      this.routing.unreachable(peer)
      // A request that took too long has ended its stream, and the watches on it.
      this.watchesLost.emit({ holder: peer, hidden: false })
      throw error
    }
  }

  #lose(holder: Peer): void {
    this.watchesLost.emit({ holder, hidden: this.#line.forget(holder) })
  }

  /** Returns what has a connected peer offered the records that it may lack. */
  #welcomeHolders(): (peer: Peer) => void {
    const { routing, transport, handover } = this
    // Staggered, so that the first holder to hand a record over saves the others the trouble.
    const welcome = this.tasks.debounced('handing over', 100 + 900 * this.clock.chance(), handover.welcome)
    const expect = (peer: Peer): void => {
      if (this.held.isEmpty || !routing.isConnected(peer)) return
      if (transport.isNarrow(peer) || !routing.sharesRecordsWith(peer)) return
      handover.expect(peer)
      welcome()
    }
    routing.arrived.on(expect)
    transport.improved.on(expect)
    return expect
  }

  async #exchange<V extends Verb>(
    peer: Peer,
    verb: V,
    items: Item<V>[],
    replyBytes: number,
    waits = 0,
  ): Promise<Answer<V>[]> {
    if (this.tasks.stopped) throw new Error('the node is stopping')
    const request = { verb, id: this.#nextId++, items } as Request
    const noteUse = (): void => this.#idle.used(peer, isWatching(request) ? WATCH_MS : 0)
    if (peer !== this.self) {
      this.counts.requests++
      this.counts[verb] += items.length
      noteUse()
    }
    const reply =
      peer === this.self
        ? this.holder.answer(request, this.#ownClient)
        : await this.#requests.send(peer, request, replyBytes)
    if (
      reply.verb === 'busy' &&
      waits < BUSY.waits &&
      (verb === 'put' || items.some((item) => 'media' in item && item.media))
    ) {
      await this.clock.sleep(BUSY.waitMs)
      return this.#exchange(peer, verb, items, replyBytes, waits + 1)
    }
    if (!('items' in reply) || reply.verb !== verb || reply.items.length !== items.length) {
      throw new Error('the holder is busy, or answered another question')
    }
    // A peer that had to be dialled first is known as a holder only now.
    noteUse()
    if (reply.verb === 'get' && reply.minute !== undefined && peer !== this.self)
      this.time.hear(peer, reply.minute * MINUTE)
    return reply.items as Answer<V>[]
  }

  #onUnasked(holder: Peer, reply: Reply): void {
    if (reply.verb === 'changed' && !this.tasks.stopped) this.changed.emit({ address: reply.address, holder })
  }
}
