import type { Clock } from '../../base/clock.ts'
import { getOrCreate } from '../../base/collections.ts'
import { Emitter } from '../../base/events.ts'
import { LIMITS } from '../../base/limits.ts'
import { SOCKET_MS } from '../../network/dialer.ts'
import type { Dht } from '../../network/dht.ts'
import { FORWARD_PROTOCOL } from '../../network/forwarding/wire.ts'
import type { Peer } from '../../network/holders.ts'
import { PONG_MS, SILENCE_MS } from '../../network/keep-alive.ts'
import { positionOf } from '../../network/positions.ts'
import { Routing } from '../../network/routing.ts'
import type { Caller, Responder } from '../../network/server.ts'
import type { OnUnasked, Requests, Transport } from '../../network/transport.ts'
import { RECORD_PROTOCOL } from '../../network/wire.ts'
import type { Link, Station } from '../link.ts'
import type { Purpose } from '../nodes.ts'
import type { Random } from '../random.ts'
import { COSTS, DIAL_ROUND_TRIPS, encodedBytes, framedBytes } from './costs.ts'
import { Wire, type Socket } from './wire.ts'

/** What all the nodes of a light network share. */
export interface Medium {
  link: Link
  clock: Clock
  random: Random
  transports: Map<Peer, LightTransport>
}

/** Our end of a connection. */
interface End {
  wire: Wire
  remote: LightTransport
  /** Our open streams, each with what the other end knows us as. */
  streams?: Map<Purpose, { caller: Caller<never>; forget: () => void }>
  waiting?: Set<(error: Error) => void>
}

const POSITIONS = new WeakMap<Uint8Array, number>()
const PROTOCOLS = [RECORD_PROTOCOL.name, FORWARD_PROTOCOL.name]
const [HUNG_UP, UNREACHABLE, TOO_LONG] = [
  'the peer hung up',
  'no address led to the peer',
  'the peer took too long',
].map((message) => new Error(message)) as [Error, Error, Error]

/** Stands in for libp2p and kad-dht's table. Messages are handed over as they are, after the time that they would take. */
export class LightTransport implements Transport, Socket {
  readonly self: Peer
  readonly routing: Routing
  readonly station: Station
  readonly spent = { dials: 0, pings: 0, lookUps: 0, records: 0, forwarded: 0 }
  readonly identified = new Emitter<{ peer: Peer; protocols: string[] }>()
  readonly disconnected = new Emitter<Peer>()
  readonly improved = new Emitter<Peer>()
  readonly thinned = new Emitter<Peer>()
  readonly isDialable: boolean
  /** A node that has left refuses a dial, and one that sleeps lets it time out. */
  state: 'on' | 'left' | 'asleep' = 'on'
  side = 0
  /** Set once the node that answers here has been built. */
  dht!: Dht
  readonly #medium: Medium
  /** This node's own, which stands still while it is away. */
  readonly #clock: Clock
  readonly #ends = new Map<Peer, End>()
  readonly #dials = new Map<Peer, Promise<End>>()
  readonly #silentSince = new Map<Peer, number>()
  /** The peers that the last few look-ups named, whose addresses libp2p's peer store would have. */
  readonly #named = new Set<Peer>()

