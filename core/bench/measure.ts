/** What the benchmarks measure with. */

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN
}

/** Runs `work`, and resolves to its result and how long it took. */
export async function timed<T>(work: () => T | Promise<T>): Promise<{ value: T; ms: number }> {
  const start = performance.now()
  const value = await work()
  return { value, ms: performance.now() - start }
}

export async function msOf(work: () => unknown): Promise<number> {
  return (await timed(work)).ms
}

/** Processor time of all threads so far. Unlike a clock's time, it hardly depends on what else the machine is doing. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}
