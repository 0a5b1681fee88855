import { useState, type ReactNode } from 'react'
import { DialogForm } from '../kit/dialogs.tsx'
import { t } from '../lib/i18n.ts'
import { warnOfOutdated } from '../kit/outdated.ts'
import type { PersonView } from '../lib/types.ts'
import { Writer } from './Writer.tsx'

interface Props {
  label: string
  initial: string
  save: (text: string) => Promise<{ outdated: PersonView[] }>
}

/** Corrects a message or a comment, in a dialog. */
export function EditText({ label, initial, save }: Props): ReactNode {
  const [text, setText] = useState(initial)
  return (
    <DialogForm action={t('Save')} submit={() => save(text).then(warnOfOutdated)}>
      <div className="writer-box">
        <Writer
          chat
          autoFocus
          label={label}
          value={text}
          onChange={setText}
          onSend={() => document.activeElement?.closest('form')?.requestSubmit()}
        />
      </div>
    </DialogForm>
  )
}
