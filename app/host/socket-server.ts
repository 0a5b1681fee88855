import { hash, randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http'
import type { ListenOptions } from 'node:net'
import type { Duplex } from 'node:stream'
import { LIMITS } from '../../core/base/limits.ts'
import { frameChannel, FRAMES } from './frames.ts'
import { socketChannel } from './web-socket.ts'
import type { Channel } from './wire.ts'

interface Handlers {
  admits: (request: IncomingMessage) => boolean
  attach: (channel: Channel) => void
  onRequest: RequestListener
}

export function newSecret(): string {
  return randomBytes(24).toString('base64url')
}

export function isSecret(given: string | null | undefined, secret: string): boolean {
  return timingSafeEqual(hash('sha256', given ?? '', 'buffer'), hash('sha256', secret, 'buffer'))
}

/** An HTTP server that turns each upgrade it admits into a channel. */
export async function socketServer(
  where: ListenOptions,
  { admits, attach, onRequest }: Handlers,
): Promise<{ server: Server; close: () => void }> {
  const upgraded = new Set<Duplex>()
  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    upgraded.add(socket.on('close', () => upgraded.delete(socket)))
    if (request.headers.upgrade === FRAMES) {
      socket.unshift(head)
      return attach(frameChannel(socket))
    }
    // Only browsers and older commands need it, and loading it would delay the first post.
    const { WebSocketServer } = await import('ws')
    const sockets = new WebSocketServer({ noServer: true, maxPayload: LIMITS.callBytes })
    sockets.handleUpgrade(request, socket, head, (ws) => attach(socketChannel(ws)))
  }

  const server = createServer(onRequest)
  server.maxConnections = LIMITS.frontEnds
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    if (admits(request)) upgrade(request, socket, head).catch(() => socket.destroy())
    else socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => socket.destroy())
  })
  await once(server.listen(where), 'listening')
  return {
    server,
    close() {
      for (const socket of upgraded) socket.destroy()
      server.close().closeAllConnections()
    },
  }
}
