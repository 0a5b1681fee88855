import pTimeout from 'p-timeout'

/** Where time comes from: the system, or a test that moves it. */
export interface TimeSource {
  /** The time of day, which may be wrong and may jump. */
  now(this: void): number
  /** Ms since some fixed moment. It never goes back, so it measures how long something took. */
  monotonic(this: void): number
  /**
   * Runs `task` once after `ms`, and returns a function that cancels it. Set `awaited` when a caller is held up until
   * the timer fires or is cancelled: only such a timer keeps the process alive.
   */
  after(this: void, ms: number, task: () => void, options?: { awaited: boolean }): () => void
}

/** Every timer and every reading of time in core goes through this, so that tests can run it in virtual time. */
export interface Clock extends TimeSource {
  /** Rejects with the reason of `signal` if that aborts first. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>
  /** Waits for `work`, but no longer than `ms`. The work goes on. */
  atMost(ms: number, work: Promise<unknown>): Promise<void>
  /** A signal that aborts after `ms`, or when one of `others` does. */
  timeout(ms: number, ...others: AbortSignal[]): AbortSignal
  /** Uniform in [0, 1), for spreading work over time. Never for keys. */
  chance(): number
}

export function clockOn({ now, monotonic, after }: TimeSource): Clock {
  const customTimers = {
    setTimeout: (task: () => void, ms: number) => after(ms, task, { awaited: true }),
    clearTimeout: (cancel?: () => void) => cancel?.(),
  } as never
  const atMost = async (ms: number, work: Promise<unknown>, signal?: AbortSignal): Promise<void> => {
    await pTimeout(work, { milliseconds: Math.max(ms, 1), message: false, customTimers, signal })
  }
  return {
    now,
    monotonic,
    after,
    atMost,
    sleep: (ms, signal) => atMost(ms, new Promise(() => undefined), signal),
    timeout(ms, ...others) {
      const timer = new AbortController()
      after(ms, () => timer.abort(new DOMException('The operation took too long.', 'TimeoutError')))
      return others.length > 0 ? AbortSignal.any([timer.signal, ...others]) : timer.signal
    },
    // The times of cover envelopes come from here, so they must not be predictable.
    chance: () => (crypto.getRandomValues(new Uint32Array(1))[0] ?? 0) / 2 ** 32,
  }
}

export const systemClock = clockOn({
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(ms, task, options) {
    const timer = setTimeout(task, ms)
    if (!options?.awaited) timer.unref()
    return () => clearTimeout(timer)
  },
})

/** Options for an `LRUCache` whose entries last `ms` on `clock`. */
export function expiring(
  clock: Clock,
  ms: number,
): { ttl: number; ttlResolution: 0; perf: { now(): number } } {
  // The cache takes a start time of 0 to mean that an entry never expires.
  return { ttl: ms, ttlResolution: 0, perf: { now: () => clock.monotonic() + 1 } }
}

export function iso(time: number): string {
  return new Date(time).toISOString()
}

/** A place in a conversation's order: the time, or just after `last` if our clock is behind whoever wrote that. */
export function nextTurn(clock: Clock, last: number): number {
  return Math.min(Math.max(clock.now(), last + 1), Number.MAX_SAFE_INTEGER)
}
