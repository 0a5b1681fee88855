import { LRUCache } from 'lru-cache'
import { expiring } from '../base/clock.ts'
import { batches, getOrCreate } from '../base/collections.ts'
import type { Signer } from '../base/keys.ts'
import { HOUR, LIMITS } from '../base/limits.ts'
import type { Batch } from '../store/batch.ts'
import type { Store } from '../store/store.ts'
import { Asker } from './asker.ts'
import { bestRoute, routesOf, type Holders, type Peer } from './holders.ts'
import type { Ledger, Part } from './ledger.ts'
import { look } from './look.ts'
import type { Lots } from './lots.ts'
import { Reading } from './reading.ts'
import {
  merge,
  slotAddress,
  slotOf,
  storedRecord,
  type Address,
  type Box,
  type DhtRecord,
  type Slot,
} from './record.ts'
import { promised, spotCheck, type Offered } from './spread.ts'
import { Watchers } from './watchers.ts'
import { findAllHolders, writeBy } from './writing.ts'

/** A stage leaves only when peers have every record of the stages before it, so nothing points at nothing. */
export const STAGES = { blocks: 1, vault: 2, keys: 3, heads: 4 } as const
export type Stage = keyof typeof STAGES

/** A little under a day, so that the daily sync draws holders by lot again for every record. */
const AGREED_MS = 20 * HOUR

export interface Flushed {
  /** The fewest other nodes that stored any one record. `Infinity` when nothing was waiting. */
  replicas: number
  /** Another device had written one of our slots. Its version is now our copy, and ours must be made again. */
  superseded: boolean
  /** Something that later records may point at has not left. */
  alone: boolean
}

/** Whether to keep a copy of a block, or to keep it alive too, as that part of what is ours. */
export interface Keeping {
  keep?: 'copy' | Part | undefined
  /** Only an audience knows the block, so no holder may see who asks for it. */
  hidden?: boolean | undefined
}

interface ReadOptions {
  watch?: boolean | undefined
  thorough?: boolean
  batch?: Batch
}

interface Row {
  address: Address
  tag: string
  bytes: Uint8Array
  holder: Peer | null
}

/** An account's view of the DHT: the newest version that it has seen of each record, and what it has yet to send. */
export class Records {
  readonly watchers = new Watchers()
  readonly #store: Store
  readonly #holders: Holders
  readonly #ledger: Ledger
  readonly #askers = new Map<Holders, Asker>()
  readonly #repairs = new Map<Holders, Map<Peer, DhtRecord[]>>()
  /** The records on which holders drawn by lot have lately agreed. */
  #agreed: LRUCache<Address, true> | undefined

  constructor(store: Store, holders: Holders, ledger: Ledger) {
    this.#store = store
    this.#ledger = ledger
    this.#holders = holders
  }

  /** From now on holders are drawn by lot once a day for each record, and reads in between are routine. */
  rememberAgreement(): void {
    this.#agreed = new LRUCache({ max: LIMITS.watchesPerPeer, ...expiring(this.#holders.clock, AGREED_MS) })
  }

