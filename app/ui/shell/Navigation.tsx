import { Feather, Search, Settings } from 'lucide-react'
import { useEffect, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { ActionMenu } from '../kit/menus.tsx'
import { Avatar, Name } from '../kit/people.tsx'
import { compose, currentPage } from '../lib/commands.ts'
import { intl, t } from '../lib/i18n.ts'
import { quietly, withShell } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { go, href, route } from '../lib/router.ts'
import { useStore } from '../lib/store.ts'
import { LINKS, SCREENS } from './screens.ts'
import { StatusLine } from './StatusLine.tsx'

function Count({ count, quiet }: { count: number; quiet: boolean }): ReactNode {
  if (count === 0) return null
  return (
    <span className={quiet ? 'badge quiet' : 'badge'}>
      <span aria-hidden>{count > 99 ? t('99+') : intl.formatNumber(count)}</span>
      <span className="unseen">{t('{count, number} new', { count })}</span>
    </span>
  )
}

/** Toasts float just above a narrow window's bar, whose height changes with the status line. */
function publishHeight(bar: HTMLElement): () => void {
  const { style } = document.documentElement
  const observer = new ResizeObserver(() => style.setProperty('--bar-height', `${bar.offsetHeight}px`))
  observer.observe(bar)
  return () => observer.disconnect()
}

const PLACES = LINKS.filter(({ place }) => place === 'bar' || place === 'side')
const MORE = LINKS.filter(({ place, under }) => place !== 'bar' && under === undefined).map(
  ({ label, icon, path }) => ({ label, icon, run: () => go(path) }),
)

export function Navigation(): ReactNode {
  const { now, behind } = useStore(route)
  const { screen } = behind ?? now
  const here = SCREENS.find(({ path }) => path === screen)?.under ?? screen
  const current = (path: string): 'page' | 'true' | undefined =>
    path === screen ? 'page' : path === here ? 'true' : undefined
  const unread = useKith('unread', {}).data
  const me = useKith('profile.get', {}).data?.person

  // New posts do not call for attention, so they stay out of the count on the app's icon.
  const waiting = unread ? unread.messages + unread.notices : 0
  useEffect(() => quietly(withShell((shell) => shell.setUnread(waiting))), [waiting])

  return (
    <header className="sidebar" ref={publishHeight}>
      <div className="wordmark">
        <img src="./icon.svg" alt="" />
        <span>{t('Kith')}</span>
      </div>
      <a className="nav-link nav-search" href={href('search')} aria-current={current('search')}>
        <Search />
        {t('Search')}
      </a>
      <nav aria-label={t('Main')}>
        {PLACES.map(({ path, label, icon: Icon, unread: kinds = [], place }) => (
          <a
            key={path}
            href={href(path)}
            className={place === 'bar' ? 'nav-link' : 'nav-link extra'}
            aria-current={current(path)}
            onClick={() => path === now.screen && currentPage()?.scrollTo({ top: 0 })}
          >
            <Icon />
            <span className="nav-label">{label}</span>
            <Count
              count={kinds.reduce((sum, kind) => sum + (unread?.[kind] ?? 0), 0)}
              quiet={kinds.includes('feed') || kinds.includes('groups')}
            />
          </a>
        ))}
        <div className="nav-more">
          <ActionMenu label={t('More pages')} actions={MORE} />
        </div>
      </nav>
      <Button kind="primary" className="write" icon={Feather} onPress={compose}>
        {t('Write a post')}
      </Button>
      <div className="nav-own">
        {me && (
          <a className="nav-link me" href={href('profile')}>
            <Avatar person={me} size="small" />
            <span className="unseen">{t('Your profile')}</span>
            <Name person={me} />
          </a>
        )}
        <a className="nav-link" href={href('settings')} aria-current={current('settings')}>
          <Settings />
          {t('Settings')}
        </a>
      </div>
      <StatusLine />
    </header>
  )
}
