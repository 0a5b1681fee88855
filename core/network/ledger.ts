import { batches } from '../base/collections.ts'
import { Emitter } from '../base/events.ts'
import { DAY, LIMITS } from '../base/limits.ts'
import { coalesced } from '../base/tasks.ts'
import type { Store } from '../store/store.ts'
import { bestRoute, isInReach, type Holders, type Peer } from './holders.ts'
import type { Address } from './record.ts'
import { offer, promisesWanted, secure, spread, type Offered, type Source } from './spread.ts'
import type { SteadyClock } from './steady-clock.ts'
import { GRACE_MS } from './writing.ts'

/**
 * What needs a record: every post, one long text, the entries of one channel, or one attachment. Holders are never
 * shown whose a channel's records are.
 */
export type Part = 'wall' | 'text' | 'channel' | 'file'

const CHECKED_EVERY_MS = DAY
/** A record with so many holders can wait for the weekly check. */
const PLENTY = LIMITS.holders / 2
/** A holder that has not confirmed a record for this long is no longer counted on. */
const TRUSTED_MS = 30 * DAY

/** Beyond so much, files are sent in the background. Blocks as small as previews still go first. */
const BULK_BYTES = 32 * 2 ** 20
const SMALL_BYTES = 17 * 2 ** 10

interface Row {
  address: Address
  tag: string
  part: Part
  size: number
  holders: string
  count: number | null
  checked: number
}

/** Words that are still waiting must keep to their stage, and so are left to the next flush. */
const ROWS = `SELECT address, tag, part, size, holders, count, checked FROM ledger JOIN copies USING (address)
              WHERE stage IS NULL`

