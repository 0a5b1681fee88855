import './post.css'
import { Eye, Globe, Lock, MessageCircle, TriangleAlert } from 'lucide-react'
import { memo, useState, type ReactNode } from 'react'
import { AudienceLabel } from '../audience/AudienceLabel.tsx'
import { GroupChip } from '../audience/GroupChip.tsx'
import { Button } from '../kit/Button.tsx'
import { Avatar, NameLink } from '../kit/people.tsx'
import { Time } from '../kit/Time.tsx'
import { t } from '../lib/i18n.ts'
import { go, href } from '../lib/router.ts'
import type { PostView } from '../lib/types.ts'
import { Poll } from '../tallies/entrances.tsx'
import { RichText } from '../text/RichText.tsx'
import { Attachments } from './Attachments.tsx'
import { Delivery } from './Delivery.tsx'
import { PostMenu, showReaders } from './PostMenu.tsx'
import { Reactions } from './Reactions.tsx'
import { useSeen } from './seen.ts'

interface Props {
  post: PostView
  /** `whole` is the post on its own page. `preview` is someone else's view of it, with nothing to press. */
  look?: 'whole' | 'preview'
}

function Body({ post, look }: Props): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <>
      {post.warning !== null && (
        <div className="note caution">
          <TriangleAlert />
          <span dir="auto">{post.warning}</span>
          <Button className="small" aria-expanded={open} onPress={() => setOpen(!open)}>
            {open ? t('Hide') : t('Show')}
          </Button>
        </div>
      )}
      {(post.warning === null || open) && (
        <>
          <RichText text={post.text} mentions={post.mentions} folded={look !== 'whole'} />
          <Attachments attachments={post.attachments} />
          {post.poll && look !== 'preview' && <Poll post={post} />}
        </>
      )}
    </>
  )
}

function Privacy({ post }: Props): ReactNode {
  if (post.group) {
    return (
      <a
        className="audience-button privacy"
        href={href('groups', post.group.id)}
        title={t('Posted in this group')}
      >
        <GroupChip group={post.group} />
      </a>
    )
  }
  if (post.own) {
    const readers = t('{count, plural, =0 {Only you} one {# reader} other {# readers}}', {
      count: post.own.readers,
    })
    return (
      <button
        type="button"
        className="audience-button privacy"
        title={t('Who can read this today')}
        onClick={() => showReaders(post)}
      >
        <AudienceLabel to={post.own.audience} />
        <span className="reach-summary hint">
          <Eye />
          {post.public ? t('Anyone') : readers}
        </span>
      </button>
    )
  }
  const detail = post.public
    ? t('Anyone can read this.')
    : t('Only people whom the author chose can read this. The list is theirs alone.')
  return (
    <span className="reach-summary hint privacy" title={detail}>
      {post.public ? <Globe /> : <Lock />}
      {post.public ? t('Public') : t('Private')}
    </span>
  )
}

export const PostCard = memo(function PostCard({ post, look }: Props): ReactNode {
  // The mark stays while the card is on screen, though the post counts as read almost at once.
  const [wasUnread] = useState(post.unread)
  const seen = useSeen(post.id, post.unread)
  return (
    <article
      ref={seen}
      className="card post"
      tabIndex={-1}
      aria-label={t('Post by {name}', { name: post.author.name })}
      onKeyDown={({ key, target, currentTarget }) =>
        key === 'Enter' && target === currentTarget && !look && go('post', post.id)
      }
    >
      <header>
        <Avatar person={post.author} />
        <div className="grow">
          <div className="byline">
            <NameLink person={post.author} />
            {wasUnread && <span className="dot" role="img" aria-label={t('New')} />}
          </div>
          <div className="meta hint">
            <Time time={post.time} />
            {post.edited && <span>{t('Edited')}</span>}
            {post.own && look !== 'preview' && <Delivery {...post.own} />}
          </div>
        </div>
        {look !== 'preview' && <PostMenu post={post} />}
      </header>
      <Body post={post} look={look} />
      {look !== 'preview' && (
        <footer className="row tight">
          <Reactions post={post.id} reactions={post.reactions} />
          {look !== 'whole' && (
            <a className="button quiet small" href={href('post', post.id)}>
              <MessageCircle />
              {'moreComments' in post
                ? t('{count, number}+ comments', { count: post.comments })
                : t('{count, plural, =0 {Comment} one {# comment} other {# comments}}', {
                    count: post.comments,
                  })}
            </a>
          )}
          <Privacy post={post} />
        </footer>
      )}
    </article>
  )
})
