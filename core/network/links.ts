import type { Connection, Stream } from '@libp2p/interface'
import type { Clock } from '../base/clock.ts'
import { getOrCreate } from '../base/collections.ts'
import { LIMITS } from '../base/limits.ts'
import { inTurn } from '../base/turns.ts'
import { abort, readFrames, writeFrame, type Protocol } from './frames.ts'

/** All links share one uplink, so a request may have to wait for everything sent before it. 256 kbit/s. */
const SLOWEST_BYTES_PER_MS = 32

interface Link<Reply> {
  stream: Stream
  waiting: Map<number, PromiseWithResolvers<Reply>>
}

/** A connection to `target` that can still carry so many bytes. */
export type Connect = (target: string, bytes: number) => Promise<Connection>

/**
 * One kept stream on each connection, on which many requests are under way at once. A new stream costs five requests.
 */
export class Links<Request extends { id: number }, Reply extends object> {
  readonly #clock: Clock
  readonly #connect: Connect
  readonly #protocol: Protocol<Request, Reply>
  readonly #onUnasked: ((peer: string, reply: Reply) => void) | undefined
  readonly #links = new WeakMap<Connection, Promise<Link<Reply>>>()
  readonly #silentSince = new Map<string, number>()
  #unanswered = 0

  constructor(
    clock: Clock,
    connect: Connect,
    protocol: Protocol<Request, Reply>,
    onUnasked?: (peer: string, reply: Reply) => void,
  ) {
    this.#clock = clock
    this.#connect = connect
    this.#protocol = protocol
    this.#onUnasked = onUnasked
  }

  /** `replyBytes` is how much room a relay must have left for the answer. */
  async send(target: string, request: Request, replyBytes = 0): Promise<Reply> {
    const frame = await inTurn(() => this.#protocol.request.encode(request))
    const connection = await this.#connect(target, frame.length + replyBytes)
    const { stream, waiting } = await getOrCreate(this.#links, connection, () => this.#open(connection))
    const reply = Promise.withResolvers<Reply>()
    writeFrame(stream, frame)
    this.#unanswered += frame.length
    if (!this.#silentSince.has(target)) this.#silentSince.set(target, this.#clock.monotonic())
    const patience = this.#protocol.timeoutMs + this.#unanswered / SLOWEST_BYTES_PER_MS
    waiting.set(request.id, reply)
    const cancel = this.#clock.after(patience, () => abort(stream, 'the peer took too long'), {
      awaited: true,
    })
    try {
      const answer = await reply.promise
      this.#silentSince.delete(target)
      return answer
    } finally {
      cancel()
      waiting.delete(request.id)
      this.#unanswered -= frame.length
      if (stream.status !== 'open') this.#silentSince.delete(target)
    }
  }

  /** How long `target` has owed us a reply without sending any. */
  silenceMs(target: string): number {
    return this.#clock.monotonic() - (this.#silentSince.get(target) ?? Infinity)
  }

  async #open(connection: Connection): Promise<Link<Reply>> {
    try {
      const options = { signal: this.#clock.timeout(LIMITS.requestTimeoutMs), runOnLimitedConnection: true }
      const link: Link<Reply> = {
        stream: await connection.newStream(this.#protocol.name, options),
        waiting: new Map(),
      }
      void this.#listen(connection, link)
      return link
    } catch (error) {
      this.#links.delete(connection)
      throw error
    }
  }

  async #listen(connection: Connection, { stream, waiting }: Link<Reply>): Promise<void> {
    let reason: unknown = new Error('the peer hung up')
    try {
      for await (const frame of readFrames(stream)) {
        const reply = await inTurn(() => this.#protocol.reply.decode(frame))
        if ('id' in reply) waiting.get(reply.id as number)?.resolve(reply)
        else this.#onUnasked?.(connection.remotePeer.toString(), reply)
      }
    } catch (error) {
      reason = error
    }
    this.#links.delete(connection)
    abort(stream, reason)
    for (const reply of waiting.values()) reply.reject(reason)
  }
}
