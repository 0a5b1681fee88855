import { Bell, BellOff, EyeOff, LogOut, Pencil, UserPlus, Users } from 'lucide-react'
import type { ReactNode } from 'react'
import { AskButton } from '../friends/Befriend.tsx'
import { Button } from '../kit/Button.tsx'
import { ask, confirm, showDialog } from '../kit/dialogs.tsx'
import { ActionMenu } from '../kit/menus.tsx'
import { PersonRow } from '../kit/people.tsx'
import { act } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { go } from '../lib/router.ts'
import type { ChatView, PersonView } from '../lib/types.ts'
import { showAddPeople } from './dialogs.tsx'

function Members({ chat }: { chat: ChatView }): ReactNode {
  const remove = ({ id, name }: PersonView): void =>
    confirm(
      t('Remove {name}?', { name: isolate(name) }),
      t(
        'They keep what has been said so far. Once the change has reached the others, they can read nothing newer.',
      ),
      t('Remove'),
      () => call('chats.remove', { chat: chat.id, who: [id] }),
    )
  return (
    <>
      <p className="hint">{t('Anyone in a chat can add their friends, and remove anyone.')}</p>
      <ul className="people">
        {chat.members.map((person) => (
          <PersonRow key={person.id} person={person}>
            <AskButton person={person} />
            {person.relation !== 'me' && (
              <Button
                kind="quiet"
                aria-label={t('Remove {name}', { name: person.name })}
                onPress={() => remove(person)}
              >
                {t('Remove')}
              </Button>
            )}
          </PersonRow>
        ))}
      </ul>
    </>
  )
}

export function ChatMenu({ chat }: { chat: ChatView }): ReactNode {
  const { id, name, member, muted } = chat
  const [isIn, isOut] = [!chat.person && member, !chat.person && !member]
  const rename = (): void =>
    ask(t('Rename the chat'), {
      label: t('Name'),
      action: t('Save'),
      initial: name,
      submit: (next) => call('chats.rename', { chat: id, name: next }),
    })
  const leave = (): void =>
    confirm(
      t('Leave {name}?', { name: isolate(name) }),
      t('You keep what has been said. To come back, a friend in the chat must add you.'),
      t('Leave'),
      () => call('chats.leave', { chat: id }),
    )
  const dismiss = (): void => act(call('chats.dismiss', { chat: id }).then(() => go('messages')))
  return (
    <ActionMenu
      label={t('Conversation options')}
      actions={[
        isIn && {
          label: t('Members'),
          icon: Users,
          run: () => showDialog(t('Members'), <Members chat={chat} />, 'wide'),
        },
        isIn && { label: t('Add friends'), icon: UserPlus, run: () => showAddPeople(chat) },
        isIn && { label: t('Rename'), icon: Pencil, run: rename },
        !isOut && {
          label: muted ? t('Unmute') : t('Mute'),
          icon: muted ? Bell : BellOff,
          run: () => act(call('chats.mute', { chat: id, muted: !muted })),
        },
        isIn && { label: t('Leave'), icon: LogOut, danger: true, run: leave },
        isOut && { label: t('Take it off my list'), icon: EyeOff, run: dismiss },
      ]}
    />
  )
}
