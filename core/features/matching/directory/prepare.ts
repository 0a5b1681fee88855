/** Lines 1 to 6 of Algorithm 1, and the counting for the rest. It blocks for seconds, so it runs on a thread. */
import { randomFillSync } from 'node:crypto'
import { asBuffer } from '../../../base/bytes.ts'
import { getOrCreate } from '../../../base/collections.ts'
import { shuffled } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { readTable } from '../../../base/files/table.ts'
import { decodeText, encodingWarning } from '../../../base/files/text.ts'
import { LIMITS } from '../../../base/limits.ts'
import { checkLength, nameKey } from '../../../base/text.ts'
import {
  elementsOf,
  ROW_KEY_BYTES,
  ROW_OVERHEAD,
  sealRow,
  sharedBytes,
  sharedWords,
} from '../../../roles/directory/lookup-table.ts'
import type { Skipped } from '../views.ts'
import { placeOf } from './clauses.ts'
import { FOLDING, keysOf, type Key } from './spelling.ts'

export const ELEMENT_BYTES = 32
/** Rows are padded so that the server does not learn the longest row's exact length. */
const ROW_STEP = 32

export interface Source {
  directory: string
  file: Uint8Array
  encoding?: string | undefined
  /** By their columns' names. */
  combinations: string[][]
}

/** One column or combination: its distinct values, how many rows hold each, and those rows value by value. A row is under each of its spellings. */
export interface Index {
  elements: Uint8Array
  counts: Uint32Array
  rows: Uint32Array
  /** How many values differ in the most forgiving spelling. */
  variety: number
}

export interface Prepared {
  columns: string[]
  combinations: number[][]
  folding: number | undefined
  ranking: number[]
  records: number
  rowBytes: number
  sealedRows: Uint8Array
  rowKeys: Uint8Array
  indexes: Index[]
  skipped: Skipped[]
  warnings: string[]
}

function checkAmount(amount: number, most: number, what: string): void {
  if (amount <= most) return
  const [has, limit] = [amount, most].map((n) => n.toLocaleString('en'))
  throw new KithError(
    'too-large',
    `The table has ${has} ${what}, and the limit is ${limit}. Make it smaller.`,
  )
}

/** A query must be able to tell columns apart, so a repeated name gets a number. */
function distinctNames(columns: string[]): string[] {
  const taken = new Set<string>()
  return columns.map((column) => {
    let name = checkLength(column, LIMITS.name, "A column's name")
    for (let copy = 2; taken.has(nameKey(name)); copy++) name = `${column} ${copy}`
    taken.add(nameKey(name))
    return name
  })
}

function indexOf(
  directory: string,
  columns: string[],
  table: string[][],
  places: number[],
  keys: Key[],
): Index {
  const groups = new Map<string, number[]>()
  const different = new Set<string | undefined>()
  // Most cells repeat, so each spelling goes through the keys once.
  const bySpelling = new Map<string, number[][]>()
  const [only] = places.length === 1 ? places : []
  let entries = 0
  table.forEach((cells, row) => {
    // No cell has a zero in it, and no key has a line break.
    const spelling = only === undefined ? places.map((at) => cells[at]).join('\0') : (cells[only] ?? '')
    let lists = bySpelling.get(spelling)
    if (!lists) {
      const filed = keys.map((key) => spelling.split('\0').map(key).join('\n'))
      different.add(filed[0])
      lists = [...new Set(filed)].map((values) => getOrCreate(groups, values, () => []))
      bySpelling.set(spelling, lists)
    }
    for (const rows of lists) rows.push(row)
    entries += lists.length
  })
  const index = {
    elements: sharedBytes(groups.size * ELEMENT_BYTES),
    counts: sharedWords(groups.size),
    rows: sharedWords(entries),
    variety: different.size,
  }
  const elementOf = elementsOf(
    directory,
    places.map((at) => columns[at] ?? ''),
  )
  let [group, filled] = [0, 0]
  for (const [values, rows] of groups) {
    index.elements.set(elementOf(values.split('\n')), group * ELEMENT_BYTES)
    index.counts[group++] = rows.length
    // Each value's rows are shuffled separately. Otherwise a row's place in one result would show its place in others.
    index.rows.set(shuffled(rows), filled)
    filled += rows.length
  }
  return index
}

