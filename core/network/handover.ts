import { batches, getOrCreate } from '../base/collections.ts'
import { LIMITS } from '../base/limits.ts'
import { coalesced } from '../base/tasks.ts'
import type { Held, HeldEntry } from './held.ts'
import type { Holders, Peer } from './holders.ts'
import type { Address } from './record.ts'
import { offer, promisesWanted, secure, spread, type Offered, type Source } from './spread.ts'
import type { SteadyClock } from './steady-clock.ts'

/** Keeps each held record with the holders that are closest to it, as they come and go. */
export class Handover {
  /** Brings this node back within its budget, by dropping the promises that other nodes have taken over. */
  readonly shed = coalesced(() => this.#shed())
  readonly #holders: Holders
  readonly #held: Held
  readonly #time: SteadyClock
  readonly #newcomers = new Set<Peer>()
  /** When each peer was last brought up to date, so that one who reconnects is offered only what it missed. */
  readonly #caughtUp = new Map<Peer, number>()

  constructor(holders: Holders, held: Held, time: SteadyClock) {
    this.#holders = holders
    this.#held = held
    this.#time = time
  }

  expect(peer: Peer): void {
    this.#newcomers.add(peer)
  }

  async welcome(): Promise<void> {
    const peers = new Set(this.#newcomers)
    this.#newcomers.clear()
    const started = this.#time.steady()
    const since = Math.min(started, ...[...peers].map((peer) => this.#caughtUp.get(peer) ?? 0))
    const failed = await this.#offer(since, (peer) => peers.has(peer))
    for (const peer of peers) if (!failed.has(peer)) this.#caughtUp.set(peer, started)
    if (this.#held.excess > 0) await this.shed()
  }

  /** Drops what has expired, and offers the rest to everyone who should have it. */
  async repair(): Promise<void> {
    this.#held.tidy()
    this.#caughtUp.clear()
    await this.#offer(0, (peer) => peer !== this.#holders.self)
  }

  async #offer(since: number, include: (peer: Peer) => boolean): Promise<Set<Peer>> {
    const [held, failed] = [this.#held, new Set<Peer>()]
    let page = held.list(since, '')
    for (let last = page.at(-1); last; page = held.list(since, last.address), last = page.at(-1)) {
      const tokens: [Address, Uint8Array][] = []
      const source: Source = {
        load: (address) => held.bytes(address),
        note: (address, _peer, _holding, why) => void (why?.released && tokens.push([address, why.released])),
      }
      const wanted = (peer: Peer): boolean => include(peer) && !failed.has(peer)
      for (const peer of await spread(this.#holders, this.#offered(page), source, wanted)) failed.add(peer)
      // This is how a holder that was away learns of a deletion, whether or not its owner is there.
      if (tokens.length > 0) held.atomically(() => tokens.forEach((each) => held.release(...each)))
    }
    return failed
  }

  async #shed(): Promise<void> {
    const [holders, held] = [this.#holders, this.#held]
    held.tidy()
    if (held.excess === 0) return
    const others = ({ address }: Offered): Peer[] =>
      holders.closest(address).filter((peer) => peer !== holders.self && holders.isConnected(peer))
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
