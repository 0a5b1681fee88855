/** Becoming friends without an invite: asking someone whom you have met, and introducing your friends to each other. */
import { UserPlus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { HistoryTick } from '../connect/HistoryTick.tsx'
import { Button } from '../kit/Button.tsx'
import { DialogForm, showDialog } from '../kit/dialogs.tsx'
import { FriendPicker } from '../kit/FriendPicker.tsx'
import { tell } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { warnOfOutdated } from '../kit/outdated.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { PersonView } from '../lib/types.ts'

function Ask({ who }: { who: string }): ReactNode {
  const [history, setHistory] = useState<boolean>()
  const ask = async (): Promise<void> => {
    const { name, friends } = await call('friends.ask', { who, history })
    tell(
      friends
        ? t('{name} is now your friend.', { name: isolate(name) })
        : t('You have asked {name}.', { name: isolate(name) }),
    )
  }
  return (
    <DialogForm action={t('Ask')} submit={ask}>
      <p className="muted">
        {t(
          'You become friends if they agree. They see your request unless they have turned requests off or have an old Kith, and you are not told of a no.',
        )}
      </p>
      <HistoryTick value={history} onChange={setHistory} />
    </DialogForm>
  )
}

/** Shows nothing for a friend, or for you. */
export function AskButton({ person }: { person: PersonView }): ReactNode {
  const isAsked = useKith('friends.asked', {}).data?.some(({ id }) => id === person.id)
  if (person.relation === 'me' || person.relation === 'friend') return null
  if (isAsked) return <span className="tag">{t('Asked')}</span>
  const title = t('Ask {name} to be your friend?', { name: isolate(person.name) })
  return (
    <Button icon={UserPlus} onPress={() => showDialog(title, <Ask who={person.id} />)}>
      {t('Add friend')}
    </Button>
  )
}

function Introduce(): ReactNode {
  const [who, setWho] = useState<string[]>([])
  const introduce = async (): Promise<void> => {
    warnOfOutdated(await call('friends.introduce', { who }))
    tell(t('Introduced. Any two who both say yes become friends.'))
  }
  return (
    <DialogForm action={t('Introduce')} submit={introduce} ready={who.length > 1}>
      <p className="muted">
        {t('Each of them sees the names and ids of the others, and chooses whom to be friends with.')}
      </p>
      <FriendPicker chosen={who} onChange={setWho} />
    </DialogForm>
  )
}

export function showIntroduce(): void {
  showDialog(t('Introduce friends to each other'), <Introduce />)
}
