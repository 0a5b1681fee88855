/** How a first sync grows with ten times the friends and posts. The reader is a process of its own, on loopback TCP. */
import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { DEFAULT_SUITE, MIN_LENGTH, type Suite } from '../../wasm/predicate.ts'
import { workerFile } from '../../wasm/thread.ts'
import { KithNode } from '../node.ts'
import { Crowd } from './feed-crowd.ts'
import type { ReaderFigures } from './feed-reader-worker.ts'
import { paperWorkload } from './feed.ts'
import { detail, type BenchOptions, type Detail, type Report } from './report.ts'

const READER = workerFile('feed-reader', import.meta.url)
/** The cheapest decryption, which hides the least of any other cost that grows. */
const SHORTEST: Suite = { ...DEFAULT_SUITE, length: MIN_LENGTH }

async function read(crowd: Crowd): Promise<ReaderFigures> {
  const holder = await KithNode.start({ home: null, mode: 'manual', loopback: true })
  try {
    await crowd.copyTo(holder.network)
    const args = [fileURLToPath(READER), crowd.readerHome(), holder.status().addresses[0] ?? '']
    const figures = JSON.parse((await promisify(execFile)(process.execPath, args)).stdout) as ReaderFigures
    if (figures.posts !== crowd.texts.size)
      throw new Error(`The reader has ${figures.posts} of ${crowd.texts.size} posts.`)
    return figures
  } finally {
    await holder.stop()
  }
}

export async function benchFeedScale({ quick, progress }: BenchOptions): Promise<Report> {
  const friends = quick ? 15 : 300
  const tenForThree = (length: number): number[] => Array.from({ length }, (_, index) => (index % 3 ? 3 : 4))
  const sizes: [number[], Suite][] = [
    [paperWorkload(friends), DEFAULT_SUITE],
    [tenForThree(friends), SHORTEST],
    [tenForThree(10 * friends), SHORTEST],
  ]
  const details: Detail[] = []
  for (const [posts, suite] of sizes) {
    const figures = await Crowd.gather({ posts, suite, progress }, read)
    const size = `${posts.length} friends, ${figures.posts} posts, length ${suite.length}`
    details.push(
      detail(`${size}: first sync`, figures.cold, 'ms'),
      detail(`${size}: its processor time`, figures.cpu, 'ms'),
      detail(`${size}: its longest pause`, figures.longestPause, 'ms'),
      detail(`${size}: idle refresh`, figures.idle, 'ms'),
      detail(`${size}: start to stored feed`, figures.reopen, 'ms'),
      detail(`${size}: peak memory`, figures.memoryBytes / 1e6, 'MB'),
    )
  }
  return { name: 'feed-scale', rows: [], details }
}
