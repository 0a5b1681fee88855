/** A directory on real nodes, beside the same table in plain SQLite behind the same links. */
import { z } from 'zod'
import { concat, utf8 } from '../base/bytes.ts'
import { bytesUpTo } from '../base/codec.ts'
import { batches } from '../base/collections.ts'
import { LIMITS } from '../base/limits.ts'
import { rowMaker } from '../features/matching/directory/reader.ts'
import { procedure } from '../roles/procedure.ts'
import { World } from '../sim/world.ts'
import { Store } from '../store/store.ts'
import { cpuMs, median } from './measure.ts'
import { detail, type BenchOptions, type Detail, type Row } from './report.ts'

const [COLUMNS, MATCHES, DELAY_MS] = [45, 1000, 20]
const [WARM_UPS, RUNS] = [5, 15]
/** How many values the columns after the first two have, in turn. */
const SPREADS = [2, 12, 50, 365, 2000]
const NAMES = Array.from({ length: COLUMNS }, (_, column) => `c${column}`)

const SELECT = procedure('person', 'plain-select', z.string(), bytesUpTo(LIMITS.roleMessageBytes))

/** The first column is unique, and each value of the second is in 1,000 rows. */
function cellsOf(row: number, rows: number): string[] {
  return NAMES.map((_, column) => {
    if (column < 2) return column === 0 ? `member-${row}` : `g${row % (rows / MATCHES)}`
    const mixed =
      (Math.imul(row + 1, 0x9e3779b1 + 2 * column) >>> 8) % (SPREADS[column % SPREADS.length] ?? 1)
    return `value${mixed}`
  })
}

function csvOf(rows: number): Uint8Array {
  const pieces = batches(Array(rows).keys(), MATCHES).map((some) =>
    utf8(some.map((row) => `${cellsOf(row, rows).join()}\n`).join('')),
  )
  return concat(utf8(`${NAMES.join()}\n`), ...pieces)
}

function plainTable(rows: number): Store {
  const store = new Store({
    path: null,
    migrations: [`CREATE TABLE plain (${NAMES.join()}); CREATE INDEX by_c1 ON plain (c1)`],
  })
  const insert = `INSERT INTO plain VALUES (${NAMES.map(() => '?').join()})`
  store.transaction(() => {
    for (let row = 0; row < rows; row++) store.run(insert, ...cellsOf(row, rows))
  })
  return store
}

export async function measureDirectory(
  rows: number,
  progress: BenchOptions['progress'],
): Promise<{ row: Row; details: Detail[] }> {
  const world = new World({ realistic: true })
  try {
    const server = await world.holder()
    const [owner, member] = [await world.person('Owner'), await world.person('Member')]
    await world.befriend(owner, member)
    const [address = ''] = server.node.status().addresses
    let shown = ''
    owner.subscribe((event) => {
      if (event.type !== 'directory') return
      const step = `Directory: ${event.phase} ${event.percent - (event.percent % 25)}%`
      if (step !== shown) progress((shown = step))
    })
    const file = csvOf(rows)
    const [start, before] = [performance.now(), cpuMs()]
    const { id } = await owner.call('directories.create', { name: 'Bench', file, box: address })
    const [seconds, cpu] = [(performance.now() - start) / 1000, cpuMs() - before]
    const details = [
      detail(`directory: building ${rows} rows of ${COLUMNS} columns`, seconds, 's'),
      detail('directory: cores busy while building', cpu / 1000 / seconds),
      detail('directory: peak memory, with all three nodes', process.resourceUsage().maxRSS / 1024, 'MiB'),
      detail('directory: size in the box', server.node.roles.host.quota.used / 2 ** 20, 'MiB'),
    ]

    const plain = plainTable(rows)
    // SQLite writes the JSON itself, which is quicker than making an object of each row first.
    const select = `SELECT json_group_array(json_array(${NAMES.join()})) FROM plain WHERE c1 = ?`
    server.node.roles.host.handle(SELECT, (value) => utf8(plain.column<string>(select, value).join()))
    const ways = {
      kith: (value: string): Promise<unknown[]> =>
        member.call('directories.query', { directory: id, query: `c1=${value}` }),
      async baseline(value: string): Promise<unknown[]> {
        const { line } = member.node.roles
        const found = JSON.parse(
          Buffer.from(await line.call(address, SELECT, value)).toString(),
        ) as string[][]
        return found.map(rowMaker(NAMES))
      },
    }
    await member.call('directories.list', { pull: true })
    world.link.options.delay = DELAY_MS
    const times = { kith: [] as number[], baseline: [] as number[] }
    for (let run = 0; run < WARM_UPS + RUNS; run++) {
      for (const way of ['kith', 'baseline'] as const) {
        const began = performance.now()
        const { length } = await ways[way](`g${run % (rows / MATCHES)}`)
        if (run >= WARM_UPS) times[way].push(performance.now() - began)
        if (length !== MATCHES) throw new Error(`A query found ${length} rows, and not ${MATCHES}`)
      }
    }
    plain.close()
    const [kith, baseline] = [median(times.kith), median(times.baseline)]
    const baselineName = 'plain SQLite in memory, in one round trip'
    return { row: { metric: 'directory', unit: 'ms', kith, baseline, baselineName }, details }
  } finally {
    await world.stop()
  }
}
