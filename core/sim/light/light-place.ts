import { LIMITS } from '../../base/limits.ts'
import { AddressBook } from '../../network/address-book.ts'
import { peerOf } from '../../network/address.ts'
import { Dht, type DhtParts } from '../../network/dht.ts'
import type { Peer } from '../../network/holders.ts'
import { DIALS_AT_ONCE } from '../../network/joiner.ts'
import type { Place } from '../../network/place.ts'
import { CALL_ON_OLD_PEERS_MS } from '../../network/presence.ts'
import type { LightTransport } from './light-transport.ts'

/** The shipped DHT, with the little that the light simulator needs of joining. It has no routers or public network. */
export class LightPlace extends Dht implements Place {
  declare readonly transport: LightTransport
  readonly book: AddressBook
  readonly reach: Place['reach']
  readonly joiner = { join: (addresses: string[]): Promise<boolean> => this.join(addresses.map(peerOf)) }
  readonly meetings: Place['meetings'] = {
    secrets: undefined,
    secretsChanged: () => undefined,
    seekAll: () => Promise.resolve(false),
  }
  /** Stands for the address book, the most recent last. */
  readonly #met = new Set<Peer>()

  constructor(parts: DhtParts & { transport: LightTransport }) {
    super(parts)
    const { transport, store, clock } = parts
    this.book = new AddressBook(store, clock, this.self)
    this.reach = {
      ownAddresses: () => (transport.isDialable ? [`${transport.station.address}/p2p/${this.self}`] : []),
    }
    transport.dht = this
    this.routing.arrived.on((peer) => {
      if (!this.routing.table.has(peer)) return
      this.#met.delete(peer)
      this.#met.add(peer)
      if (this.#met.size > LIMITS.rememberedPeers) this.#met.delete(this.#met.values().next().value as Peer)
    })
  }

  override maintain(): void {
    const { routing, tasks } = this
    super.maintain()
    const callLater = tasks.debounced('rejoining', CALL_ON_OLD_PEERS_MS.few, async () => {
      if (routing.isSmall) await this.rejoin().then(callLater)
    })
    routing.left.on(() => routing.isSmall && callLater())
  }

  /** As `Joiner.join`. */
  async join(peers: Peer[]): Promise<boolean> {
    const { routing } = this
    const before = routing.connectedCount
    const greet = (peer: Peer): Promise<unknown> => this.ask(peer, 'get', [])
    if (!(await Promise.any(peers.filter((peer) => peer !== this.self).map(greet)).catch(() => false)))
      return false
    if (before === 0 || (before < 2 * LIMITS.holders && routing.connectedCount > before))
      await routing.lookAround()
    return true
  }

  async rejoin(): Promise<void> {
    const peers = [...this.#met].reverse()
    if (!(await this.join(peers.slice(0, DIALS_AT_ONCE)))) await this.join(peers.slice(DIALS_AT_ONCE))
  }

  async meet(addresses: string[]): Promise<void> {
    await this.joiner.join(addresses)
  }

  invitation(): ReturnType<Place['invitation']> {
    const addresses = this.reach.ownAddresses()
    return Promise.resolve({ addresses, reachable: true, reach: 'any-time', needsPublic: false })
  }

  wantsPublic(): boolean {
    return false
  }

  textOnlyPeers(): Peer[] {
    return []
  }
}
