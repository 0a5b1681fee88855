/** A shard on this thread and one on each further thread, with a bridge between every two. */
import { MessageChannel, Worker, type MessagePort } from 'node:worker_threads'
import { workerFile } from '../../../wasm/thread.ts'
import { callsOver } from './calls.ts'
import { Shard, type Reports, type ShardSetup } from './shard.ts'

/** A shard, wherever it runs. */
export type ShardCalls = {
  [Name in keyof Shard]: (...args: Parameters<Shard[Name]>) => Promise<Awaited<ReturnType<Shard[Name]>>>
}

function bridgesAmong(threads: number): ShardSetup['bridges'][] {
  const ports = Array.from({ length: threads }, () => new Map<number, MessagePort>())
  ports.forEach((own, thread) => {
    for (let earlier = 0; earlier < thread; earlier++) {
      const { port1, port2 } = new MessageChannel()
      own.set(earlier, port1)
      ports[earlier]?.set(thread, port2)
    }
  })
  return ports
}

export class Threads {
  /** The first is on this thread. */
  readonly shards: ShardCalls[]
  readonly #workers: Worker[] = []
  readonly #ownPort: MessagePort

  constructor(count: number, seed: number, reports: Reports) {
    // This thread's shard is called through a port too, so that a run does the same on any number of cores.
    const own = new MessageChannel()
    this.#ownPort = own.port1
    this.shards = bridgesAmong(count).map((bridges, thread) => {
      const { port1, port2: port } = thread === 0 ? own : new MessageChannel()
      const calls = callsOver<Shard, Reports>(port1, reports)
      const setup = { seed, bridges }
      if (thread === 0) {
        callsOver<Reports, Shard>(port, new Shard(setup, reports))
        return calls
      }
      const transferList = [port, ...bridges.values()]
      // It has no listener for errors, so a crash there ends the run as one here would.
      this.#workers.push(
        new Worker(workerFile('shard', import.meta.url), { workerData: { setup, port }, transferList }),
      )
      return calls
    })
  }

  all<T>(work: (shard: ShardCalls) => Promise<T>): Promise<T[]> {
    return Promise.all(this.shards.map(work))
  }

  async close(): Promise<void> {
    try {
      await this.all((shard) => shard.close())
    } finally {
      this.#ownPort.close()
      await Promise.all(this.#workers.map((worker) => worker.terminate()))
    }
  }
}
