import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Section } from '../kit/Page.tsx'
import { PersonRow } from '../kit/people.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { showComparison } from './Comparison.tsx'

export function ComparisonRequests(): ReactNode {
  const requests = useKith('match.requests', {}).data ?? []
  if (requests.length === 0) return null
  return (
    <Section title={t('Waiting for you')}>
      <ul className="people">
        {requests.map(({ person, what }) => (
          <PersonRow
            key={what + person.id}
            person={person}
            detail={
              what === 'contacts' ? t('Would like to compare contacts') : t('Would like to compare interests')
            }
          >
            <Button kind="quiet" onPress={() => act(call('match.decline', { what, who: person.id }))}>
              {t('Decline')}
            </Button>
            <Button onPress={() => showComparison(person, what)}>{t('Compare')}</Button>
          </PersonRow>
        ))}
      </ul>
    </Section>
  )
}
