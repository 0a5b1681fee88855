/** Whether a node that holds many records stays responsive while many peers come and go. */
import { once } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import { MessageChannel, Worker } from 'node:worker_threads'
import { workerFile } from '../../wasm/thread.ts'
import { DAY, LIMITS, SECOND } from '../base/limits.ts'
import { positionOf } from '../network/positions.ts'
import type { Network } from '../network/network.ts'
import type { Address } from '../network/record.ts'
import { Bridge } from '../sim/full/bridge.ts'
import { quantile } from '../sim/measures.ts'
import { World } from '../sim/world.ts'
import { pausesDuring } from './crowd-pauses.ts'
import { recordNear, type Neighbourhood } from './crowd-records.ts'
import type { CrowdSetup, CrowdTotals } from './crowd-worker.ts'
import { detail, type BenchOptions, type Report } from './report.ts'

const FULL = { records: 20_000, peers: 500, ms: 60 * SECOND }
const QUICK = { records: 2000, peers: 50, ms: 8 * SECOND }
const LINK = { delay: 15, spread: 0.5, bandwidth: 100 }
const FILLED_AT_ONCE = 250

async function fill(
  { held }: Network,
  count: number,
  where: Neighbourhood,
  world: World,
): Promise<Address[]> {
  const addresses: Address[] = []
  while (addresses.length < count) {
    const records = Array.from({ length: FILLED_AT_ONCE }, () => recordNear(where, world.random))
    const sender = { peer: 'a stranger', range: String(addresses.length) }
    const outcomes = held.atomically(() =>
      records.map((record) => held.accept(record, { life: DAY }, sender)),
    )
    if (outcomes.some(({ result }) => result !== 'stored'))
      throw new Error('the disk has no room for the records')
    addresses.push(...records.map(({ address }) => address))
    await setImmediate()
  }
  return addresses
}

export async function benchCrowd({ quick, progress }: BenchOptions): Promise<Report> {
  const { records, peers, ms } = quick ? QUICK : FULL
  const world = new World({ realistic: true, link: LINK })
  let worker: Worker | undefined
  try {
    const { network } = (await world.person('Holder', { mode: 'serve' })).node
    progress(`Storing ${records} records.`)
    const where = {
      position: positionOf(network.libp2p.peerId.toMultihash().bytes),
      // The part of the address space for which it is among the closest holders.
      bits: Math.ceil(Math.log2(peers / LIMITS.holders)),
    }
    const held = await fill(network, records, where, world)
    const stored = network.held.usage().bytes

    const { port1, port2: bridge } = new MessageChannel()
    const elsewhere = new Bridge(world.link, port1)
    for (let peer = 0; peer < peers; peer++) world.link.station().elsewhere = elsewhere
    const holder = String(network.libp2p.getMultiaddrs()[0])
    const workerData: CrowdSetup = { peers, ms, link: LINK, bridge, holder, where, held }
    const crowd = (worker = new Worker(workerFile('crowd', import.meta.url), {
      workerData,
      transferList: [bridge],
    }))
    await once(crowd, 'message')

    progress(`${peers} peers come and go for ${ms / SECOND} seconds.`)
    let mostConnected = 0
    network.routing.arrived.on(
      () => (mostConnected = Math.max(mostConnected, network.routing.connectedCount)),
    )
    const { value: totals, pauses } = await pausesDuring(async () => {
      // A holder offers everything again twice a day, and the run includes one such time.
      const repaired = world.clock.sleep(ms / 2).then(() => network.handover.repair())
      const [[totals]] = await Promise.all([once(crowd, 'message') as Promise<[CrowdTotals]>, repaired])
      return totals
    })
    if (world.log.length > 0) throw new Error(`background work failed: ${world.log[0]}`)

    const [lengths, work] = [pauses.map(({ ms }) => ms), pauses.map(({ cpuMs }) => cpuMs)]
    const longest = quantile(lengths, 1)
    const details = [
      detail('Longest pause', longest, 'ms'),
      detail('Processor time in that pause', work[lengths.indexOf(longest)] ?? 0, 'ms'),
      detail('Most processor time in any pause', quantile(work, 1), 'ms'),
      detail('Pause at the 99th percentile', quantile(lengths, 0.99), 'ms'),
      detail('Pauses of 100 ms or more', lengths.filter((each) => each >= 100).length),
      detail('Processor time of the thread', work.reduce((sum, each) => sum + each, 0) / SECOND, 's'),
      detail('Held', records, 'records'),
      detail('Held', stored / 1e6, 'MB'),
      detail('Peers', peers),
      detail('Most connected at once', mostConnected),
      detail('Visits', totals.visits),
      detail('Visits that failed', totals.failed),
      detail('Read by peers', totals.read, 'records'),
      detail('Offered to peers', totals.offered, 'records'),
      detail('Handed to peers', totals.handed, 'records'),
    ]
    return { name: 'crowd', rows: [], details }
  } finally {
    await world.stop()
    await worker?.terminate()
  }
}
