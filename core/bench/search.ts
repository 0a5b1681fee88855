/** Private search beside a plain one: four real nodes in one process, over Noise and Yamux on the simulated link. */
import { utf8 } from '../base/bytes.ts'
import type { Settings } from '../roles/archive/settings.ts'
import { BATCH, PUT } from '../roles/archive/wire.ts'
import { World, type Member } from '../sim/world.ts'
import { cpuMs, msOf } from './measure.ts'
import { detail, row, type BenchOptions, type Detail, type Report } from './report.ts'
import { addressOf, PlainSearch } from './search-plain.ts'
import { inventQueries, inventTexts } from './search-texts.ts'

const DELAY_MS = 20
const BASELINE = 'SQLite FTS5'
const SWITCHES: Record<string, Partial<Settings>> = {
  'hashes for each document': { hashes: 'each' },
  'no router': { router: false },
  'private retrieval': { privateRetrieval: true },
}

type Cast = Record<'index' | 'router' | 'owner' | 'client', Member>
type Ask = (query: string) => Promise<unknown[]>

/** The mean time of each way to ask. They take turns, so that a busy moment costs them alike. */
async function race(ways: Ask[], queries: string[]): Promise<number[]> {
  const totals = ways.map(() => 0)
  for (const query of queries) {
    for (const [at, ask] of ways.entries()) totals[at] = (totals[at] ?? 0) + (await msOf(() => ask(query)))
  }
  return totals.map((total) => total / queries.length)
}

async function build(
  { index, router, owner, client }: Cast,
  name: string,
  data: Uint8Array,
  switches: Partial<Settings>,
): Promise<{ ms: number; filterMB: number; storedMB: number; cached: number; ask: Ask }> {
  const { host } = index.node.roles
  const [puts, before] = [[] as Uint8Array[], host.quota.used]
  let cached = 0
  const stops = [
    host.received.on(({ name, input }) => name === PUT.name && puts.push(input)),
    owner.subscribe((event) => event.type === 'indexing' && (cached = 1 - event.encrypted / event.asked)),
  ]
  const helpers = {
    index: addressOf(index),
    router: switches.router === false ? undefined : addressOf(router),
  }
  const plan = {
    name,
    to: 'friends',
    ...helpers,
    switches,
    header: true,
    files: [{ name: 'texts.csv', data }],
  }
  const ms = await msOf(() => owner.call('archives.create', plan))
  for (const stop of stops) stop()
  await client.call('archives.list', { pull: true })
  const shelves = puts.flatMap((input) => BATCH.decode(PUT.input.decode(input).batch).shelves)
  return {
    ms,
    filterMB: shelves.reduce((sum, { bits }) => sum + bits.length, 0) / 1e6,
    storedMB: (host.quota.used - before) / 1e6,
    cached,
    ask: (query) => client.call('archives.search', { archive: name, query }),
  }
}

async function measure(
  world: World,
  texts: string[],
  count: number,
  progress: BenchOptions['progress'],
): Promise<Omit<Report, 'name'>> {
  const [index, router] = [await world.holder(), await world.holder()]
  const cast = {
    index,
    router,
    owner: await world.person('Owner'),
    client: await world.person('Client', { mode: 'command' }),
  }
  await world.befriend(cast.owner, cast.client)
  const size = texts.length.toLocaleString('en')
  const details: Detail[] = []
  const note = (label: string, value: number, unit: string): number =>
    details.push(detail(`${size}: ${label}`, value, unit))
  const delayed = async (ways: Ask[], queries: string[]): Promise<number[]> => {
    world.link.options.delay = DELAY_MS
    return race(ways, queries).finally(() => (world.link.options.delay = 0))
  }

  progress(`${size} documents: building and searching`)
  const { queries, commonest } = inventQueries(texts, 2 * count)
  const [first, second] = [queries.slice(0, count), queries.slice(count)]
  const file = utf8(['text', ...texts.map((text) => `"${text.replaceAll('"', '""')}"`)].join('\n'))
  const plain = new PlainSearch(index)
  const start = cpuMs()
  const plainMs = await msOf(() => plain.build(cast.owner, file))
  const between = cpuMs()
  const kith = await build(cast, 'standard', file, {})
  note('build, processor time', cpuMs() - between, 'ms')
  note('build, processor time, FTS5', between - start, 'ms')
  const ways = [kith.ask, (query: string) => plain.query(cast.client, query)]
  const matches = [0, 0]
  for (const query of queries)
    for (const [at, ask] of ways.entries()) matches[at] = (matches[at] ?? 0) + (await ask(query)).length
  const [slow = 0, plainSlow = 0] = await delayed(ways, queries)
  const [fast = 0, plainFast = 0] = await race(ways, queries)
  const [wide = 0, plainWide = 0] = await delayed(ways, [commonest, commonest])
  const rows = [
    row('build', 'ms', kith.ms, plainMs, BASELINE),
    row('query', 'ms', slow, plainSlow, `${BASELINE}, asked directly, ${DELAY_MS} ms a link`),
    row('index', 'MB', kith.filterMB, plain.indexBytes / 1e6, `${BASELINE}, without texts`),
  ]
  plain.close()
  note('query, no delay', fast, 'ms')
  note('query, no delay, against FTS5', fast / plainFast, '×')
  note('query for the commonest word, against FTS5', wide / plainWide, '×')
  note('matches for each query', (matches[0] ?? 0) / queries.length, 'documents')
  note('matches for each query in FTS5', (matches[1] ?? 0) / queries.length, 'documents')
  note("FTS5's build, inside SQLite alone", plain.insertMs, 'ms')
  note('stored, with the sealed texts', kith.storedMB, 'MB')
  note('words found in the cache', 100 * kith.cached, '%')

  for (const [name, switches] of Object.entries(SWITCHES)) {
    progress(`${size} documents: ${name}`)
    const other = await build(cast, name, file, switches)
    await other.ask(`${commonest}x`)
    note(`${name}: build`, other.ms, 'ms')
    note(`${name}: stored`, other.storedMB, 'MB')
    // New queries each time, because a client keeps the keys of private retrieval.
    note(`${name}: query`, (await delayed([other.ask], first))[0] ?? 0, 'ms')
    note(`${name}: query, no delay`, (await race([other.ask], second))[0] ?? 0, 'ms')
  }
  return { rows, details }
}

/** `texts` replaces the invented ones. */
export async function benchSearch({
  quick,
  progress,
  texts,
}: BenchOptions & { texts?: string[] }): Promise<Report> {
  const report: Report = { name: 'search', rows: [], details: [] }
  for (const size of quick ? [5000] : [50_000, 5000]) {
    const world = new World({ realistic: true })
    const chosen = texts?.slice(0, size) ?? inventTexts(size)
    const { rows, details } = await measure(world, chosen, quick ? 12 : 24, progress).finally(() =>
      world.stop(),
    )
    if (report.rows.length === 0) report.rows = rows
    else {
      for (const { metric, unit, kith, baseline } of rows) {
        const label = `${size.toLocaleString('en')}: ${metric}`
        report.details.push(detail(label, kith, unit), detail(`${label}, FTS5`, baseline, unit))
      }
    }
    report.details.push(...details)
  }
  return report
}
