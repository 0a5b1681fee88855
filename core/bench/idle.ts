/** What a running node with many friends costs in an idle hour, and whether an hour of use makes it grow. */
import { fork } from 'node:child_process'
import { workerFile } from '../../wasm/thread.ts'
import { MINUTE, SECOND } from '../base/limits.ts'
import { KithNode } from '../node.ts'
import { Crowd } from './feed-crowd.ts'
import { type BenchOptions, type Detail, type Report } from './report.ts'

const FULL = { friends: 300, holders: 30, quietMs: 4 * MINUTE }
/** Enough friends for their records to be stored in batches, as in the full run. */
const QUICK = { friends: 20, holders: 3, quietMs: 2 * SECOND }

export function benchIdle({ quick, progress }: BenchOptions): Promise<Report> {
  const { friends, holders, quietMs } = quick ? QUICK : FULL
  return Crowd.gather({ posts: Array<number>(friends).fill(1), progress }, async (crowd) => {
    const first = await KithNode.start({ home: null, mode: 'manual', loopback: true })
    const [nodes, peers] = [[first], first.status().addresses]
    try {
      while (nodes.length < holders) {
        nodes.push(await KithNode.start({ home: null, mode: 'manual', loopback: true, peers }))
        await nodes.at(-1)?.joined
      }
      await crowd.copyTo(first.network)
      progress('Running the node.')
      const worker = workerFile('idle', import.meta.url)
      const child = fork(worker, [crowd.readerHome(), peers[0] ?? '', String(quietMs)], {
        execArgv: ['--expose-gc'],
      })
      const details = await new Promise<Detail[]>((resolve, reject) => {
        child.once('message', resolve).once('exit', () => reject(new Error('the measured node ended early')))
      })
      return { name: 'idle', rows: [], details }
    } finally {
      await Promise.all(nodes.map((node) => node.stop()))
    }
  })
}
