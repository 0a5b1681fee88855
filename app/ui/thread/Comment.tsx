import { Eye, EyeOff, Pencil, Reply, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { EditText } from '../composer/EditText.tsx'
import { Button } from '../kit/Button.tsx'
import { confirm, showDialog } from '../kit/dialogs.tsx'
import { Actions, MenuButton } from '../kit/menus.tsx'
import { Avatar, Name, NameLink } from '../kit/people.tsx'
import { Time } from '../kit/Time.tsx'
import { act } from '../kit/toasts.tsx'
import { rich, t } from '../lib/i18n.ts'
import { warnOfOutdated } from '../kit/outdated.ts'
import { call } from '../lib/node.ts'
import type { CommentView, PostView } from '../lib/types.ts'
import { Attachments } from '../post/Attachments.tsx'
import { Delivery } from '../post/Delivery.tsx'
import { Reactions } from '../post/Reactions.tsx'
import { RichText } from '../text/RichText.tsx'

interface Props {
  post: PostView
  comment: CommentView
  /** What it answers, where the indent does not already say. */
  answers?: CommentView
  takesReactions: boolean
  onReply?: () => void
}

function OwnMenu({ comment: { id, text }, mayEdit }: { comment: CommentView; mayEdit: boolean }): ReactNode {
  const edit = (): void =>
    showDialog(
      t('Edit your comment'),
      <EditText
        label={t('Your comment')}
        initial={text}
        save={(next) => call('threads.edit', { comment: id, text: next })}
      />,
    )
  const remove = (): void =>
    confirm(
      t('Delete this comment?'),
      t('Someone who has already read it may have kept a copy, and an old Kith goes on showing it.'),
      t('Delete'),
      () => call('threads.delete', { comment: id }).then(warnOfOutdated),
    )
  return (
    <MenuButton label={t('Comment options')} className="small">
      <Actions
        actions={[
          mayEdit && { label: t('Edit'), icon: Pencil, run: edit },
          { label: t('Delete'), icon: Trash2, danger: true, run: remove },
        ]}
      />
    </MenuButton>
  )
}

export function Comment({ post, comment, answers, takesReactions, onReply }: Props): ReactNode {
  const { id, author, hidden } = comment
  return (
    <article
      className="comment"
      data-hidden={hidden || undefined}
      aria-label={t('Comment by {name}', { name: author.name })}
    >
      <Avatar person={author} size="small" />
      <div className="grow">
        <div className="byline">
          <NameLink person={author} />
          <span className="meta hint">
            <Time time={comment.time} />
            {comment.edited && <span>{t('Edited')}</span>}
            {comment.state === 'waiting' && <Delivery state="waiting" />}
          </span>
        </div>
        {hidden && <span className="tag caution">{t('Hidden from other readers')}</span>}
        {answers && (
          <p className="hint clip">
            {rich('Replying to {name}', { name: <Name person={answers.author} /> })}
          </p>
        )}
        <RichText text={comment.text} mentions={comment.mentions} folded />
        <Attachments attachments={comment.attachments} />
        <div className="row tight comment-actions">
          <Reactions
            reactions={comment.reactions}
            react={(emoji) => call('threads.react', { post: post.id, comment: id, emoji })}
            isClosed={!takesReactions}
          />
          {onReply && (
            <Button kind="quiet" className="small" icon={Reply} onPress={onReply}>
              {t('Reply')}
            </Button>
          )}
          {author.relation === 'me' && takesReactions && (
            <OwnMenu comment={comment} mayEdit={onReply !== undefined} />
          )}
          {post.own && (
            <Button
              kind="quiet"
              className="small"
              icon={hidden ? Eye : EyeOff}
              onPress={() => act(call('threads.hide', { post: post.id, comment: id, hidden: !hidden }))}
            >
              {hidden ? t('Show again') : t('Hide')}
            </Button>
          )}
        </div>
      </div>
    </article>
  )
}
