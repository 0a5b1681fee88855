import './friends.css'
import { Handshake, MessageCircle, Rss, UserPlus, Users } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { CircleChip } from '../audience/AudienceLabel.tsx'
import { CirclesAside } from '../circles/CirclesAside.tsx'
import { showAccept, showInvite } from '../connect/dialogs.tsx'
import { Button, IconButton } from '../kit/Button.tsx'
import { ask } from '../kit/dialogs.tsx'
import { SearchBox } from '../kit/fields.tsx'
import { Page, Section } from '../kit/Page.tsx'
import { PersonRow } from '../kit/people.tsx'
import { Await, Boundary, Empty } from '../kit/states.tsx'
import { tell } from '../kit/toasts.tsx'
import { fold, isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { go } from '../lib/router.ts'
import type { ContactView } from '../lib/types.ts'
import { ComparisonRequests } from '../matching/ComparisonRequests.tsx'
import { showIntroduce } from './Befriend.tsx'
import { Dismissable } from './Dismissable.tsx'
import { OpenInvites } from './OpenInvites.tsx'
import { PersonMenu, PersonTags } from './PersonMenu.tsx'
import { Asked, Requests } from './Requests.tsx'

const FILTER_FROM = 9

function Declined(): ReactNode {
  return (useKith('friends.declined', {}).data ?? []).map(({ id, name }) => (
    <Dismissable
      key={id}
      text={t('{name} declined, or had cancelled the invite, so you are not friends.', {
        name: isolate(name),
      })}
      dismiss={() => call('friends.dismiss', { who: id })}
    />
  ))
}

async function cancelInvite({ id }: { id: string }): Promise<void> {
  const { used } = await call('invite.cancel', { invite: id })
  if (used) tell(t('Someone had already used that invite, and is your friend.'))
}

function Invites(): ReactNode {
  return (
    <OpenInvites
      title={t('Open invites')}
      lead={t('Whoever has one of these can become your friend.')}
      invites={useKith('friends.invites', {}).data ?? []}
      detail={({ history }) => (history ? t('Shares your earlier posts.') : t('Shares only new posts.'))}
      cancel={cancelInvite}
    />
  )
}

function Group({ title, people }: { title: string; people: ContactView[] }): ReactNode {
  if (people.length === 0) return null
  return (
    <Section title={title}>
      <ul className="people">
        {people.map((person) => (
          <Boundary key={person.id}>
            <PersonRow
              person={person}
              detail={
                <>
                  {person.circles.map((name) => (
                    <CircleChip key={name} name={name} />
                  ))}
                  <PersonTags person={person} />
                </>
              }
            >
              {person.relation === 'friend' && (
                <IconButton
                  label={t('Message {name}', { name: person.name })}
                  icon={MessageCircle}
                  onPress={() => go('messages', person.id)}
                />
              )}
              <PersonMenu person={person} />
            </PersonRow>
          </Boundary>
        ))}
      </ul>
    </Section>
  )
}

function People({ people }: { people: ContactView[] }): ReactNode {
  const [filter, setFilter] = useState('')
  if (people.length === 0) {
    return (
      <Empty
        icon={Users}
        title={t('No friends here yet')}
        detail={t('Send someone an invite, or paste one that you were sent.')}
      />
    )
  }
  const shown = people.filter(({ name, ownName }) => fold(`${name} ${ownName}`).includes(fold(filter.trim())))
  const groups = Object.groupBy(shown, ({ relation, pending }) => (pending ? 'pending' : relation))
  const friends = groups.friend ?? []
  return (
    <>
      {people.length >= FILTER_FROM && (
        <SearchBox label={t('Find by name')} value={filter} onChange={setFilter} />
      )}
      {shown.length === 0 && <p className="list-end hint">{t('Nobody has that name.')}</p>}
      <Group
        title={t('{count, plural, one {# friend} other {# friends}}', { count: friends.length })}
        people={friends}
      />
      <Group title={t('Not answered yet')} people={groups.pending ?? []} />
      <Group title={t('Following')} people={groups.following ?? []} />
      <Group title={t('Muted, blocked and others')} people={groups.stranger ?? []} />
    </>
  )
}

/** The node would take any other text for the name of a friend. */
async function followId(who: string): Promise<void> {
  if (!/^kith1\w{20,}$/i.test(who))
    throw new Error(t('That is not a Kith id. Ask them to copy theirs from the menu on their profile.'))
  await call('people.update', { who, following: true })
}

function follow(): void {
  ask(t('Follow someone'), {
    label: t('Their Kith id'),
    hint: t('It starts with kith1. You will see their public posts.'),
    action: t('Follow'),
    submit: (id) => followId(id.trim()),
  })
}

export default function FriendsScreen(): ReactNode {
  return (
    <Page title={t('Friends')} aside={<CirclesAside />}>
      <div className="row">
        <Button kind="primary" icon={UserPlus} onPress={showInvite}>
          {t('Invite a friend')}
        </Button>
        <Button onPress={() => showAccept()}>{t('Use an invite')}</Button>
        <Button icon={Handshake} onPress={showIntroduce}>
          {t('Introduce friends')}
        </Button>
        <Button kind="quiet" icon={Rss} onPress={follow}>
          {t('Follow someone')}
        </Button>
      </div>
      <Declined />
      <Requests />
      <ComparisonRequests />
      <Await query={useKith('people.list', {})}>{(people) => <People people={people} />}</Await>
      <Asked />
      <Invites />
    </Page>
  )
}
