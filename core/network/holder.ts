import { LRUCache } from 'lru-cache'
import type { Clock } from '../base/clock.ts'
import { getOrCreate } from '../base/collections.ts'
import { toKithError, unlessRefused } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS, MINUTE } from '../base/limits.ts'
import type { Held } from './held.ts'
import { verifyRecord, type Address, type DhtRecord } from './record.ts'
import { STANDING } from './room.ts'
import type { Routing } from './routing.ts'
import type { Caller } from './server.ts'
import type { Answer, Item, Reply, Request } from './wire.ts'

export type Client = Caller<Reply>
export type Verify = (bytes: Uint8Array) => DhtRecord

/** Answers the record protocol from what this node holds. */
export class Holder {
  /** Someone has given us a new version of a record, or a friend has told us of one. */
  readonly received = new Emitter<{ address: Address; from: Client }>()
  /** A locked profile cannot say which records are its own. */
  isLocked = (): boolean => false
  readonly #held: Held
  readonly #routing: Pick<Routing, 'isNear' | 'isFar'>
  readonly #clock: Clock
  readonly #verify: Verify
  readonly #watches = new Map<Client, Set<Address>>()
  /** The sizes of records that were turned away. 0.1.0 offers without one, and would send the same bytes for ever. */
  readonly #refused = new LRUCache<Address, number>({ maxSize: 50_000, sizeCalculation: () => 1 })
  #watchCount = 0

  constructor(
    held: Held,
    routing: Pick<Routing, 'isNear' | 'isFar'>,
    clock: Clock,
    verify: Verify = verifyRecord,
  ) {
    this.#verify = verify
    this.#held = held
    this.#routing = routing
    this.#clock = clock
  }

