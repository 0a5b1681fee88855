import { Feather, User } from 'lucide-react'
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
import { LINKS } from './screens.ts'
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

export function Navigation(): ReactNode {
  const { now, behind } = useStore(route)
  const here = behind ?? now
  const unread = useKith('unread', {}).data
  const me = useKith('profile.get', {}).data?.person

  // New posts do not call for attention, so they stay out of the count on the app's icon.
  const waiting = unread ? unread.messages + unread.notices : 0
  useEffect(() => quietly(withShell((shell) => shell.setUnread(waiting))), [waiting])

  const others = LINKS.filter(({ main }) => !main).map(({ label, icon, path }) => ({
    label,
    icon,
    run: () => go(path),
  }))
  return (
    <header className="sidebar">
      <div className="wordmark">
        <img src="./icon.svg" alt="" />
        <span>{t('Kith')}</span>
      </div>
      <nav aria-label={t('Main')}>
        {LINKS.map(({ path, label, icon: Icon, unread: kind, main }) => (
          <a
            key={path}
            href={href(path)}
            className={main ? 'nav-link' : 'nav-link extra'}
            aria-current={path === here.screen ? 'page' : undefined}
            onClick={() => path === now.screen && currentPage()?.scrollTo({ top: 0 })}
          >
            <Icon />
            <span className="nav-label">{label}</span>
            {kind && unread && <Count count={unread[kind]} quiet={kind === 'feed' || kind === 'groups'} />}
          </a>
        ))}
        <div className="nav-more">
          <ActionMenu
            label={t('More pages')}
            actions={[{ label: t('Your profile'), icon: User, run: () => go('profile') }, ...others]}
          />
        </div>
      </nav>
      <Button kind="primary" className="write" icon={Feather} onPress={compose}>
        {t('Write a post')}
      </Button>
      {me && (
        <a className="nav-link me" href={href('profile')}>
          <Avatar person={me} size="small" />
          <span className="unseen">{t('Your profile')}</span>
          <Name person={me} />
        </a>
      )}
      <StatusLine />
    </header>
  )
}
