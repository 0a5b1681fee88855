import type { Clock } from '../../base/clock.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Peer } from '../holders.ts'
import type { IdleLinks } from '../idle-links.ts'
import type { Requests, Transport } from '../transport.ts'
import type { Reply, Request } from './wire.ts'

interface Listener {
  peer: Peer
  until: number
  onNews: (sealed: Uint8Array) => void
}

/** Sends sealed requests, our own and other people's, and takes what comes back later to whoever sent each. */
export class SealedLine {
  readonly #requests: Requests<Request, Reply>
  readonly #idle: IdleLinks
  readonly #clock: Clock
  /** By the id of the request, and so the oldest first. */
  readonly #listeners = new Map<number, Listener>()
  /** The forwarders that carry watches of our own. */
  readonly #carriers = new Set<Peer>()
  #nextId = 0

  constructor(transport: Transport, idle: IdleLinks, clock: Clock) {
    this.#idle = idle
    this.#clock = clock
    this.#requests = transport.forwarding((peer, reply) => {
      const listener = 'about' in reply && this.#listeners.get(reply.about)
      if (listener && listener.peer === peer) listener.onNews(reply.sealed)
    })
  }

  /** Resolves to the sealed answer. `onNews` is for a request that sets a watch. */
  async send(
    peer: Peer,
    request: Omit<Request, 'id' | 'watch'>,
    onNews: Listener['onNews'] | undefined,
  ): Promise<Uint8Array> {
    const [id, { inAll, lifetimeMs }, now] = [this.#nextId++, LIMITS.sealedWatches, this.#clock.monotonic()]
    for (const [old, { until }] of this.#listeners) {
      if (until > now && this.#listeners.size < inAll) break
      this.#listeners.delete(old)
    }
    if (onNews) this.#listeners.set(id, { peer, onNews, until: now + lifetimeMs })
    this.#idle.used(peer)
    const reply = await this.#requests.send(peer, { id, ...request, watch: onNews && true })
    if (!('sealed' in reply)) throw new Error(`the sealed request failed: ${reply.failed}`)
    this.#idle.used(peer, onNews ? lifetimeMs : 0)
    if (onNews && request.to !== undefined) this.#carriers.add(peer)
    return reply.sealed
  }

  /** A link to `peer` has closed. Returns whether it carried watches of our own. */
  forget(peer: Peer): boolean {
    return this.#carriers.delete(peer)
  }
}
