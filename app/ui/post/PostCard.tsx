import './post.css'
import { Eye, Globe, Images, Lock, MessageCircle, TriangleAlert } from 'lucide-react'
import { memo, useState, type ReactNode } from 'react'
import { AudienceLabel } from '../audience/AudienceLabel.tsx'
import { GroupChip } from '../audience/GroupChip.tsx'
import { Event } from '../events/entrances.tsx'
import { Button } from '../kit/Button.tsx'
import { Avatar, NameLink } from '../kit/people.tsx'
import { Time } from '../kit/Time.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { go, href } from '../lib/router.ts'
import type { CommentView, PostView } from '../lib/types.ts'
import { Poll } from '../tallies/entrances.tsx'
import { RichText } from '../text/RichText.tsx'
import { Attachments } from './Attachments.tsx'
import { Delivery } from './Delivery.tsx'
import { PostMenu, showReaders } from './PostMenu.tsx'
import { Reactions } from './Reactions.tsx'
import { useSeen } from './seen.ts'

const MOST_MATCHES = 3

interface Props {
  post: PostView
  /** `whole` is the post on its own page. `preview` is someone else's view of it, with nothing to press. */
  look?: 'whole' | 'preview'
  /** The comments that a search found. */
  matches?: CommentView[] | undefined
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
          {post.event ? (
            <Event event={post.event} isPreview={look === 'preview'} />
          ) : post.album ? (
            <a className="byline album-name" href={href('album', post.album.id)}>
              <Images />
              <bdi>{post.text}</bdi>
              <span className="hint">{post.album.id === post.id ? t('Album') : t('Added to the album')}</span>
            </a>
          ) : (
            <RichText
              text={post.text}
              mentions={post.mentions}
              folded={look !== 'whole'}
              verbatim={post.imported}
            />
          )}
          <Attachments attachments={post.attachments} />
          {(post.poll ?? post.openPoll) && look !== 'preview' && <Poll post={post} />}
        </>
      )}
    </>
  )
}

function Privacy({ post }: Props): ReactNode {
  if (post.chat) {
    return (
      <a className="reach-summary hint privacy" href={href('messages', `${post.chat.id}/${post.id}`)}>
        <MessageCircle />
        <bdi className="name">{post.chat.name}</bdi>
      </a>
    )
  }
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

export const PostCard = memo(function PostCard({ post, look, matches }: Props): ReactNode {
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
      {matches?.slice(0, MOST_MATCHES).map(({ id, author, text }) => (
        <blockquote key={id} className="found-comment">
          <p className="hint">{t('Comment by {name}', { name: isolate(author.name) })}</p>
          <RichText text={text} folded />
        </blockquote>
      ))}
      {look !== 'preview' && (
        <footer className="row tight">
          <Reactions
            reactions={post.reactions}
            react={(emoji) => call('threads.react', { post: post.id, emoji })}
          />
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
