/** A directory goes to friends of its owner, not to a group. These bring one to a group's page, and say how far it reaches. */
import { lazy, Suspense, type ReactNode } from 'react'
import { NO_CHOICE, readChoice, writeChoice } from '../audience/expression.ts'
import { Button } from '../kit/Button.tsx'
import { Details } from '../kit/Details.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { Offer } from '../kit/Offer.tsx'
import { Await, Boundary, Loading, Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import type { GroupView, PersonView } from '../lib/types.ts'

const DirectoryCard = lazy(async () => ({
  default: (await import('../matching/DirectoryCard.tsx')).DirectoryCard,
}))
const DirectoryEditor = lazy(async () => ({
  default: (await import('../matching/DirectoryEditor.tsx')).DirectoryEditor,
}))

function ForMembers({ members }: { members: PersonView[] }): ReactNode {
  const friends = members.filter(({ relation }) => relation === 'friend')
  if (friends.length === 0)
    return <Note>{t('A directory can go only to your friends, and no other member is one yet.')}</Note>
  const any = friends.map(({ id }) => ({ kind: 'person' as const, value: id }))
  return (
    <>
      <Note>
        {t(
          'Kith has chosen the members who are your friends today. When people join or leave the group, change who can look things up.',
        )}
      </Note>
      <DirectoryEditor audience={writeChoice({ ...NO_CHOICE, any })} />
    </>
  )
}

function NewDirectory({ group }: { group: string }): ReactNode {
  const members = useKith('groups.members', { group }, { fresh: true })
  return <Await query={members}>{(all) => <ForMembers members={all} />}</Await>
}

export function DirectoryOffer({ group }: { group: GroupView }): ReactNode {
  return (
    <Offer
      title={t('Directory')}
      detail={t(
        'Share a table, such as a roster, with the members who are your friends. They see only the rows that they ask for.',
      )}
    >
      <Button
        className="small"
        onPress={() => showDialog(t('New directory'), <NewDirectory group={group.id} />, 'wide')}
      >
        {t('New directory')}
      </Button>
    </Offer>
  )
}

/** Those that the administrators share with you. Your own show only if they name a member, as those made here do. */
export function Directories({ group }: { group: GroupView }): ReactNode {
  const theirs = (useKith('directories.list', {}).data ?? []).filter(({ owner }) =>
    group.admins.some(({ id }) => id === owner.id),
  )
  const enabled = theirs.some(({ audience }) => audience !== null)
  const members = new Set(
    useKith('groups.members', { group: group.id }, { enabled }).data?.map(({ id }) => id),
  )
  const shown = theirs.filter(
    ({ audience }) => audience === null || readChoice(audience)?.any.some(({ value }) => members.has(value)),
  )
  if (shown.length === 0) return null
  return (
    <Details
      summary={t(
        '{count, plural, one {# directory} other {# directories}} from this group’s administrators',
        { count: shown.length },
      )}
    >
      <p className="hint">
        {t('Each is for friends whom its owner chose, so not every member may have it.')}
      </p>
      <Suspense fallback={<Loading />}>
        {shown
          .toSorted((a, b) => a.name.localeCompare(b.name))
          .map((view) => (
            <Boundary key={view.id}>
              <DirectoryCard view={view} />
            </Boundary>
          ))}
      </Suspense>
    </Details>
  )
}
