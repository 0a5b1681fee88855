/** The PE-MAP paper's experiment (section IV-C), by Kith's real reader and by the paper's method. */
import type { CurveName } from '../../wasm/curve.ts'
import { Pool } from '../../wasm/pool.ts'
import type { HostedAccount } from '../sim/hosted-account.ts'
import { Random } from '../sim/random.ts'
import { Crowd } from './feed-crowd.ts'
import { Delays } from './feed-delay.ts'
import { PaperReader, PaperWalls, type Timing } from './feed-paper.ts'
import { timeRefresh, type Refresh } from './feed-read.ts'
import { median, msOf } from './measure.ts'
import { detail, row, type BenchOptions, type Report } from './report.ts'

const POSTING_AGAIN = 10
const FIRST_SCREEN = 25
const PAPER = 'the paper’s method, with Park on mcl-wasm'

export interface FeedReport extends Report {
  /** What Kith decrypted on. */
  engine: CurveName
  /** When each post of the cold feed was shown, in ms. */
  shown: { kith: number[]; baseline: number[] }
}

/** 0 to 2 posts each, and as many posts as friends, which is the paper's mean. */
export function paperWorkload(friends: number): number[] {
  return new Random('workload').shuffled(Array.from({ length: friends }, (_, index) => index % 3))
}

export function firstScreen({ shown }: Timing): number {
  return shown[FIRST_SCREEN - 1] ?? NaN
}

/** One copy of the reader, with threads that have not started yet. */
class Trial {
  readonly decryptions: Parameters<Pool['decapsulate']>[] = []
  readonly pool = new Pool()
  readonly #crowd: Crowd
  readonly #delays: Delays
  #reader: HostedAccount | undefined

  constructor(crowd: Crowd, random: Random) {
    this.#crowd = crowd
    this.#delays = new Delays(random)
    const { decapsulate } = this.pool
    this.pool.decapsulate = (...args) => (this.decryptions.push(args), decapsulate(...args))
  }

  async refresh(): Promise<Refresh> {
    const { hostedOn, texts } = this.#crowd
    const reader = (this.#reader ??= await this.#crowd.openReader({
      holders: this.#delays.before(hostedOn.holders),
      pool: this.pool,
    }))
    // As a node does when it starts. The threads' start-up runs on the clock, as the baseline's does.
    const [, refresh] = await Promise.all([
      this.pool.warm(),
      timeRefresh(reader.account, () => this.#delays.count, texts.size),
    ])
    const feed = await reader.call('feed.list', { limit: texts.size })
    if (!feed.every(({ text }) => texts.has(text)))
      throw new Error('The reader shows a text that nobody wrote.')
    return refresh
  }

  async close(): Promise<void> {
    await Promise.all([this.#reader?.stop(), this.pool.close()])
  }
}

/** The same decryptions with nothing else to do, on threads that are running but have not seen the keys. */
async function decryptionFloor({ decryptions }: Trial): Promise<number> {
  const pool = new Pool()
  await pool.warm()
  return msOf(() => Promise.all(decryptions.map((job) => pool.decapsulate(...job)))).finally(() =>
    pool.close(),
  )
}

export async function benchFeed({ quick, progress }: BenchOptions): Promise<FeedReport> {
  const posts = paperWorkload(quick ? 60 : 300)
  const random = new Random('delays')
  const walls = new PaperWalls(posts.length)
  const paper = new PaperReader(walls, new Pool({ threads: 1, curve: 'wasm' }))
  const trials: Trial[] = []
  const inTurn = async (): Promise<Refresh[]> => {
    const results: Refresh[] = []
    for (const trial of trials) results.push(await trial.refresh())
    return results
  }

  const measure = async (crowd: Crowd): Promise<FeedReport> => {
    const { threads, curve } = crowd.world.pool
    for (let run = 0; run < (quick ? 1 : 3); run++) trials.push(new Trial(crowd, random.fork(`kith ${run}`)))
    await walls.post(crowd.world.pool, posts)
    progress('Reading the cold feed with Kith.')
    const cold = await inTurn()
    const floor = await decryptionFloor(trials[0] as Trial)
    progress('Reading it by the paper’s method.')
    const paperDelays = (): Delays => new Delays(random.fork('paper cold'))
    const paperCold = await paper.read(paperDelays())
    const readOnce = (pool: Pool): Promise<Timing> =>
      new PaperReader(walls, pool).read(paperDelays()).finally(() => pool.close())
    progress('Reading it by the paper’s method, on as many threads as Kith.')
    const paperEqual = await readOnce(new Pool({ curve: 'wasm' }))
    const paperNative = curve === 'native' ? await readOnce(new Pool({ curve })) : undefined

    progress(`Refreshing after ${POSTING_AGAIN} new posts.`)
    await Promise.all(crowd.awake.map((friend) => crowd.post(friend)))
    await walls.post(crowd.world.pool, Array<number>(POSTING_AGAIN).fill(1))
    const warm = await inTurn()
    const paperWarm = await paper.read(new Delays(random.fork('paper warm')))
    const bare = new Delays(random.fork('floor'))
    const network = await msOf(() => Promise.all([...posts, ...posts].map(() => bare.lookUp())))

    const of = (runs: Refresh[], figure: Exclude<keyof Refresh, 'shown'>): number =>
      median(runs.map((run) => run[figure]))
    const typical = cold.find(({ whole }) => whole === of(cold, 'whole'))
    const single = `${PAPER} and 1 thread against Kith’s ${threads}`
    const unconfirmed = 'Kith’s confirming reads come later'
    return {
      name: 'feed',
      engine: curve,
      rows: [
        row('first25', 'ms', median(cold.map(firstScreen)), firstScreen(paperCold), single),
        row('cold', 'ms', of(cold, 'whole'), paperCold.whole, `${single}; ${unconfirmed}`),
        row(
          'cold-equal',
          'ms',
          of(cold, 'whole'),
          paperEqual.whole,
          `${PAPER} and ${threads} threads; ${unconfirmed}`,
        ),
        row('warm', 'ms', of(warm, 'whole'), paperWarm.whole, `${single}; ${unconfirmed}`),
        row(
          'lookups',
          'records',
          of(cold, 'lookups'),
          paperCold.lookups,
          `the paper’s method; ${unconfirmed}`,
        ),
      ],
      details: [
        detail('Friends, and posts', posts.length),
        detail(`Threads that Kith decrypts on, with ${curve === 'native' ? 'blst' : 'mcl-wasm'}`, threads),
        ...(paperNative
          ? [detail('Cold feed by the paper’s method, with Kith’s threads and blst', paperNative.whole, 'ms')]
          : []),
        detail('Floor of the network: two look-ups for each friend', network, 'ms'),
        detail('Floor of decryption, on all threads', floor, 'ms'),
        detail('Confirming reads after the cold feed', of(cold, 'confirming'), 'records'),
        detail('Cold feed, until confirmed', of(cold, 'confirmed'), 'ms'),
        detail('Look-ups of the warm feed', of(warm, 'lookups'), 'records'),
        detail('Confirming reads after the warm feed', of(warm, 'confirming'), 'records'),
        detail('Warm feed, until confirmed', of(warm, 'confirmed'), 'ms'),
      ],
      shown: { kith: typical?.shown.map(Math.round) ?? [], baseline: paperCold.shown.map(Math.round) },
    }
  }

  return Crowd.gather({ posts, awake: POSTING_AGAIN, progress }, (crowd) =>
    measure(crowd).finally(() => Promise.all([paper.close(), ...trials.map((trial) => trial.close())])),
  )
}
