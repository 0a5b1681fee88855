/** IBBE-SGX in software mode beside native hybrid encryption, and beside ts-mls. */
import { join } from 'node:path'
import { initCurve } from '../../wasm/curve.ts'
import { randomBytes } from '../base/crypto.ts'
import { build, SOFTWARE } from '../spaces/group/helper/build.ts'
import { SgxHelper } from '../spaces/group/helper/client.ts'
import { DEFAULT_PARTITION_SIZE, SEALED_USER_KEY_BYTES } from '../spaces/group/helper/types.ts'
import { type KithCosts, makeTrace, measureKith, replay } from './group-kith.ts'
import { type Costs, installPeers, measureHybrid, measureMls } from './group-peers.ts'
import type { BenchOptions, Report, Row } from './report.ts'

type Details = Report['details']

const METRICS = ['create', 'add', 'remove', 'decrypt', 'metadata'] as const
const LARGE_PARTITION_SIZE = 1000
const MLS_MEMBERS = 1000
const FULL = { smaller: [1000, 10_000], largest: 100_000, traced: 1000 }
const QUICK = { smaller: [1000], largest: 10_000, traced: 200 }

export async function benchGroup({ quick, progress }: BenchOptions): Promise<Report> {
  const { smaller, largest, traced } = quick ? QUICK : FULL
  const program = join(await build(SOFTWARE, { log: progress }), 'sgx-helper')
  if (!quick) await installPeers()
  await initCurve()
  const helper = new SgxHelper({ program, sealingKey: randomBytes(32) })
  try {
    // Has the helper build its tables, and the engine compile the decryption.
    await measureKith(helper, 64, 64, false)
    progress(people(largest))
    const kith = await measureKith(helper, largest, DEFAULT_PARTITION_SIZE, true)
    const hybrid = await measureHybrid(largest)
    const details = headline(largest, kith, hybrid)

    progress(`Partitions of ${count(LARGE_PARTITION_SIZE)}`)
    const large = await measureKith(helper, largest, LARGE_PARTITION_SIZE, false)
    details.push(...listed(`${people(largest)}, partitions of ${count(LARGE_PARTITION_SIZE)}`, large))
    for (const size of smaller) {
      progress(people(size))
      details.push(...listed(people(size), await measureKith(helper, size, DEFAULT_PARTITION_SIZE, false)))
      details.push(...listed(`${people(size)}, hybrid`, await measureHybrid(size)))
    }
    if (!quick) {
      progress('ts-mls')
      details.push(...listed(`${people(MLS_MEMBERS)}, ts-mls`, await measureMls(MLS_MEMBERS)))
    }
    progress('A trace of joins and leaves')
    details.push(...(await traceDetails(helper, traced)))

    const row = (metric: keyof Costs): Row => ({
      metric,
      unit: unitOf(metric),
      kith: kith[metric],
      baseline: hybrid[metric],
      baselineName: 'hybrid encryption',
    })
    return { name: 'group', rows: METRICS.map(row), details }
  } finally {
    await helper.stop()
  }
}

function headline(size: number, kith: KithCosts, hybrid: Costs): Details {
  return [
    { label: 'Members', value: size, unit: 'members' },
    { label: 'Partition size', value: DEFAULT_PARTITION_SIZE, unit: 'members' },
    { label: 'Remove is faster by', value: hybrid.remove / kith.remove, unit: 'times' },
    { label: 'Metadata is smaller by', value: hybrid.metadata / kith.metadata, unit: 'times' },
    { label: 'One pairing', value: kith.pairing, unit: 'ms' },
    { label: 'Decrypt', value: kith.decrypt / kith.pairing, unit: 'pairings' },
    {
      label: 'First decrypt, checking the powers',
      value: kith.firstDecrypt / kith.pairing,
      unit: 'pairings',
    },
    { label: 'Make every user key, once', value: kith.userKeys, unit: 'ms' },
    { label: 'A user key, sent once', value: SEALED_USER_KEY_BYTES, unit: 'bytes' },
    { label: 'Member list', value: kith.listBytes, unit: 'bytes' },
    { label: "The administrator's sealed state", value: kith.sealedBytes, unit: 'bytes' },
  ]
}

async function traceDetails(helper: SgxHelper, size: number): Promise<Details> {
  const trace = makeTrace(size)
  const leaves = trace.replaceAll('+', '').length
  const name = `Trace of ${trace.length - leaves} joins and ${leaves} leaves from ${people(size)}`
  const { ms, repartitions } = await replay(helper, size, trace)
  return [
    { label: name, value: ms, unit: 'ms' },
    { label: `${name}, hybrid`, value: (await measureHybrid(size, trace)).trace, unit: 'ms' },
    { label: 'Re-partitionings in the trace', value: repartitions, unit: 'times' },
  ]
}

function listed(name: string, costs: Costs | KithCosts): Details {
  const details = METRICS.map((metric) => ({
    label: `${name}: ${metric}`,
    value: costs[metric],
    unit: unitOf(metric),
  }))
  if (!('pairing' in costs)) return details
  return [...details, { label: `${name}: decrypt`, value: costs.decrypt / costs.pairing, unit: 'pairings' }]
}

function unitOf(metric: keyof Costs): string {
  return metric === 'metadata' ? 'bytes' : 'ms'
}

function count(value: number): string {
  return value.toLocaleString('en')
}

function people(size: number): string {
  return `${count(size)} members`
}
