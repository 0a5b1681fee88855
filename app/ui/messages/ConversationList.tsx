import './messages.css'
import { BellOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { Avatar, Name } from '../kit/people.tsx'
import { Boundary } from '../kit/states.tsx'
import { Time } from '../kit/Time.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { href } from '../lib/router.ts'
import type { ChatView } from '../lib/types.ts'
import { withoutMarks } from '../../../core/base/marks.ts'

type Listed = Pick<ChatView, 'id' | 'name' | 'person' | 'last' | 'time'> &
  Partial<Pick<ChatView, 'unread' | 'muted'>>

interface Props {
  conversations: Listed[]
  current?: string
  /** Each opens at its `last` message, as a search's hits do. */
  areHits?: boolean
}

function preview({ person, last }: Listed): string {
  if (!last) return t('No messages yet')
  const text = last.deleted
    ? t('This message was deleted')
    : withoutMarks(last.text.slice(0, 200)) || t('An attachment')
  return person || last.deleted ? text : `${isolate(last.author.name)}: ${text}`
}

export function ConversationList({ conversations, current, areHits }: Props): ReactNode {
  return (
    <ul className="conversations" aria-label={t('Conversations')}>
      {conversations.map((chat) => {
        const { id, person, last, time, muted, unread = 0 } = chat
        const path = areHits ? `${id}/${last?.id}` : id
        return (
          <li key={path}>
            <Boundary>
              <a
                className="list-link"
                href={href('messages', path)}
                aria-current={id === current || undefined}
              >
                <Avatar person={person ?? { ...chat, avatar: null }} />
                <div className="grow">
                  <div className="byline">
                    <strong className="byline grow">
                      <Name person={chat} />
                    </strong>
                    <span className="hint">{time && <Time time={time} />}</span>
                  </div>
                  <div className="byline">
                    <span className="hint clip grow" dir="auto">
                      {preview(chat)}
                    </span>
                    {muted && <BellOff className="muted" role="img" aria-label={t('Muted')} />}
                    {unread > 0 && (
                      <span className={muted ? 'badge quiet' : 'badge'}>
                        {t('{count, number} new', { count: unread })}
                      </span>
                    )}
                  </div>
                </div>
              </a>
            </Boundary>
          </li>
        )
      })}
    </ul>
  )
}
