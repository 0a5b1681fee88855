import { Copy, Forward, Pencil, Reply, Trash2 } from 'lucide-react'
import { useEffect, useRef, type ReactNode } from 'react'
import { EditText } from '../composer/EditText.tsx'
import { confirm, showDialog } from '../kit/dialogs.tsx'
import { Actions, MenuButton } from '../kit/menus.tsx'
import { Name, NameLink } from '../kit/people.tsx'
import { Await } from '../kit/states.tsx'
import { copy } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import { warnOfOutdated } from '../kit/outdated.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import type { ChatView, DeletedView, MessageView } from '../lib/types.ts'
import { Attachments } from '../post/Attachments.tsx'
import { Delivery } from '../post/Delivery.tsx'
import { PostCard } from '../post/PostCard.tsx'
import { Reactions } from '../post/Reactions.tsx'
import { withoutMarks } from '../../../core/base/marks.ts'
import { RichText } from '../text/RichText.tsx'
import { showForward } from './dialogs.tsx'

interface Props<View = MessageView> {
  message: View
  chat: ChatView
  onReply: (message: MessageView) => void
}

function Menu({ message, chat, onReply }: Props): ReactNode {
  const { id, text, author } = message
  const mayChange = chat.member && author.relation === 'me'
  const edit = (): void =>
    showDialog(
      t('Edit your message'),
      <EditText
        label={t('Your message')}
        initial={text}
        save={(next) => call('messages.edit', { message: id, text: next })}
      />,
    )
  const remove = (): void =>
    confirm(
      t('Delete this message for everyone?'),
      t('Someone who has already read it may have kept a copy.'),
      t('Delete'),
      () => call('messages.delete', { message: id }).then(warnOfOutdated),
    )
  return (
    <MenuButton label={t('Message options')} className="small">
      <Actions
        actions={[
          chat.member && { label: t('Reply'), icon: Reply, run: () => onReply(message) },
          { label: t('Forward'), icon: Forward, run: () => showForward(id) },
          text !== '' && { label: t('Copy'), icon: Copy, run: () => copy(text) },
          mayChange && { label: t('Edit'), icon: Pencil, run: edit },
          mayChange && { label: t('Delete'), icon: Trash2, danger: true, run: remove },
        ]}
      />
    </MenuButton>
  )
}

function Quote({
  chat,
  quoted: { id, author, text },
}: {
  chat: string
  quoted: NonNullable<MessageView['replyTo']>
}): ReactNode {
  if (!author) return <p className="quote hint">{t('In answer to a message that is not here')}</p>
  return (
    <a className="quote hint clip" href={href('messages', `${chat}/${id}`)}>
      <strong>
        <Name person={author} />
      </strong>{' '}
      <bdi>{withoutMarks(text ?? '') || t('An attachment')}</bdi>
    </a>
  )
}

function Post({ id }: { id: string }): ReactNode {
  return <Await query={useKith('posts.get', { post: id })}>{(post) => <PostCard post={post} />}</Await>
}

function Body(props: Props): ReactNode {
  const { message, chat } = props
  const { id, text, attachments, time, state, waiting, replyTo, reactions } = message
  const react = (emoji: string | null): Promise<unknown> =>
    call('messages.react', { message: id, emoji }).then(warnOfOutdated)
  return (
    <>
      {replyTo && <Quote chat={chat.id} quoted={replyTo} />}
      <Attachments attachments={attachments} />
      <RichText text={text} />
      <div className="meta hint">
        <time dateTime={time}>{intl.formatTime(time)}</time>
        {message.forwarded && <span>{t('Forwarded')}</span>}
        {message.edited && <span>{t('Edited')}</span>}
        {state && <Delivery state={state} waiting={waiting} />}
        <span className="row tight message-actions">
          <Reactions reactions={reactions} react={react} isClosed={!chat.member} />
          <Menu {...props} />
        </span>
      </div>
    </>
  )
}

/** `isSought` marks the message that a search or an answer led to. `follows` says that the one above has the same writer. */
export function Message({
  isSought,
  follows,
  ...props
}: Props<MessageView | DeletedView> & { isSought: boolean; follows: boolean }): ReactNode {
  const { message, chat } = props
  const element = useRef<HTMLElement>(null)
  useEffect(() => {
    if (isSought) element.current?.scrollIntoView({ block: 'center' })
  }, [isSought])
  const isMine = message.author.relation === 'me'
  const isPost = !message.deleted && message.isPost
  return (
    <article
      ref={element}
      className={isMine ? 'message mine' : 'message'}
      aria-label={t('Message by {name}', { name: message.author.name })}
      aria-current={isSought || undefined}
    >
      {!isMine && !chat.person && !follows && !isPost && (
        <div className="byline hint">
          <NameLink person={message.author} />
        </div>
      )}
      {message.deleted ? (
        <p className="deleted hint">{t('This message was deleted')}</p>
      ) : isPost ? (
        <Post id={message.id} />
      ) : (
        <Body {...props} message={message} />
      )}
    </article>
  )
}
