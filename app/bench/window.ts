/** The real app with 10,000 stored posts, beside the same app with 100. */
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { SECOND } from '../../core/base/limits.ts'
import { median } from '../../core/bench/measure.ts'
import { detail, row, type BenchOptions, type Report } from '../../core/bench/report.ts'
import { Pool } from '../../wasm/pool.ts'
import { withWindow } from './launch.ts'
import { firstPostPainted, scroll, search, type Scroll } from './probes.ts'
import { Neighbourhood, word } from './profiles.ts'

const POSTS = { many: 10_000, few: 100 }
const FRIENDS = 6
/** From a word in most posts to one in a few, then two words, a choice and a prefix. */
const QUERIES = [0, 3, 9, 25, 60, 150, 400]
  .map(word)
  .concat(`${word(1)} ${word(30)}`, `${word(70)} OR ${word(90)}`, 'zu')

const percentDropped = ({ frames, dropped }: Scroll): number => (100 * dropped) / frames

interface Calm {
  paint: number
  searches: number[]
  scrolled: Scroll
}

async function measureCalm(home: string, starts: number, scrollMs: number): Promise<Calm> {
  const paints: number[] = []
  while (paints.length < starts - 1) {
    paints.push(
      await withWindow(home, async (page, started) => (await page.evaluate(firstPostPainted)) - started),
    )
  }
  return withWindow(home, async (page, started) => {
    paints.push((await page.evaluate(firstPostPainted)) - started)
    await page.waitForSelector('.status:not([data-syncing])')
    const scrolled = await page.evaluate(scroll, scrollMs)
    await page.evaluate(() => (location.hash = '/search'))
    const searches = []
    for (const query of QUERIES) {
      await page.getByRole('searchbox').fill('')
      await page.waitForTimeout(SECOND / 10)
      searches.push(await page.evaluate(search, query))
    }
    return { paint: median(paints), searches, scrolled }
  })
}

export async function benchWindow({ quick, progress }: BenchOptions): Promise<Report> {
  const [starts, arriving] = quick ? [1, 300] : [5, 900]
  const folder = await mkdtemp(join(tmpdir(), 'kith-bench-'))
  const [manyHome, fewHome] = [join(folder, 'many'), join(folder, 'few')]
  const pool = new Pool()
  const neighbourhood = new Neighbourhood(pool)
  try {
    progress('Making the profiles.')
    await neighbourhood.addFriends(FRIENDS)
    await neighbourhood.makeReader(fewHome, POSTS.few)
    await neighbourhood.makeReader(manyHome, POSTS.many)
    progress('Starting, scrolling and searching.')
    const few = await measureCalm(fewHome, starts, 0)
    const many = await measureCalm(manyHome, starts, (quick ? 2 : 8) * SECOND)
    progress(`Scrolling while ${arriving} new posts are fetched and decrypted.`)
    await neighbourhood.write(arriving)
    const busy = await withWindow(manyHome, async (page) => {
      await page.waitForSelector('.status[data-syncing]')
      return page.evaluate(scroll, null)
    })

    const baselineName = `${POSTS.few} stored posts`
    return {
      name: 'window',
      rows: [
        row('paint', 'ms', many.paint, few.paint, baselineName),
        row('dropped', '%', percentDropped(busy), percentDropped(many.scrolled), 'scrolling with no sync'),
        row('search', 'ms', median(many.searches), median(few.searches), baselineName),
      ],
      details: [
        detail('Stored', POSTS.many, 'posts'),
        detail('Arriving in the sync', arriving, 'posts'),
        detail('Scrolled during the sync', busy.frames, 'frames'),
        detail('Slowest search', Math.max(...many.searches), 'ms'),
      ],
    }
  } finally {
    await neighbourhood.stop()
    await pool.close()
    await rm(folder, { recursive: true, force: true, maxRetries: 5 })
  }
}
