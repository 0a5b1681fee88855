import { useEffect } from 'react'
import { fetchPage, HOME } from '../feed/usePosts.ts'
import { intl, t } from '../lib/i18n.ts'
import { call, quietly, withShell } from '../lib/node.ts'
import { queries } from '../lib/queries.ts'
import { PHRASE_OWED } from '../welcome/progress.ts'

/** An answer that fails, as it does before the first run or while locked, leaves nothing behind. */
function keep(queryKey: unknown[], answer: Promise<unknown>): void {
  quietly(answer.then((data) => queries.setQueryData(queryKey, data)))
}

/** The node takes longer to start than the page. This spends the wait on what the first paint needs. */
export function takeHeadStart(): void {
  keep(['local.get', { key: PHRASE_OWED }], call('local.get', { key: PHRASE_OWED }))
  keep([HOME.method, HOME.input], fetchPage(HOME))
  // What is unread is counted later, because with many posts that would hold up the answers behind it.
  for (const method of ['profile.get', 'people.list', 'friends.list', 'circles.list'] as const) {
    keep([method, {}], call(method, {}))
  }
  setTimeout(() => {
    for (const family of ['Figtree', 'Fraunces']) quietly(document.fonts.load(`1em "${family} Variable"`))
    // Each kind of formatter loads its locale's data at first use.
    intl.formatDate(0, { dateStyle: 'full', timeStyle: 'short' })
    intl.formatRelativeTime(-1, 'hour')
    t('{count, plural, one {# new post} other {# new posts}}', { count: 1 })
  })
}

/** Tells the node, once the first screen has been painted, that it may begin its own work. */
export function useDrawn(isShowing: boolean): void {
  useEffect(() => {
    const tell = (): void => quietly(withShell((shell) => shell.drawn()))
    // A frame's callback runs before its paint, and a timer that it sets runs after.
    if (isShowing) requestAnimationFrame(() => setTimeout(tell))
  }, [isShowing])
}
