import { LRUCache } from 'lru-cache'
import type { Clock } from '../../base/clock.ts'
import { getOrCreate } from '../../base/collections.ts'
import { unlessRefused } from '../../base/errors.ts'
import type { Agreer } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { Allowances } from '../allowances.ts'
import type { Client } from '../holder.ts'
import type { Peer } from '../holders.ts'
import type { IdleLinks } from '../idle-links.ts'
import type { Caller, Responder } from '../server.ts'
import {
  isWatching,
  RECORD_PROTOCOL,
  type Reply as RecordReply,
  type Request as RecordRequest,
} from '../wire.ts'
import type { SealedLine } from './line.ts'
import { MOST_ADDED, openRequest, sealPadded } from './sealing.ts'
import type { Reply, Request } from './wire.ts'

interface Parts {
  line: SealedLine
  idle: IdleLinks
  agreer: Agreer
  holder: Responder<RecordRequest, RecordReply>
  /** Someone unknown has left records here. */
  onWritten: () => void
  clock: Clock
}

/** Stands for whoever sealed a request, who is nobody's friend. */
const UNKNOWN: Peer = 'sealed'

/** A node's two parts in other people's sealed requests: passing them on, and answering those that are for it. */
export class Forwarder implements Responder<Request, Reply> {
  readonly #parts: Parts
  readonly #allowances: Allowances
  /** Nobody says when a sealed watch has ended, so each lasts only until its reader is due to look again. */
  readonly #watchers = new Map<Caller<Reply>, LRUCache<Client, () => void>>()

  constructor(parts: Parts) {
    this.#parts = parts
    this.#allowances = new Allowances(LIMITS.forwardRate, parts.clock)
  }

  answer({ id, to, watch, sealed }: Request, caller: Caller<Reply>): Promise<Reply> {
    this.#parts.idle.used(caller.peer, watch ? LIMITS.sealedWatches.lifetimeMs : 0)
    return to === undefined ? this.#open(id, sealed, caller) : this.#pass({ id, to, watch, sealed }, caller)
  }

  forget(caller: Caller<Reply>): void {
    this.#watchers.get(caller)?.clear()
    this.#watchers.delete(caller)
  }

  async #pass({ id, to, watch, sealed }: Request & { to: Peer }, caller: Caller<Reply>): Promise<Reply> {
    const pays = ({ length }: Uint8Array): boolean =>
      this.#allowances.spend(caller.range, 1 + length / LIMITS.bytesPerRecordCharged)
    if (!pays(sealed)) return { id, failed: 'busy' }
    const onNews = (news: Uint8Array): void => void (pays(news) && caller.tell({ about: id, sealed: news }))
    const answer = await this.#parts.line
      .send(to, { sealed }, watch ? onNews : undefined)
      .catch(() => undefined)
    if (!answer) return { id, failed: 'unreachable' }
    return pays(answer) ? { id, sealed: answer } : { id, failed: 'busy' }
  }

  async #open(id: number, sealed: Uint8Array, caller: Caller<Reply>): Promise<Reply> {
    const { agreer, holder, onWritten, clock } = this.#parts
    // Whoever sealed it is not the caller, so their mistake must not end the stream that others' requests share.
    const opened = unlessRefused(() => {
      const { plain, replyKey } = openRequest(agreer, sealed)
      return { request: RECORD_PROTOCOL.request.decode(plain), replyKey }
    })
    if (!opened) return { id, failed: 'unreachable' }
    const { request, replyKey } = opened
    const wrap = (reply: RecordReply): Uint8Array => sealPadded(replyKey, RECORD_PROTOCOL.reply.encode(reply))
    const client: Client = {
      peer: UNKNOWN,
      range: caller.range,
      isToldOnce: true,
      tell: (news) => caller.tell({ about: id, sealed: wrap(news) }),
      room: () => (caller.room?.() ?? Infinity) - MOST_ADDED,
    }
    if (isWatching(request)) {
      const watchers = getOrCreate(this.#watchers, caller, () => this.#newWatchers())
      const cancelExpiry = clock.after(LIMITS.sealedWatches.lifetimeMs, () => watchers.delete(client))
      watchers.set(client, cancelExpiry)
    }
    const reply = await holder.answer(request, client)
    if (request.verb === 'put') onWritten()
    return { id, sealed: wrap(reply) }
  }

  #newWatchers(): LRUCache<Client, () => void> {
    return new LRUCache<Client, () => void>({
      // `max` would set aside room for them all at once.
      maxSize: LIMITS.sealedWatches.perForwarder,
      sizeCalculation: () => 1,
      dispose: (cancelExpiry, client) => {
        cancelExpiry()
        this.#parts.holder.forget?.(client)
      },
    })
  }
}
