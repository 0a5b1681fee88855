/** A serving node in a process of its own, on a clock that jumps from each of its timers to the next. */
import { subscribe } from 'node:diagnostics_channel'
import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { clockOn, systemClock } from '../base/clock.ts'
import { HOUR, MINUTE } from '../base/limits.ts'
import { KithNode } from '../node.ts'
import { detail, type Detail } from './report.ts'

const [home = '', peer = '', quietMs = ''] = process.argv.slice(2)
const MEGABYTE = 1e6

const sockets: Socket[] = []
for (const name of ['net.client.socket', 'net.server.socket']) {
  subscribe(name, (message) => sockets.push((message as { socket: Socket }).socket))
}

const [start, timers] = [Date.now(), new Set<{ at: number; task: () => void }>()]
let now = start
const node = await KithNode.start({
  home,
  peers: [peer],
  mode: 'serve',
  loopback: true,
  clock: clockOn({
    now: () => now,
    monotonic: () => systemClock.monotonic() + now - start,
    after(ms, task, options) {
      // The clock jumps only when no work is running, so a timer that holds work up must run on real time.
      if (options?.awaited) return systemClock.after(ms, task, options)
      const timer = { at: now + ms, task }
      timers.add(timer)
      return () => timers.delete(timer)
    },
  }),
})

async function pass(ms: number): Promise<void> {
  for (const end = now + ms; now < end;) {
    now = Math.min(end, ...[...timers].map(({ at }) => at))
    for (const timer of [...timers]) if (timer.at <= now && timers.delete(timer)) timer.task()
    await sleep(0)
    await node.idle()
  }
}

async function costOf(work: () => Promise<unknown>): Promise<{ ms: number; bytes: number }> {
  const traffic = (): number =>
    sockets.reduce((sum, { bytesRead, bytesWritten }) => sum + bytesRead + bytesWritten, 0)
  const [cpu, bytes] = [process.cpuUsage(), traffic()]
  await work()
  const { user, system } = process.cpuUsage(cpu)
  return { ms: (user + system) / 1000, bytes: traffic() - bytes }
}

function heap(): number {
  globalThis.gc?.()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return (heapUsed + arrayBuffers) / MEGABYTE
}

await node.joined
await node.call('sync', {})
// A node that has a new address tells its friends so, once, within the first hour.
const first = await costOf(() => pass(HOUR + MINUTE))
// libp2p's own timers, such as its pings, run on real time, so they are measured apart and added.
const quiet = await costOf(() => sleep(Number(quietMs)))
const hour = await costOf(() => pass(HOUR))
const both = (what: 'ms' | 'bytes'): number => hour[what] + (quiet[what] * HOUR) / Number(quietMs)
const details: Detail[] = [
  detail('Peers', node.status().peers, 'nodes'),
  detail('Idle: processor', (100 * both('ms')) / HOUR, '% of a core'),
  detail('Idle: traffic, both ways', both('bytes') / MEGABYTE, 'MB an hour'),
  detail('First hour at a new address', first.bytes / MEGABYTE, 'MB'),
  detail('Idle: resident memory', process.memoryUsage.rss() / MEGABYTE, 'MB'),
]
for (let minute = 1; minute <= 60; minute++) {
  const { id } = await node.call('posts.create', { text: `Minute ${minute}` })
  await node.call('threads.comment', { post: id, text: 'And another thing' })
  await node.call('feed.list', {})
  await node.call('feed.search', { query: 'day' })
  await pass(MINUTE)
  if (minute % 15 === 0) details.push(detail(`In use: heap after ${minute} minutes`, heap(), 'MB'))
}
await node.stop()
process.send?.(details, () => process.disconnect())
