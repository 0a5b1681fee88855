import FlatQueue from 'flatqueue'
import { clockOn, systemClock, type Clock } from '../../base/clock.ts'
import { getOrCreate } from '../../base/collections.ts'
import { WORK } from '../virtual-time.ts'

interface Timer {
  task: (() => void) | undefined
  awaited: boolean
}

/**
 * Time that jumps from one timer to the next as soon as nothing is running. `VirtualTime` must leave room for libp2p's
 * real timers, and so is far too slow for a day.
 */
export class EventTime {
  readonly clock: Clock = clockOn({
    now: () => this.#epoch + this.#elapsed,
    monotonic: () => this.#elapsed,
    after: (ms, task, options) => this.#add(ms, task, options?.awaited ?? false),
  })
  readonly #epoch = systemClock.now()
  /** By when they are due, each list in the order in which it was set. */
  readonly #timers = new Map<number, Timer[]>()
  readonly #dues = new FlatQueue()
  #elapsed = 0
  #awaited = 0
  #isRunning = false
  #stopped = false

  /** No timer fires after this. */
  stop(): void {
    this.#stopped = true
    this.#dues.clear()
  }

  #add(ms: number, task: () => void, awaited: boolean): () => void {
    if (this.#stopped) return () => undefined
    const [due, timer] = [this.#elapsed + Math.max(0, Math.ceil(ms)), { task, awaited }]
    if (getOrCreate(this.#timers, due, () => []).push(timer) === 1) this.#dues.push(due, due)
    if (awaited) this.#awaited++
    if (!this.#isRunning) setImmediate(this.#step)
    this.#isRunning = true
    return () => this.#end(timer)
  }

  #end(timer: Timer): void {
    if (timer.task && timer.awaited) this.#awaited--
    timer.task = undefined
  }

  get #next(): number {
    return this.#dues.peek() ?? Infinity
  }

  #take(): Timer[] {
    const due = this.#dues.pop() as number
    const timers = this.#timers.get(due) as Timer[]
    this.#timers.delete(due)
    return timers
  }

  readonly #step = (): void => {
    while (this.#timers.get(this.#next)?.every(({ task }) => !task)) this.#take()
    const due = this.#next
    // With nobody waiting, the nodes' chores alone would make days fly by.
    this.#isRunning = due <= this.#elapsed || (due < Infinity && this.#awaited > 0)
    if (!this.#isRunning) return
    const work = due > this.#elapsed && process.getActiveResourcesInfo().filter((name) => WORK.test(name))
    if (work && work.length > 0 && !work.includes('Immediate'))
      return void systemClock.after(1, this.#step, { awaited: true })
    setImmediate(this.#step)
    if (work && work.length > 0) return
    this.#elapsed = due
    for (const timer of this.#take()) {
      const { task } = timer
      this.#end(timer)
      task?.()
    }
  }
}
