import { LRUCache } from 'lru-cache'
import { setImmediate } from 'node:timers/promises'
import { batches, getOrCreate } from '../base/collections.ts'
import { LIMITS } from '../base/limits.ts'
import { coalesced } from '../base/tasks.ts'
import type { Held, HeldEntry } from './held.ts'
import type { Holder } from './holder.ts'
import { isInReach, type Holders, type Peer } from './holders.ts'
import type { Address } from './record.ts'
import { offer, promisesWanted, secure, spotCheck, spread, type Offered, type Source } from './spread.ts'
import type { SteadyClock } from './steady-clock.ts'

/** Keeps each held record with the holders that are closest to it, as they come and go. */
export class Handover {
  /** Brings this node back within its budget, by dropping the promises that other nodes have taken over. */
  readonly shed = coalesced(() => this.#shed())
  /** Offers the peers that are expected what they may lack. */
  readonly welcome = coalesced(() => this.#welcome())
  readonly #holders: Holders
  readonly #held: Held
  readonly #holder: Holder
  readonly #time: SteadyClock
  readonly #newcomers = new Set<Peer>()
  /** When each peer was last brought up to date, so that one who reconnects is offered only what it missed. */
  readonly #caughtUp = new LRUCache<Peer, number>({ max: 8 * LIMITS.holders })

  constructor(holders: Holders, holder: Holder, held: Held, time: SteadyClock) {
    this.#holder = holder
    this.#holders = holders
    this.#held = held
    this.#time = time
  }

  expect(peer: Peer): void {
    this.#newcomers.add(peer)
  }

  /** Drops what has expired, and checks that the rest is with those who should have it. */
  async repair(): Promise<void> {
    this.#held.tidy()
    await this.#offer(0, (entries, source) => spotCheck(this.#holders, entries, source))
  }

  async #welcome(): Promise<void> {
    const peers = new Set([...this.#newcomers].filter((peer) => this.#holders.isConnected(peer)))
    this.#newcomers.clear()
    const started = this.#time.steady()
    const since = (peer: Peer): number => this.#caughtUp.get(peer) ?? 0
    const changed = new Map<Address, number>()
    const lacks = (peer: Peer, { address }: Offered): boolean =>
      peers.has(peer) && since(peer) <= (changed.get(address) as number)
    await this.#offer(Math.min(started, ...Array.from(peers, since)), async (entries, source, page) => {
      changed.clear()
      for (const entry of page) changed.set(entry.address, entry.changed)
      for (const peer of await spread(this.#holders, entries, source, lacks)) peers.delete(peer)
    })
    for (const peer of peers) this.#caughtUp.set(peer, started)
    if (this.#held.excess > 0) await this.shed()
  }

  /** Goes through the records that have changed since a steady time, a page at a time. */
  async #offer(
    since: number,
    send: (entries: Offered[], source: Source, page: HeldEntry[]) => Promise<unknown>,
  ): Promise<void> {
    const held = this.#held
    let page = held.list(since, '')
    for (let last = page.at(-1); last; page = held.list(since, last.address), last = page.at(-1)) {
      const tokens: [Address, Uint8Array][] = []
      const source: Source = {
        load: (address) => held.bytes(address),
        superseded: (address, newer) => this.#holder.update(address, newer),
        note: (address, _peer, _holding, why) => void (why?.released && tokens.push([address, why.released])),
      }
      await send(this.#offered(page), source, page)
      // This is how a holder that was away learns of a deletion, whether or not its owner is there.
      if (tokens.length > 0) held.atomically(() => tokens.forEach((each) => held.release(...each)))
      // A page that concerns nobody waits for no answer, and many of those in a row would hold up the thread.
      await setImmediate()
    }
  }

  async #shed(): Promise<void> {
    const [holders, held] = [this.#holders, this.#held]
    held.tidy()
    if (held.excess === 0) return
    const others = ({ address }: Offered): Peer[] =>
      holders.closest(address).filter((peer) => peer !== holders.self && isInReach(holders, peer))
    // The account's own words would only be put here again.
    const candidates = held
      .leastNeeded()
      .filter(({ address, media }) => media || held.loyalties?.standingOf(address) !== 'own')
    for (const run of batches(candidates, LIMITS.batchRecords, 8 * LIMITS.batchBytes, ({ size }) => size)) {
      let left = held.excess
      const entries = this.#offered(run.filter(({ size }) => (left -= size) + size > 0))
      if (entries.length === 0) return
      const found = new Map<Address, Set<Peer>>()
      const promisersOf = (address: Address): Set<Peer> => getOrCreate(found, address, () => new Set<Peer>())
      const note: Source['note'] = (address, peer, holding) =>
        void (holding === 'promised' && promisersOf(address).add(peer))
      const questions = entries.map((entry) => ({ ...entry, spare: true, leaving: true }))
      await offer(holders, questions, { load: () => undefined, note }, others)
      const places = entries.map((entry) => ({
        ...entry,
        leaving: true,
        promisers: promisersOf(entry.address),
      }))
      const before = places.map(({ promisers }) => promisers.size)
      await secure(holders, places, { load: (address) => held.bytes(address) })
      const passed = places.filter(
        ({ address, tag, promisers }, index) =>
          (promisers.size >= promisesWanted(holders) || promisers.size > (before[index] as number)) &&
          held.entry(address)?.tag === tag,
      )
      held.atomically(() => held.drop(passed.map(({ address }) => address)))
    }
  }

  #offered(entries: HeldEntry[]): Offered[] {
    const now = this.#time.steady()
    return entries
      .filter(({ address, expires }) => expires > now && !this.#held.loyalties?.isWaiting(address))
      .map(({ address, tag, size, media, expires }) => ({
        ...{ address, tag, size, media },
        life: Math.min(expires - now, LIMITS.recordLifetimeMs),
      }))
  }
}
