/** The counter, which is the paper's database: it adds up values under blinded keys, and knows nothing of who gave them. */
import pLimit from 'p-limit'
import { fromHex, utf8 } from '../../base/bytes.ts'
import { format } from '../../base/codec.ts'
import { batches, getOrCreate } from '../../base/collections.ts'
import { derive } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { spread } from '../../base/workers.ts'
import type { Asker } from '../host.ts'
import type { Hosting } from '../roles.ts'
import { TallyClient } from './client.ts'
import type { PublicKeys } from './keys.ts'
import { Proxy } from './proxy.ts'
import { ringOf } from './ring.ts'
import { select, sizeOf, type Counted } from './rules.ts'
import { closedTally, requireFrom, requireIssuer, seedOf, ServedTallies, type Served } from './served.ts'
import { leadOf, nodesOf, type Rule } from './terms.ts'
import type { Claim, Entry, Outcome, Placed, Row, Standing } from './wire.ts'
import { CHECK, FILE, FINISH, HAND, outcome, OUTCOME, REVEAL, TABLE } from './wire.ts'
import { compute } from './workers.ts'

const STORED = format("tally's outcome", 1, outcome)
const ENTRY_BYTES = 250

type Table = Pick<Outcome, 'rows' | 'omitted'>
type Line = Counted & { row: Uint8Array; unchecked: number }

/** Rows of one size are in the order of their keys, which says nothing of when they came. */
function largest(rows: Row[], omitted = 0): Table {
  const sorted = rows.sort((a, b) => sizeOf(b) - sizeOf(a) || Buffer.compare(a.key, b.key))
  return {
    rows: sorted.slice(0, LIMITS.tallyRows),
    omitted: omitted + Math.max(0, rows.length - LIMITS.tallyRows),
  }
}

function totals(rows: Counted[], domain: number): Table {
  const values = Array.from({ length: domain }, (_, v) =>
    rows.reduce((n, row) => n + (row.values[v] ?? 0), 0),
  )
  return { rows: values.some(Boolean) ? [{ key: new Uint8Array(), values }] : [], omitted: 0 }
}

class Counter {
  readonly #hosting: Hosting
  readonly #tallies: ServedTallies
  readonly #turns = new Map<string, ReturnType<typeof pLimit>>()

  constructor(hosting: Hosting, tallies: ServedTallies) {
    this.#hosting = hosting
    this.#tallies = tallies
    const { host } = hosting.roles
    const from = (tally: string, stage: number, asker: Asker): Served => {
      const served = tallies.get(tally, 'counter')
      requireFrom(stage === -1 ? nodesOf(served.terms, -1) : [leadOf(served.terms, stage)], asker)
      return served
    }
    host.handle(
      HAND.counter,
      ({ tally, items }, asker) => this.#take(from(tally, -2, asker), items),
      ({ items }) => 4 * items.length,
    )
    host.handle(FILE, ({ tally, entries }, asker) => this.#file(from(tally, -1, asker), entries))
    host.handle(TABLE, ({ tally }, asker) => this.#blindedRows(from(tally, -1, asker)))
    host.handle(
      FINISH.counter,
      ({ tally, standing, last = [] }, asker) => {
        const { id } = from(tally, -2, asker)
        return getOrCreate(this.#turns, id, () => pLimit(1))(() =>
          this.#finish(tallies.get(id, 'counter'), standing, last),
        )
      },
      ({ last = [] }) => 4 * last.length,
    )
    host.handle(
      OUTCOME,
      ({ tally, signature = new Uint8Array() }) => {
        const served = tallies.get(tally, 'counter')
        if (served.terms.restricted) requireIssuer(served, signature, utf8('read'))
        return this.#outcome(tally)
      },
      20,
    )
  }

  #outcome(id: string): Outcome {
    const bytes = this.#hosting.store.value<Uint8Array | null>(
      'SELECT outcome FROM tally_served WHERE id = ?',
      id,
    )
    return bytes ? STORED.decode(bytes) : { closed: false, participants: 0, rows: [], omitted: 0 }
  }

  /** The paper's front end: decrypts, and sends each entry to the counter that keeps its row. */
  async #take(served: Served, items: Placed[]): Promise<null> {
    const { id, terms } = served
    const given = items.map(({ item }) => item)
    const opened = await spread(given, (slice) =>
      compute(this.#hosting.pool, 'open', terms, seedOf(served), slice),
    )
    const entries = items.flatMap(({ place }, n): Entry[] => {
      const entry = opened[n]
      return entry ? [{ tag: place, ...entry }] : []
    })
    const counterFor = ringOf(nodesOf(terms, -1))
    const shares = [...Map.groupBy(entries, ({ row }) => counterFor(row))]
    const { line } = this.#hosting.roles
    await Promise.all(shares.map(([node, entries]) => line.call(node, FILE, { tally: id, entries })))
    return null
  }

