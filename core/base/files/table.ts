/** CSV as spreadsheets and people save it: any usual separator, title lines above the header, empty rows. */
import { CsvError, parse } from 'csv-parse/sync'
import { KithError } from '../errors.ts'
import { LIMITS } from '../limits.ts'

export interface TableRow {
  /** Where the row ends in the file, from 1. */
  line: number
  /** Trimmed, and one for each column. */
  cells: string[]
}

export interface Table {
  /** Trimmed and never empty: a column with no name is called by its number. Names may repeat. */
  columns: string[]
  rows: TableRow[]
  /** Rows that could not be matched to the columns. */
  skipped: { line: number; reason: string }[]
  separator: string
  /** What to tell the person when rows above the header were taken for a title. */
  warnings: string[]
}

const SEPARATORS = [',', ';', '\t', '|']
const SAMPLE_ROWS = 200
const SHARED_CELLS = 100_000

const filled = ({ cells }: TableRow): number => cells.filter(Boolean).length
/** Spreadsheets pad short rows with separators, so only cells up to the last filled one count. */
const extent = ({ cells }: TableRow): number => cells.findLastIndex(Boolean) + 1

function split(text: string, delimiter: string, to = -1): TableRow[] {
  const record_delimiter = text.includes('\r') ? ['\r\n', '\n', '\r'] : '\n'
  const options = {
    delimiter,
    to,
    record_delimiter,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
  }
  const rows: TableRow[] = []
  const seen = new Map<string, string>()
  // Equal cells share one string, which is most of a large table's memory.
  const shared = (cell: string): string => {
    const known = seen.get(cell)
    if (known === undefined && seen.size < SHARED_CELLS) seen.set(cell, cell)
    return known ?? cell
  }
  // Counted here, because the parser takes twice as long when it is asked for line numbers.
  let line = 0
  parse(text, {
    ...options,
    on_record(record) {
      line += record.join('').split('\n').length
      const cells = record.map((cell) => shared(cell.trim()))
      if (cells.some(Boolean)) rows.push({ line, cells })
      return null
    },
  })
  return rows
}

/** The commonest value, and how often it comes. Of equals, the larger. */
function commonest(values: number[]): { value: number; times: number } {
  const tallies = [...Map.groupBy(values, (value) => value)].map(([value, all]) => ({
    value,
    times: all.length,
  }))
  return tallies.sort((a, b) => b.times - a.times || b.value - a.value)[0] ?? { value: 0, times: 0 }
}

/** The one that cuts most rows into the same number of cells. */
function findSeparator(text: string): string {
  const scores = SEPARATORS.map((separator) => {
    try {
      const widths = split(text, separator, SAMPLE_ROWS).map(({ cells }) => cells.length)
      const { value, times } = commonest(widths.filter((width) => width > 1))
      return { separator, times, value }
    } catch {
      return { separator, times: 0, value: 0 }
    }
  })
  return scores.sort((a, b) => b.times - a.times || b.value - a.value)[0]?.separator ?? ','
}

/** A title or a note fills few cells. The header is the first row that is as wide as the data. */
function findHeader(rows: TableRow[]): number {
  const sample = rows.slice(0, SAMPLE_ROWS)
  const usual = commonest(sample.map(extent).filter((each) => each > 1))
  const width = commonest(sample.map(({ cells }) => cells.length)).value
  if (width === 1 && usual.times < 2) return 0
  const widest = Math.max(...sample.filter(({ cells }) => cells.length === width).map(extent))
  return Math.max(
    0,
    sample.findIndex((row) => extent(row) >= usual.value && filled(row) > widest / 2),
  )
}

function splitOrExplain(text: string, separator: string): TableRow[] {
  try {
    return split(text, separator)
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause
    const problem =
      cause.code === 'CSV_QUOTE_NOT_CLOSED'
        ? 'is never closed'
        : `is out of place on line ${Number(cause.lines)}`
    throw new KithError('file', `A quotation mark ${problem}. Save the file again as CSV.`, { cause })
  }
}

/** `pasted` comes from `decodeText`. Without `header`, columns go by number. Fails with `file` if there is no table. */
export function readTable(pasted: string, options = { header: true }): Table {
  // A table copied out of Markdown comes between fences.
  const text = /^\s*```/.test(pasted) ? pasted.replace(/^ *```\w* *$/gm, '') : pasted
  // Excel's own way to name the separator. Its line stays, empty, so that line numbers hold.
  const declared = /^"?sep=(.)"?[^\S\n]*(?=\n)/i.exec(text)
  const body = text.slice(declared?.[0].length ?? 0)
  const separator = declared?.[1] ?? findSeparator(body)
  const all = splitOrExplain(body, separator)
  const titles = findHeader(all)
  const [header, ...data] = all.slice(titles)
  if (!header) throw new KithError('file', 'It has no rows. Choose a file with a header and rows under it.')
  if (!options.header) data.unshift(header)
  const width = data.reduce(
    (most, row) => (row.cells.length === header.cells.length ? Math.max(most, extent(row)) : most),
    extent(header),
  )
  if (width > LIMITS.tableColumns) {
    throw new KithError(
      'too-large',
      `It has ${width} columns, and the limit is ${LIMITS.tableColumns}. Remove some.`,
    )
  }
  const columns = header.cells
    .slice(0, width)
    .map((name, at) => (options.header && name.replace(/\s+/g, ' ')) || `column ${at + 1}`)
  const warnings =
    titles > 0 ? [`The table starts on line ${header.line}. What is above it was left out.`] : []
  const table: Table = { columns, rows: [], skipped: [], separator, warnings }
  const repeatsHeader = ({ cells }: TableRow): boolean =>
    width > 1 && columns.every((name, at) => name === cells[at])
  for (const row of data) {
    if (extent(row) > width) {
      const reason = `It has ${extent(row)} cells, and the header has ${width}. Put quotes around a cell that holds the separator.`
      table.skipped.push({ line: row.line, reason })
    } else if (!repeatsHeader(row)) {
      if (row.cells.length !== width) row.cells = columns.map((_, at) => row.cells[at] ?? '')
      table.rows.push(row)
    }
  }
  return table
}
