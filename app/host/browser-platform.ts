/** What the preload gives a page in Electron, made from what a browser has. */
import type { Desktop } from './desktop.ts'
import { openSocket } from './web-socket.ts'

const TOKEN = 'kith-token'
const DOWNLOAD_MS = 60_000
/** Browsers drop downloads that start faster than this. */
const BETWEEN_DOWNLOADS_MS = 200

/** Moves the token out of the address bar, into storage that only this origin, port included, can read. */
function takeToken(): string {
  const url = new URL(location.href)
  const given = url.searchParams.get('token')
  if (given !== null) {
    localStorage.setItem(TOKEN, given)
    url.searchParams.delete('token')
    history.replaceState(history.state, '', url)
  }
  return localStorage.getItem(TOKEN) ?? ''
}

export function browserPlatform(): Desktop {
  const address = `ws://${location.host}/node?token=${encodeURIComponent(takeToken())}`
  return {
    open: () => openSocket(new WebSocket(address)),
    system: 'browser',
    openLink(url) {
      window.open(url, '_blank', 'noopener,noreferrer')
      return Promise.resolve()
    },
    saveFile(name, data) {
      // With a type of its own, a friend's file could be opened as a page of this origin.
      const href = URL.createObjectURL(new Blob([data.slice()], { type: 'application/octet-stream' }))
      Object.assign(document.createElement('a'), { href, download: name }).click()
      setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS)
      return Promise.resolve()
    },
    async saveAttachments(ids) {
      for (const id of ids) {
        Object.assign(document.createElement('a'), { href: `/media/${id}/save`, download: '' }).click()
        await new Promise((resolve) => setTimeout(resolve, BETWEEN_DOWNLOADS_MS))
      }
      return ids.length
    },
    choosePath: () => Promise.resolve(null),
    setUnread(count) {
      if ('setAppBadge' in navigator) navigator.setAppBadge(count).catch(() => undefined)
    },
    setLanguage: () => undefined,
    startAtLogin: () => Promise.resolve('unavailable'),
    onCommand: () => () => undefined,
  }
}
