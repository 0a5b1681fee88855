import './messages.css'
import type { ReactNode } from 'react'
import { Avatar, Name } from '../kit/people.tsx'
import { Boundary } from '../kit/states.tsx'
import { Time } from '../kit/Time.tsx'
import { t } from '../lib/i18n.ts'
import { href } from '../lib/router.ts'
import type { ConversationView } from '../lib/types.ts'
import { withoutMarks } from '../text/pieces.ts'

interface Props {
  conversations: (Omit<ConversationView, 'unread'> & { unread?: number })[]
  current?: string
}

export function ConversationList({ conversations, current }: Props): ReactNode {
  return (
    <ul className="conversations" aria-label={t('Conversations')}>
      {conversations.map(({ person, last, unread = 0 }) => (
        <li key={person.id + last.id}>
          <Boundary>
            <a
              className="list-link"
              href={href('messages', person.id)}
              aria-current={person.id === current || undefined}
            >
              <Avatar person={person} />
              <div className="grow">
                <div className="byline">
                  <strong className="byline grow">
                    <Name person={person} />
                  </strong>
                  <span className="hint">
                    <Time time={last.time} />
                  </span>
                </div>
                <div className="byline">
                  <span className="hint clip grow" dir="auto">
                    {withoutMarks(last.text.slice(0, 200)) || t('An attachment')}
                  </span>
                  {unread > 0 && <span className="badge">{t('{count, number} new', { count: unread })}</span>}
                </div>
              </div>
            </a>
          </Boundary>
        </li>
      ))}
    </ul>
  )
}
