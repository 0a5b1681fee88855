/**
 * A directory's server holds encrypted tables, and does step 3 of Algorithm 2. It needs no identity.
 * The paper calls it the isolated box, so its role is named `box` in messages.
 */
import { z } from 'zod'
import { asBuffer, concat, toHex } from '../../base/bytes.ts'
import { bytes32, bytesUpTo, count } from '../../base/codec.ts'
import { hash } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { procedure } from '../procedure.ts'
import type { Hosting } from '../roles.ts'
import { bucketOf, findEntries, PROBE_BYTES } from './lookup-table.ts'

const MOST_BITS = 20
/** A table's rows and then its buckets each get a range of this many database keys. */
const SPAN = 2 ** (MOST_BITS + 1)
/** What the database spends on a part or a table, beyond its bytes. */
const [PART_COST, TABLE_COST] = [32, 65_536]
export const PARTS_PER_PUT = 4096
/** How many probes go to the database together. */
const [FIRST_STEP, STEP] = [8, 128]

/** Whoever knows the secret may write. Members know only its hash, by which they read. */
export const editionOf = (secret: Uint8Array): Uint8Array => hash('directory-edition', secret)

export const OPEN = procedure(
  'box',
  'open',
  z.object({ secret: bytes32, bits: count.max(MOST_BITS) }),
  z.null(),
)
export const PUT = procedure(
  'box',
  'put',
  z.object({
    secret: bytes32,
    of: z.enum(['rows', 'buckets']),
    first: count.max(SPAN - PARTS_PER_PUT),
    parts: z.array(bytesUpTo(2 * LIMITS.directoryRowBytes)).max(PARTS_PER_PUT),
  }),
  z.null(),
)
export const DROP = procedure('box', 'drop', z.object({ secret: bytes32 }), z.null(), { frees: true })
/** The reply is each row's encrypted key and then the row, up to the first tag that is not there. */
export const LOOK_UP = procedure(
  'box',
  'look-up',
  z.object({
    edition: bytes32,
    probes: bytesUpTo(LIMITS.directoryPage * PROBE_BYTES).refine(({ length }) => length % PROBE_BYTES === 0),
  }),
  bytesUpTo(LIMITS.directoryPageBytes),
)

interface Table {
  serial: number
  edition: string
  bits: number
  touched: number
}

export function hostDirectories({ roles: { host }, store, tasks, time }: Hosting): void {
  const find = (edition: Uint8Array): Table | undefined =>
    store.get('SELECT * FROM directory_tables WHERE edition = ?', toHex(edition))
  const need = (edition: Uint8Array): Table => {
    const table = find(edition)
    if (table) return table
    throw new KithError(
      'not-found',
      'It does not have that edition of the directory. Ask again, or have the owner update it.',
    )
  }
  const keyOf = ({ serial }: Table, of: 'rows' | 'buckets', place: number): number =>
    (2 * serial + Number(of === 'buckets')) * SPAN + place
  /** In the order of `keys`, and as one buffer, which takes half the time of one for each. */
  const read = (keys: number[]): { bytes: Buffer; parts: number } =>
    store.get(
      `SELECT CAST(coalesce(group_concat(bytes, ''), '') AS BLOB) AS bytes, count(*) AS parts
       FROM json_each(?) AS wanted CROSS JOIN directory_parts AS part ON part.key = wanted.value`,
      JSON.stringify(keys),
    ) as { bytes: Buffer; parts: number }
  /** Each probe's encrypted key and then its row, up to the first tag that is not there. */
  const answer = (table: Table, probes: Buffer): Uint8Array[] => {
    const starts = Array.from({ length: probes.length / PROBE_BYTES }, (_, index) => index * PROBE_BYTES)
    const buckets = read(starts.map((at) => keyOf(table, 'buckets', bucketOf(probes, at, table.bits))))
    const hits = findEntries(buckets.bytes, probes)
    const rows = read(hits.flatMap(({ place }) => (place < SPAN ? keyOf(table, 'rows', place) : [])))
    if (rows.parts !== hits.length) throw new KithError('malformed', 'A tag leads to no row.')
    const size = rows.bytes.length / hits.length
    return hits.flatMap(({ key }, index) => [key, rows.bytes.subarray(index * size, (index + 1) * size)])
  }
  const drop = (table: Table): void =>
    store.transaction(() => {
      store.run(
        'DELETE FROM directory_parts WHERE key >= ? AND key < ?',
        keyOf(table, 'rows', 0),
        keyOf(table, 'buckets', SPAN),
      )
      store.run('DELETE FROM directory_tables WHERE serial = ?', table.serial)
      host.quota.release(`directory/${table.edition}`)
    })

  host.handle(OPEN, ({ secret, bits }, { range }) =>
    store.transaction(() => {
      const edition = toHex(editionOf(secret))
      if (
        store.run(
          'INSERT OR IGNORE INTO directory_tables VALUES (NULL, ?, ?, ?)',
          edition,
          bits,
          time.steady(),
        )
      )
        host.quota.charge(`directory/${edition}`, range, TABLE_COST)
      return null
    }),
  )
  host.handle(
    PUT,
    ({ secret, of, first, parts }, { range }) =>
      store.transaction(() => {
        const table = need(editionOf(secret))
        const sql = 'INSERT OR IGNORE INTO directory_parts VALUES (?, ?)'
        const added = parts.filter((bytes, at) => store.run(sql, keyOf(table, of, first + at), bytes))
        const bytes = added.reduce((sum, { length }) => sum + length + PART_COST, 0)
        host.quota.charge(`directory/${table.edition}`, range, bytes)
        return null
      }),
    ({ parts }) => Math.ceil(parts.length / 16),
  )
  host.handle(DROP, ({ secret }) => {
    const table = find(editionOf(secret))
    if (table) drop(table)
    return null
  })
  host.handle(
    LOOK_UP,
    ({ edition, probes: bytes }) =>
      store.transaction(() => {
        const [table, probes, found] = [need(edition), asBuffer(bytes), [] as Uint8Array[]]
        store.mapFile()
        if (time.steady() - table.touched > DAY)
          store.run('UPDATE directory_tables SET touched = ? WHERE serial = ?', time.steady(), table.serial)
        // Most requests end early, so the first step is short.
        for (let [at, size, step] = [0, 0, FIRST_STEP]; at < probes.length; step = STEP) {
          const pieces = answer(table, probes.subarray(at, (at += step * PROBE_BYTES)))
          size = pieces.reduce((sum, { length }) => sum + length, size)
          if (size > LIMITS.directoryPageBytes)
            throw new KithError('too-large', 'That is too many rows at once.')
          found.push(...pieces)
          if (pieces.length < 2 * step) break
        }
        return concat(...found)
      }),
    ({ probes }) => Math.ceil(probes.length / PROBE_BYTES / 4),
  )

  const sweep = (): void =>
    store
      .all<Table>('SELECT * FROM directory_tables WHERE touched < ?', time.steady() - LIMITS.recordLifetimeMs)
      .forEach(drop)
  tasks.daily('dropping unused directories', sweep)
}