  constructor(self: Peer, medium: Medium, clock: Clock, { isDialable }: { isDialable: boolean }) {
    this.self = self
    this.station = medium.link.station()
    this.isDialable = isDialable
    this.#medium = medium
    this.#clock = clock
    this.routing = new Routing(self, (peer, key) => this.#findNode(peer, key), clock, true)
    medium.transports.set(self, this)
  }

  records: Transport['records'] = (onUnasked) =>
    this.#requests('records', ({ responder }) => responder, onUnasked)

  forwarding: Transport['forwarding'] = (onUnasked) => {
    const requests = this.#requests('forwarded', ({ forwarder }) => forwarder, onUnasked)
    return {
      ...requests,
      send: async (peer, request) => {
        if (!this.routing.knows(peer) && !this.#named.has(peer)) await this.routing.seek(peer)
        return requests.send(peer, request)
      },
    }
  }

  async connect(peer: Peer): Promise<boolean> {
    if (!this.#ends.has(peer)) await this.#dial(peer)
    return false
  }

  isNarrow(): boolean {
    return false
  }

  rangeOf(peer: Peer): string {
    return peer
  }

  async joined(): Promise<void> {
    await Promise.allSettled(this.#dials.values())
  }

  canHangUp(peer: Peer): boolean {
    return this.#ends.get(peer)?.wire.caller === this
  }

  /** With `silently`, the other end finds out only when a ping goes unanswered. */
  hangUp(peer: Peer, { silently = false } = {}): void {
    const end = this.#ends.get(peer)
    if (!end) return
    const { wire, remote } = end
    this.#close(peer, wire)
    const silence = SILENCE_MS[wire.caller === remote ? 'outbound' : 'inbound']
    if (silently) remote.#clock.after(silence - wire.quietMs + PONG_MS, () => remote.#close(this.self, wire))
    else remote.#close(this.self, wire)
  }

  /** Brings the count of bytes up to date. */
  countPings(): void {
    for (const { wire } of this.#ends.values()) wire.countPings()
  }

  #dial(peer: Peer): Promise<End> {
    return getOrCreate(this.#dials, peer, () => this.#open(peer).finally(() => this.#dials.delete(peer)))
  }

  async #open(peer: Peer): Promise<End> {
    const { link, clock, random, transports } = this.#medium
    const remote = transports.get(peer)
    if (!remote) throw UNREACHABLE
    const { delay, spread } = link.options
    const distance = random.fork([this.self, peer].sort().join()).logNormal(1, spread)
    const isSilent = (): boolean => remote.state === 'asleep' || !remote.isDialable
    await this.#wait(isSilent() ? SOCKET_MS : 2 * delay * distance * DIAL_ROUND_TRIPS)
    const other = this.#ends.get(peer)
    if (other) return other
    if (isSilent() || remote.state === 'left' || remote.side !== this.side) throw UNREACHABLE
    const wire = new Wire(link, clock, [this, remote], distance)
    wire.count(COSTS.dial, 'dials')
    remote.#accept(this, wire)
    return this.#accept(remote, wire)
  }

  #accept(remote: LightTransport, wire: Wire): End {
    const [{ routing }, peer, end] = [this, remote.self, { wire, remote }]
    // A peer who calls again has lost the old connection.
    const old = this.#ends.get(peer)
    if (old) this.#close(peer, old.wire)
    this.#ends.set(peer, end)
    if (remote.isDialable && routing.hasRoomFor(peer)) routing.addToTable(peer)
    this.identified.emit({ peer, protocols: PROTOCOLS })
    routing.connected(peer)
    return end
  }

  #close(peer: Peer, wire: Wire): void {
    const end = this.#ends.get(peer)
    if (end?.wire !== wire) return
    wire.cut()
    this.#ends.delete(peer)
    this.#silentSince.delete(peer)
    for (const { forget } of end.streams?.values() ?? []) forget()
    for (const reject of end.waiting ?? []) reject(HUNG_UP)
    this.routing.disconnected(peer)
    this.disconnected.emit(peer)
  }

  #wait(ms: number): Promise<void> {
    return new Promise((resolve) => this.#clock.after(ms, resolve, { awaited: true }))
  }

  /** One question and its answer. `answer` runs at the other end, and gives nothing if that stays silent. */
  #exchange<T>(
    end: End,
    { purpose, bytes, opensStream }: { purpose: Purpose; bytes: number; opensStream: boolean },
    answer: (reply: (value: T, bytes: number) => void) => void,
  ): Promise<T> {
    const { wire, remote } = end
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void => (finish(), reject(error))
      const cancel = this.#clock.after(LIMITS.requestTimeoutMs, () => fail(TOO_LONG), { awaited: true })
      const finish = (): void => (cancel(), void end.waiting?.delete(fail))
      ;(end.waiting ??= new Set()).add(fail)
      if (opensStream && !wire.isCut)
        wire.count(purpose === 'lookUps' ? COSTS.findNode.stream : COSTS.stream, purpose)
      const reply = (value: T, length: number): void =>
        wire.send(remote, framedBytes(length), purpose, () => (finish(), resolve(value)))
      wire.send(this, framedBytes(bytes), purpose, () => answer(reply), opensStream ? wire.roundTripMs : 0)
    })
  }

  async #findNode(peer: Peer, key: Uint8Array): Promise<Peer[]> {
    const end = this.#ends.get(peer) ?? (await this.#dial(peer))
    const { question, peer: each } = COSTS.findNode
    const closer = await this.#exchange<Peer[]>(
      end,
      { purpose: 'lookUps', bytes: question, opensStream: true },
      (reply) => {
        const known = end.remote.routing.table.closest(
          getOrCreate(POSITIONS, key, () => positionOf(key)),
          LIMITS.holders + 1,
        )
        const named = known.filter((other) => other !== this.self).slice(0, LIMITS.holders)
        reply(named, 4 + each * named.length)
      },
    )
    if (this.#named.size > 20 * LIMITS.holders) this.#named.clear()
    for (const other of closer) this.#named.add(other)
    return closer
  }

  #requests<Asked extends { id: number }, Answered extends object>(
    purpose: Purpose,
    responderOf: (dht: Dht) => Responder<Asked, Answered>,
    onUnasked: OnUnasked<Answered>,
  ): Requests<Asked, Answered> {
    const send = async (peer: Peer, request: Asked): Promise<Answered> => {
      const end = this.#ends.get(peer) ?? (await this.#dial(peer))
      const [{ wire, remote }, streams] = [end, (end.streams ??= new Map())]
      const [responder, opensStream] = [responderOf(remote.dht), !streams.has(purpose)]
      const { caller } = getOrCreate(streams, purpose, () => {
        const tell = (news: Answered): void =>
          wire.send(remote, framedBytes(encodedBytes(news)), purpose, () => onUnasked(peer, news))
        const caller = { peer: this.self, range: this.self, tell }
        return { caller, forget: () => responder.forget?.(caller) }
      }) as { caller: Caller<Answered> }
      if (!this.#silentSince.has(peer)) this.#silentSince.set(peer, this.#clock.monotonic())
      return this.#exchange<Answered>(
        end,
        { purpose, bytes: encodedBytes(request), opensStream },
        (reply) => {
          void Promise.resolve(responder.answer(request, caller)).then((answer) => {
            if ('id' in answer && answer.id === request.id) reply(answer, encodedBytes(answer))
          })
        },
      ).finally(() => this.#silentSince.delete(peer))
    }
    return { send, silenceMs: (peer) => this.#clock.monotonic() - (this.#silentSince.get(peer) ?? Infinity) }
  }
}
