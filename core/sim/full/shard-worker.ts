/** A thread that holds some of a run's nodes. */
import { workerData, type MessagePort } from 'node:worker_threads'
import { callsOver } from './calls.ts'
import { Shard, type Reports, type ShardSetup } from './shard.ts'

// libp2p throws at the end of every message, and the stacks of those errors cost a tenth of a run.
Error.stackTraceLimit = 0

const { setup, port } = workerData as { setup: ShardSetup; port: MessagePort }
const shard: Shard = new Shard(setup, { event: (account, event) => run.event.asEvent(account, event) })
const run = callsOver<Reports, Shard>(port, shard)
