import { ArrowLeft, Reply, SendHorizontal, X } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode, type RefObject } from 'react'
import { AttachButtons, PickedFiles, useFileTarget } from '../composer/attachments.tsx'
import { isBlank, toUploads, useDraft } from '../composer/draft.ts'
import { Preview } from '../composer/Preview.tsx'
import { Writer } from '../composer/Writer.tsx'
import { EventButton } from '../events/entrances.tsx'
import { IconButton } from '../kit/Button.tsx'
import { Avatar, Name, NameLink } from '../kit/people.tsx'
import { Await, Note } from '../kit/states.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import { call, quietly } from '../lib/node.ts'
import { useKith, usePull } from '../lib/queries.ts'
import { go } from '../lib/router.ts'
import type { ChatView, MessageView } from '../lib/types.ts'
import { PollButton } from '../tallies/entrances.tsx'
import { withoutMarks } from '../../../core/base/marks.ts'
import { ChatMenu } from './ChatMenu.tsx'
import { Log } from './Log.tsx'

interface FooterProps {
  chat: ChatView
  answering: MessageView | null
  inputRef: RefObject<HTMLTextAreaElement | null>
  /** The message has been sent, or the answer called off. */
  onDone: (hasSent: boolean) => void
}

function Footer({ chat, answering, inputRef, onDone }: FooterProps): ReactNode {
  const [draft, store] = useDraft(`message/${chat.id}`)
  const send = (): void => {
    if (isBlank(draft)) return
    store.send(async ({ text, files }, key) => {
      const message = {
        text,
        draft: key,
        replyTo: answering?.id,
        attachments: toUploads(files),
      }
      return chat.person
        ? call('messages.send', { who: chat.id, ...message })
        : call('chats.send', { chat: chat.id, ...message })
    })
    onDone(true)
  }
  if (!chat.member)
    return (
      <Note>
        {chat.person
          ? t('Only friends can write to each other.')
          : t('You are no longer in this chat. You keep what was said while you were.')}
      </Note>
    )
  return (
    <>
      {!chat.person && chat.outdated.length > 0 && (
        <Note caution>
          {t('The Kith of {names} is too old for chats. They see this one once they update it.', {
            names: names(chat.outdated),
          })}
        </Note>
      )}
      <Preview text={draft.text} />
      <PickedFiles draft={draft} store={store} />
      {answering && (
        <div className="byline hint">
          <Reply />
          <span className="clip grow">
            {t('Replying to {name}', { name: isolate(answering.author.name) })}:{' '}
            <bdi>{withoutMarks(answering.text.slice(0, 200))}</bdi>
          </span>
          <IconButton
            className="small"
            label={t('Cancel the reply')}
            icon={X}
            onPress={() => onDone(false)}
          />
        </div>
      )}
      <div className="writer-box">
        <Writer
          chat
          autoFocus
          inputRef={inputRef}
          label={t('Write a message')}
          value={draft.text}
          onChange={(text) => store.change({ text })}
          onSend={send}
        />
        <AttachButtons store={store} voice />
        <PollButton place={{ chat: chat.id }} />
        <EventButton place={{ chat: chat.id }} />
        <IconButton
          kind="primary"
          label={t('Send')}
          icon={SendHorizontal}
          isDisabled={isBlank(draft)}
          onPress={send}
        />
      </div>
    </>
  )
}

export function Conversation({ id, sought }: { id: string; sought: string | undefined }): ReactNode {
  const query = useKith('chats.get', { chat: id })
  usePull('chats.get', { chat: id })
  const [, store] = useDraft(`message/${id}`)
  const [answering, setAnswering] = useState<MessageView | null>(null)
  const log = useRef<HTMLDivElement>(null)
  const input = useRef<HTMLTextAreaElement>(null)
  const chat = query.data

  useEffect(() => {
    if (!chat?.unread || sought) return
    const mark = (): void => (document.hidden ? undefined : quietly(call('chats.markRead', { chat: id })))
    mark()
    document.addEventListener('visibilitychange', mark)
    return () => document.removeEventListener('visibilitychange', mark)
  }, [id, chat, sought])
  useEffect(() => {
    // After the menu has closed, which takes the focus back to its button.
    const timer = setTimeout(() => answering && input.current?.focus(), 30)
    return () => clearTimeout(timer)
  }, [answering])

  const onDone = (hasSent: boolean): void => {
    setAnswering(null)
    if (!hasSent) return
    if (sought) go('messages', id)
    // The log is laid out from its end, so this is the newest message.
    log.current?.scrollTo({ top: 0 })
  }
  return (
    <section className="conversation" aria-label={t('Conversation')} {...useFileTarget(store)}>
      <header className="byline">
        <IconButton
          className="conversation-back"
          label={t('All conversations')}
          icon={ArrowLeft}
          onPress={() => go('messages')}
        />
        {chat && (
          <>
            <Avatar person={chat.person ?? { ...chat, avatar: null }} size="small" />
            <div className="grow">
              <strong className="byline">
                {chat.person ? <NameLink person={chat.person} /> : <Name person={chat} />}
              </strong>
              {!chat.person && <p className="hint clip">{names(chat.members)}</p>}
            </div>
            <ChatMenu chat={chat} />
          </>
        )}
      </header>
      <div className="log" ref={log} role="log" tabIndex={0} aria-label={t('Messages')}>
        <Await query={query}>{(found) => <Log chat={found} sought={sought} onReply={setAnswering} />}</Await>
      </div>
      <footer className="stack">
        {chat && <Footer chat={chat} answering={answering} inputRef={input} onDone={onDone} />}
      </footer>
    </section>
  )
}