  /** Asks one holder whether it has the version that we have, and sets a watch there if one is wanted. */
  async differs(address: Address, { hidden, lots }: { hidden: boolean; lots: Lots }): Promise<boolean> {
    const route = await bestRoute(this.#holders, hidden)
    const watch = { by: this.watchers.of(address), wanted: this.watchers.wanted }
    // Nobody says when a forwarded watch has ended, so each look sets a new one.
    if (hidden) watch.by.clear()
    return look(route, this.#askerOf(route), address, { have: this.tag(address), watch, lots })
  }

  /** Our copy, without asking anyone. */
  get(address: Address): DhtRecord | undefined {
    const row = this.#row(address)
    return row && storedRecord(row)
  }

  slot(address: Address): Slot | undefined {
    const record = this.get(address)
    return record?.kind === 'slot' ? record : undefined
  }

  tag(address: Address): string | undefined {
    return this.#store.column<string>('SELECT tag FROM copies WHERE address = ?', address)[0]
  }

  /** Reads a slot or a box. What is found becomes our copy. */
  read(address: Address, options: ReadOptions = {}): Reading {
    return this.#read(this.#holders, address, options)
  }

  /** The newest version of a box. With `hidden`, no holder sees who asks, unless no forwarder gets through to any. */
  async box(
    address: Address,
    { watch, hidden }: { watch?: boolean; hidden?: boolean | undefined },
  ): Promise<{ box: Box | undefined; answered: boolean }> {
    let record: DhtRecord | undefined
    let answered = false
    for await (const route of routesOf(this.#holders, hidden)) {
      const reading = this.#read(route, address, { watch })
      record = await reading.confirm()
      if ((answered = reading.answered)) break
    }
    return { box: record?.kind === 'box' ? record : undefined, answered }
  }

  /** A block's data, or `undefined` when no holder has it just now. */
  async block(address: Address, { keep, hidden }: Keeping = {}): Promise<Uint8Array | undefined> {
    let record = this.get(address)
    const isNew = !record
    // A holder that has said no must not get to see, by that, who was asking.
    let except: Peer[] = []
    for await (const route of record ? [] : routesOf(this.#holders, hidden)) {
      const reading = new Reading(route, this.#askerOf(route), address, { block: true, except })
      if ((record = await reading.first())) break
      except = reading.answerers
    }
    if (record && keep && (isNew || keep !== 'copy'))
      this.adopt(record, { own: keep === 'copy' ? undefined : keep })
    return record?.kind === 'block' ? record.data : undefined
  }

  /** Merges a verified record into our copy. With `own`, this account also keeps it alive from now on. */
  adopt(
    record: DhtRecord,
    { holder, own }: { holder?: Peer | undefined; own?: Part | undefined } = {},
  ): void {
    const { address, tag, bytes } = merge(this.get(record.address), record)
    this.#store.transaction(() => {
      const [isOursAndOut] = this.#store.column<number>(
        `INSERT INTO copies VALUES (?, ?, ?, ?, NULL, ?, ?) ON CONFLICT DO UPDATE SET
           stage = iif(tag = excluded.tag, stage, NULL), own = max(own, excluded.own),
           holder = coalesce(excluded.holder, holder), tag = excluded.tag, bytes = excluded.bytes
         RETURNING own AND stage IS NULL`,
        ...[address, tag, Number(own !== undefined), Number(record.kind === 'block'), holder ?? null, bytes],
      )
      if (isOursAndOut) this.#ledger.takeOver(address, own ?? 'wall', bytes.length)
    })
  }

  /** The next read of `address` starts with `holder`. */
  prefer(address: Address, holder: Peer): void {
    this.#store.run('UPDATE copies SET holder = ? WHERE address = ?', holder, address)
  }

  /** Saves a record of our own. It leaves with the next flush. */
  put({ address, tag, kind, bytes }: DhtRecord, stage: Stage, part: Part = 'wall'): void {
    const values = [address, tag, Number(kind === 'block'), STAGES[stage], bytes]
    this.#store.transaction(() => {
      this.#store.run('REPLACE INTO copies VALUES (?, ?, 1, ?, ?, NULL, ?)', ...values)
      this.#ledger.begin(address, part, bytes.length)
    })
  }

  /** Saves a block of a file. It has no stage, as it must hold up nothing, and is offered once the ledger has begun it. */
  keepBack({ address, tag, bytes }: DhtRecord): void {
    this.#store.run('REPLACE INTO copies VALUES (?, ?, 1, 1, NULL, NULL, ?)', address, tag, bytes)
  }

  putSlot(writer: Signer, label: string, value: Uint8Array, stage: Stage): Slot {
    const sequence = (this.slot(slotAddress(writer.publicKey, label))?.sequence ?? 0) + 1
    const slot = slotOf(writer, label, sequence, value)
    this.put(slot, stage)
    return slot
  }

