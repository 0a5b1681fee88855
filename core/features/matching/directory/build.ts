/** Algorithm 1: from a file to an encrypted table in the server. */
import { randomFillSync } from 'node:crypto'
import pLimit from 'p-limit'
import type { Pool } from '../../../../wasm/pool.ts'
import { asBuffer } from '../../../base/bytes.ts'
import { batches } from '../../../base/collections.ts'
import { LIMITS } from '../../../base/limits.ts'
import { ENTRY_BYTES, sharedBytes } from '../../../roles/directory/lookup-table.ts'
import { OPEN, PARTS_PER_PUT, PUT } from '../../../roles/directory/server.ts'
import type { Line } from '../../../roles/line.ts'
import type { Parts, Protocol } from '../toolkit/protocol.ts'
import { compute } from '../workers.ts'
import { ELEMENT_BYTES, type Prepared } from './prepare.ts'

const VALUES_PER_JOB = 512
/** The most entries in an average bucket, so that several buckets fit in one page of the server's database. */
const BUCKET_ENTRIES = 24
const PUTS_AT_ONCE = 4

export type Progress = (phase: 'reading' | 'encrypting' | 'sending', done: number, total: number) => void

/** Algorithm 1, lines 7 to 15. A token is computed once for each distinct value, and not for each cell. */
export async function encryptEntries(
  pool: Pool,
  table: Prepared,
  protocol: Protocol,
  secret: Parts,
  progress: Progress,
): Promise<Uint8Array> {
  const { indexes, records, rowKeys } = table
  const real = indexes.reduce((sum, { rows }) => sum + rows.length, 0)
  // Random entries fill the table up to whole columns, so that the box cannot count the cells with two spellings.
  const entries = sharedBytes(Math.ceil(real / records) * records * ENTRY_BYTES)
  randomFillSync(asBuffer(entries).subarray(real * ENTRY_BYTES))
  const total = indexes.reduce((sum, { counts }) => sum + counts.length, 0)
  const inTurn = pLimit(2 * pool.threads)
  let [written, done] = [0, 0]
  const jobs = indexes.flatMap((index) => {
    let taken = 0
    return Array.from({ length: Math.ceil(index.counts.length / VALUES_PER_JOB) }, (_, job) => {
      const first = job * VALUES_PER_JOB
      const counts = index.counts.subarray(first, first + VALUES_PER_JOB)
      const size = counts.reduce((sum, count) => sum + count, 0)
      const rows = index.rows.subarray(taken, (taken += size))
      const out = entries.subarray(written, (written += size * ENTRY_BYTES))
      return inTurn(async () => {
        const elements = Array.from(counts, (_, at) =>
          index.elements.slice((first + at) * ELEMENT_BYTES, (first + at + 1) * ELEMENT_BYTES),
        )
        await compute(
          pool,
          'writeEntries',
          out,
          rowKeys,
          rows,
          counts,
          await protocol.serverTokens(secret, elements),
        )
        progress('encrypting', (done += counts.length), total)
      })
    })
  })
  await Promise.all(jobs).finally(() => inTurn.clearQueue())
  return entries
}

/** Algorithm 1, lines 17 to 19: sorts the entries into buckets, and sends them and the rows. */
export async function upload(
  pool: Pool,
  { records, rowBytes, sealedRows }: Prepared,
  entries: Uint8Array,
  { line, server, secret }: { line: Line; server: string; secret: Uint8Array },
  progress: Progress,
): Promise<void> {
  const bits = Math.max(0, Math.ceil(Math.log2(entries.length / ENTRY_BYTES / BUCKET_ENTRIES)))
  const { order, ends } = await compute(pool, 'sortEntries', entries, bits)
  const members = (bucket: number): Uint32Array => order.subarray(ends[bucket - 1] ?? 0, ends[bucket])
  const kinds = {
    rows: {
      count: records,
      size: (): number => rowBytes,
      make: (row: number): Uint8Array => sealedRows.subarray(row * rowBytes, (row + 1) * rowBytes),
    },
    buckets: {
      count: ends.length,
      size: (bucket: number): number => members(bucket).length * ENTRY_BYTES,
      make(bucket: number): Uint8Array {
        const bytes = new Uint8Array(members(bucket).length * ENTRY_BYTES)
        members(bucket).forEach((entry, at) =>
          bytes.set(entries.subarray(entry * ENTRY_BYTES, (entry + 1) * ENTRY_BYTES), at * ENTRY_BYTES),
        )
        return bytes
      },
    },
  }
  const puts = (['rows', 'buckets'] as const).flatMap((of) =>
    batches(Array(kinds[of].count).keys(), PARTS_PER_PUT, LIMITS.batchBytes, kinds[of].size).map(
      (places) => ({ of, places }),
    ),
  )
  await line.call(server, OPEN, { secret, bits })
  const inTurn = pLimit(PUTS_AT_ONCE)
  let done = 0
  await inTurn
    .map(puts, async ({ of, places }) => {
      await line.call(server, PUT, {
        secret,
        of,
        first: places[0] ?? 0,
        parts: places.map((place) => kinds[of].make(place)),
      })
      progress('sending', ++done, puts.length)
    })
    .finally(() => inTurn.clearQueue())
}
