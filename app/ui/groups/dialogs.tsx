import { useState, type ReactNode } from 'react'
import { NeedsPublic } from '../connect/public.tsx'
import { DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Field, Tick } from '../kit/fields.tsx'
import { tell } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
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
      <p className="hint">
        {t('If Kith has to build its key helper, your first group takes a few minutes.')}
      </p>
    </DialogForm>
  )
}

export function showCreate(): void {
  showDialog(t('New group'), <Create />)
}

function Join({ initial }: { initial: string }): ReactNode {
  const [link, setLink] = useState(initial)
  const { data: preview } = useKith(
    'groups.previewLink',
    { link },
    { enabled: link.trim() !== '', fresh: true },
  )
  const join = async (): Promise<void> => {
    const { name, replicas } = await call('groups.join', { link })
    tell(
      replicas > 0
        ? t('You have asked to join {name}.', { name: isolate(name) })
        : t('{name} is out of reach for now. Kith sends your request as soon as it can.', {
            name: isolate(name),
          }),
    )
  }
  return (
    <DialogForm action={t('Ask to join')} submit={join}>
      <Field
        label={t('Paste the link')}
        hint={t('The administrator sees your name and id. If they approve, so does everyone in the group.')}
        value={link}
        onChange={setLink}
        autoFocus
      />
      {preview?.wantsPublic && <NeedsPublic />}
    </DialogForm>
  )
}

export function showJoin(initial = ''): void {
  showDialog(t('Join with a link'), <Join initial={initial} />)
}