  /** The table's key drops both a participant's repeats and a batch that is sent again. */
  #file(served: Served, entries: Entry[]): null {
    const { store } = this.#hosting
    if (served.closed) throw closedTally()
    store.durably(() => {
      let bytes = 0
      for (const { row, tag, value, hidden = null } of entries) {
        const sql = 'INSERT OR IGNORE INTO tally_entries VALUES (?, ?, ?, ?, ?, NULL)'
        bytes += store.run(sql, served.id, row, tag, value, hidden) * (ENTRY_BYTES + (hidden?.length ?? 0))
      }
      this.#tallies.charge(served, bytes)
    })
    return null
  }

  #lines({ id, terms }: Served, least: number): Line[] {
    const cells = this.#hosting.store.all<{ name: string; value: number; n: number; unchecked: number }>(
      `SELECT hex(row) AS name, value, count(*) AS n, sum(sound IS NULL) AS unchecked FROM tally_entries
       WHERE tally = ? AND sound IS NOT 0 AND row IN
         (SELECT row FROM tally_entries WHERE tally = ? GROUP BY row HAVING count(*) >= ?)
       GROUP BY row, value`,
      ...[id, id, least],
    )
    return [...Map.groupBy(cells, ({ name }) => name)].map(([name, own]) => ({
      row: fromHex(name),
      values: Array.from(
        { length: terms.domain },
        (_, value) => own.find((cell) => cell.value === value)?.n ?? 0,
      ),
      unchecked: own.reduce((sum, cell) => sum + cell.unchecked, 0),
    }))
  }

  /**
   * A proxy that gave each participant a row of their own could read everyone's value, if it could tell the rows
   * apart. So their names are hashed under our secret, and a ballot publishes nothing but its totals.
   */
  #blindedRows(served: Served): Table {
    const { keys, domain } = served.terms
    if (keys.type === 'released') throw new KithError('refused', 'This tally publishes released keys only.')
    const lines = this.#lines(served, 1)
    if (keys.type === 'value') return totals(lines, domain)
    return largest(
      lines.map(({ row, values }) => ({ key: derive(seedOf(served), 'tally-row', row), values })),
    )
  }

  async #finish(served: Served, standing: Standing, last: Placed[]): Promise<null> {
    if (last.length > 0 && !served.closed) await this.#take(served, last)
    if (served.leads && !served.closed) await this.#publish(served, standing)
    if (!standing.closed) return null
    this.#tallies.retire(served)
    await this.#tallies.pin(served, { type: 'outcome', outcome: this.#outcome(served.id) })
    return null
  }

  async #publish(served: Served, standing: Standing): Promise<void> {
    const { store, roles } = this.#hosting
    const { id, terms } = served
    let table: Table
    if (terms.keys.type === 'released') table = largest(await this.#release(served, terms.keys.rule))
    else {
      const parts = await Promise.all(
        nodesOf(terms, -1).map((node) => roles.line.call(node, TABLE, { tally: id })),
      )
      const [rows, omitted] = [
        parts.flatMap(({ rows }) => rows),
        parts.reduce((n, part) => n + part.omitted, 0),
      ]
      table = terms.keys.type === 'value' ? totals(rows, terms.domain) : largest(rows, omitted)
    }
    const sql = 'UPDATE tally_served SET outcome = ?, closed = ? WHERE id = ?'
    store.durably(() => store.run(sql, STORED.encode({ ...standing, ...table }), Number(standing.closed), id))
  }

  /** A row must meet the rule on entries that have all passed the consistency check, before its key is asked for. */
  async #release(served: Served, rule: Rule): Promise<Row[]> {
    const { store, roles } = this.#hosting
    const { id: tally, terms } = served
    const proxy = leadOf(terms, 0)
    const keys = await new TallyClient(roles.line, terms).keys(this.#hosting.pool)
    let chosen: Line[]
    for (;;) {
      const lines = this.#lines(served, rule.least)
      chosen = select(rule, lines)
      const doubted = chosen.filter(({ unchecked }) => unchecked > 0)
      if (doubted.length === 0) break
      await this.#check(served, keys, doubted)
    }
    const keyOf = (row: Uint8Array): Uint8Array | undefined =>
      store.value<Uint8Array>('SELECT key FROM tally_released WHERE tally = ? AND row = ?', tally, row)
    const sql = 'SELECT row, hidden FROM tally_entries WHERE tally = ? AND row = ? AND sound LIMIT 1'
    const wanted = chosen.flatMap(({ row }) => (keyOf(row) ? [] : store.all<Claim>(sql, tally, row)))
    for (const some of batches(wanted, LIMITS.tallyBatch)) {
      const claims = await spread(some, (slice) => compute(this.#hosting.pool, 'veil', keys, slice))
      const revealed = await roles.line.call(proxy, REVEAL, { tally, claims })
      store.transaction(() =>
        some.forEach(({ row }, n) =>
          store.run('REPLACE INTO tally_released VALUES (?, ?, ?)', tally, row, revealed[n] ?? null),
        ),
      )
    }
    return chosen.flatMap(({ row, values }) => {
      const key = keyOf(row)
      return key ? [{ key, values }] : []
    })
  }

  async #check({ id: tally, terms }: Served, keys: PublicKeys, lines: Line[]): Promise<void> {
    const { store, roles } = this.#hosting
    const sql = 'SELECT row, tag, hidden FROM tally_entries WHERE tally = ? AND row = ? AND sound IS NULL'
    for (const few of batches(lines, Infinity, LIMITS.tallyBatch, ({ unchecked }) => unchecked)) {
      const entries = few.flatMap(({ row }) => store.all<Claim & { tag: Uint8Array }>(sql, tally, row))
      for (const some of batches(entries, LIMITS.tallyBatch)) {
        const claims = await spread(some, (slice) => compute(this.#hosting.pool, 'veil', keys, slice))
        const verdicts = await roles.line.call(leadOf(terms, 0), CHECK, { tally, claims })
        const update = 'UPDATE tally_entries SET sound = ? WHERE tally = ? AND row = ? AND tag = ?'
        store.transaction(() =>
          some.forEach(({ row, tag }, n) => store.run(update, verdicts[n] ? 1 : 0, tally, row, tag)),
        )
      }
    }
  }
}

/** Offers this node as a proxy and as a counter. No tally's terms can name it as both. */
export function hostTallies(hosting: Hosting): void {
  const tallies = new ServedTallies(hosting)
  new Proxy(hosting, tallies)
  new Counter(hosting, tallies)
}
