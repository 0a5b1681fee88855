import { useState, type ReactNode } from 'react'
import type { DirectoryView } from '../../../core/features/matching/views.ts'
import { TermChip } from '../audience/AudienceLabel.tsx'
import { useReach } from '../audience/Reach.tsx'
import { Button } from '../kit/Button.tsx'
import { DialogForm } from '../kit/dialogs.tsx'
import { Chooser, personOption } from '../kit/menus.tsx'
import { Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { call, codeOf } from '../lib/node.ts'
import { askedOf, draftOf, Question, type Draft } from './Question.tsx'

/** A directory's authority signs what one friend may look up. */
export function Permit({ view: { id: directory, columns, audience } }: { view: DirectoryView }): ReactNode {
  const { people = [] } = useReach(audience ?? 'friends')
  const [who, setWho] = useState('')
  const [draft, setDraft] = useState(draftOf)
  // Agreeing to a wider permission holds only for the very question that was warned of.
  const [warned, setWarned] = useState<Draft>()
  const [asked, widen] = [askedOf(draft, columns), warned === draft]
  const submit = (): Promise<unknown> =>
    call('directories.authorise', { directory, who, ...asked, widen }).catch((error: unknown) => {
      if (codeOf(error) === 'too-wide') setWarned(draft)
      throw error
    })
  return (
    <DialogForm
      action={widen ? t('Allow the wider question') : t('Allow')}
      ready={asked !== undefined && who !== ''}
      submit={submit}
    >
      <div className="row">
        {who !== '' && <TermChip term={{ kind: 'person', value: who }} />}
        <Chooser options={people.map((person) => personOption(person, () => setWho(person.id)))}>
          <Button className="small">{who === '' ? t('Choose a friend') : t('Change')}</Button>
        </Chooser>
      </div>
      <Question columns={columns} draft={draft} onChange={setDraft} />
      <Note caution>{t('This cannot be taken back.')}</Note>
    </DialogForm>
  )
}
