import { Store } from './store.ts'

export interface Place {
  /** The first part of the path: `post` in `/post/ID`, and empty for the feed. */
  screen: string
  /** The rest of it, decoded. */
  id: string
}

function read(): Place {
  const [, screen = '', id = ''] = location.hash.split('/')
  try {
    return { screen, id: decodeURIComponent(id) }
  } catch {
    return { screen, id }
  }
}

/** `behind` is the screen from which a post was opened. It stays mounted, so going back loses no place. */
export const route = new Store<{ now: Place; behind: Place | null }>({ now: read(), behind: null })

window.addEventListener('hashchange', () => {
  const { now: before, behind } = route.get()
  const now = read()
  route.set({ now, behind: now.screen !== 'post' ? null : before.screen === 'post' ? behind : before })
})

export function href(screen: string, id = ''): string {
  return id === '' ? `#/${screen}` : `#/${screen}/${encodeURIComponent(id)}`
}

export function go(screen: string, id = ''): void {
  location.hash = href(screen, id)
}

export interface ScreenProps {
  /** What follows the screen's name in the path, or nothing. */
  id: string
}
