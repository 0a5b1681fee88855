import { useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { closeDialog, showDialog } from '../kit/dialogs.tsx'
import { Tick } from '../kit/fields.tsx'
import { Faces } from '../kit/people.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import type { CircleView, PersonView } from '../lib/types.ts'

function AddPeople({ circle, people }: { circle: CircleView; people: PersonView[] }): ReactNode {
  const returning = people.some(({ id }) => circle.former.includes(id))
  const [history, setHistory] = useState(!returning)
  const add = (): void => {
    act(call('circles.add', { circle: circle.id, who: people.map(({ id }) => id), history }))
    closeDialog()
  }
  return (
    <>
      {people.length > 1 && <Faces people={people} most={14} />}
      <p className="muted">
        {t(
          'They will be able to read what you post to this circle from now on. They are not told its name, or who else is in it.',
        )}
      </p>
      {returning && (
        <Note caution>
          {t(
            'You took someone here out of this circle before. Earlier posts include those you wrote while they were out.',
          )}
        </Note>
      )}
      <Tick
        label={t('Also let them read its earlier posts')}
        hint={t('This cannot be taken back.')}
        isSelected={history}
        onChange={setHistory}
      />
      <div className="form-actions">
        <Button onPress={closeDialog}>{t('Cancel')}</Button>
        <Button kind="primary" autoFocus onPress={add}>
          {t('Add')}
        </Button>
      </div>
    </>
  )
}

/** Nobody joins a circle without the question about its history. */
export function askToAdd(circle: CircleView, people: PersonView[]): void {
  const values = {
    count: people.length,
    person: isolate(people[0]?.name ?? ''),
    circle: isolate(circle.name),
  }
  showDialog(
    t('Add {count, plural, =1 {{person}} other {# people}} to {circle}?', values),
    <AddPeople circle={circle} people={people} />,
  )
}
