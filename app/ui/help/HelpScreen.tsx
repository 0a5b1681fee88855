import './help.css'
import type { ReactNode } from 'react'
import { Page, Section } from '../kit/Page.tsx'
import { t } from '../lib/i18n.ts'
import { href, type ScreenProps } from '../lib/router.ts'
import { ManualPage } from './ManualPage.tsx'
import { Report } from './Report.tsx'

function Contents(): ReactNode {
  const pages = {
    guide: t('Using Kith'),
    chats: t('Chats and events'),
    groups: t('Groups'),
    media: t('Photos, videos and files'),
    network: t('Reaching your friends'),
    storage: t('Where your posts are kept'),
    moving: t('Moving in and out'),
    account: t('Devices and safety'),
    'threat-model': t('Who can see what'),
    install: t('Installing, and starting at login'),
  }
  return (
    <Section title={t('The manual')} lead={t('It is in English, and needs no connection.')}>
      <ul className="manual-contents">
        {Object.entries(pages).map(([name, title]) => (
          <li key={name}>
            <a href={href('help', name)}>{title}</a>
          </li>
        ))}
      </ul>
    </Section>
  )
}

export default function HelpScreen({ id }: ScreenProps): ReactNode {
  if (id !== '') return <ManualPage place={id} />
  return (
    <Page title={t('Help')}>
      <Contents />
      <Report />
    </Page>
  )
}
