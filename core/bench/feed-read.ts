/** One timed refresh by the real reader, checked against what was posted. */
import type { Account } from '../account.ts'
import type { Timing } from './feed-paper.ts'

export interface Refresh extends Timing {
  /** When several holders had agreed on every wall, and how many more look-ups that took. */
  confirmed: number
  confirming: number
}

/** `lookups` is a running total. `expected` is how many posts the device must have at the end. */
export async function timeRefresh(
  account: Account,
  lookups: () => number,
  expected: number,
): Promise<Refresh> {
  const { events, walls, people, store } = account
  const [start, before] = [performance.now(), lookups()]
  const timing: Timing = { shown: [], whole: 0, lookups: 0 }
  const stop = events.on(({ type }) => type === 'post' && timing.shown.push(performance.now() - start))
  await walls.pull(people.followed(), () => {
    timing.whole = performance.now() - start
    timing.lookups = lookups() - before
  })
  stop()
  const stored = store.number('SELECT count(*) FROM posts')
  if (stored !== expected) throw new Error(`The reader has ${stored} of ${expected} posts.`)
  return {
    ...timing,
    // A post that only a confirming read brought still counts towards the whole feed.
    whole: Math.max(timing.whole, timing.shown.at(-1) ?? 0),
    confirmed: performance.now() - start,
    confirming: lookups() - before - timing.lookups,
  }
}
