/** The window shows what other people wrote, so it is given nothing but its own files. */
import { app, protocol, session } from 'electron'
import type { Kith } from '../../core/api.ts'
import { mediaPage } from '../host/media-page.ts'
import { page, refusal } from '../host/pages.ts'

const SCHEME = 'kith-app'
const ORIGIN = `${SCHEME}://app`
export const START_PAGE = `${ORIGIN}/`

const PERMISSIONS = new Set(['clipboard-sanitized-write', 'fullscreen'])
const LOCAL = /^(blob|data|devtools):/

export function isOurs(url: string): boolean {
  return url === ORIGIN || url.startsWith(START_PAGE)
}

/** Electron takes these only before it is ready. */
export function prepareSecurity(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true, stream: true } },
  ])
  app.on('web-contents-created', (_, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }))
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp')
    contents.on('will-attach-webview', (event) => event.preventDefault())
    contents.on('will-frame-navigate', (event) => {
      // A reload counts as a navigation, and is the only one allowed.
      if (!event.isMainFrame || event.url.split('#')[0] !== START_PAGE) event.preventDefault()
    })
  })
}

/** `kith` is asked for the videos and sounds that the window plays. */
export function secureSession(kith: Kith): void {
  const { defaultSession } = session
  protocol.handle(SCHEME, async ({ url, headers }) => {
    const path = new URL(url).pathname
    const found = isOurs(url)
      ? ((await mediaPage(kith, path, headers.get('range') ?? undefined)) ?? (await page(path)))
      : refusal(404, 'There is no such host.')
    return new Response(found.body, found)
  })
  defaultSession.setPermissionRequestHandler((_, permission, answer, details) => {
    // A voice message needs the microphone, and nothing needs the camera.
    const isMicrophone =
      permission === 'media' && 'mediaTypes' in details && details.mediaTypes?.join() === 'audio'
    answer((PERMISSIONS.has(permission) || isMicrophone) && isOurs(details.requestingUrl))
  })
  defaultSession.setPermissionCheckHandler(
    (_, permission, origin) => PERMISSIONS.has(permission) && isOurs(origin),
  )
  defaultSession.webRequest.onBeforeRequest(({ url }, answer) =>
    answer({ cancel: !isOurs(url) && !LOCAL.test(url) }),
  )
  defaultSession.on('will-download', (event) => event.preventDefault())
  // Only macOS checks spelling by itself. Elsewhere Chromium would fetch dictionaries from Google.
  if (process.platform !== 'darwin') defaultSession.setSpellCheckerLanguages([])
}