/** The owner's books: which holders have promised to keep each of its records. It checks on them, and repairs. */
export class Ledger {
  /** A record has come to be stored, or has ceased to be. */
  readonly changed = new Emitter<void>()
  /** Asks after the records that have gone unchecked for a day and have few holders, and seeks more holders for those with too few. */
  readonly audit = coalesced(async () => {
    await this.check(this.#time.steady() - CHECKED_EVERY_MS, PLENTY)
    await this.bulk
    await this.#mend(this.#short(promisesWanted(this.#holders)))
  })
  /** Seeks holders for the records that no other node has, new files first. */
  readonly send = coalesced(async () => {
    const rows = this.#short(1)
    const [small, large] = [
      rows.filter(({ size }) => size <= SMALL_BYTES),
      rows.filter(({ size }) => size > SMALL_BYTES),
    ]
    if (large.reduce((sum, { size }) => sum + size, 0) <= BULK_BYTES) return this.#mend(rows)
    await this.#mend(small)
    this.bulk = Promise.allSettled([this.bulk, this.#sendBulk(large)]).then(() => undefined)
  })
  /** The sending of many or large files, which words do not wait for. It never rejects. */
  bulk: Promise<unknown> | undefined
  readonly #store: Store
  readonly #holders: Holders
  readonly #time: SteadyClock
  /** Files that have just been promised, and have no spare copies yet. */
  #fresh: Offered[] = []
  readonly #inBulk = new Set<Address>()

  constructor(store: Store, holders: Holders, time: SteadyClock) {
    this.#store = store
    this.#holders = holders
    this.#time = time
  }

  /** A new record, or a new version, which nobody has yet. */
  begin(address: Address, part: Part, size: number): void {
    this.#store.run("REPLACE INTO ledger VALUES (?, ?, ?, '{}', 0, 0, 0)", address, part, size)
  }

  /**
   * A record that was fetched. Words are everywhere, but a file may have come from another device of ours. Anyone can
   * point a channel's entry at a file or a text of ours, which must stay what it is.
   */
  takeOver(address: Address, part: Part, size: number): void {
    this.#store.run(
      `INSERT INTO ledger VALUES (?, ?, ?, '{}', ?, 0, 0) ON CONFLICT DO UPDATE SET size = excluded.size,
         part = iif(excluded.part = 'wall' OR (excluded.part = 'channel' AND part <> 'wall'), part, excluded.part),
         count = iif(part = 'file' OR checked > 0, count, 1)`,
      ...[address, part, size, part === 'file' ? null : 1],
    )
  }

  /** These holders have just stored the version that we have. With none, those who answered had no room. */
  confirm(address: Address, peers: Peer[]): void {
    const now = this.#time.steady()
    this.#write(address, new Map(peers.map((peer) => [peer, now])), peers.length === 0)
  }

  /** The fewest holders that any of these has. `undefined` when that is not known here of one of them. */
  replicas(addresses: Address[]): number | undefined {
    const sql =
      'SELECT count FROM ledger WHERE address IN (SELECT value FROM json_each(?)) AND count NOT NULL'
    const counts = this.#store.column<number>(sql, JSON.stringify(addresses))
    return counts.length < addresses.length ? undefined : counts.reduce((a, b) => Math.min(a, b), Infinity)
  }

  /** How many of these some holder has. */
  storedAmong(addresses: Address[]): number {
    const sql = 'SELECT count(*) FROM ledger WHERE address IN (SELECT value FROM json_each(?)) AND +count > 0'
    return this.#store.number(sql, JSON.stringify(addresses))
  }

  /** Whether a record that every post may need was stored once, and no longer is. */
  get isWallLost(): boolean {
    return this.#store.get(`${ROWS} AND count = 0 AND part IN ('wall', 'text') LIMIT 1`) !== undefined
  }

  /** What our records take, or those of one part. */
  bytes(part: Part | null = null): number {
    return this.#store.number('SELECT sum(size) FROM ledger WHERE part = coalesce(?, part)', part)
  }

  /** The records that no other node has. `refused` are those for which a holder had no room. */
  unstored(): { records: number; refused: number } {
    const sql = 'SELECT count(*) AS records, count(nullif(refused, 0)) AS refused FROM ledger WHERE count = 0'
    return this.#store.get(sql) as { records: number; refused: number }
  }

  /** Gives another lifetime to the records that were last checked before `since`, and makes up what holders lack. */
  async check(since = Infinity, fewerThan = Infinity): Promise<void> {
    const sql = `${ROWS} AND checked < ? AND (checked > 0 OR count IS NOT 0) AND coalesce(count, 0) < ?`
    const rows = this.#store.all<Row>(sql, since, fewerThan)
    for (const run of batches(rows, 8 * LIMITS.batchRecords)) {
      await this.#account(run, async (holders, entries, source, promisers) => {
        const isOfUse = (peer: Peer, { media }: Offered): boolean => !media || peer !== holders.self
        const failed = await spread(holders, entries, source, isOfUse)
        // A promise for a file may be with a holder beyond the few closest.
        const further = ({ address }: Offered): Peer[] =>
          holders
            .closest(address)
            .slice(LIMITS.mediaHolders)
            .filter((peer) => promisers(address).has(peer) && !failed.includes(peer))
        await offer(
          holders,
          entries.filter(({ media }) => media),
          source,
          further,
        )
      })
    }
  }

  /** Sends spare copies of new files, which keep them in reach while their few holders sleep. */
  async sendSpares(): Promise<void> {
    const [holders, entries] = [this.#holders, this.#fresh.splice(0)]
    const isThere = (peer: Peer): boolean => peer !== holders.self && isInReach(holders, peer)
    const load = (address: Address): Uint8Array | undefined => this.#load(address)
    if (entries.length > 0) await holders.clock.atMost(GRACE_MS, spread(holders, entries, { load }, isThere))
  }

  async #sendBulk(rows: Row[]): Promise<void> {
    for (const { address } of rows) this.#inBulk.add(address)
    try {
      await this.#mend(rows, { spares: true })
    } finally {
      for (const { address } of rows) this.#inBulk.delete(address)
    }
  }

