import { useState, type ReactNode } from 'react'
import { closeDialog, DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Field } from '../kit/fields.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'

function AskPassphrase({ then }: { then: () => void }): ReactNode {
  const [passphrase, setPassphrase] = useState('')
  const submit = async (): Promise<void> => {
    await call('identity.checkPassphrase', { passphrase })
    closeDialog()
    then()
  }
  return (
    <DialogForm action={t('Continue')} ready={passphrase !== ''} submit={submit} onDone={undefined}>
      <Field
        type="password"
        label={t('Passphrase')}
        hint={t('Kith checks that it is you, and not someone who found it open.')}
        value={passphrase}
        onChange={setPassphrase}
        autoFocus
      />
    </DialogForm>
  )
}

/** Keeps the phrase from someone who finds the window open. */
export function askPassphrase(then: () => void): void {
  showDialog(t('Enter your passphrase'), <AskPassphrase then={then} />)
}
