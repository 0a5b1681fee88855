import type { Clock } from '../base/clock.ts'
import { LIMITS, MINUTE, SECOND } from '../base/limits.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Peer } from './holders.ts'
import { LOOKUP_GOOD_FOR_MS } from './routing.ts'
import type { Transport } from './transport.ts'

/** Whoever a look-up has connected stays for as long as the look-up is relied on. */
const IDLE_MS = LOOKUP_GOOD_FOR_MS + 2 * MINUTE
/** Near the limit libp2p would close links of its own choosing, such as those that carry watches. */
const CROWDED = { links: LIMITS.connections * 0.8, idleMs: 30 * SECOND }

/** Hangs up on holders that are not needed, since a day of pings costs as much as seven dials. */
export class IdleLinks {
  readonly #transport: Transport
  readonly #clock: Clock
  readonly #isFriend: (peer: Peer) => boolean
  readonly #uses = new Map<Peer, { last: number; keptUntil: number }>()

  constructor(transport: Transport, clock: Clock, isFriend: (peer: Peer) => boolean) {
    this.#transport = transport
    this.#clock = clock
    this.#isFriend = isFriend
    transport.routing.arrived.on((peer) => this.used(peer))
    transport.disconnected.on((peer) => this.#uses.delete(peer))
  }

  /** With `keepMs`, the link is needed for that long however quiet it is, as it is for a watch. */
  used(peer: Peer, keepMs = 0): void {
    if (!this.#transport.routing.isConnected(peer)) return
    const last = this.#clock.monotonic()
    this.#uses.set(peer, { last, keptUntil: Math.max(this.#uses.get(peer)?.keptUntil ?? 0, last + keepMs) })
  }

  start(tasks: Tasks): void {
    const { routing } = this.#transport
    const sweep = (idleMs: number): void => {
      if (this.#sweep(idleMs)) sweepLater()
    }
    const sweepLater = tasks.debounced('hanging up', IDLE_MS, () => sweep(IDLE_MS))
    const sweepSoon = tasks.debounced('hanging up', CROWDED.idleMs, () => sweep(CROWDED.idleMs))
    routing.arrived.on(() => {
      if (routing.connectedCount > LIMITS.idleLinks) sweepLater()
      if (routing.connectedCount > CROWDED.links) sweepSoon()
    })
  }

  /** Returns whether there are still too many links, of which some may yet fall idle. */
  #sweep(idleMs: number): boolean {
    const [transport, now] = [this.#transport, this.#clock.monotonic()]
    const { routing } = transport
    const excess = routing.connectedCount - LIMITS.idleLinks
    if (excess <= 0) return false
    const neighbours = new Set(routing.neighbours())
    const ours = [...this.#uses].filter(([peer]) => !neighbours.has(peer) && transport.canHangUp(peer))
    const spare = ours
      .filter(
        ([peer, { last, keptUntil }]) => now - last >= idleMs && now >= keptUntil && !this.#isFriend(peer),
      )
      .sort(([, a], [, b]) => a.last - b.last)
    for (const [peer] of spare.slice(0, excess)) {
      routing.rest(peer)
      transport.hangUp(peer)
    }
    return spare.length < excess && spare.length < ours.length
  }
}
