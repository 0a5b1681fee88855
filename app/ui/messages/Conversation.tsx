import { ArrowLeft, Lock, SendHorizontal } from 'lucide-react'
import { Fragment, useEffect, useRef, useState, type ReactNode } from 'react'
import { AttachButtons, PickedFiles, toUpload, useFileTarget } from '../composer/attachments.tsx'
import { isBlank, useDraft } from '../composer/draft.ts'
import { Writer } from '../composer/Writer.tsx'
import { Button, IconButton } from '../kit/Button.tsx'
import { Avatar, NameLink } from '../kit/people.tsx'
import { Await, Boundary, Note } from '../kit/states.tsx'
import { intl, t } from '../lib/i18n.ts'
import { call, quietly } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { go } from '../lib/router.ts'
import type { MessageView } from '../lib/types.ts'
import { Attachments } from '../post/Attachments.tsx'
import { Delivery } from '../post/Delivery.tsx'
import { RichText } from '../text/RichText.tsx'

const PAGE = 80
const dayOf = (message?: MessageView): string | undefined =>
  message && intl.formatDate(message.time, { dateStyle: 'full' })

function Message({
  message: { author, text, attachments, time, state, waiting },
}: {
  message: MessageView
}): ReactNode {
  return (
    <div className={author.relation === 'me' ? 'message mine' : 'message'}>
      <span className="unseen">{author.name}</span>
      <Attachments attachments={attachments} />
      <RichText text={text} />
      <div className="meta hint">
        <time dateTime={time}>{intl.formatTime(time)}</time>
        {state && <Delivery state={state} waiting={waiting} />}
      </div>
    </div>
  )
}

function Log({ messages }: { messages: MessageView[] }): ReactNode {
  const [from, setFrom] = useState(Math.max(0, messages.length - PAGE))
  return (
    <div className="log-lines">
      {from > 0 ? (
        <Button onPress={() => setFrom(Math.max(0, from - PAGE))}>{t('Show earlier messages')}</Button>
      ) : (
        <Note icon={Lock}>{t('Only the two of you can read these.')}</Note>
      )}
      {messages.slice(from).map((message, at, shown) => (
        <Fragment key={message.id}>
          {dayOf(message) !== dayOf(shown[at - 1]) && <p className="log-day hint">{dayOf(message)}</p>}
          <Boundary>
            <Message message={message} />
          </Boundary>
        </Fragment>
      ))}
    </div>
  )
}

export function Conversation({ who }: { who: string }): ReactNode {
  const person = useKith('profile.get', { who }).data?.person
  const messages = useKith('messages.list', { who })
  const unread = useKith('messages.conversations', {}).data?.find((one) => one.person.id === who)
  const [draft, store] = useDraft(`message/${who}`)
  const log = useRef<HTMLDivElement>(null)

  useEffect(() => {
    if (!unread?.unread) return
    const mark = (): void => (document.hidden ? undefined : quietly(call('messages.markRead', { who })))
    mark()
    document.addEventListener('visibilitychange', mark)
    return () => document.removeEventListener('visibilitychange', mark)
  }, [who, unread])

  const send = (): void => {
    if (isBlank(draft)) return
    store.send(async ({ text, files }, draft) =>
      call('messages.send', { who, text, draft, attachments: await Promise.all(files.map(toUpload)) }),
    )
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
        {person && <Avatar person={person} size="small" />}
        {person && <NameLink person={person} />}
      </header>
      <div className="log" ref={log} role="log" tabIndex={0} aria-label={t('Messages')}>
        <Await query={messages}>{(list) => <Log messages={list} />}</Await>
      </div>
      <footer className="stack">
        <PickedFiles draft={draft} store={store} />
        {person && person.relation !== 'friend' ? (
          <Note>{t('Only friends can write to each other.')}</Note>
        ) : (
          <div className="writer-box">
            <Writer
              chat
              autoFocus
              label={t('Write a message')}
              value={draft.text}
              onChange={(text) => store.change({ text })}
              onSend={send}
            />
            <AttachButtons store={store} />
            <IconButton
              kind="primary"
              label={t('Send')}
              icon={SendHorizontal}
              isDisabled={isBlank(draft)}
              onPress={send}
            />
          </div>
        )}
      </footer>
    </section>
  )
}
