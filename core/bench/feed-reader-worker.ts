/** The reader of `feed-scale`, in a process of its own so that its memory can be told from the network's. */
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { KithNode } from '../node.ts'
import { cpuMs, msOf } from './measure.ts'

/** Times are in ms. */
export interface ReaderFigures {
  posts: number
  cold: number
  cpu: number
  longestPause: number
  idle: number
  /** From starting again, with no network, to the first page of the feed. */
  reopen: number
  memoryBytes: number
}

const [home = '', peer = ''] = process.argv.slice(2)

// The system's own peak can be inherited from the parent process, so we sample ours.
let memoryBytes = 0
setInterval(() => (memoryBytes = Math.max(memoryBytes, process.memoryUsage.rss())), 20).unref()

let node = await KithNode.start({ home, mode: 'command', loopback: true, peers: [peer] })
await node.joined
const pauses = monitorEventLoopDelay()
pauses.enable()
const before = cpuMs()
const cold = await msOf(() => node.call('feed.list', { pull: true }))
const cpu = cpuMs() - before
pauses.disable()
const idle = await msOf(() => node.call('feed.list', { pull: true }))
const posts = node.account.store.number('SELECT count(*) FROM posts')
await node.stop()
const reopen = await msOf(async () => {
  node = await KithNode.start({ home, mode: 'command', loopback: true, offline: true })
  await node.call('feed.list', {})
})
await node.stop()

const longestPause = pauses.max / 1e6
const figures: ReaderFigures = { posts, cold, cpu, longestPause, idle, reopen, memoryBytes }
console.log(JSON.stringify(figures))
