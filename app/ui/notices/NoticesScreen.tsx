import './notices.css'
import {
  AtSign,
  Bell,
  CalendarClock,
  CalendarPlus,
  CalendarX,
  ChartBar,
  Handshake,
  Heart,
  MessageCircle,
  MessagesSquare,
  Reply,
  ShieldAlert,
  ShieldPlus,
  Trash2,
  UserCheck,
  UserPlus,
} from 'lucide-react'
import { use, useEffect, useState, type ReactNode } from 'react'
import { CirclesAside } from '../circles/CirclesAside.tsx'
import { Button } from '../kit/Button.tsx'
import { Page, Showing } from '../kit/Page.tsx'
import { Avatar, Name } from '../kit/people.tsx'
import { Await, Boundary, Empty } from '../kit/states.tsx'
import { Time } from '../kit/Time.tsx'
import { rich, t } from '../lib/i18n.ts'
import { call, quietly } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import type { NoticeView } from '../lib/types.ts'
import { withoutMarks } from '../../../core/base/marks.ts'

const PAGE = 50

type Description = [icon: ReactNode, words: ReactNode, to: string]

function describe(
  { kind, person, post, space, excerpt }: NoticeView,
  groupName: string | undefined,
): Description {
  const name = (
    <strong>
      <Name person={person} />
    </strong>
  )
  const to = post === null ? href('profile', person.id) : href('post', post)
  const [group, chat] = [href('groups', space ?? ''), href('messages', space?.split('/')[1] ?? person.id)]
  const descriptions: Record<typeof kind, Description> = {
    friend: [<UserCheck />, rich('{name} is now your friend', { name }), to],
    request: [<UserPlus />, rich('{name} asks to be your friend', { name }), href('friends')],
    group: [<UserCheck />, rich('{name} added you to a group', { name }), group],
    applicant: [<UserPlus />, rich('{name} asks to join your group', { name }), group],
    comment: [<MessageCircle />, rich('{name} commented', { name }), to],
    reply: [<Reply />, rich('{name} replied to you', { name }), to],
    reaction: [<Heart />, rich('{name} reacted with {emoji}', { name, emoji: <bdi>{excerpt}</bdi> }), to],
    mention: [<AtSign />, rich('{name} mentioned you', { name }), to],
    message: [<MessageCircle />, rich('{name} wrote to you', { name }), chat],
    post: [
      <MessagesSquare />,
      groupName
        ? rich('{name} posted in {group}', { name, group: <bdi>{groupName}</bdi> })
        : rich('{name} posted in a group', { name }),
      to,
    ],
    chat: [<MessagesSquare />, rich('{name} added you to a chat', { name }), chat],
    introduction: [<Handshake />, rich('{name} introduced you to their friends', { name }), href('friends')],
    event: [<CalendarPlus />, rich('{name} invited you to an event', { name }), to],
    'event-changed': [<CalendarClock />, rich('{name} changed the time or place of an event', { name }), to],
    'event-cancelled': [<CalendarX />, rich('{name} called an event off', { name }), to],
    reminder: [<CalendarClock />, t('An event is coming up'), to],
    admin: [<ShieldPlus />, rich('{name} made you an administrator', { name }), group],
    'last-admin': [
      <ShieldPlus />,
      t('You still run a group, because its other administrators left too'),
      group,
    ],
    'group-deleted': [<Trash2 />, rich('{name} deleted a group', { name }), group],
    retired: [
      <ShieldAlert />,
      rich('{name} has given up their identity, which may have been stolen', { name }),
      href('friends'),
    ],
    'account-deleted': [<Trash2 />, rich('{name} has deleted their account', { name }), to],
    'poll-stranded': [
      <ChartBar />,
      t('Your poll has lost a computer that counts it, and you can ask it again'),
      to,
    ],
  }
  return descriptions[kind]
}

function Notice({ notice }: { notice: NoticeView }): ReactNode {
  // Opening the page reads them all, but the marks stay until it is left.
  const [wasUnread] = useState(notice.unread)
  const groups = useKith('groups.list', {}).data
  const [icon, words, to] = describe(notice, groups?.find(({ id }) => id === notice.space)?.name)
  return (
    <a className="list-link notice" href={to}>
      <span className="notice-face">
        <Avatar person={notice.person} />
        <span className="notice-kind">{icon}</span>
      </span>
      <div className="grow">
        <p>{words}</p>
        {notice.excerpt && notice.kind !== 'reaction' && (
          <p className="muted clip">
            <bdi>{withoutMarks(notice.excerpt)}</bdi>
          </p>
        )}
      </div>
      <span className="hint">
        <Time time={notice.time} />
      </span>
      {wasUnread && <span className="dot" role="img" aria-label={t('New')} />}
    </a>
  )
}

export default function NoticesScreen(): ReactNode {
  const [limit, setLimit] = useState(PAGE)
  const notices = useKith('notices.list', { limit }, { steady: true, fresh: true })
  const showing = use(Showing)
  const { data } = notices
  useEffect(() => {
    if (showing && !document.hidden && data?.some(({ unread }) => unread))
      quietly(call('notices.markRead', {}))
  }, [showing, data])

  return (
    <Page title={t('Notifications')} aside={<CirclesAside />}>
      <Await query={notices}>
        {(list) =>
          list.length === 0 ? (
            <Empty
              icon={Bell}
              title={t('Nothing new')}
              detail={t('Comments, reactions, mentions and new friends show up here.')}
            />
          ) : (
            <ul className="card notices">
              {list.map((notice) => (
                <li key={notice.id}>
                  <Boundary>
                    <Notice notice={notice} />
                  </Boundary>
                </li>
              ))}
            </ul>
          )
        }
      </Await>
      {data?.length === limit && (
        <Button onPress={() => setLimit(limit + PAGE)}>{t('Show older ones')}</Button>
      )}
    </Page>
  )
}
