import { getOrCreate } from '../base/collections.ts'
import { unlessRefused } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import type { Held } from './held.ts'
import { verifyRecord, type Address, type DhtRecord } from './record.ts'
import type { Caller } from './server.ts'
import type { Answer, Item, Reply, Request } from './wire.ts'

export type Client = Caller<Reply>

/** Answers the record protocol from what this node holds. */
export class Holder {
  /** Someone has given us a new version of a record. */
  readonly received = new Emitter<{ address: Address; from: Client }>()
  readonly #held: Held
  readonly #isNear: (address: Address) => boolean
  readonly #watches = new Map<Client, Set<Address>>()
  #watchCount = 0

  constructor(held: Held, isNear: (address: Address) => boolean) {
    this.#held = held
    this.#isNear = isNear
  }

  answer(request: Request, client: Client): Reply {
    const { id } = request
    const room = { bytes: Math.min(LIMITS.batchBytes, client.room?.() ?? Infinity) }
    if (request.verb === 'get') {
      return { verb: 'get', id, items: request.items.map((item) => this.#get(item, client, room)) }
    }
    if (request.verb === 'offer') {
      return {
        verb: 'offer',
        id,
        items: this.#held.atomically(() => request.items.map((item) => this.#offer(item))),
      }
    }
    const changed: DhtRecord[] = []
    const items = this.#held.atomically(() =>
      request.items.map((item) => this.#put(item, client, changed, room)),
    )
    for (const record of changed) this.#announce(record, client)
    return { verb: 'put', id, items }
  }

  forget(client: Client): void {
    this.#watchCount -= this.#watches.get(client)?.size ?? 0
    this.#watches.delete(client)
  }

  #get({ address, have, watch }: Item<'get'>, client: Client, room: { bytes: number }): Answer<'get'> {
    if (watch) this.#watch(client, address)
    const near = this.#isNear(address)
    const entry = this.#held.entry(address)
    if (!entry) return { near, found: 'missing' }
    if (entry.tag === have) return { near, found: 'same' }
    if (entry.size > room.bytes) return { near, found: 'later' }
    room.bytes -= entry.size
    return { near, found: this.#held.bytes(address) ?? 'missing' }
  }

  #put(
    { record: bytes, life }: Item<'put'>,
    client: Client,
    changed: DhtRecord[],
    room: { bytes: number },
  ): Answer<'put'> {
    const record = unlessRefused(() => verifyRecord(bytes))
    if (!record) return { near: false, result: 'invalid' }
    const near = this.#isNear(record.address)
    const outcome = this.#held.accept(record, life, client)
    if (outcome.result === 'stored' && outcome.changed) changed.push(outcome.changed)
    if (outcome.result !== 'superseded' || outcome.newer.length > room.bytes)
      return { near, result: outcome.result }
    room.bytes -= outcome.newer.length
    return { near, ...outcome }
  }

  #offer({ address, tag, life }: Item<'offer'>): Answer<'offer'> {
    const wanted = tag !== undefined && this.#held.entry(address)?.tag !== tag
    if (!wanted) this.#held.refresh(address, life)
    return { wanted }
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
      if (client !== writer && watched.has(address)) client.tell({ verb: 'changed', address })
    }
  }
}
