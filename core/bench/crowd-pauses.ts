/** How long this thread goes without running a timer, and how much of that it spends working. */
const TICK_MS = 2

export interface Pause {
  /** From one tick to the next, so never less than `TICK_MS`. */
  ms: number
  /** The rest is waiting: for the disk, or for a core. */
  cpuMs: number
}

function threadCpuMs(): number {
  const { user, system } = process.threadCpuUsage()
  return (user + system) / 1000
}

export async function pausesDuring<T>(work: () => Promise<T>): Promise<{ value: T; pauses: Pause[] }> {
  const pauses: Pause[] = []
  let [time, cpu] = [performance.now(), threadCpuMs()]
  const ticker = setInterval(() => {
    const [now, used] = [performance.now(), threadCpuMs()]
    pauses.push({ ms: now - time, cpuMs: used - cpu })
    ;[time, cpu] = [now, used]
  }, TICK_MS)
  try {
    return { value: await work(), pauses }
  } finally {
    clearInterval(ticker)
  }
}
