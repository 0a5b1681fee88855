import { Eye, EyeOff, Reply } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Avatar, Name, NameLink } from '../kit/people.tsx'
import { Time } from '../kit/Time.tsx'
import { act } from '../kit/toasts.tsx'
import { rich, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import type { CommentView, PostView } from '../lib/types.ts'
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
            {comment.state === 'waiting' && <Delivery state="waiting" />}
          </span>
        </div>
        {hidden && <span className="tag caution">{t('Hidden from other readers')}</span>}
        {answers && (
          <p className="hint clip">
            {rich('Replying to {name}', { name: <Name person={answers.author} /> })}
          </p>
        )}
        <RichText text={comment.text} folded />
        <div className="row tight comment-actions">
          <Reactions post={post.id} comment={id} reactions={comment.reactions} isClosed={!takesReactions} />
          {onReply && (
            <Button kind="quiet" className="small" icon={Reply} onPress={onReply}>
              {t('Reply')}
            </Button>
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
