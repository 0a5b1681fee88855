import { useState, type ReactNode } from 'react'
import type { DirectoryView } from '../../../core/features/matching/views.ts'
import { AgreeingForm } from '../helpers/AgreeingForm.tsx'
import { HelperChoice } from '../helpers/HelperChoice.tsx'
import { AudiencePicker } from '../audience/AudiencePicker.tsx'
import { TermChip } from '../audience/AudienceLabel.tsx'
import { useReach } from '../audience/Reach.tsx'
import { Button } from '../kit/Button.tsx'
import { Chooser, personOption } from '../kit/menus.tsx'
import { Field, Tick } from '../kit/fields.tsx'
import { Progress } from '../kit/Progress.tsx'
import { Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { call, codeOf } from '../lib/node.ts'
import { FileChoice, type Chosen } from './FileChoice.tsx'
import { reportReading } from './Lines.tsx'

const PHASES = {
  reading: t('Reading the file'),
  encrypting: t('Encrypting'),
  sending: t('Sending'),
}

export function BuildProgress(): ReactNode {
  return <Progress of="directory" label={({ phase }) => PHASES[phase]} />
}

interface SignerProps {
  to: string
  /** An id, or `me`. */
  value: string
  onChange: (who: string) => void
}

function Signer({ to, value, onChange }: SignerProps): ReactNode {
  const { people = [] } = useReach(to)
  const options = [
    { key: 'me', name: t('You'), run: () => onChange('me') },
    ...people.map((person) => personOption(person, () => onChange(person.id))),
  ]
  return (
    <div className="row" role="group" aria-label={t('Who gives it')}>
      {t('Who gives it')}
      {value === 'me' ? (
        <span className="chip">{t('You')}</span>
      ) : (
        <TermChip term={{ kind: 'person', value }} />
      )}
      <Chooser options={options}>
        <Button className="small">{t('Change')}</Button>
      </Chooser>
      <span className="hint">{t('They can look up anything.')}</span>
    </div>
  )
}

/** Makes a directory, at first for `audience`, or a new edition of `old`. */
export function DirectoryEditor({
  old,
  audience = 'friends',
}: {
  old?: DirectoryView
  audience?: string
}): ReactNode {
  const [name, setName] = useState('')
  const [chosen, setChosen] = useState<Chosen>()
  // An update keeps its audience, unless that left out a circle which has since been deleted.
  const [to, setTo] = useState(old ? undefined : audience)
  const [joined, setJoined] = useState(
    old?.combinations.map((columns) => columns.join(', ')).join('\n') ?? '',
  )
  const [authority, setAuthority] = useState<string>()
  const [box, setBox] = useState('')

  async function submit(agreed: boolean): Promise<void> {
    const combinations = joined.split('\n').flatMap((line) => (line.trim() ? [line.split(/[,،，、]/)] : []))
    const edition = { encoding: chosen?.encoding, combinations, box: box.trim() || undefined, agreed }
    const askAgain = (error: unknown): never => {
      if (codeOf(error) === 'unknown-circle') setTo(to ?? '')
      throw error
    }
    const built = old
      ? await call('directories.update', { directory: old.id, file: chosen?.file, to, ...edition }).catch(
          askAgain,
        )
      : chosen && (await call('directories.create', { name, file: chosen.file, to, authority, ...edition }))
    if (built) reportReading(t('The directory is ready'), built)
  }
  return (
    <AgreeingForm
      audience={to}
      action={old ? t('Update') : t('Create')}
      ready={to !== '' && (old !== undefined || (chosen !== undefined && name.trim() !== ''))}
      submit={submit}
    >
      {old ? (
        <Note>
          {t('It goes to those who are in its audience today. Choose a file only to replace the table.')}
        </Note>
      ) : (
        <Field label={t('Name')} value={name} onChange={setName} autoFocus />
      )}
      <FileChoice value={chosen} onChange={setChosen} />
      {chosen && <p className="hint">{t('Columns: {columns}', { columns: chosen.columns.join(', ') })}</p>}
      {to !== undefined && <AudiencePicker to={to} onChange={setTo} neverPublic />}
      {!old && (
        <Tick
          label={t('Each look-up needs permission')}
          hint={t(
            'Without this, members can ask anything, but your Kith has to run for them to get an answer.',
          )}
          isSelected={authority !== undefined}
          onChange={(on) => setAuthority(on ? 'me' : undefined)}
        />
      )}
      {authority !== undefined && <Signer to={to ?? ''} value={authority} onChange={setAuthority} />}
      <details className="match-more">
        <summary>{t('Options')}</summary>
        <Field
          label={t('Columns that are often asked together')}
          hint={t(
            'One set on each line, such as: city, year. Asking those is quicker, and can be permitted on its own.',
          )}
          rows={2}
          value={joined}
          onChange={setJoined}
        />
        <HelperChoice
          role="box"
          placeholder={old ? t('The same as now') : undefined}
          value={box}
          onChange={setBox}
        />
      </details>
      <BuildProgress />
    </AgreeingForm>
  )
}
