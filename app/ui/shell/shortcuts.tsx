import type { ReactNode } from 'react'
import { showDialog } from '../kit/dialogs.tsx'
import { compose, currentPage, search } from '../lib/commands.ts'
import { t } from '../lib/i18n.ts'
import { go } from '../lib/router.ts'
import { shortcutsOn } from '../settings/preferences.ts'
import { LINKS } from './screens.ts'

function step(by: 1 | -1): void {
  const posts = [...(currentPage()?.querySelectorAll<HTMLElement>('.post') ?? [])]
  const at = posts.findIndex((post) => post.contains(document.activeElement))
  const next = at < 0 ? posts.find((post) => post.getBoundingClientRect().top >= 0) : posts[at + by]
  next?.focus({ preventScroll: true })
  next?.scrollIntoView({ block: 'center' })
}

function Shortcuts(): ReactNode {
  const rows = [
    [t('Write a post'), 'N'],
    [t('Send what you wrote'), navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl', 'Enter'],
    [t('Search'), '/'],
    [t('Next post'), 'J'],
    [t('Previous post'), 'K'],
    [t('Open the post'), 'Enter'],
    ...LINKS.filter(({ key }) => key !== '/').map(({ label, key }) => [label, 'G', key.toUpperCase()]),
    [t('This list'), '?'],
  ]
  return (
    <dl className="shortcuts">
      {rows.map(([what, ...keys]) => (
        <div key={what}>
          <dt>{what}</dt>
          <dd>
            {keys.map((key, at) => (
              <kbd key={at}>{key}</kbd>
            ))}
          </dd>
        </div>
      ))}
    </dl>
  )
}

export function showShortcuts(): void {
  showDialog(t('Keyboard shortcuts'), <Shortcuts />)
}

const KEYS: Record<string, () => void> = {
  n: compose,
  '/': search,
  j: () => step(1),
  k: () => step(-1),
  '?': showShortcuts,
}

let previous = ''

export function onShortcut(event: KeyboardEvent): void {
  const busy = (event.target as Element).closest('input, textarea, [role=dialog], [role=menu], [role=grid]')
  if (busy || event.ctrlKey || event.metaKey || event.altKey || !shortcutsOn.get()) return
  const going = previous === 'g'
  previous = event.key
  const path = LINKS.find(({ key }) => key === event.key)?.path
  const run = going && path !== undefined ? () => go(path) : KEYS[event.key]
  if (!run) return
  event.preventDefault()
  run()
}