  answer(request: Request, client: Client): Reply {
    const { id } = request
    const room = { bytes: Math.min(LIMITS.batchBytes, client.room?.() ?? Infinity) }
    if (request.verb === 'get') {
      const full = !this.#held.hasRoom('', LIMITS.slotBytes, {}, client) || undefined
      const items = request.items.map((item) => ({ ...this.#get(item, client, room), full }))
      return { verb: 'get', id, items, minute: Math.max(0, Math.round(this.#clock.now() / MINUTE)) }
    }
    const promising = client.peer !== '' && request.items.some(({ media, spare }) => !(media && spare))
    if (request.verb === 'offer') {
      const offer = (): Answer<'offer'>[] => request.items.map((item) => this.#offer(item, client))
      return { verb: 'offer', id, items: this.#held.atomically(offer, { promising }) }
    }
    const changed: DhtRecord[] = []
    try {
      const put = (): Answer<'put'>[] => request.items.map((item) => this.#put(item, client, changed, room))
      const items = this.#held.atomically(put, { promising })
      for (const record of changed) this.#announce(record, client)
      return { verb: 'put', id, items }
    } catch (error) {
      if (toKithError(error).code !== 'disk-full') throw error
      return { verb: 'put', id, items: request.items.map(() => ({ near: true, result: 'no-room' })) }
    }
  }

  /** Takes what another holder claims is a later version of a held record, on the terms of the one that is here. */
  update(address: Address, bytes: Uint8Array): void {
    const [held, record] = [this.#held, unlessRefused(() => this.#verify(bytes))]
    const entry = held.entry(address)
    if (!entry || record?.address !== address) return
    const source = { peer: '', range: entry.range, tell: () => undefined }
    const outcome = held.atomically(() => held.accept(record, { life: 0 }, source))
    if (outcome.result === 'stored' && outcome.changed) this.#announce(outcome.changed, source)
  }

  forget(client: Client): void {
    this.#watchCount -= this.#watches.get(client)?.size ?? 0
    this.#watches.delete(client)
  }

  #get({ address, have, watch }: Item<'get'>, client: Client, room: { bytes: number }): Answer<'get'> {
    if (watch) this.#watch(client, address)
    const near = this.#routing.isNear(address)
    const held = this.#held.entry(address)
    // Serving its own files from afar would tell anyone who asks whose they are.
    const own = near && !held ? this.#held.loyalties?.ownBlock(address) : undefined
    const entry = held ?? own
    if (!entry) return { near, found: 'missing' }
    if (entry.tag === have) return { near, found: 'same' }
    if (entry.size > room.bytes) return { near, found: 'later' }
    room.bytes -= entry.size
    return { near, found: (own ? own.bytes() : this.#held.bytes(address)) ?? 'missing' }
  }

  #put(item: Item<'put'>, client: Client, changed: DhtRecord[], room: { bytes: number }): Answer<'put'> {
    const record = unlessRefused(() => this.#verify(item.record))
    if (!record) return { near: false, result: 'invalid' }
    if (this.#isElsewhere(record.address, client)) return { near: false, result: 'no-room' }
    const near = this.#routing.isNear(record.address)
    const outcome = this.#held.accept(record, item, client)
    if (outcome.result === 'no-room') this.#refused.set(record.address, record.bytes.length)
    if (outcome.result === 'stored' && outcome.changed) changed.push(outcome.changed)
    if (outcome.result !== 'superseded' || outcome.newer.length > room.bytes)
      return { near, result: outcome.result }
    room.bytes -= outcome.newer.length
    return { near, ...outcome }
  }

  #offer(item: Item<'offer'>, client: Client): Answer<'offer'> {
    const [held, { address, tag, release }] = [this.#held, item]
    if (item.news) {
      if (held.loyalties?.isHeadOf(client.peer, address)) this.received.emit({ address, from: client })
      return { wanted: false }
    }
    if (release) held.release(address, release)
    const isOwn = (): boolean =>
      this.#routing.isNear(address) && held.loyalties?.ownBlock(address) !== undefined
    // A holder that is leaving must not hand the only copy back to its owner.
    if (item.leaving && (this.isLocked() || isOwn())) return { wanted: false, has: 'nothing' }
    const entry = held.entry(address)
    if (entry && (tag === undefined || tag === entry.tag)) {
      // Whoever names no version is keeping a friend's record alive, and asks for no promise of their own.
      const standing = held.renew(entry, { ...item, spare: item.spare ?? tag === undefined }, client)
      if (standing === STANDING.spare) return { wanted: false, has: 'spare', full: item.spare === false }
      return { wanted: false, has: held.excess > 0 ? 'leaving' : 'promised' }
    }
    const released = held.releaseOf(address)
    const size = item.size ?? this.#refused.get(address) ?? 0
    // A newer slot may lead to blocks that have no room here, so only its owner, who sends those first, may squeeze it in.
    const growth = entry && item.spare ? LIMITS.slotBytes : size - (entry?.size ?? 0)
    const has = entry ? 'other' : 'nothing'
    if (tag === undefined || released || this.#isElsewhere(address, client))
      return { wanted: false, has, released }
    if (item.spare && isOwn()) return { wanted: false, has: 'spare' }
    const full = growth > 0 && !held.hasRoom(address, growth, item, client)
    return full ? { wanted: false, has, full } : { wanted: true, has }
  }

  /** Whether a record is new here and belongs with other holders. A friend may have no way to those. */
  #isElsewhere(address: Address, { peer }: Client): boolean {
    return this.#routing.isFar(address) && !this.#held.entry(address) && !this.#held.loyalties?.isFriend(peer)
  }

  #watch(client: Client, address: Address): void {
    const watched = getOrCreate(this.#watches, client, () => new Set<Address>())
    const before = watched.size
    watched.delete(address)
    watched.add(address)
    const isFull =
      watched.size > LIMITS.watchesPerPeer || (watched.size > before && this.#watchCount >= LIMITS.watches)
    if (isFull) watched.delete(watched.values().next().value ?? address)
    this.#watchCount += watched.size - before
  }

  #announce({ address }: DhtRecord, writer: Client): void {
    this.received.emit({ address, from: writer })
    for (const [client, watched] of this.#watches) {
      if (client === writer || !watched.has(address)) continue
      client.tell({ verb: 'changed', address })
      if (client.isToldOnce && watched.delete(address)) this.#watchCount--
    }
  }
}
