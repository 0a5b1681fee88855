import './groups.css'
import { Plus, UsersRound } from 'lucide-react'
import { useEffect, type ReactNode } from 'react'
import { showAccept } from '../connect/dialogs.tsx'
import { Dismissable } from '../friends/Dismissable.tsx'
import { Button } from '../kit/Button.tsx'
import { Page } from '../kit/Page.tsx'
import { Avatar, Name } from '../kit/people.tsx'
import { Await, Empty } from '../kit/states.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call, quietly } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { ScreenProps } from '../lib/router.ts'
import { href } from '../lib/router.ts'
import type { GroupView } from '../lib/types.ts'
import { showCreate } from './dialogs.tsx'
import { GroupPage } from './GroupPage.tsx'
import { headcount } from './words.ts'

function GroupLink({ group }: { group: GroupView }): ReactNode {
  const { id, name, own, member, picture, unread, alerts } = group
  return (
    <li>
      <a className="list-link" href={href('groups', id)}>
        <Avatar person={{ id, name, avatar: picture }} />
        <span className="grow">
          <strong className="byline">
            <Name person={group} />
          </strong>
          <span className="hint">{headcount(group)}</span>
        </span>
        {own && own.requests > 0 && (
          <span className="tag">
            {t('{count, plural, one {# request} other {# requests}}', { count: own.requests })}
          </span>
        )}
        {unread > 0 && (
          <span className={alerts === 'all' ? 'badge' : 'badge quiet'}>
            {t('{count, number} new', { count: unread })}
          </span>
        )}
        {!own && !member && <span className="tag">{t('Removed')}</span>}
      </a>
    </li>
  )
}

function GroupList(): ReactNode {
  const asked = useKith('groups.asked', {}).data ?? []
  const declined = useKith('groups.declined', {}).data ?? []
  const dismiss = (request: string) => () => call('groups.dismiss', { request })
  useEffect(() => quietly(call('groups.list', { pull: true })), [])
  return (
    <Page title={t('Groups')}>
      <div className="row">
        <Button kind="primary" icon={Plus} onPress={showCreate}>
          {t('New group')}
        </Button>
        <Button onPress={() => showAccept()}>{t('Join with a link')}</Button>
      </div>
      {asked.map(({ id, name }) => (
        <Dismissable
          key={id}
          text={t('You have asked to join {name}. It appears here if its administrator approves.', {
            name: isolate(name),
          })}
          dismiss={dismiss(id)}
        />
      ))}
      {declined.map(({ id, name }) => (
        <Dismissable
          key={id}
          text={t('Your request to join {name} was declined, or its link had been cancelled.', {
            name: isolate(name),
          })}
          dismiss={dismiss(id)}
        />
      ))}
      <Await query={useKith('groups.list', {})}>
        {(groups) =>
          groups.length === 0 ? (
            <Empty
              icon={UsersRound}
              title={t('No groups yet')}
              detail={t('A group is a shared space. Its members need not be friends with each other.')}
            />
          ) : (
            <ul className="card groups">
              {groups.map((group) => (
                <GroupLink key={group.id} group={group} />
              ))}
            </ul>
          )
        }
      </Await>
    </Page>
  )
}

export default function GroupsScreen({ id }: ScreenProps): ReactNode {
  return id === '' ? <GroupList /> : <GroupPage id={id} />
}
