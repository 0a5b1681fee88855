import './thread.css'
import { ArrowLeft, Ghost, Globe, Lock, LockOpen, Users } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { CirclesAside } from '../circles/CirclesAside.tsx'
import { Button, IconButton } from '../kit/Button.tsx'
import { confirm } from '../kit/dialogs.tsx'
import { Page } from '../kit/Page.tsx'
import { Await, Boundary, Empty, Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call, codeOf } from '../lib/node.ts'
import { useKith, usePull } from '../lib/queries.ts'
import type { ScreenProps } from '../lib/router.ts'
import { go, route } from '../lib/router.ts'
import type { CommentView, PostView, ThreadView } from '../lib/types.ts'
import { PostCard } from '../post/PostCard.tsx'
import { Comment } from './Comment.tsx'
import { CommentBox } from './CommentBox.tsx'

const MOST_MISSED = 20

/** Each first comment with all the answers under it. One level of indent reads well at any depth. */
function branches(comments: CommentView[]): CommentView[][] {
  const branchOf = new Map<string | null, CommentView[]>()
  for (const comment of comments) {
    const branch = branchOf.get(comment.parent) ?? []
    branch.push(comment)
    branchOf.set(comment.id, branch)
  }
  return [...new Set(branchOf.values())]
}

function Strangers({ post, friendsOnly }: { post: string; friendsOnly: boolean }): ReactNode {
  const change = (): Promise<unknown> => call('threads.allowStrangers', { post, allowed: friendsOnly })
  const ask = (): void =>
    friendsOnly
      ? confirm(
          t('Let strangers in?'),
          t('Anyone will be able to comment, and to read what your friends have said so far.'),
          t('Let strangers in'),
          change,
        )
      : confirm(
          t('Keep the comments to friends?'),
          t(
            'The post stays public. Only your friends will be able to comment, react and read the comments. What strangers have said is removed for good.',
          ),
          t('Friends only'),
          change,
        )
  return (
    <Button kind="quiet" className="small" icon={friendsOnly ? Globe : Users} onPress={ask}>
      {friendsOnly ? t('Let strangers in') : t('Friends only')}
    </Button>
  )
}

/** Your own comments that are not in the thread, and why. */
function Unseen({ comments, why }: { comments: ThreadView['missed']; why: string }): ReactNode {
  if (comments.length === 0) return null
  return (
    <Note caution>
      {why}
      {comments.slice(-MOST_MISSED).map(({ id, text }) => (
        <q key={id} className="missed" dir="auto">
          {text}
        </q>
      ))}
    </Note>
  )
}

function Thread({ post, thread }: { post: PostView; thread: ThreadView }): ReactNode {
  const { comments, closed, friendsOnly, takesReactions, missed, hiddenByAuthor } = thread
  const isOutside =
    friendsOnly && closed && comments.length === 0 && !post.own && post.author.relation !== 'friend'
  const [answering, setAnswering] = useState<CommentView | null>(null)
  const byId = new Map<string | null, CommentView>(comments.map((comment) => [comment.id, comment]))
  return (
    <section className="card section" aria-label={t('Comments')}>
      <header className="row">
        <h2 className="grow">
          {isOutside
            ? t('Comments')
            : t('{count, plural, =0 {No comments yet} one {# comment} other {# comments}}', {
                count: comments.length,
              })}
        </h2>
        {post.own && post.public && <Strangers post={post.id} friendsOnly={friendsOnly} />}
        {post.own && (
          <Button
            kind="quiet"
            className="small"
            icon={closed ? LockOpen : Lock}
            onPress={() => act(call('threads.close', { post: post.id, closed: !closed }))}
          >
            {closed ? t('Reopen comments') : t('Close comments')}
          </Button>
        )}
      </header>
      {branches(comments).map((branch) => (
        <div className="branch" key={branch[0]?.id}>
          {branch.map((comment) => (
            <Boundary key={comment.id}>
              <Comment
                post={post}
                comment={comment}
                answers={comment.parent === branch[0]?.id ? undefined : byId.get(comment.parent)}
                takesReactions={takesReactions}
                onReply={closed ? undefined : () => setAnswering(comment)}
              />
            </Boundary>
          ))}
          {answering && !closed && branch.some(({ id }) => id === answering.id) && (
            <CommentBox
              key={answering.id}
              post={post}
              friendsOnly={friendsOnly}
              parent={answering}
              onDone={() => setAnswering(null)}
            />
          )}
        </div>
      ))}
      <Unseen
        comments={missed}
        why={t(
          '{count, plural, one {This comment of yours} other {These comments of yours}} did not get into the thread, so other readers do not see {count, plural, one {it} other {them}}:',
          { count: missed.length },
        )}
      />
      <Unseen
        comments={hiddenByAuthor}
        why={t(
          '{count, plural, one {The author has hidden this comment of yours from other readers:} other {The author has hidden these comments of yours from other readers:}}',
          { count: hiddenByAuthor.length },
        )}
      />
      {closed ? (
        <Note icon={Lock}>
          {isOutside
            ? t('Only the author’s friends can read the comments and write one.')
            : t('The author has closed the comments.')}
        </Note>
      ) : (
        <CommentBox post={post} friendsOnly={friendsOnly} />
      )}
    </section>
  )
}

export default function ThreadScreen({ id }: ScreenProps): ReactNode {
  const post = useKith('posts.get', { post: id })
  const thread = useKith('threads.get', { post: id })
  usePull('threads.get', { post: id })
  const back = (): void => (route.get().behind ? history.back() : go(''))
  return (
    <Page
      title={t('A post')}
      aside={<CirclesAside />}
      before={<IconButton label={t('Back')} icon={ArrowLeft} onPress={back} />}
    >
      {codeOf(post.error) === 'not-found' ? (
        <Empty
          icon={Ghost}
          title={t('This post is not here')}
          detail={t('It was deleted, or it has not reached this device.')}
        />
      ) : (
        <Await query={post}>
          {(post) => (
            <>
              <Boundary>
                <PostCard post={post} look="whole" />
              </Boundary>
              <Await query={thread}>{(thread) => <Thread post={post} thread={thread} />}</Await>
            </>
          )}
        </Await>
      )}
    </Page>
  )
}
