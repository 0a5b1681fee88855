import { useState, type ReactNode } from 'react'
import { DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Field, Tick } from '../kit/fields.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { go } from '../lib/router.ts'

function Create(): ReactNode {
  const [name, setName] = useState('')
  const [sharesHistory, setSharesHistory] = useState(true)
  const [member, setMember] = useState(true)
  const create = async (): Promise<void> =>
    go('groups', (await call('groups.create', { name, sharesHistory, member })).id)
  return (
    <DialogForm action={t('Create')} submit={create} ready={name.trim() !== ''}>
      <Field label={t('Name')} value={name} onChange={setName} autoFocus />
      <Tick
        label={t('Let newcomers read earlier posts')}
        isSelected={sharesHistory}
        onChange={setSharesHistory}
      />
      <Tick
        label={t('Be a member myself')}
        hint={t('Otherwise you add and remove people, but do not see what they post.')}
        isSelected={member}
        onChange={setMember}
      />
      <p className="hint">{t('Your first group can take a few minutes to set up.')}</p>
    </DialogForm>
  )
}

export function showCreate(): void {
  showDialog(t('New group'), <Create />)
}
