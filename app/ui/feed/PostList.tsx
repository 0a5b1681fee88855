import './feed.css'
import { ArrowUp } from 'lucide-react'
import { memo, use, useEffect, useMemo, useRef, useState, type ReactNode, type RefObject } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { Button } from '../kit/Button.tsx'
import { Scroller } from '../kit/Page.tsx'
import { Boundary, Loading, Problem } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { codeOf } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { CommentView, PostView } from '../lib/types.ts'
import { PostCard } from '../post/PostCard.tsx'
import { HOME, isCurrent, PAGE, usePosts, type Source } from './usePosts.ts'

const TOP_PIXELS = 60
const FIRST_PAINT_POSTS = 3

/** Whether the reader has yet to scroll past the start of the list, which can lie far down a group's page. */
function useAtTop(scroller: HTMLElement | null, list: RefObject<HTMLElement | null>): boolean {
  const [atTop, setAtTop] = useState(true)
  useEffect(() => {
    if (!scroller) return
    const onScroll = (): void => {
      const start = list.current?.getBoundingClientRect().top ?? Infinity
      setAtTop(scroller.getBoundingClientRect().top - start < TOP_PIXELS)
    }
    scroller.addEventListener('scroll', onScroll, { passive: true })
    return () => scroller.removeEventListener('scroll', onScroll)
  }, [scroller, list])
  return atTop
}

/** Muting and blocking take effect at once, also in a list that is holding still. */
function useWanted(posts: PostView[], source: Source): PostView[] {
  const contacts = useKith('people.list', {}).data
  const home = source === HOME
  return useMemo(() => {
    const unwanted = new Set(
      contacts?.filter(({ blocked, muted }) => blocked || (home && muted)).map(({ id }) => id),
    )
    return posts.filter(({ author }) => !unwanted.has(author.id))
  }, [posts, contacts, home])
}

/** A card that keeps itself up to date, and takes no room once its post has been deleted. */
const LivePost = memo(function LivePost({
  listed,
}: {
  listed: PostView & { matches?: CommentView[] }
}): ReactNode {
  const { data = listed, error } = useKith(
    'posts.get',
    { post: listed.id },
    { known: isCurrent(listed) ? listed : undefined },
  )
  return codeOf(error) === 'not-found' ? null : <PostCard post={data} matches={listed.matches} />
})

interface Props {
  source: Source
  empty: ReactNode
}

export function PostList({ source, empty }: Props): ReactNode {
  const scroller = use(Scroller)
  const list = useRef<HTMLDivElement>(null)
  const atTop = useAtTop(scroller, list)
  const { newest, posts: held, arrived, more, moreError, complete } = usePosts(source, atTop)
  const posts = useWanted(held, source)
  if (posts.length === 0 && newest.isError) return <Problem error={newest.error} retry={newest.refetch} />
  if (newest.isPending || !scroller) return <Loading />
  if (posts.length === 0) return empty

  const toTop = (): void => {
    scroller.scrollTo({ top: 0 })
    scroller.focus({ preventScroll: true })
  }
  return (
    <div ref={list}>
      <div className="arrivals" role="status">
        {arrived > 0 && (
          <Button kind="primary" icon={ArrowUp} onPress={toTop}>
            {arrived < PAGE
              ? t('{count, plural, one {# new post} other {# new posts}}', { count: arrived })
              : t('Many new posts')}
          </Button>
        )}
      </div>
      <Virtuoso
        customScrollParent={scroller}
        data={posts}
        initialItemCount={Math.min(posts.length, FIRST_PAINT_POSTS)}
        defaultItemHeight={170}
        increaseViewportBy={500}
        computeItemKey={(at, post?: PostView) => post?.id ?? at}
        rangeChanged={({ endIndex }) => endIndex > posts.length - PAGE / 3 && !moreError && more()}
        itemContent={(_, post?: PostView) => (
          <div className="post-slot">
            <Boundary>
              {post &&
                (source.method === 'feed.viewAs' ? (
                  <PostCard post={post} look="preview" />
                ) : (
                  <LivePost listed={post} />
                ))}
            </Boundary>
          </div>
        )}
      />
      {moreError && <Problem error={moreError} retry={more} />}
      {complete && posts.length > 3 && <p className="list-end hint">{t('That is everything.')}</p>}
    </div>
  )
}
