import { UserPlus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { AskerId } from '../friends/AskerId.tsx'
import { AskButton } from '../friends/Befriend.tsx'
import { Button } from '../kit/Button.tsx'
import { confirm, DialogForm, showDialog } from '../kit/dialogs.tsx'
import { SearchBox } from '../kit/fields.tsx'
import { ActionMenu, Chooser, personOption } from '../kit/menus.tsx'
import { Section } from '../kit/Page.tsx'
import { PersonRow } from '../kit/people.tsx'
import { Await } from '../kit/states.tsx'
import { Time } from '../kit/Time.tsx'
import { act } from '../kit/toasts.tsx'
import { fold, isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { GroupView, PersonView } from '../lib/types.ts'
import { adminAction } from './admins.tsx'
import { history } from './words.ts'

const SEARCH_FROM = 9
const MOST_SHOWN = 100

function askToRemove(group: GroupView, person: PersonView): void {
  confirm(
    t('Remove {name}?', { name: isolate(person.name) }),
    t(
      'They keep everything that is in the group now, and their own posts stay. Once the change has reached the other members, they cannot read anything newer, post or comment.',
    ),
    t('Remove'),
    () => call('groups.remove', { group: group.id, who: [person.id] }),
  )
}

function MemberList({ group, members }: { group: GroupView; members: PersonView[] }): ReactNode {
  const [filter, setFilter] = useState('')
  const wanted = fold(filter.trim())
  const found = members.filter(({ name }) => fold(name).includes(wanted))
  return (
    <>
      {members.length >= SEARCH_FROM && (
        <SearchBox label={t('Find by name')} value={filter} onChange={setFilter} />
      )}
      {found.length === 0 && <p className="hint">{t('Nobody here.')}</p>}
      <ul className="people">
        {found.slice(0, MOST_SHOWN).map((person) => (
          <PersonRow
            key={person.id}
            person={person}
            detail={group.admins.some(({ id }) => id === person.id) && t('Administrator')}
          >
            <AskButton person={person} />
            {group.own && person.relation !== 'me' && (
              <Button
                kind="quiet"
                aria-label={t('Remove {name}', { name: person.name })}
                onPress={() => askToRemove(group, person)}
              >
                {t('Remove')}
              </Button>
            )}
            {group.own && adminAction(group, person) && (
              <ActionMenu
                label={t('Options for {name}', { name: person.name })}
                actions={[adminAction(group, person)]}
              />
            )}
          </PersonRow>
        ))}
      </ul>
      {found.length > MOST_SHOWN && (
        <p className="hint">
          {t('And {count, number} more. Search by name.', { count: found.length - MOST_SHOWN })}
        </p>
      )}
    </>
  )
}

function Members({ group }: { group: GroupView }): ReactNode {
  const query = useKith('groups.members', { group: group.id })
  return <Await query={query}>{(members) => <MemberList group={group} members={members} />}</Await>
}

/** The whole list is fetched only now, when someone asks for it. */
export function showMembers(group: GroupView): void {
  showDialog(t('Members'), <Members group={group} />, 'wide')
}

export function AddFriend({ group }: { group: GroupView }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  const friends = useKith('friends.list', {}).data ?? []
  const members = useKith('groups.members', { group: group.id }, { enabled: isOpen, fresh: true })
  const inside = new Set(members.data?.map(({ id }) => id))
  const outside = members.isPending ? undefined : friends.filter(({ id }) => !inside.has(id))
  const add = (person: PersonView): void =>
    showDialog(
      t('Add {name}?', { name: isolate(person.name) }),
      <DialogForm action={t('Add')} submit={() => call('groups.add', { group: group.id, who: [person.id] })}>
        <p className="muted">
          {t('They will see the group’s posts and who is in it.')} {history(group)}
        </p>
      </DialogForm>,
    )
  return (
    <Chooser
      onOpenChange={setOpen}
      options={outside?.map((person) => personOption(person, () => add(person)))}
    >
      <Button icon={UserPlus}>{t('Add a friend')}</Button>
    </Chooser>
  )
}

export function Requests({ group: { id: group } }: { group: GroupView }): ReactNode {
  const requests = useKith('groups.requests', { group }).data ?? []
  if (requests.length === 0) return null
  const answer = (who: string, approve: boolean): void => act(call('groups.answer', { group, who, approve }))
  return (
    <Section
      title={t('Requests')}
      lead={t(
        'These people used a link to the group. They chose their own names. If you decline, they are told.',
      )}
    >
      <ul className="people">
        {requests.map(({ id, name, time }) => (
          <PersonRow
            key={id}
            person={{ id, name, avatar: null, relation: 'stranger' }}
            detail={
              <>
                <Time time={time} />
                <AskerId id={id} />
              </>
            }
          >
            <Button kind="quiet" onPress={() => answer(id, false)}>
              {t('Decline')}
            </Button>
            <Button onPress={() => answer(id, true)}>{t('Approve')}</Button>
          </PersonRow>
        ))}
      </ul>
    </Section>
  )
}
