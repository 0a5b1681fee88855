import { LRUCache } from 'lru-cache'
import { expiring, type Clock } from '../../base/clock.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Peer } from '../holders.ts'
import { Links, type Connect } from '../links.ts'
import { FORWARD_PROTOCOL, type Reply, type Request } from './wire.ts'

/** Sends sealed requests, our own and other people's, and takes what comes back later to whoever sent each. */
export class SealedLine {
  readonly #links: Links<Request, Reply>
  readonly #listeners: LRUCache<number, { peer: Peer; onNews: (sealed: Uint8Array) => void }>
  #nextId = 0

  constructor(clock: Clock, connect: Connect) {
    const { inAll, lifetimeMs } = LIMITS.sealedWatches
    this.#listeners = new LRUCache({ max: inAll, ...expiring(clock, lifetimeMs) })
    this.#links = new Links(clock, connect, FORWARD_PROTOCOL, (peer, reply) => {
      const listener = 'about' in reply && this.#listeners.get(reply.about)
      if (listener && listener.peer === peer) listener.onNews(reply.sealed)
    })
  }

  /** Resolves to the sealed answer. */
  async send(
    peer: Peer,
    request: Omit<Request, 'id'>,
    onNews: ((sealed: Uint8Array) => void) | undefined,
  ): Promise<Uint8Array> {
    const id = this.#nextId++
    if (onNews) this.#listeners.set(id, { peer, onNews })
    const reply = await this.#links.send(peer, { id, ...request })
    if ('sealed' in reply) return reply.sealed
    throw new Error(`the sealed request failed: ${reply.failed}`)
  }
}
