import { useState, type ReactNode } from 'react'
import { DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Tick } from '../kit/fields.tsx'
import { Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { href } from '../lib/router.ts'

function DeleteAccount(): ReactNode {
  const [isSure, setSure] = useState(false)
  const erase = (): Promise<void> => call('identity.delete', {}).then(() => location.reload())
  return (
    <DialogForm danger action={t('Delete my account')} ready={isSure} submit={erase} onDone={undefined}>
      <p>
        {t(
          'Your friends are told, and their Kith removes your posts and profile. Your files are released, and Kith’s copy on this device is erased.',
        )}
      </p>
      <p>{t('A group that only you run passes to the member who has been in it longest.')}</p>
      <Note caution>
        {t(
          'Some things cannot be taken back. Your messages, comments and group posts stay with those who have them, and so does any copy that someone has made. Encrypted pieces stay on other computers for up to a year.',
        )}
      </Note>
      <p>
        <a href={href('moving')}>{t('Export everything first')}</a>
      </p>
      <Tick
        label={t('I understand that my recovery phrase will not bring it back')}
        isSelected={isSure}
        onChange={setSure}
      />
    </DialogForm>
  )
}

export function offerDeletion(): void {
  showDialog(t('Delete your account?'), <DeleteAccount />)
}
