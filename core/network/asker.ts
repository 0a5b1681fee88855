import pLimit from 'p-limit'
import { batches, getOrCreate } from '../base/collections.ts'
import { LIMITS, MINUTE, SECOND } from '../base/limits.ts'
import type { Holders, Peer } from './holders.ts'
import { Lots } from './lots.ts'
import type { Answer, Item } from './wire.ts'

/** After this long another holder is asked as well. Of 300 reads a few are this slow, and the feed waits for all. */
const LATE_MS = 600
/** After this long a reader who has any other answer stops waiting. */
const OVERDUE_MS = 4 * SECOND
/** A request with more questions than this may be slow for its size, and asking twice would only make that worse. */
const SMALL_REQUEST = 2
/** Where the estimate of the median answer's time starts, its floor, and by what factor each answer moves it. */
const MEDIAN = { firstMs: 200, leastMs: 100, step: 1.03 }
const SHUNNED_MS = MINUTE
/** Small enough that the first posts are being opened while the rest still travel. */
const BATCH = 64

export type Progress = 'late' | 'overdue' | 'failed' | Answer<'get'>

interface Question {
  item: Item<'get'>
  report: (progress: Progress) => void
  /** Further holders will be asked in any case, so the next may as well be asked when this is slower than most. */
  isEager?: boolean
  /** When its holder first said `later`. */
  putOff?: number
}

/** Gathers the questions of the same moment into one request for each holder, oldest first. */
export class Asker {
  /** The order in which this reader draws the holders that must agree. */
  readonly lots = new Lots()
  readonly #holders: Holders
  readonly #inFlight = pLimit(LIMITS.requestsInFlight)
  readonly #shunned = new Set<Peer>()
  #medianMs = MEDIAN.firstMs
  #queued = new Map<Peer, Question[]>()

  constructor(holders: Holders) {
    this.#holders = holders
  }

  /** A holder that lately stalled or lied is asked last. */
  isShunned(peer: Peer): boolean {
    return this.#shunned.has(peer)
  }

  shun(peer: Peer): void {
    if (this.#shunned.has(peer)) return
    this.#shunned.add(peer)
    this.#holders.clock.after(SHUNNED_MS, () => this.#shunned.delete(peer))
  }

  ask(peer: Peer, question: Question): void {
    if (this.#queued.size === 0) setImmediate(() => this.#flush())
    getOrCreate(this.#queued, peer, () => []).push(question)
  }

  #noteAnswer(ms: number): void {
    const moved = ms > this.#medianMs ? this.#medianMs * MEDIAN.step : this.#medianMs / MEDIAN.step
    this.#medianMs = Math.min(Math.max(moved, MEDIAN.leastMs), LATE_MS)
  }

  #flush(): void {
    const runs = [...this.#queued].flatMap(([peer, questions]) =>
      batches(questions, BATCH).map((run, round) => ({ peer, run, round })),
    )
    this.#queued = new Map()
    for (const { peer, run } of runs.sort((a, b) => a.round - b.round)) {
      // A stalled holder gives up its place in the window, so that it cannot block the others.
      void this.#inFlight(() => new Promise<void>((release) => void this.#send(peer, run, release)))
    }
  }

  async #send(peer: Peer, questions: Question[], release: () => void): Promise<void> {
    const tell = (progress: Progress): void => questions.forEach(({ report }) => report(progress))
    const { clock } = this.#holders
    const giveUp = (): void => {
      this.shun(peer)
      release()
      tell('overdue')
    }
    const [start, isSmall] = [clock.monotonic(), questions.length <= SMALL_REQUEST]
    const isEager = isSmall && questions.every((question) => question.isEager)
    const timers = [
      clock.after(isEager ? this.#medianMs : LATE_MS, () => tell('late'), { awaited: true }),
      clock.after(OVERDUE_MS, giveUp, { awaited: true }),
    ]
    const items = questions.map(({ item }) => item)
    const answers = await this.#holders.ask(peer, 'get', items).catch(() => undefined)
    for (const cancel of timers) cancel()
    release()
    if (answers && isSmall) this.#noteAnswer(clock.monotonic() - start)
    // A holder that puts off everything would otherwise be asked for ever.
    if (!answers || answers.every(({ found }) => found === 'later')) return tell('failed')
    questions.forEach((question, index) => {
      const answer = answers[index] as Answer<'get'>
      if (answer.found !== 'later') return question.report(answer)
      // Answering a little at a time must not get round the deadline.
      if (clock.monotonic() - (question.putOff ??= clock.monotonic()) > OVERDUE_MS) question.report('overdue')
      this.ask(peer, question)
    })
  }
}
