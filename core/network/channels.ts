/** A channel is an unordered set of encrypted entries, shared by all who know its secret: a row of boxes. */
import { toHex, uint32 } from '../base/bytes.ts'
import type { Clock } from '../base/clock.ts'
import { getOrCreate } from '../base/collections.ts'
import { derive, hash, seal, SEAL_OVERHEAD, unseal } from '../base/crypto.ts'
import { KithError, unlessRefused } from '../base/errors.ts'
import { signerFrom, type Signer } from '../base/keys.ts'
import { LIMITS } from '../base/limits.ts'
import type { Parked } from '../store/parked.ts'
import type { Store } from '../store/store.ts'
import type { Blobs } from './blobs.ts'
import type { Holders } from './holders.ts'
import type { Ledger } from './ledger.ts'
import { boxAddress, boxOf, type Address, type Box } from './record.ts'
import type { Records } from './records.ts'
import type { Watches } from './watches.ts'
import { writeBy } from './writing.ts'

const [SMALL_ENTRY, LARGE_ENTRY] = LIMITS.boxEntrySizes
const RECHECKED = 3
/** A glance fetches long entries only from the first box, and only while it has no more of them than this. */
const LONG_AT_A_GLANCE = 4

/** Whether a payload was made for a channel. A writer can point an entry at any blob, also at one of ours. */
type Belongs = (payload: Uint8Array) => boolean

/** How far a pull came. */
export interface Pulled {
  /** Another node answered for every box that was asked for. */
  answered: boolean
  /** It came to a box that is not full. */
  ended: boolean
}

export interface Listener {
  /**
   * Runs in the transaction that marks the entry as read. Throwing a `KithError` drops the entry, or with
   * `unknown-version` parks it.
   */
  receive: (payload: Uint8Array) => void
  /** Entries that this says no to stay unread, for a later pull without it. */
  only?: (payload: Uint8Array) => boolean
  /** Reads only so many boxes from the start, and few long entries. The rest stay unread, for a later pull without it. */
  glance?: number | undefined
  /** The channel is a lasting record, so this account keeps the blocks of its long entries alive. */
  lasting?: boolean
  /** Narrows `lasting` to the long entries that were made for this channel, so that `forget` can drop them again. */
  belongs?: Belongs
  /** Reads from the start, and hands over the entries that have been read before too. */
  again?: boolean
  /** Who knows the channel is itself a secret, so holders must not see who reads it. */
  hidden?: boolean
  /** Told how many boxes are known to be full, as the pull goes on. */
  onFull?: (boxes: number) => void
  /** Called when a holder says that there is something new. */
  onChange?: () => unknown
}

interface Waiting {
  id: string
  secret: Uint8Array
  entry: Uint8Array
  hidden: number
}

interface Services {
  store: Store
  holders: Holders
  records: Records
  ledger: Ledger
  parked: Parked
  blobs: Blobs
  watches: Watches
  clock: Clock
}

const idOf = (secret: Uint8Array): string => toHex(hash('channel-id', secret)).slice(0, 32)
const mark = ({ signature }: Box['entries'][number]): string =>
  toHex(hash('record-tag', signature)).slice(0, 32)
const writerOf = (secret: Uint8Array, box: number): Signer =>
  signerFrom(derive(secret, 'channel-writer', uint32(box)))
/** A packed payload is a version byte and then CBOR: a byte string, or the reference to a blob. */
const isInline = (packed: Uint8Array): boolean => (packed[1] ?? 0) >> 5 === 2

function glimpse(secret: Uint8Array, index: number, box: Box): Box {
  const key = derive(secret, 'channel-key')
  const short = box.entries.filter(({ data }) => unlessRefused(() => isInline(unseal(key, data))) ?? true)
  return index === 0 && box.entries.length - short.length <= LONG_AT_A_GLANCE
    ? box
    : { ...box, entries: short }
}

export class Channels {
  readonly #services: Services
  /** Making a box's key takes as long as the rest of an idle read. */
  readonly #addresses = new Map<string, Address>()

  constructor(services: Services) {
    this.#services = services
  }

