import { Eye, EyeOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { AudiencePicker } from '../audience/AudiencePicker.tsx'
import { useFormDraft } from '../lib/form-draft.ts'
import { DialogForm } from '../kit/dialogs.tsx'
import { Field, Segments, Tick } from '../kit/fields.tsx'
import { t } from '../lib/i18n.ts'
import { warnOfOutdated } from '../kit/outdated.ts'
import { call } from '../lib/node.ts'
import type { Destination } from '../lib/types.ts'
import { NewSecretPoll } from './NewSecretPoll.tsx'
import { linesOf } from './numbers.ts'

const SECRECY = [
  { value: 'open', label: t('Open'), icon: <Eye /> },
  { value: 'secret', label: t('Secret'), icon: <EyeOff /> },
]

/** A chat has only open polls. */
export function NewPoll({ place }: { place: Destination }): ReactNode {
  const { form, bind, clear } = useFormDraft(`poll/${place.chat ?? place.group ?? ''}`, {
    ...{ secrecy: 'open', question: '', options: '', several: '', to: place.to ?? 'friends' },
  })
  const isSecret = form.secrecy === 'secret'
  const options = linesOf(form.options)
  const submit = async (): Promise<void> => {
    const asked = { question: form.question, options, several: form.several !== '', to: form.to }
    warnOfOutdated(await call('openPolls.create', { ...place, ...asked }))
    clear()
  }
  return (
    <>
      {place.chat === undefined && (
        <Segments label={t('Who sees the votes')} options={SECRECY} {...bind('secrecy')} />
      )}
      <ul className="hint">
        <li>{t('Open: everyone sees who votes for what, at once, and votes can be changed.')}</li>
        {place.chat === undefined && (
          <li>
            {t(
              'Secret: two friends’ computers add up the votes without seeing them, and the result comes at the close.',
            )}
          </li>
        )}
      </ul>
      {isSecret ? (
        <NewSecretPoll
          group={place.group}
          audience={form.to}
          question={bind('question')}
          lines={bind('options')}
          onDone={clear}
        />
      ) : (
        <DialogForm
          action={t('Ask')}
          ready={form.question.trim() !== '' && options.length > 1 && form.to !== ''}
          submit={submit}
        >
          <Field label={t('Question')} autoFocus {...bind('question')} />
          <Field label={t('Options, one on each line')} rows={3} {...bind('options')} />
          <Tick
            label={t('Allow several choices')}
            isSelected={form.several !== ''}
            onChange={(on) => bind('several').onChange(on ? 'yes' : '')}
          />
          {place.to !== undefined && <AudiencePicker to={form.to} onChange={bind('to').onChange} />}
        </DialogForm>
      )}
    </>
  )
}
