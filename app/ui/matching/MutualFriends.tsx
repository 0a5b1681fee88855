import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Comparable, Outcome } from '../../../core/features/matching/views.ts'
import { Button } from '../kit/Button.tsx'
import { Section } from '../kit/Page.tsx'
import { Faces } from '../kit/people.tsx'
import { intl, isolate, t } from '../lib/i18n.ts'
import { call, messageOf } from '../lib/node.ts'
import { refresh, useKith } from '../lib/queries.ts'
import type { PersonView } from '../lib/types.ts'
import { showComparison, useComparison } from './Comparison.tsx'
import { unlessQueued } from './queued.ts'

/** Their node hears of each request, so merely looking asks at most this often. */
const FRESH_MS = 24 * 60 * 60 * 1000
const NAMED = 12

/** A refusal counts too, or asking again would hide it. */
const isSettled = (outcome: Outcome<unknown> | null, now: number): boolean =>
  outcome !== null && (outcome.state === 'waiting' || now - Date.parse(outcome.time) <= FRESH_MS)

/** The last answer at once, and a new one if that is old. */
export function MutualFriends({ who }: { who: string }): ReactNode {
  const last = useKith('mutual.last', { who })
  const outcome = useKith('mutual.outcome', { who })
  const state = outcome.data?.state
  const isOld = last.isSuccess && (!last.data || last.dataUpdatedAt - Date.parse(last.data.time) > FRESH_MS)
  const asking = useQuery({
    // Among the local answers, which no change elsewhere makes stale.
    queryKey: ['local.mutual', who],
    queryFn: async () => {
      await unlessQueued(call('mutual.find', { who, wait: 0 }))
      return refresh('mutual.outcome').then(() => null)
    },
    // A question that waited may have been answered just now, a moment before `last` shows it.
    enabled: isOld && outcome.isSuccess && !isSettled(outcome.data, outcome.dataUpdatedAt),
    gcTime: 0,
  })
  const people = last.data?.people
  const names = people?.slice(0, NAMED).map(({ name }) => isolate(name)) ?? []
  if (people && people.length > NAMED) names.push(t('{count, number} more', { count: people.length - NAMED }))
  const refusal = outcome.data?.state === 'failed' && !asking.isFetching ? outcome.data.reason : undefined
  const problem = asking.error ? messageOf(asking.error) : refusal && messageOf(refusal)
  const waiting =
    state === 'waiting'
      ? t('Mutual friends will show once they have been online.')
      : (problem ?? t('Looking for mutual friends…'))
  return (
    <span className="row tight" aria-live="polite">
      <Faces people={people ?? []} />
      {!people && waiting}
      {people?.length === 0 && t('No mutual friends')}
      {names.length > 0 && t('You both know {names}', { names: intl.formatList(names) })}
      {(people ?? problem ?? state === 'waiting') && (
        <Button
          kind="quiet"
          className="small"
          isPending={asking.isFetching}
          onPress={() => void asking.refetch()}
        >
          {t('Check again')}
        </Button>
      )}
    </span>
  )
}

const sharing = (what: Comparable, count: number): string =>
  what === 'contacts'
    ? t('You share {count, plural, =0 {no contacts} one {# contact} other {# contacts}}', { count })
    : t('You share {count, plural, =0 {no interests} one {# interest} other {# interests}}', { count })

function Compare({ person, what }: { person: PersonView; what: Comparable }): ReactNode {
  const outcome = useComparison(person.id, what)
  return (
    <div className="row">
      <Button className="small" onPress={() => showComparison(person, what)}>
        {what === 'contacts' ? t('Compare contacts') : t('Compare interests')}
      </Button>
      <span className="muted" aria-live="polite">
        {outcome?.state === 'waiting' && t('Waiting for {name}', { name: isolate(person.name) })}
        {outcome?.state === 'failed' && messageOf(outcome.reason)}
        {outcome?.state === 'answered' && sharing(what, outcome.found.length)}
      </span>
    </div>
  )
}

export function InCommon({ person }: { person: PersonView }): ReactNode {
  return (
    <Section title={t('In common')} lead={t('Found without either of you showing a list.')}>
      <MutualFriends who={person.id} />
      <Compare person={person} what="contacts" />
      <Compare person={person} what="interests" />
    </Section>
  )
}
