/**
 * libp2p's Yamux answers every message with a frame that widens the window again, which doubles the frames of small
 * requests. This uses its internals, so its version is pinned, and keep-alive.test.ts checks them.
 */
import type { StreamMuxer } from '@libp2p/interface'

/** An eighth of the smallest window, so a sender never runs out while an update is held back. */
const WORTH_TELLING_BYTES = 32 * 1024

interface YamuxStream {
  recvWindow: number
  recvWindowCapacity: number
  sendWindowUpdate(): void
}

/** The flags that open a stream then leave with its first data, which every stream has, as it must name its protocol. */
export function gatherWindowUpdates(muxer: StreamMuxer): void {
  const internals = muxer as unknown as { _newStream(...args: unknown[]): YamuxStream }
  const newStream = internals._newStream.bind(internals)
  internals._newStream = (...args) => {
    const stream = newStream(...args)
    const send = stream.sendWindowUpdate.bind(stream)
    stream.sendWindowUpdate = () => {
      if (stream.recvWindow - stream.recvWindowCapacity >= WORTH_TELLING_BYTES) send()
    }
    return stream
  }
}
