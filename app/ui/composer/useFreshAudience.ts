import { useEffect } from 'react'
import { upToDate } from '../audience/remembered.ts'
import { useKith } from '../lib/queries.ts'
import type { Draft, DraftStore } from './draft.ts'

/** Keeps a draft's audience true through renamed and deleted circles, and ended friendships. */
export function useFreshAudience({ to, circles }: Draft, store: DraftStore): void {
  const [allCircles, friends] = [useKith('circles.list', {}), useKith('friends.list', {})]
  // A list that is out of date would make something new look as if it had gone.
  const isCurrent = [allCircles, friends].every(({ isFetching, isStale }) => !isFetching && !isStale)
  useEffect(() => {
    if (!isCurrent || !allCircles.data || !friends.data) return
    const ids = friends.data.map(({ id }) => id)
    const next = upToDate({ to, circles }, allCircles.data, ids)
    if (JSON.stringify(next) !== JSON.stringify({ to, circles })) store.change(next)
  }, [to, circles, isCurrent, allCircles.data, friends.data, store])
}
