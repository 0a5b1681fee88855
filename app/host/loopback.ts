/**
 * The screens for a browser, on loopback. Other users of this machine lack the token; other sites in the
 * browser fail the Origin check, or, if they point their own name at loopback, the Host check.
 */
import type { IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { pipeline } from 'node:stream/promises'
import type { Kith } from '../../core/api.ts'
import { KithError } from '../../core/base/errors.ts'
import { mediaPage } from './media-page.ts'
import { page, refusal, type Page } from './pages.ts'
import { isSecret, newSecret, socketServer } from './socket-server.ts'
import type { Channel } from './wire.ts'

const ADDRESS = '127.0.0.1'

export interface Loopback {
  url: string
  close: () => void
}

export async function serveLoopback(
  port: number,
  kith: Kith,
  attach: (channel: Channel) => void,
): Promise<Loopback> {
  const token = newSecret()
  // Browsers send a cookie to every port of a host. So this one opens only the static files, and an attachment whose id is known.
  const pass = newSecret()

  const urlOf = (request: IncomingMessage): URL | null => URL.parse(`http://${ADDRESS}${request.url}`)
  const hasToken = (request: IncomingMessage): boolean =>
    isSecret(urlOf(request)?.searchParams.get('token'), token)
  const isOurHost = ({ headers, socket }: IncomingMessage): boolean =>
    [ADDRESS, 'localhost'].some((name) => headers.host === `${name}:${socket.localPort}`)
  const isOurOrigin = ({ headers }: IncomingMessage): boolean => headers.origin === `http://${headers.host}`

  async function answer(request: IncomingMessage): Promise<Page> {
    const { headers, method, socket } = request
    const cookie = `kith-${socket.localPort}=${pass}`
    if (!isOurHost(request)) return refusal(403, 'Kith does not answer to that host name.')
    if (headers.origin !== undefined && !isOurOrigin(request)) {
      return refusal(403, 'Kith does not answer other sites.')
    }
    if (!hasToken(request) && !headers.cookie?.split('; ').some((given) => isSecret(given, cookie))) {
      return refusal(403, 'Open the whole address that Kith printed, with its token.')
    }
    if (method !== 'GET' && method !== 'HEAD') return refusal(405, 'Pages can only be read.')
    const path = urlOf(request)?.pathname ?? '/'
    const found = (await mediaPage(kith, path, headers.range)) ?? (await page(path, `ws://${headers.host}`))
    return {
      ...found,
      headers: { ...found.headers, 'set-cookie': `${cookie}; Path=/; HttpOnly; SameSite=Strict` },
    }
  }

  const { server, close } = await socketServer(
    { host: ADDRESS, port },
    {
      admits: (request) => isOurHost(request) && isOurOrigin(request) && hasToken(request),
      attach,
      onRequest(request, response) {
        answer(request)
          .then(({ status, headers, body }) =>
            pipeline(body instanceof ReadableStream ? body : [body], response.writeHead(status, headers)),
          )
          // A player hangs up whenever it seeks.
          .catch(() => response.destroy())
      },
    },
  ).catch((cause: unknown) => {
    throw new KithError('bad-address', `Port ${port} cannot be used. Choose another with --port.`, { cause })
  })
  return { url: `http://${ADDRESS}:${(server.address() as AddressInfo).port}/?token=${token}`, close }
}