  /** The records with fewer holders than `below`, but for those that are being sent in the background. */
  #short(below: number): Row[] {
    const sql = `${ROWS} AND count < ? ORDER BY count, checked > 0, ledger.rowid`
    return this.#store.all<Row>(sql, below).filter(({ address }) => !this.#inBulk.has(address))
  }

  /** With `spares`, those go out too as it goes. */
  async #mend(rows: Row[], { spares = false } = {}): Promise<void> {
    // Once a run has been turned away whole, offering more of the same size would only make traffic.
    let tooLarge = Infinity
    for (const all of batches(rows, LIMITS.batchRecords, 8 * LIMITS.batchBytes, ({ size }) => size)) {
      const run = all.filter(({ size, checked }) => checked === 0 || size < tooLarge)
      const { answered, gained } = await this.#account(run, (holders, entries, source, promisers) =>
        secure(
          holders,
          entries.map((entry) => ({ ...entry, promisers: promisers(entry.address) })),
          source,
        ),
      )
      this.#fresh.push(...gained.filter(({ part, count }) => part === 'file' && count === 0).map(offered))
      if (answered && gained.length === 0) tooLarge = Math.max(...run.map(({ size }) => size))
      if (spares) await this.sendSpares()
    }
  }

  /** Runs `ask`, and writes down what holders answered. */
  async #account(
    rows: Row[],
    ask: (
      holders: Holders,
      entries: Offered[],
      source: Source,
      promisers: (address: Address) => Set<Peer>,
    ) => Promise<void>,
  ): Promise<{ answered: boolean; gained: Row[] }> {
    const [store, now] = [this.#store, this.#time.steady()]
    const answers = new Map(rows.map(({ address }) => [address, new Map<Peer, boolean | undefined>()]))
    const refused = new Set<Address>()
    const note: Source['note'] = (address, peer, holding, why) => {
      if (why?.full) refused.add(address)
      // Of a box, another version is one with fewer of other people's entries, and says nothing about ours.
      const keeps = holding === 'other' ? undefined : holding === 'promised' || holding === 'leaving'
      if (peer !== this.#holders.self) answers.get(address)?.set(peer, keeps)
    }
    const current = (address: Address): Row | undefined => store.get(`${ROWS} AND address = ?`, address)
    const trusted = (row: Row | undefined): Map<Peer, number> =>
      new Map(
        Object.entries(JSON.parse(row?.holders ?? '{}') as Record<Peer, number>).filter(
          ([, at]) => now - at < TRUSTED_MS,
        ),
      )
    const promisers = (address: Address): Set<Peer> => new Set(trusted(current(address)).keys())
    const source = { load: (address: Address) => this.#load(address), note }
    for (const [hidden, alike] of Map.groupBy(rows, ({ part }) => part === 'channel')) {
      await ask(await bestRoute(this.#holders, hidden), alike.map(offered), source, promisers)
    }
    const answered = rows.filter(({ address }) => answers.get(address)?.size)
    const gained = store.transaction(() =>
      answered.filter(({ address, tag }) => {
        const row = current(address)
        if (row?.tag !== tag) return false
        const holders = trusted(row)
        const before = holders.size
        for (const [peer, keeps] of answers.get(address) ?? []) {
          if (keeps) holders.set(peer, now)
          else if (keeps === false) holders.delete(peer)
        }
        this.#write(address, holders, refused.has(address))
        if (row.count === null || (row.count === 0) !== (holders.size === 0)) this.changed.emit()
        return holders.size > before
      }),
    )
    return { answered: answered.length > 0, gained }
  }

  #write(address: Address, holders: Map<Peer, number>, refused: boolean): void {
    const values = [
      JSON.stringify(Object.fromEntries(holders)),
      holders.size,
      this.#time.steady(),
      Number(refused),
      address,
    ]
    this.#store.run(
      'UPDATE ledger SET holders = ?, count = ?, checked = max(?, 1), refused = ? WHERE address = ?',
      ...values,
    )
  }

  #load(address: Address): Uint8Array | undefined {
    return this.#store.column<Uint8Array>(
      'SELECT bytes FROM copies WHERE address = ? AND stage IS NULL',
      address,
    )[0]
  }
}

function offered({ address, tag, size, part }: Row): Offered {
  return { address, tag, size, life: LIMITS.recordLifetimeMs, media: part === 'file' }
}
