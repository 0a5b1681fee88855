/** The built screens, as Electron's protocol and the loopback server both hand them out. */
import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'

/** This code runs from dist/, where the screens lie in ui/. */
export const UI_FOLDER = join(import.meta.dirname, 'ui')

const TYPES = new Map([
  ['.html', 'text/html; charset=utf-8'],
  ['.js', 'text/javascript; charset=utf-8'],
  ['.css', 'text/css; charset=utf-8'],
  ['.svg', 'image/svg+xml'],
  ['.png', 'image/png'],
  ['.woff2', 'font/woff2'],
])

/** No segment starts with a dot or holds an escape, so a path cannot leave the folder. */
const PLAIN_PATH = /^(\/[\w-][\w.-]*)*\/?$/

export interface Page {
  status: number
  headers: Record<string, string>
  body: Uint8Array<ArrayBuffer> | string | ReadableStream<Uint8Array>
}

/** `socket` is the one address that the page may connect to, if any. */
export function headers(type: string, socket = "'none'"): Record<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "font-src 'self'",
    "img-src 'self' blob:",
    "media-src 'self' blob:",
    `connect-src ${socket}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ]
  return {
    'content-type': type,
    'content-security-policy': policy.join('; '),
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-resource-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'x-dns-prefetch-control': 'off',
    'referrer-policy': 'no-referrer',
    'cache-control': 'no-store',
  }
}

export function refusal(status: number, message: string): Page {
  return { status, headers: headers('text/plain; charset=utf-8'), body: `${message}\n` }
}

export async function page(path: string, socket?: string): Promise<Page> {
  const file = path === '/' ? 'index.html' : path
  const type = TYPES.get(extname(file))
  const body = type && PLAIN_PATH.test(path) && (await readFile(join(UI_FOLDER, file)).catch(() => undefined))
  return body ? { status: 200, headers: headers(type, socket), body } : refusal(404, 'There is no such page.')
}
