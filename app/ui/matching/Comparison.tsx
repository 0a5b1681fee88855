import { useState, type ReactNode } from 'react'
import type { AddressView, Comparable } from '../../../core/features/matching/views.ts'
import { Button } from '../kit/Button.tsx'
import { closeDialog, showDialog } from '../kit/dialogs.tsx'
import { Form } from '../kit/fields.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call, codeOf } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { PersonView } from '../lib/types.ts'
import { Lines } from './Lines.tsx'

export const contactLine = ({ name, emails, phones }: AddressView): [string, string] => [
  name || t('No name'),
  [...emails, ...phones].join(', '),
]

function Comparison({ who, what }: { who: string; what: Comparable }): ReactNode {
  const [shared, setShared] = useState<[string, string][] | 'pending'>()
  const isEmpty = useKith(`${what}.list`, {}).data?.length === 0
  async function compare(): Promise<void> {
    try {
      setShared(
        what === 'contacts'
          ? (await call('contacts.match', { who })).map(contactLine)
          : (await call('interests.match', { who })).map((interest) => [interest, '']),
      )
    } catch (error) {
      if (codeOf(error) !== 'pending') throw error
      setShared('pending')
    }
  }
  function withdraw(): void {
    closeDialog()
    act(call('match.decline', { what, who }), t('They can no longer compare'))
  }
  return (
    <Form
      action={shared ? t('Compare again') : t('Agree and compare')}
      ready={!isEmpty}
      submit={compare}
      others={<Button onPress={withdraw}>{t('Withdraw consent')}</Button>}
    >
      <Note caution>
        {t(
          'You each see only what you share. But these can be guessed: for 14 days, this friend could test a limited number of guesses against yours each day.',
        )}
      </Note>
      {isEmpty && (
        <p>
          {what === 'contacts'
            ? t('You have no contacts yet. Import them under Matching first.')
            : t('You have no interests yet. Add them under Matching first.')}
        </p>
      )}
      <div role="status">
        {shared === 'pending' && <p>{t('Asked. Come back once they have agreed too.')}</p>}
        {Array.isArray(shared) && <Lines lines={shared} none={t('You share none.')} />}
      </div>
    </Form>
  )
}

export function showComparison({ id, name }: PersonView, what: Comparable): void {
  const values = { name: isolate(name) }
  const title =
    what === 'contacts'
      ? t('Compare contacts with {name}', values)
      : t('Compare interests with {name}', values)
  showDialog(title, <Comparison who={id} what={what} />)
}