  /** Drops our copies. With `own`, also of our own records, which are then no longer kept alive. */
  forget(addresses: Address[], { own }: { own: boolean }): void {
    const sql = 'DELETE FROM copies WHERE address = ? AND own <= ?'
    for (const address of addresses) this.#store.run(sql, address, Number(own))
  }

  /** What the copies of other people's blocks take. */
  get cachedBytes(): number {
    return this.#store.number('SELECT sum(length(bytes)) FROM copies WHERE block AND NOT own')
  }

  /** Drops the oldest copies of other people's blocks, until the rest fit in `bytes`. One that no holder has promised stays. */
  async trim(bytes: number): Promise<void> {
    let excess = this.cachedBytes - bytes
    if (excess <= 0) return
    const sql =
      'SELECT address, tag, length(bytes) AS size, 0 AS life FROM copies WHERE block AND NOT own ORDER BY rowid'
    for (let left = this.#store.all<Offered>(sql); excess > 0 && left.length > 0;) {
      let wanted = excess
      const asked = left.filter(({ size }) => (wanted -= size) + size > 0)
      left = left.slice(asked.length)
      const held = await promised(await bestRoute(this.#holders, true), asked)
      this.forget([...held], { own: false })
      for (const { address, size } of asked) if (held.has(address)) excess -= size
    }
    this.#store.scrub()
  }

  /** `undefined` when we have no copy. */
  isOwn(address: Address): boolean | undefined {
    const [own] = this.#store.column<number>('SELECT own FROM copies WHERE address = ?', address)
    return own === undefined ? undefined : own === 1
  }

  ownBlocks(...parts: Part[]): Address[] {
    const sql = `SELECT address FROM ledger JOIN copies USING (address)
                 WHERE block AND part IN (SELECT value FROM json_each(?)) ORDER BY copies.rowid`
    return this.#store.column(sql, JSON.stringify(parts))
  }

  isWaiting(address: Address): boolean {
    return this.#store.number('SELECT stage IS NOT NULL FROM copies WHERE address = ?', address) === 1
  }

  /** How many of our records no other node has. */
  waitingCount(): number {
    return this.#ledger.unstored().records
  }

  /** Sends the words that are waiting. Nothing may be put into a slot while this runs. */
  async flush(): Promise<Flushed> {
    const sql = `SELECT address, stage, size, part = 'channel' AS hidden FROM copies JOIN ledger USING (address)
                 WHERE stage IS NOT NULL ORDER BY stage, hidden, copies.rowid`
    const waiting = this.#store.all<{ address: Address; stage: number; size: number; hidden: number }>(sql)
    // The stages leave in turn, but the search for their holders need not.
    for (const { address, hidden } of waiting)
      if (!hidden && this.#holders.isUncharted?.(address)) void this.#holders.lookUp(address)
    // A friend reads a key file once, as soon as the head changes, and may ask any of its holders.
    const keyHolders = findAllHolders(
      this.#holders,
      waiting.filter(({ stage }) => stage === STAGES.keys),
    )
    const flushed = { replicas: Infinity, superseded: false, alone: false }
    for (const [number, stage] of Map.groupBy(waiting, (row) => row.stage)) {
      if (number === STAGES.keys) await keyHolders
      // With nobody else to store them, a holder still serves its own records to whoever calls.
      const selfOnly = flushed.alone
      const runs = [...Map.groupBy(stage, (row) => row.hidden).values()].flatMap((alike) =>
        batches(alike, Infinity, 8 * LIMITS.batchBytes, ({ size }) => size),
      )
      for (const run of runs) {
        const records = run.flatMap(({ address }) => (this.isWaiting(address) && this.get(address)) || [])
        if (records.length < run.length && (run[0]?.stage ?? 0) > STAGES.blocks) flushed.superseded = true
        const results = await writeBy(this.#holders, records, {
          hidden: run[0]?.hidden === 1,
          selfOnly,
          watched: run[0]?.stage === STAGES.heads,
        })
        this.#store.transaction(() => {
          for (const { record, storedBy, newer, noRoom } of results) {
            if (newer) this.adopt(newer)
            flushed.superseded ||= newer !== undefined
            flushed.replicas = Math.min(flushed.replicas, storedBy.length)
            flushed.alone ||= storedBy.length === 0
            if (this.tag(record.address) !== record.tag) continue
            if (storedBy.length > 0 || noRoom) this.#ledger.confirm(record.address, storedBy)
            if (storedBy.length > 0)
              this.#store.run('UPDATE copies SET stage = NULL WHERE address = ?', record.address)
          }
        })
      }
      if (flushed.superseded) break
    }
    return flushed
  }