/** A table that is within the limit only without its second spellings is built without them. */
function indexAll(
  directory: string,
  columns: string[],
  table: string[][],
  askable: number[][],
): Pick<Prepared, 'indexes' | 'folding' | 'ranking'> {
  const build = (folding?: number): Index[] =>
    askable.map((places) => indexOf(directory, columns, table, places, keysOf({ folding })))
  const folded = build(FOLDING)
  const fits = folded.reduce((sum, { rows }) => sum + rows.length, 0) <= LIMITS.directoryEntries
  const indexes = fits ? folded : build()
  // A combination goes before a part of it that is as varied, so that a declared one is always a single look-up.
  const ranking = indexes
    .map(({ variety }, at) => ({ variety, at, size: askable[at]?.length ?? 0 }))
    .sort((a, b) => b.variety - a.variety || b.size - a.size)
    .map(({ at }) => at)
  return { indexes, ranking, folding: fits ? FOLDING : undefined }
}

export function prepareTable({ directory, file, encoding, combinations: declared }: Source): Prepared {
  const decoded = decodeText(file, encoding)
  const read = readTable(decoded.text)
  const columns = distinctNames(read.columns)
  const combinations = declared.map((names) =>
    [...new Set(names.map((name) => placeOf(columns, name)))].sort((a, b) => a - b),
  )
  if (combinations.some(({ length }) => length < 2))
    throw new KithError('usage', 'A combination needs at least two different columns, such as city,year.')
  const askable = [
    ...new Map(
      [...columns.map((_, at) => [at]), ...combinations].map((places) => [places.join(), places]),
    ).values(),
  ]

  const skipped = read.skipped.map(({ line, reason }) => ({ item: `line ${line}`, reason }))
  let longest = 0
  const table = shuffled(
    read.rows.flatMap(({ line, cells }) => {
      const bytes = Buffer.byteLength(JSON.stringify(cells))
      if (bytes > LIMITS.directoryRowBytes) {
        skipped.push({
          item: `line ${line}`,
          reason: `It is longer than ${LIMITS.directoryRowBytes / 1024} KiB.`,
        })
        return []
      }
      longest = Math.max(longest, bytes)
      return [cells]
    }),
  )
  if (table.length === 0)
    throw new KithError('file', `It has no usable row under its header. ${skipped[0]?.reason ?? 'Add some.'}`)
  const padded = Buffer.alloc(Math.ceil(longest / ROW_STEP) * ROW_STEP)
  const rowBytes = padded.length + ROW_OVERHEAD
  checkAmount(table.length, LIMITS.directoryRows, 'rows')
  checkAmount(table.length * askable.length, LIMITS.directoryEntries, 'cells, with its combinations')
  checkAmount(table.length * rowBytes, LIMITS.directoryBytes, 'bytes once every row is padded to the longest')

  const [rowKeys, sealedRows] = [
    sharedBytes(table.length * ROW_KEY_BYTES),
    sharedBytes(table.length * rowBytes),
  ]
  randomFillSync(asBuffer(rowKeys))
  table.forEach((cells, row) => {
    // JSON may end in any number of spaces.
    padded.fill(' ').write(JSON.stringify(cells))
    sealedRows.set(
      sealRow(rowKeys.subarray(row * ROW_KEY_BYTES, (row + 1) * ROW_KEY_BYTES), padded),
      row * rowBytes,
    )
  })
  const renamed = columns
    .filter((name, at) => name !== read.columns[at])
    .map((name) => `A repeated column is now called "${name}".`)
  const indexed = indexAll(directory, columns, table, askable)
  const unfolded = indexed.folding
    ? []
    : 'The table is so large that accents and phone numbers must be typed as it has them.'
  return {
    columns,
    combinations: askable.slice(columns.length),
    records: table.length,
    rowBytes,
    sealedRows,
    rowKeys,
    ...indexed,
    skipped,
    warnings: [encodingWarning(decoded) ?? [], read.warnings, renamed, unfolded].flat(),
  }
}
