import type { Libp2p, Stream } from '@libp2p/interface'
import type { Clock } from '../base/clock.ts'
import { LIMITS } from '../base/limits.ts'
import { inTurn } from '../base/turns.ts'
import { roomOn } from './connections.ts'
import { abort, readFrames, writeFrame, type Protocol } from './frames.ts'
import type { Peer } from './holders.ts'
import { rangeOf } from './range.ts'

/** The other end of one stream. */
export interface Caller<Reply> {
  peer: Peer
  /** The address range that its requests are charged to. */
  range: string
  /** Sends something unasked. It is dropped if the caller is not keeping up. */
  tell(reply: Reply): void
  /** It renews a watch each time that it is told of a change, and cannot be recognised when it does. */
  isToldOnce?: boolean
  /** How many more bytes a relay will pass on to the caller. */
  room?(): number
}

export interface Responder<Request, Reply> {
  answer(request: Request, caller: Caller<Reply>): Reply | Promise<Reply>
  /** The caller has gone. */
  forget?(caller: Caller<Reply>): void
}

async function converse<Request extends { id: number }, Reply extends object>(
  stream: Stream,
  caller: Caller<Reply>,
  protocol: Protocol<Request, Reply>,
  responder: Responder<Request, Reply>,
  clock: Clock,
): Promise<void> {
  const running = new Set<Promise<void>>()
  const respond = async (frame: Uint8Array): Promise<void> => {
    writeFrame(stream, protocol.reply.encode(await responder.answer(protocol.request.decode(frame), caller)))
  }
  for await (const frame of readFrames(stream)) {
    const reply = inTurn(() => respond(frame)).catch((error: unknown) => abort(stream, error))
    running.add(reply)
    void reply.then(() => running.delete(reply))
    if (running.size < LIMITS.requestsPerStream && !stream.writableNeedsDrain) continue
    // A caller who asks faster than we answer, or than they read, is made to wait.
    stream.pause()
    if (running.size >= LIMITS.requestsPerStream) await Promise.race(running)
    if (stream.writableNeedsDrain) await stream.onDrain({ signal: clock.timeout(LIMITS.requestTimeoutMs) })
    stream.resume()
  }
  await Promise.all(running)
  await stream.close()
}

/** Answers a protocol's requests. A caller who breaks it loses their stream. */
export async function serve<Request extends { id: number }, Reply extends object>(
  libp2p: Libp2p,
  protocol: Protocol<Request, Reply>,
  responder: Responder<Request, Reply>,
  clock: Clock,
): Promise<void> {
  await libp2p.handle(
    protocol.name,
    async (stream, connection) => {
      const tell = (reply: Reply): void => {
        if (stream.writeStatus === 'writable' && !stream.writableNeedsDrain)
          writeFrame(stream, protocol.reply.encode(reply))
      }
      const room = (): number => roomOn(connection)
      const caller = { peer: connection.remotePeer.toString(), range: rangeOf(connection), tell, room }
      await converse(stream, caller, protocol, responder, clock).catch((error: unknown) =>
        abort(stream, error),
      )
      responder.forget?.(caller)
    },
    { maxInboundStreams: LIMITS.streamsPerConnection, runOnLimitedConnection: true },
  )
}
