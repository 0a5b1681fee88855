import './friends.css'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Section } from '../kit/Page.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import type { OpenInviteView } from '../lib/types.ts'

interface Props<T> {
  title: string
  lead: string
  invites: T[]
  detail?: (invite: T) => string
  cancel: (invite: T) => Promise<unknown>
}

/** Invites, or links to a group, that can still be used. */
export function OpenInvites<T extends OpenInviteView>({
  title,
  lead,
  invites,
  detail,
  cancel,
}: Props<T>): ReactNode {
  if (invites.length === 0) return null
  return (
    <Section title={title} lead={lead}>
      <ul className="people">
        {invites.map((invite) => {
          const time = intl.formatDate(invite.made, { dateStyle: 'medium', timeStyle: 'medium' })
          return (
            <li key={invite.id} className="person-row">
              <div className="grow">
                <div>{t('Made {time}', { time })}</div>
                <div className="hint">
                  {t('Works until {date}.', {
                    date: intl.formatDate(invite.expires, { dateStyle: 'medium' }),
                  })}{' '}
                  {detail?.(invite)}
                </div>
              </div>
              <Button
                kind="quiet"
                aria-label={t('Cancel the one made {time}', { time })}
                onPress={() => act(cancel(invite))}
              >
                {t('Cancel')}
              </Button>
            </li>
          )
        })}
      </ul>
    </Section>
  )
}
