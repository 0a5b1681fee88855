import { keepPreviousData, useMutation, useQuery, type UseQueryResult } from '@tanstack/react-query'
import { useState } from 'react'
import { call } from '../lib/node.ts'
import { changeCount } from '../lib/queries.ts'
import type { PostView } from '../lib/types.ts'

export type Source =
  | { method: 'feed.list'; input: { from?: string } }
  | { method: 'groups.feed'; input: { group: string } }
  | { method: 'feed.search'; input: { query: string } }
  | { method: 'bookmarks.list'; input: object }
  | { method: 'feed.viewAs'; input: { who: string | null } }

export const PAGE = 30

export const HOME: Source = { method: 'feed.list', input: {} }

const listedAt = new WeakMap<PostView, number>()

export async function fetchPage({ method, input }: Source, after?: string): Promise<PostView[]> {
  const posts = await call(method, { ...input, limit: PAGE, after })
  for (const post of posts) listedAt.set(post, changeCount())
  return posts
}

/** True while nothing has changed since the post was listed. */
export const isCurrent = (post: PostView): boolean => listedAt.get(post) === changeCount()

export interface Posts {
  newest: UseQueryResult<PostView[]>
  posts: PostView[]
  /** Posts that have arrived but are held back, so that nothing moves under the reader. */
  arrived: number
  more: () => void
  moreError: Error | null
  complete: boolean
}

interface Shown {
  source: string
  /** The first page from which the list was last built. */
  from: PostView[] | undefined
  posts: PostView[]
  complete: boolean
}

/**
 * A list that follows its first page while the reader is at the top, and holds still otherwise.
 * A change refetches only that page and the cards on screen, however far the list has been scrolled.
 */
export function usePosts(source: Source, atTop: boolean): Posts {
  const newest = useQuery({
    queryKey: [source.method, source.input],
    queryFn: () => fetchPage(source),
    gcTime: 0,
    // Sharing by position would copy every post whenever one more arrives.
    structuralSharing: false,
    placeholderData: source.method === 'feed.search' ? keepPreviousData : undefined,
  })
  const [shown, setShown] = useState<Shown>({ source: '', from: undefined, posts: [], complete: true })
  const page = newest.data
  const key = JSON.stringify(source)
  const free = atTop || shown.posts.length === 0 || key !== shown.source
  if (page && page !== shown.from && free && !newest.isPlaceholderData) {
    setShown({ source: key, from: page, posts: page, complete: page.length < PAGE })
  }

  const older = useMutation({
    mutationFn: (before: Shown) => fetchPage(source, before.posts.at(-1)?.id),
    onSuccess: (found, before) =>
      setShown((now) => {
        if (now !== before) return now
        const known = new Set(now.posts.map(({ id }) => id))
        return {
          ...now,
          posts: [...now.posts, ...found.filter(({ id }) => !known.has(id))],
          complete: found.length < PAGE,
        }
      }),
  })

  const top = new Set(shown.posts.slice(0, PAGE * 2).map(({ id }) => id))
  // A post that moved up into the page, because another was deleted, is not news.
  const oldest = shown.complete ? '' : (shown.from?.at(-1)?.time ?? '')
  return {
    newest,
    posts: shown.posts,
    complete: shown.complete,
    arrived: page?.filter(({ id, time }) => !top.has(id) && time > oldest).length ?? 0,
    more: () => shown.complete || older.isPending || older.mutate(shown),
    moreError: older.error,
  }
}