  /** Gives our own records another lifetime, and with `friends` also the slots and boxes that we read. */
  async republish({ friends = false } = {}): Promise<void> {
    await this.#ledger.check()
    await this.#ledger.audit()
    if (!friends) return
    const sql =
      'SELECT address, tag, length(bytes) AS size, ? AS life FROM copies WHERE NOT own AND NOT block'
    const read = this.#store.all<Offered>(sql, LIMITS.recordLifetimeMs)
    const load = (address: Address): Uint8Array | undefined => this.#row(address)?.bytes
    for (const [hidden, alike] of Map.groupBy(read, ({ address }) => this.get(address)?.kind === 'box'))
      await spotCheck(await bestRoute(this.#holders, hidden), alike, { load })
  }

  /** The size and tag of a block of one of our own files. */
  ownFileBlock(address: Address): { tag: string; size: number } | undefined {
    const sql = "SELECT tag, size FROM ledger JOIN copies USING (address) WHERE address = ? AND part = 'file'"
    return this.#store.get(sql, address)
  }

  #row(address: Address): Row | undefined {
    return this.#store.get('SELECT address, tag, bytes, holder FROM copies WHERE address = ?', address)
  }

  #askerOf(route: Holders): Asker {
    return getOrCreate(this.#askers, route, () => new Asker(route))
  }

  #read(route: Holders, address: Address, { batch, watch, thorough }: ReadOptions): Reading {
    const row = this.#row(address)
    let kept = { tag: row?.tag, holder: row?.holder ?? undefined }
    return new Reading(route, this.#askerOf(route), address, {
      thorough,
      watch: watch ? { by: this.watchers.of(address), wanted: this.watchers.wanted } : undefined,
      routine: !thorough && this.#agreed?.has(address),
      onAgreed: () => this.#agreed?.set(address, true),
      known: row && storedRecord(row),
      holder: kept.holder,
      keep: (record, holder) => {
        if (record.tag === kept.tag && holder === kept.holder) return
        kept = { tag: record.tag, holder }
        const adopt = (): void => this.adopt(record, { holder })
        return batch ? batch.write(adopt) : adopt()
      },
      repair: (record, peers) => this.#repair(route, record, peers),
    })
  }

  #repair(route: Holders, record: DhtRecord, peers: Peer[]): void {
    // What we have yet to send must keep to its stage.
    if (this.isWaiting(record.address)) return
    if (this.#repairs.size === 0) setImmediate(() => this.#sendRepairs())
    const byPeer = getOrCreate(this.#repairs, route, () => new Map<Peer, DhtRecord[]>())
    for (const peer of peers) getOrCreate(byPeer, peer, () => []).push(record)
  }

  #sendRepairs(): void {
    for (const [route, byPeer] of this.#repairs) {
      for (const [peer, records] of byPeer) {
        for (const run of batches(
          records,
          LIMITS.batchRecords,
          LIMITS.batchBytes,
          ({ bytes }) => bytes.length,
        )) {
          const items = run.map(({ bytes }) => ({ record: bytes, life: LIMITS.recordLifetimeMs }))
          // A holder that cannot be repaired now is found stale again by the next reader.
          route.ask(peer, 'put', items).catch(() => undefined)
        }
      }
    }
    this.#repairs.clear()
  }
}
