/** A channel on a bare local socket. It spares a command the loading of an HTTP client, TLS and WebSockets. */
import type { Duplex } from 'node:stream'
import { LIMITS } from '../../core/base/limits.ts'
import type { Channel } from './wire.ts'

/** What a command asks its HTTP connection to be upgraded to. The node sends no HTTP answer, only frames. */
export const FRAMES = 'kith-frames'

const LENGTH_BYTES = 4

/** Each frame follows its length. An empty or oversized frame closes the channel. */
export function frameChannel(socket: Duplex): Channel {
  const close = (): void => void socket.end(() => socket.destroy())
  // A close follows every error, and that is what gets handled.
  socket.on('error', () => undefined).on('end', close)
  return {
    send(frame) {
      const length = Buffer.alloc(LENGTH_BYTES)
      length.writeUInt32BE(frame.length)
      socket.write(Buffer.concat([length, frame]))
    },
    onFrame(listener) {
      let length: number | undefined
      socket.on('readable', () => {
        for (let bytes; (bytes = socket.read(length ?? LENGTH_BYTES) as Buffer | null);) {
          // A stream that has ended gives what it has left, even if that is less than was asked for.
          if (bytes.length < (length ?? LENGTH_BYTES)) return void socket.destroy()
          if (length !== undefined) listener(new Uint8Array(bytes.buffer, bytes.byteOffset, length))
          length = length === undefined ? bytes.readUInt32BE() : undefined
          if (length === 0 || (length ?? 0) > LIMITS.callBytes) return void socket.destroy()
        }
      })
    },
    onClose: (listener) => void socket.on('close', listener),
    close,
  }
}

export function openFrames(socket: Duplex, secret: string): Channel {
  const headers = ['Host: localhost', 'Connection: Upgrade', `Upgrade: ${FRAMES}`, `Authorization: ${secret}`]
  socket.write(`GET / HTTP/1.1\r\n${headers.join('\r\n')}\r\n\r\n`)
  return frameChannel(socket)
}
