/**
 * Keeps a quiet connection's place in a home router, and ends one that has died. libp2p's own monitor opens a stream
 * from both ends for that, which costs several times as much, and with hundreds of peers is most of a node's traffic.
 */
import type { MessageStream, StreamMuxerFactory } from '@libp2p/interface'
import { yamux } from '@libp2p/yamux'
import { systemClock, type Clock } from '../base/clock.ts'
import { MINUTE, SECOND } from '../base/limits.ts'
import { gatherWindowUpdates } from './window-updates.ts'

/** How long a connection may be silent before it is pinged. The end that was called waits longer, and so seldom has to. */
export const SILENCE_MS = { outbound: 4 * MINUTE, inbound: 5 * MINUTE }
export const PONG_MS = 30 * SECOND

/** Yamux, with pings only after a silence. */
export function pingedYamux(clock: Clock = systemClock): () => StreamMuxerFactory {
  const factory = yamux({ enableKeepAlive: false })()
  const createStreamMuxer = (link: MessageStream): ReturnType<typeof factory.createStreamMuxer> => {
    const muxer = factory.createStreamMuxer(link)
    gatherWindowUpdates(muxer)
    let heard = clock.monotonic()
    const ping = (): void => {
      const asked = clock.monotonic()
      // On a slow line the answer may be queued behind other data, which is as good a sign of life.
      muxer
        .ping({ signal: clock.timeout(PONG_MS) })
        .catch((error: Error) => heard <= asked && link.abort(error))
    }
    const check = (): void => {
      const left = heard + SILENCE_MS[link.direction] - clock.monotonic()
      if (left <= 0) ping()
      cancel = clock.after(left > 0 ? left : SILENCE_MS[link.direction], check)
    }
    let cancel = clock.after(SILENCE_MS[link.direction], check)
    link.addEventListener('message', () => (heard = clock.monotonic()))
    link.addEventListener('close', () => cancel())
    // Yamux sizes its windows by the round trip.
    queueMicrotask(() => void muxer.ping().catch(() => undefined))
    return muxer
  }
  return () => Object.assign(Object.create(factory) as StreamMuxerFactory, { createStreamMuxer })
}
