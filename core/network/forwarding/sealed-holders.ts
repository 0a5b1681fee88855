import type { Clock } from '../../base/clock.ts'
import { unseal } from '../../base/crypto.ts'
import { unlessRefused } from '../../base/errors.ts'
import { LIMITS, SECOND } from '../../base/limits.ts'
import type { Dht } from '../dht.ts'
import type { Holders, Peer } from '../holders.ts'
import { Lots } from '../lots.ts'
import type { Address } from '../record.ts'
import { isWatching, RECORD_PROTOCOL, type Answer, type Item, type Request, type Verb } from '../wire.ts'
import type { SealedLine } from './line.ts'
import { sealRequest } from './sealing.ts'
import { FORWARD_PROTOCOL } from './wire.ts'

/** How many forwarders are tried for a holder that is known to be there. */
const TRIES = 3
/** After the first peer has answered, how long hidden requests wait for the others that are being dialled. */
const GATHERING_MS = 3 * SECOND

/** The network for someone who must not be seen asking: every request reaches its holder through another peer. */
export class SealedHolders implements Holders {
  readonly self: Peer
  readonly clock: Clock
  readonly #network: Dht
  readonly #line: SealedLine
  /** Connected peers that cannot take a sealed request, as 0.1.0 cannot. */
  readonly #unable = new Set<Peer>()
  /** Keeping to the same forwarder lets as few as possible watch what this node does. */
  readonly #lots = new Lots()
  readonly #alone: Holders
  #gathering: Promise<unknown> | undefined
  /** The connected holders by lot, until one comes or goes. */
  #order: Peer[] | undefined

  constructor(network: Dht, line: SealedLine) {
    this.self = network.self
    this.clock = network.clock
    this.#network = network
    this.#line = line
    this.#alone = {
      self: network.self,
      clock: network.clock,
      closest: (address) => network.closest(address).filter((peer) => peer === network.self),
      isConnected: () => true,
      lookUp: () => Promise.resolve(),
      ask: (...request) => network.ask(...request),
    }
    let onEnough: (() => void) | undefined
    network.routing.arrived.on(() => {
      this.#order = undefined
      if (network.routing.connectedCount > LIMITS.holders) return
      if (this.isAvailable) return onEnough?.()
      if (network.routing.connectedCount > 1) return
      const enough = new Promise<void>((resolve) => (onEnough = resolve))
      this.#gathering = this.clock.atMost(GATHERING_MS, Promise.race([enough, network.transport.joined()]))
    })
    const { identified, disconnected, improved } = network.transport
    identified.on(({ peer, protocols }) => {
      if (protocols.includes(FORWARD_PROTOCOL.name)) this.#unable.delete(peer)
      else this.#unable.add(peer)
    })
    disconnected.on((peer) => this.#unable.delete(peer))
    for (const source of [identified, improved, network.routing.left])
      source.on(() => (this.#order = undefined))
  }

  /** It takes one node to forward, and another to hold. */
  get isAvailable(): boolean {
    return this.#forwarders().length >= 2
  }

  /** Through forwarders, and failing that direct. With no connection it stays here, as a dial would show who asks. */
  async *routes(): AsyncGenerator<Holders> {
    const network = this.#network
    if (!this.isAvailable) await this.#gathering
    if (network.sealed) yield this
    yield network.routing.connectedCount > 0 ? network : this.#alone
  }

  /** The connected holders that only a direct request reaches. */
  unable(): Peer[] {
    return [...this.#unable].filter((peer) => this.#network.routing.isConnected(peer))
  }

  /** The usual forwarder comes last, as it could tell its own answers from the timing of what it passes on. */
  closest(address: Address): Peer[] {
    const [usual] = this.#forwarders()
    return this.#network
      .closest(address)
      .filter((peer) => !this.#unable.has(peer))
      .sort((a, b) => Number(a === usual) - Number(b === usual))
  }

  isConnected(peer: Peer): boolean {
    return this.#network.isConnected(peer)
  }

  isResting(peer: Peer): boolean {
    return this.#network.isResting(peer)
  }

  isUncharted(address: Address): boolean {
    return this.#network.isUncharted(address)
  }

  isStalled(peer: Peer): boolean {
    return this.#network.isStalled(peer)
  }

  rangeOf(peer: Peer): string {
    return this.#network.rangeOf(peer)
  }

  lookUp(address: Address): Promise<void> {
    return this.#network.routing.lookUpNear(address)
  }

  async ask<V extends Verb>(peer: Peer, verb: V, items: Item<V>[]): Promise<Answer<V>[]> {
    const network = this.#network
    if (peer === this.self) return network.ask(peer, verb, items)
    network.counts.requests++
    network.counts[verb] += items.length
    const request = { verb, id: 0, items } as Request
    const forwarders = this.#forwarders().filter((other) => other !== peer)
    for (const forwarder of forwarders.slice(0, network.isConnected(peer) ? TRIES : 1)) {
      const answers = await this.#send<V>(forwarder, peer, request).catch(() => undefined)
      if (answers) return answers
    }
    network.routing.unreachable(peer)
    throw new Error('no forwarder reached the holder')
  }

  async #send<V extends Verb>(forwarder: Peer, to: Peer, request: Request): Promise<Answer<V>[]> {
    const { sealed, replyKey } = sealRequest(to, RECORD_PROTOCOL.request.encode(request))
    const open = (bytes: Uint8Array): ReturnType<typeof RECORD_PROTOCOL.reply.decode> =>
      RECORD_PROTOCOL.reply.decode(unseal(replyKey, bytes))
    const onNews = (bytes: Uint8Array): void => {
      const news = unlessRefused(() => open(bytes))
      if (news?.verb === 'changed') this.#network.changed.emit({ address: news.address, holder: to })
    }
    const reply = open(
      await this.#line.send(forwarder, { to, sealed }, isWatching(request) ? onNews : undefined),
    )
    if (!('items' in reply) || reply.verb !== request.verb || reply.items.length !== request.items.length)
      throw new Error('the holder is busy, or answered another question')
    return reply.items as Answer<V>[]
  }

  /** The first few. A public relay's circuit is too small to carry other people's requests. */
  #forwarders(): Peer[] {
    const { transport, routing } = this.#network
    this.#order ??= this.#lots.order(routing.connectedPeers())
    const able = this.#order.values().filter((peer) => !this.#unable.has(peer) && !transport.isNarrow(peer))
    return [...able.take(LIMITS.holders)].sort(
      (a, b) => Number(this.isStalled(a)) - Number(this.isStalled(b)),
    )
  }
}