  /** Saves an entry here, under an id of the caller's. It leaves with the next flush. */
  append(secret: Uint8Array, id: string, payload: Uint8Array, { hidden = false } = {}): void {
    const packed = this.#services.blobs.pack(payload, LARGE_ENTRY - SEAL_OVERHEAD, 'channel')
    const size = packed.length + SEAL_OVERHEAD <= SMALL_ENTRY ? SMALL_ENTRY : LARGE_ENTRY
    const entry = seal(derive(secret, 'channel-key'), packed, size)
    this.#services.store.run(
      'INSERT OR IGNORE INTO channel_outbox VALUES (?, ?, ?, ?)',
      id,
      secret,
      entry,
      Number(hidden),
    )
  }

  /** Whether no other node has an entry of ours, yet or any more. */
  isWaiting(id: string): boolean {
    const { store, ledger } = this.#services
    if (store.number('SELECT 1 FROM channel_outbox WHERE id = ?', id) === 1) return true
    const boxes = store.column<Address>('SELECT address FROM sent_entries WHERE id = ?', id)
    return ledger.replicas(boxes) === 0
  }

  /** Whether a box has a hidden entry of ours that only our own holder may have, which must then not pass it on. */
  hidesUnsent(address: Address): boolean {
    const sql = 'SELECT 1 FROM channel_outbox CROSS JOIN sent_entries USING (id) WHERE hidden AND address = ?'
    return this.#services.store.number(sql, address) === 1
  }

  waitingCount(): number {
    return this.#services.store.number('SELECT count(*) FROM channel_outbox')
  }

  async pull(secret: Uint8Array, listener: Listener): Promise<Pulled> {
    const { store, records, watches, parked, clock } = this.#services
    const { onChange, glance, hidden, again } = listener
    const pulled = { answered: true, ended: false }
    if (!listener.only) parked.replay(['channel', idOf(secret)], listener.receive)
    const open = glance ? 0 : store.number('SELECT open FROM channels WHERE id = ?', idOf(secret))
    listener.onFull?.(open)
    // A full box can still gain an entry: from a writer who had not seen it full, or from across a partition.
    // So each pull looks at the last few again, and at one other, which in time covers them all.
    const recent = again ? 0 : Math.max(0, open - RECHECKED)
    const earlier = Array.from({ length: open - recent }, (_, offset) => recent + offset)
    if (recent > 0) earlier.unshift(Math.floor(clock.chance() * recent))
    const rechecks = earlier.map(async (index) => {
      const { box, answered } = await records.box(this.#address(secret, index), { hidden })
      pulled.answered &&= answered
      if (box) await this.#take(secret, index, box, listener)
    })
    const walk = async (): Promise<void> => {
      for await (const { index, address, box, answered } of this.#walk(secret, open, {
        watch: watches.enabled && onChange !== undefined,
        hidden,
        // A holder may tell of a change while the others are still being asked.
        beforeRead: (address) => onChange && watches.add(address, onChange, { hidden: hidden ?? false }),
      })) {
        pulled.answered &&= answered
        pulled.ended = !box || box.entries.length < LIMITS.boxEntries
        const isWhole = !box || (await this.#take(secret, index, box, listener))
        if (!answered || !isWhole) watches.retry(address)
        if (pulled.ended) continue
        listener.onFull?.(index + 1)
        if (index + 1 === glance) return
        if (listener.only || glance) continue
        const sql =
          'INSERT INTO channels VALUES (?, ?) ON CONFLICT DO UPDATE SET open = max(open, excluded.open)'
        store.run(sql, idOf(secret), index + 1)
      }
    }
    await Promise.all([...rechecks, walk()])
    return pulled
  }

  /** Sends what is waiting. Resolves to the fewest other nodes that stored any one entry, or `Infinity`. */
  async flush({ selfOnly }: { selfOnly: boolean }): Promise<number> {
    const rows = this.#services.store.all<Waiting>('SELECT * FROM channel_outbox ORDER BY rowid')
    const kinds = [...Map.groupBy(rows, ({ hidden }) => hidden === 1)]
    return Math.min(
      ...(await Promise.all(kinds.map(([hidden, alike]) => this.#send(alike, { hidden, selfOnly })))),
    )
  }

  async #send(rows: Waiting[], way: { hidden: boolean; selfOnly: boolean }): Promise<number> {
    const { store, holders, records, ledger } = this.#services
    const channels = [...Map.groupBy(rows, ({ secret }) => toHex(secret)).values()]
    const placed = (await Promise.all(channels.map((waiting) => this.#place(waiting, way.hidden)))).flat()
    store.transaction(() => {
      for (const { box, ids } of placed)
        for (const id of ids) store.run('REPLACE INTO sent_entries VALUES (?, ?)', id, box.address)
    })
    const results = await writeBy(
      holders,
      placed.map(({ box }) => box),
      { ...way, watched: true },
    )
    store.transaction(() => {
      results.forEach(({ record, storedBy }, index) => {
        if (storedBy.length === 0) return
        records.adopt(record, { own: 'channel' })
        ledger.confirm(record.address, storedBy)
        for (const id of placed[index]?.ids ?? []) store.run('DELETE FROM channel_outbox WHERE id = ?', id)
      })
    })
    const isAllPlaced = placed.reduce((sum, { ids }) => sum + ids.length, 0) === rows.length
    return results.reduce(
      (fewest, { storedBy }) => Math.min(fewest, storedBy.length),
      isAllPlaced ? Infinity : 0,
    )
  }

  /** Drops all that this device has of a channel. A blob that it keeps alive goes only if `belongs` says so. */
  forget(secret: Uint8Array, belongs: Belongs = () => false): void {
    const { store, records, watches, parked } = this.#services
    const channel = idOf(secret)
    const addresses = this.#boxes(secret)
    const key = derive(secret, 'channel-key')
    for (const box of addresses.map((address) => records.get(address))) {
      for (const { data } of box?.kind === 'box' ? box.entries : [])
        unlessRefused(() => this.#forgetBlob(unseal(key, data), belongs))
    }
    records.forget(addresses, { own: true })
    parked.forget(['channel', channel])
    for (const address of addresses) watches.remove(address)
    this.rewind(secret)
    store.run('DELETE FROM channel_tips WHERE id = ?', channel)
    store.run('DELETE FROM channel_outbox WHERE secret = ?', secret)
  }

  /** The next pull hands over every entry again. With `dropCopies`, only the boxes that we wrote to stay on the disk. */
  rewind(secret: Uint8Array, { dropCopies = false } = {}): void {
    const { store, records, watches } = this.#services
    const channel = idOf(secret)
    const addresses = dropCopies ? this.#boxes(secret) : []
    records.forget(addresses, { own: false })
    for (const address of addresses) watches.remove(address)
    store.run('DELETE FROM channel_entries WHERE channel = ?', channel)
    store.run('DELETE FROM channels WHERE id = ?', channel)
  }

  /** Those that have been read, and the next. */
  #boxes(secret: Uint8Array): Address[] {
    const last = this.#services.store.number(
      'SELECT max(box) FROM channel_entries WHERE channel = ?',
      idOf(secret),
    )
    return Array.from({ length: last + 2 }, (_, index) => this.#address(secret, index))
  }

  #forgetBlob(packed: Uint8Array, belongs: Belongs): void {
    const { blobs } = this.#services
    if (isInline(packed)) return
    const payload = unlessRefused(() => blobs.unpackHere(packed))
    blobs.forgetPacked(packed, { own: payload !== undefined && belongs(payload) })
  }

  /** Boxes are chosen at the moment of sending, because the open one may have filled while an entry waited. */
  async #place(waiting: Waiting[], hidden: boolean): Promise<{ box: Box; ids: string[] }[]> {
    const secret = (waiting[0] as Waiting).secret
    const placed: { box: Box; ids: string[] }[] = []
    const left = new Map(waiting.map((row) => [toHex(row.entry), row]))
    const take = (index: number, rows: Waiting[]): void => {
      if (rows.length === 0) return
      const box = boxOf(
        writerOf(secret, index),
        rows.map(({ entry }) => entry),
      )
      placed.push({ box, ids: rows.map(({ id }) => id) })
      for (const { entry } of rows) left.delete(toHex(entry))
    }
    const { store, records } = this.#services
    const channel = idOf(secret)
    const open = store.number('SELECT open FROM channels WHERE id = ?', channel)
    const from = Math.max(open, store.number('SELECT box FROM channel_tips WHERE id = ?', channel))
    let next: number | undefined
    for await (const { index, address, box } of this.#walk(secret, from, { hidden })) {
      const entries = box?.entries ?? []
      const already = entries.flatMap(({ data }) => left.get(toHex(data)) ?? [])
      const fresh = [...left.values()].filter((row) => !already.includes(row))
      take(index, [...already, ...fresh.slice(0, Math.max(0, LIMITS.boxEntries - entries.length))])
      if (entries.length < LIMITS.boxEntries) next = index + 1
      else if (placed.length === 0) {
        // Someone who only writes here would otherwise walk through the same flood at every flush.
        store.run('REPLACE INTO channel_tips VALUES (?, ?)', channel, index + 1)
        records.forget([address], { own: false })
      }
    }
    // With no end in sight, the entries wait for the next flush to walk further.
    while (next !== undefined && left.size > 0) take(next++, [...left.values()].slice(0, LIMITS.boxEntries))
    return placed
  }

  async *#walk(
    secret: Uint8Array,
    from: number,
    way: { watch?: boolean; hidden: boolean | undefined; beforeRead?: (address: Address) => void },
  ): AsyncGenerator<{ index: number; address: Address; box: Box | undefined; answered: boolean }> {
    for (let index = from; index < from + LIMITS.boxesPerPull; index++) {
      const address = this.#address(secret, index)
      way.beforeRead?.(address)
      const { box, answered } = await this.#services.records.box(address, way)
      yield { index, address, box, answered }
      if (!box || box.entries.length < LIMITS.boxEntries) return
    }
  }

  /** Resolves to whether every entry that was wanted could be fetched. */
  async #take(secret: Uint8Array, index: number, box: Box, listener: Listener): Promise<boolean> {
    const { store, parked } = this.#services
    const channel = idOf(secret)
    const wanted = listener.glance ? glimpse(secret, index, box) : box
    const unread = listener.again ? wanted.entries : this.#unread(channel, index, wanted)
    if (unread.length === 0) return true
    const payloads = await Promise.all(unread.map(({ data }) => this.#open(secret, data, listener)))
    store.transaction(() => {
      unread.forEach((entry, place) => {
        const [payload, id] = [payloads[place], mark(entry)]
        if (payload === 'unavailable') return
        const isReadable = payload instanceof Uint8Array
        const isNew =
          store.run('INSERT OR IGNORE INTO channel_entries VALUES (?, ?, ?)', channel, index, id) > 0
        if ((isNew || listener.again) && isReadable)
          parked.attempt(['channel', channel], id, payload, () => listener.receive(payload))
      })
    })
    return !payloads.includes('unavailable')
  }

  #unread(channel: string, index: number, box: Box): Box['entries'] {
    const sql = 'SELECT mark FROM channel_entries WHERE channel = ? AND box = ?'
    const read = new Set(this.#services.store.column<string>(sql, channel, index))
    return box.entries.filter((entry) => !read.has(mark(entry)))
  }

  #address(secret: Uint8Array, index: number): Address {
    if (this.#addresses.size > LIMITS.watchesPerPeer) this.#addresses.clear()
    return getOrCreate(this.#addresses, `${toHex(secret)}/${index}`, () =>
      boxAddress(writerOf(secret, index).publicKey),
    )
  }

  async #open(
    secret: Uint8Array,
    entry: Uint8Array,
    { lasting, belongs, only, hidden }: Listener,
  ): Promise<Uint8Array | 'unavailable' | 'refused'> {
    try {
      const [{ blobs }, packed] = [this.#services, unseal(derive(secret, 'channel-key'), entry)]
      if (only) {
        const payload = await blobs.unpack(packed, { hidden })
        if (!payload || !only(payload)) return 'unavailable'
      }
      if (belongs && !isInline(packed)) {
        const payload = await blobs.unpack(packed, { hidden, keep: 'copy' })
        if (!payload || !belongs(payload)) return payload ?? 'unavailable'
      }
      return (await blobs.unpack(packed, { hidden, keep: lasting ? 'channel' : undefined })) ?? 'unavailable'
    } catch (error) {
      if (!(error instanceof KithError) || error.code === 'profile-damaged') throw error
      return error.code === 'unknown-version' ? 'unavailable' : 'refused'
    }
  }
}
