import type { ReactNode } from 'react'
import { WayBack } from '../kit/Page.tsx'
import { t } from '../lib/i18n.ts'
import { href } from '../lib/router.ts'
import { LINKS, type Screen } from './screens.ts'

/** Above a page: the tabs that it is one of, or the way back to the screen that it is under. */
export function Nearby({ screen: { path, under, link } }: { screen: Screen }): ReactNode {
  const parent = LINKS.find((each) => each.path === (under ?? path))
  if (!parent) return null
  if (under !== undefined && link?.place !== 'tab') return <WayBack to={under} label={parent.label} />
  const tabs = LINKS.filter((each) => each.under === parent.path && each.place === 'tab')
  if (tabs.length === 0) return null
  return (
    <nav className="tabs" aria-label={t('Related pages')}>
      {[parent, ...tabs].map((tab) => (
        <a key={tab.path} href={href(tab.path)} aria-current={tab.path === path ? 'page' : undefined}>
          {tab.label}
        </a>
      ))}
    </nav>
  )
}
