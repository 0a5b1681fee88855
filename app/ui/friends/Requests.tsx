import './friends.css'
import { useState, type ReactNode } from 'react'
import { MovedFriends } from '../account/MovedFriends.tsx'
import { HistoryTick } from '../connect/HistoryTick.tsx'
import { Button } from '../kit/Button.tsx'
import { DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Section } from '../kit/Page.tsx'
import { PersonRow } from '../kit/people.tsx'
import { Time } from '../kit/Time.tsx'
import { act } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { FriendRequestView, PersonView, RequestView } from '../lib/types.ts'
import { MutualFriends } from '../matching/MutualFriends.tsx'
import { AskerId } from './AskerId.tsx'

const stranger = ({ id, name }: RequestView): PersonView => ({ id, name, avatar: null, relation: 'stranger' })

function Approve({ requests }: { requests: FriendRequestView[] }): ReactNode {
  const [history, setHistory] = useState<boolean>()
  const open = useKith('requests.list', {}).data ?? requests
  const isIntroduction = requests.some(({ introducedBy }) => introducedBy)
  // Those who have been answered leave the list, so a second try after a failure does only the rest.
  const approve = async (): Promise<void> => {
    for (const { id } of requests.filter((each) => open.some((one) => one.id === each.id)))
      await call('requests.answer', { who: id, approve: true, history })
  }
  return (
    <DialogForm action={isIntroduction ? t('Say yes') : t('Become friends')} submit={approve}>
      {isIntroduction && <p className="muted">{t('You become friends with each one who says yes too.')}</p>}
      {requests.every((each) => each.history) ? (
        <HistoryTick value={history} onChange={setHistory} />
      ) : (
        <p className="muted">{t('The invite that they used does not share your earlier posts.')}</p>
      )}
    </DialogForm>
  )
}

function showApprove(requests: FriendRequestView[]): void {
  showDialog(t('Approve {name}?', { name: names(requests) }), <Approve requests={requests} />)
}

function Origin({ request: { id, metIn, introducedBy } }: { request: FriendRequestView }): ReactNode {
  if (introducedBy) return null
  if (!metIn) return <MutualFriends who={id} />
  const name = isolate(metIn.name)
  return (
    <span>
      {metIn.kind === 'thread' ? t('Read a post by {name} with you', { name }) : t('From {name}', { name })}
    </span>
  )
}

function List({
  title,
  lead,
  requests,
  children,
}: {
  title: string
  lead: string
  requests: FriendRequestView[]
  children?: ReactNode
}): ReactNode {
  if (requests.length === 0) return null
  return (
    <Section title={title} lead={lead}>
      <ul className="people">
        {requests.map((request) => (
          <PersonRow
            key={request.id}
            person={stranger(request)}
            detail={
              <>
                <Time time={request.time} />
                <Origin request={request} />
                {!request.introducedBy && <AskerId id={request.id} />}
              </>
            }
          >
            <Button
              kind="quiet"
              onPress={() => act(call('requests.answer', { who: request.id, approve: false }))}
            >
              {t('Decline')}
            </Button>
            <Button onPress={() => showApprove([request])}>{t('Approve')}</Button>
          </PersonRow>
        ))}
      </ul>
      {children}
    </Section>
  )
}

export function Requests(): ReactNode {
  const all = useKith('requests.list', {}).data ?? []
  const introductions = Map.groupBy(
    all.filter(({ introducedBy }) => introducedBy),
    ({ introducedBy }) => introducedBy?.id,
  )
  return (
    <>
      <MovedFriends requests={all} />
      <List
        title={t('Requests')}
        lead={t(
          'These people used an invite that others used too, or an old one. They chose their own names, so check who they are. If you decline, they are told.',
        )}
        requests={all.filter(({ metIn, introducedBy, replaces }) => !metIn && !introducedBy && !replaces)}
      />
      <List
        title={t('Asking to be your friend')}
        lead={t('They chose their own names. If you decline, they are not told.')}
        requests={all.filter(({ metIn }) => metIn)}
      />
      {[...introductions].map(([by, requests]) => (
        <List
          key={by}
          title={t('Introduced by {name}', { name: isolate(requests[0]?.introducedBy?.name ?? '') })}
          lead={t('Any two who both say yes become friends. If you decline, nobody is told.')}
          requests={requests}
        >
          {requests.length > 1 && (
            <div className="form-actions">
              <Button kind="primary" onPress={() => showApprove(requests)}>
                {t('Approve all')}
              </Button>
            </div>
          )}
        </List>
      ))}
    </>
  )
}

export function Asked(): ReactNode {
  const asked = useKith('friends.asked', {}).data ?? []
  if (asked.length === 0) return null
  return (
    <Section title={t('Waiting for their yes')}>
      <ul className="people">
        {asked.map((request) => (
          <PersonRow key={request.id} person={stranger(request)} detail={<Time time={request.time} />}>
            <Button kind="quiet" onPress={() => act(call('friends.withdraw', { who: request.id }))}>
              {t('Take back')}
            </Button>
          </PersonRow>
        ))}
      </ul>
    </Section>
  )
}
