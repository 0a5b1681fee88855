import { clockOn, systemClock, type Clock } from '../../base/clock.ts'
import { WORK } from '../virtual-time.ts'

interface Timer {
  due: number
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
  /** The soonest last. Most timers are short, so adding one moves few others. */
  readonly #timers: Timer[] = []
  #elapsed = 0
  #awaited = 0
  #isRunning = false
  #stopped = false

  /** No timer fires after this. */
  stop(): void {
    this.#stopped = true
    this.#timers.length = 0
  }

  #add(ms: number, task: () => void, awaited: boolean): () => void {
    if (this.#stopped) return () => undefined
    const [timers, timer] = [this.#timers, { due: this.#elapsed + Math.max(0, Math.ceil(ms)), task, awaited }]
    let [from, to] = [0, timers.length]
    while (from < to) {
      const middle = (from + to) >> 1
      if ((timers[middle] as Timer).due > timer.due) from = middle + 1
      else to = middle
    }
    timers.splice(from, 0, timer)
    if (awaited) this.#awaited++
    if (!this.#isRunning) setImmediate(this.#step)
    this.#isRunning = true
    return () => this.#end(timer)
  }

  #end(timer: Timer): void {
    if (timer.task && timer.awaited) this.#awaited--
    timer.task = undefined
  }

  readonly #step = (): void => {
    const timers = this.#timers
    while (timers.length > 0 && !timers.at(-1)?.task) timers.pop()
    const due = timers.at(-1)?.due ?? Infinity
    // With nobody waiting, the nodes' chores alone would make days fly by.
    this.#isRunning = due <= this.#elapsed || (due < Infinity && this.#awaited > 0)
    if (!this.#isRunning) return
    const work = due > this.#elapsed && process.getActiveResourcesInfo().filter((name) => WORK.test(name))
    if (work && work.length > 0 && !work.includes('Immediate')) return void setTimeout(this.#step, 1)
    setImmediate(this.#step)
    if (work && work.length > 0) return
    this.#elapsed = due
    for (const timer of timers.splice(timers.findLastIndex((each) => each.due > due) + 1).reverse()) {
      const { task } = timer
      this.#end(timer)
      task?.()
    }
  }
}
