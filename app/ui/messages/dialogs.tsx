import { useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { closeDialog, DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Field } from '../kit/fields.tsx'
import { FriendPicker } from '../kit/FriendPicker.tsx'
import { Chooser, personOption } from '../kit/menus.tsx'
import { act } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { go } from '../lib/router.ts'
import type { ChatView } from '../lib/types.ts'

function NewChat(): ReactNode {
  const [name, setName] = useState('')
  const [who, setWho] = useState<string[]>([])
  const create = async (): Promise<void> => go('messages', (await call('chats.create', { name, who })).id)
  return (
    <DialogForm action={t('Start the chat')} submit={create} ready={name.trim() !== '' && who.length > 0}>
      <Field label={t('Name')} value={name} onChange={setName} autoFocus />
      <FriendPicker chosen={who} onChange={setWho} />
      <p className="hint">
        {t('They need not be friends with each other. Everyone sees who else is in it.')}
      </p>
    </DialogForm>
  )
}

export function showNewChat(): void {
  showDialog(t('New chat'), <NewChat />)
}

function AddPeople({ chat }: { chat: ChatView }): ReactNode {
  const [who, setWho] = useState<string[]>([])
  return (
    <DialogForm
      action={t('Add')}
      submit={() => call('chats.add', { chat: chat.id, who })}
      ready={who.length > 0}
    >
      <FriendPicker chosen={who} onChange={setWho} except={chat.members.map(({ id }) => id)} />
      <p className="hint">
        {t('They will see who is and was in the chat, and only what is said from now on.')}
      </p>
    </DialogForm>
  )
}

export function showAddPeople(chat: ChatView): void {
  showDialog(t('Add friends'), <AddPeople chat={chat} />)
}

function Forward({ message }: { message: string }): ReactNode {
  const chats = (useKith('chats.list', {}).data ?? []).filter(({ person, member }) => !person && member)
  const friends = useKith('friends.list', {}).data ?? []
  const forward = ({ id, name }: { id: string; name: string }): void => {
    act(call('messages.forward', { message, chat: id }), t('Forwarded to {name}', { name: isolate(name) }))
    closeDialog()
  }
  const options = [
    ...chats.map((chat) => ({ key: chat.id, name: chat.name, run: () => forward(chat) })),
    ...friends.map((friend) => personOption(friend, () => forward(friend))),
  ]
  return (
    <>
      <p className="muted">{t('It is sent as a copy from you. Who wrote it is not passed on.')}</p>
      <div className="form-actions">
        <Chooser options={options}>
          <Button kind="primary">{t('Choose a friend or a chat')}</Button>
        </Chooser>
      </div>
    </>
  )
}

export function showForward(message: string): void {
  showDialog(t('Forward this message'), <Forward message={message} />)
}
