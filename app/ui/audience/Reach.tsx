import { Globe, Lock } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Avatar, Faces, Name } from '../kit/people.tsx'
import { Note, Problem } from '../kit/states.tsx'
import { intl, isolate, t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import type { PersonView } from '../lib/types.ts'
import { builtIn } from './expression.ts'

interface Reached {
  people: PersonView[] | undefined
  /** Those of `people` who have not answered. They are given a key too, and may be reading already. */
  pending: PersonView[]
  error: Error | null
}

export function useReach(to: string): Reached {
  const { data, error } = useKith('audience.preview', { to }, { enabled: to !== '', steady: true })
  if (to === '' || error) return { people: [], pending: [], error: to === '' ? null : error }
  return {
    people: data?.people,
    pending: data?.people.filter(({ pending }) => pending) ?? [],
    error,
  }
}

/** Faces and a count, small enough for a button. */
export function ReachSummary({ to }: { to: string }): ReactNode {
  const { people, pending } = useReach(to)
  if (!people || to === '' || builtIn(to) === 'me') return null
  if (builtIn(to) === 'public') return <span className="hint">{t('Anyone')}</span>
  const counts = [
    (people.length > pending.length || people.length === 0) &&
      t('{count, plural, =0 {Nobody yet} one {# person} other {# people}}', {
        count: people.length - pending.length,
      }),
    pending.length > 0 && t('{count, number} waiting', { count: pending.length }),
  ]
  return (
    <span className="reach-summary hint">
      <Faces people={people} most={4} />
      {counts.filter(Boolean).join(' · ')}
    </span>
  )
}

const MOST_FACES = 24

/** Every friend's face: lit for those who will be able to read, faded for the rest. */
export function Reach({ to }: { to: string }): ReactNode {
  const friends = useKith('friends.list', {}).data ?? []
  const { people = [], pending, error } = useReach(to)
  const [all, setAll] = useState(false)
  if (error) return <Problem error={error} />
  if (builtIn(to) === 'me') return <Note icon={Lock}>{t('Nobody else can read it, now or later.')}</Note>
  if (builtIn(to) === 'public') {
    return (
      <Note caution icon={Globe}>
        {t('Anyone can read it, friend or not.')}
      </Note>
    )
  }
  const inside = new Set(people.map(({ id }) => id))
  // A few faces hold still and light up. In a crowd, the readers come first.
  const crowd = friends.length > MOST_FACES
  const ordered = crowd
    ? friends.toSorted((a, b) => Number(inside.has(b.id)) - Number(inside.has(a.id)))
    : friends
  return (
    <div className="reach">
      <p role="status">
        {friends.length === 0
          ? t('You have no friends here yet. Those you add can be shown it later.')
          : t(
              '{count, plural, =0 {None} other {#}} of your {total, plural, one {# friend} other {# friends}} can read it',
              {
                count: people.length,
                total: friends.length,
              },
            )}
      </p>
      {pending.length > 0 && (
        <p className="hint">
          {t('That includes {names}, from whom you have had no answer yet.', {
            names: intl.formatList(pending.map(({ name }) => isolate(name))),
          })}
        </p>
      )}
      <ul className="reach-faces" aria-label={t('Readers')}>
        {ordered.slice(0, all ? undefined : MOST_FACES).map((friend) => (
          <li key={friend.id} title={friend.name} aria-hidden={!inside.has(friend.id)}>
            <Avatar person={friend} size="small" />
            <span className="reach-name" dir="auto">
              <Name person={friend} />
            </span>
          </li>
        ))}
      </ul>
      {crowd && !all && (
        <Button kind="quiet" className="small" onPress={() => setAll(true)}>
          {t('Show everyone')}
        </Button>
      )}
    </div>
  )
}
