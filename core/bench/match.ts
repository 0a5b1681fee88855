/** Set intersection beside psi.js, the paper's Table 2, and a directory beside plain SQLite. */
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { Pool } from '../../wasm/pool.ts'
import { utf8 } from '../base/bytes.ts'
import { randomBytes } from '../base/crypto.ts'
import { THREADS } from '../base/workers.ts'
import { authorityOf } from '../features/matching/toolkit/dt10-apsi.ts'
import primes from '../features/matching/toolkit/known-primes.json' with { type: 'json' }
import type { Keys, Protocol } from '../features/matching/toolkit/protocol.ts'
import { loadProtocol, PROTOCOLS } from '../features/matching/toolkit/protocols.ts'
import { encryptSet, openerOf } from '../features/matching/toolkit/transfer.ts'
import { installPeers } from './group-peers.ts'
import { measureDirectory } from './match-directory.ts'
import { cpuMs, median } from './measure.ts'
import { detail, type BenchOptions, type Detail, type Report } from './report.ts'

type Costs = Record<'ahead' | 'client' | 'server', number>

/** One run with `v` elements at the client and `w` at the server, of which `shared` are equal. Times are in ms. */
async function runOnce(
  protocol: Protocol,
  authority: Keys | undefined,
  v: number,
  w: number,
  shared: number,
): Promise<Costs> {
  const words = (from: number, length: number): Uint8Array[] =>
    Array.from({ length }, (_, at) => utf8(`element ${from + at}`))
  const asked = words(w - shared, v)
  // Only matches need a real signature. The others get one of the same cost to use.
  const signatures =
    authority &&
    (await protocol.authority?.sign(authority.secret, [...asked.slice(0, shared), utf8('other')]))
  const claims = asked.map((element, at) => ({ element, signature: signatures?.[Math.min(at, shared)] }))
  // As in the paper, each element's data is a 128-bit key.
  const items = words(0, w).map((element) => ({ element, data: randomBytes(16) }))
  const costs = { ahead: 0, client: 0, server: 0 }
  const timed = async <T>(side: keyof Costs, work: () => T | Promise<T>): Promise<T> => {
    const start = performance.now()
    const result = await work()
    costs[side] += performance.now() - start
    return result
  }
  const { secret, params } = await timed('ahead', () => protocol.setup(authority?.params))
  const { state, request } = await timed('client', () => protocol.request(params, claims))
  const set = await timed(protocol.predistributes ? 'ahead' : 'server', () =>
    encryptSet(protocol, secret, items, request),
  )
  const open = await timed(protocol.predistributes ? 'ahead' : 'client', () => openerOf(set))
  const response = await timed('server', () => protocol.respond(secret, request))
  const found = await timed('client', async () =>
    (await protocol.clientTokens(params, claims, state, response)).filter(open),
  )
  if (found.length !== shared)
    throw new Error(`The intersection has ${found.length} elements, and not ${shared}`)
  return costs
}

async function tableTwo(pool: Pool, large: number, progress: BenchOptions['progress']): Promise<Detail[]> {
  const details: Detail[] = []
  for (const name of PROTOCOLS) {
    progress(`Timing ${name}`)
    const protocol = await loadProtocol(name, pool)
    const authority =
      name === 'dt10-apsi'
        ? authorityOf(BigInt(primes.p), BigInt(primes.q))
        : await protocol.authority?.create()
    await runOnce(protocol, authority, 64, 64, 1)
    for (const [v, w] of [
      [1, large],
      [large, 1],
      [1, 1],
    ] as const) {
      // One run of a single element would mostly time the collection of the last run's garbage.
      const runs: Costs[] = []
      while (runs.length < (v === w ? 5 : 1)) runs.push(await runOnce(protocol, authority, v, w, 1))
      for (const side of ['ahead', 'client', 'server'] as const) {
        const value = median(runs.map((costs) => costs[side]))
        details.push({ label: `${name}, v=${v}, w=${w}: ${side}`, value, unit: 'ms' })
      }
    }
  }
  return details
}

async function measureIntersection(
  pool: Pool,
  runs: number,
): Promise<{ kith: number; baseline: number; cpu: number }> {
  const size = 1000
  const script = ['psi.js', String(size), String(runs)]
  const { stdout } = await promisify(execFile)(process.execPath, script, {
    cwd: await installPeers('@openmined/psi.js'),
  })
  const protocol = await loadProtocol('jl10', pool)
  await runOnce(protocol, undefined, size, size, size / 2)
  const [times, before] = [[] as number[], cpuMs()]
  while (times.length < runs) {
    const { ahead, client, server } = await runOnce(protocol, undefined, size, size, size / 2)
    times.push(ahead + client + server)
  }
  return { kith: median(times), baseline: Number(stdout), cpu: (cpuMs() - before) / runs }
}

export async function benchMatch({ quick, progress }: BenchOptions): Promise<Report> {
  // First, so that the peak of memory is its own.
  const directory = await measureDirectory(quick ? 5000 : 100_000, progress)
  const pool = new Pool()
  progress('Intersecting 1,000 by 1,000')
  const { cpu, ...intersect } = await measureIntersection(pool, quick ? 1 : 3)
  const table = await tableTwo(pool, quick ? 100 : 10_000, progress).finally(() => pool.close())
  return {
    name: 'match',
    rows: [
      { metric: 'intersect', unit: 'ms', ...intersect, baselineName: '@openmined/psi.js, on one thread' },
      directory.row,
    ],
    details: [
      detail(`intersect: processor time, over ${THREADS} threads`, cpu, 'ms'),
      ...directory.details,
      ...table,
    ],
  }
}
