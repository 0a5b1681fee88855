import './messages.css'
import { MessageCircle, SquarePen } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Chooser, personOption } from '../kit/menus.tsx'
import { Page } from '../kit/Page.tsx'
import { Await, Empty } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import type { ScreenProps } from '../lib/router.ts'
import { go } from '../lib/router.ts'
import { Conversation } from './Conversation.tsx'
import { ConversationList } from './ConversationList.tsx'

export default function MessagesScreen({ id }: ScreenProps): ReactNode {
  const conversations = useKith('messages.conversations', {})
  const friends = useKith('friends.list', {}).data ?? []
  const start = (
    <Chooser options={friends.map((friend) => personOption(friend, () => go('messages', friend.id)))}>
      <Button icon={SquarePen}>{t('New message')}</Button>
    </Chooser>
  )
  const detail = t('A message is for one friend alone, and waits for them if they are away.')
  return (
    <Page title={t('Messages')} look="fill" actions={start}>
      <div className="card messages" data-open={id !== '' || undefined}>
        <Await query={conversations}>
          {(list) => (
            <>
              {list.length > 0 && <ConversationList conversations={list} current={id} />}
              {id === '' ? (
                <Empty
                  icon={MessageCircle}
                  title={list.length > 0 ? t('Choose a conversation') : t('No messages yet')}
                  detail={detail}
                />
              ) : (
                <Conversation key={id} who={id} />
              )}
            </>
          )}
        </Await>
      </div>
    </Page>
  )
}
