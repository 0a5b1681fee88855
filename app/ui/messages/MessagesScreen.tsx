import './messages.css'
import { MessageCircle, MessagesSquare, SquarePen } from 'lucide-react'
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
import { showNewChat } from './dialogs.tsx'

export default function MessagesScreen({ id: path }: ScreenProps): ReactNode {
  const [id = '', sought] = path.split('/')
  const conversations = useKith('chats.list', {})
  const friends = useKith('friends.list', {}).data ?? []
  const start = (
    <>
      <Chooser options={friends.map((friend) => personOption(friend, () => go('messages', friend.id)))}>
        <Button icon={SquarePen}>{t('New message')}</Button>
      </Chooser>
      <Button icon={MessagesSquare} onPress={showNewChat}>
        {t('New chat')}
      </Button>
    </>
  )
  const detail = t('Write to one friend, or start a chat with several. Messages wait for whoever is away.')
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
                <Conversation key={id} id={id} sought={sought} />
              )}
            </>
          )}
        </Await>
      </div>
    </Page>
  )
}
