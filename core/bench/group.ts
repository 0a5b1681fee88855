/** IBBE-SGX in software mode beside native hybrid encryption, and beside ts-mls. */
import { join } from 'node:path'
import { randomBytes } from '../base/crypto.ts'
import { build, SOFTWARE } from '../spaces/group/sgx/build.ts'
import { SgxHelper } from '../spaces/group/sgx/client.ts'
import { DEFAULT_PARTITION_SIZE, SEALED_USER_KEY_BYTES } from '../spaces/group/sgx/types.ts'
import { makeTrace, measureKith, replay, type KithCosts } from './group-kith.ts'
import { installPeers, measureHybrid, measureMls, type Costs } from './group-peers.ts'
import { detail, row, type BenchOptions, type Detail, type Report } from './report.ts'

const METRICS = ['create', 'add', 'remove', 'decrypt', 'metadata'] as const
const LARGE_PARTITION_SIZE = 1000
const MLS_MEMBERS = 1000
const FULL = { smaller: [1000, 10_000], largest: 100_000, traced: 1000 }
const QUICK = { smaller: [1000], largest: 10_000, traced: 200 }

export async function benchGroup({ quick, progress }: BenchOptions): Promise<Report> {
  const { smaller, largest, traced } = quick ? QUICK : FULL
  const program = join(await build(SOFTWARE, { log: progress }), 'sgx-helper')
  if (!quick) await installPeers()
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

    const rows = METRICS.map((metric) =>
      row(metric, unitOf(metric), kith[metric], hybrid[metric], 'hybrid encryption'),
    )
    rows.push(
      row('metadata-and-keys', 'bytes', withUserKeys(largest, kith), hybrid.metadata, 'hybrid encryption'),
    )
    return { name: 'group', rows, details }
  } finally {
    await helper.stop()
  }
}

/** Each member is also sent a user key, once. Hybrid encryption sends nothing beyond its metadata. */
function withUserKeys(size: number, { metadata }: Costs): number {
  return metadata + size * SEALED_USER_KEY_BYTES
}

function headline(size: number, kith: KithCosts, hybrid: Costs): Detail[] {
  return [
    detail('Members', size, 'members'),
    detail('Partition size', DEFAULT_PARTITION_SIZE, 'members'),
    detail('Remove is faster by', hybrid.remove / kith.remove, 'times'),
    detail('Metadata is smaller by', hybrid.metadata / kith.metadata, 'times'),
    detail('With every user key, metadata is larger by', withUserKeys(size, kith) / hybrid.metadata, 'times'),
    detail('One pairing', kith.pairing, 'ms'),
    detail('Decrypt', kith.decrypt / kith.pairing, 'pairings'),
    detail('First decrypt, checking the powers', kith.firstDecrypt / kith.pairing, 'pairings'),
    detail('Make every user key, once', kith.userKeys, 'ms'),
    detail('A user key, sent once', SEALED_USER_KEY_BYTES, 'bytes'),
    detail('Member list', kith.listBytes, 'bytes'),
    detail("The administrator's sealed state", kith.sealedBytes, 'bytes'),
  ]
}

async function traceDetails(helper: SgxHelper, size: number): Promise<Detail[]> {
  const trace = makeTrace(size)
  const leaves = trace.replaceAll('+', '').length
  const name = `Trace of ${trace.length - leaves} joins and ${leaves} leaves from ${people(size)}`
  const { ms, repartitions } = await replay(helper, size, trace)
  return [
    detail(name, ms, 'ms'),
    detail(`${name}, hybrid`, (await measureHybrid(size, trace)).trace, 'ms'),
    detail('Re-partitionings in the trace', repartitions, 'times'),
  ]
}

function listed(name: string, costs: Costs | KithCosts): Detail[] {
  const details = METRICS.map((metric) => detail(`${name}: ${metric}`, costs[metric], unitOf(metric)))
  if (!('pairing' in costs)) return details
  return [...details, detail(`${name}: decrypt`, costs.decrypt / costs.pairing, 'pairings')]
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
