import type { ReactNode } from 'react'
import type { AddressView, Comparable, Outcome } from '../../../core/features/matching/views.ts'
import { Button } from '../kit/Button.tsx'
import { closeDialog, showDialog } from '../kit/dialogs.tsx'
import { Form } from '../kit/fields.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call, messageOf } from '../lib/node.ts'
import { refresh, useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import type { PersonView } from '../lib/types.ts'
import { Lines } from './Lines.tsx'
import { unlessQueued } from './queued.ts'

export const contactLine = ({ name, emails, phones }: AddressView): [string, string] => [
  name || t('No name'),
  [...emails, ...phones].join(', '),
]

/** Where the last comparison stands. It changes by itself when the answer comes. */
export function useComparison(who: string, what: Comparable): Outcome<(AddressView | string)[]> | undefined {
  return useKith(`${what}.outcome`, { who }).data ?? undefined
}

function Comparison({ person, what }: { person: PersonView; what: Comparable }): ReactNode {
  const who = person.id
  const outcome = useComparison(who, what)
  const isEmpty = useKith(`${what}.list`, {}).data?.length === 0
  async function compare(): Promise<void> {
    await unlessQueued<unknown>(call(`${what}.match`, { who, wait: 0 }))
    await refresh(`${what}.outcome`)
  }
  function withdraw(): void {
    closeDialog()
    act(call('match.decline', { what, who }), t('They can no longer compare'))
  }
  return (
    <Form
      action={outcome ? t('Compare again') : t('Agree and compare')}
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
          <a href={href('matching')} onClick={closeDialog}>
            {what === 'contacts'
              ? t('You have no contacts yet. Import them first.')
              : t('You have no interests yet. Add them first.')}
          </a>
        </p>
      )}
      <div role="status">
        {outcome?.state === 'waiting' && (
          <p>
            {t('Waiting for {name}. What you share will show here once they have agreed and been online.', {
              name: isolate(person.name),
            })}
          </p>
        )}
        {outcome?.state === 'failed' && <p>{messageOf(outcome.reason)}</p>}
        {outcome?.state === 'answered' && (
          <Lines
            lines={outcome.found.map((each) => (typeof each === 'string' ? [each, ''] : contactLine(each)))}
            none={t('You share none.')}
          />
        )}
      </div>
    </Form>
  )
}

export function showComparison(person: PersonView, what: Comparable): void {
  const values = { name: isolate(person.name) }
  const title =
    what === 'contacts'
      ? t('Compare contacts with {name}', values)
      : t('Compare interests with {name}', values)
  showDialog(title, <Comparison person={person} what={what} />)
}
