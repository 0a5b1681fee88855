/** Getting records to holders by offering them first, so that bytes travel only to where they are wanted and fit. */
import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { batches, getOrCreate } from '../base/collections.ts'
import { LIMITS, MINUTE } from '../base/limits.ts'
import { isInReach, type Holders, type Peer } from './holders.ts'
import { Lots } from './lots.ts'
import type { Address } from './record.ts'
import type { Answer, Item } from './wire.ts'
import { BATCHES_IN_FLIGHT } from './writing.ts'

/** Without a tag, an offer only asks a holder who has the record to keep it. */
export type Offered = Item<'offer'> & { size: number }

/** What a holder has once an offer is over. */
export type Holding = NonNullable<Answer<'offer'>['has']>

export interface Source {
  /** A record's bytes, or nothing to send none. */
  load(address: Address): Uint8Array | undefined
  /** A holder claims that these bytes are a later version. Without it, the old one would be sent again for ever. */
  superseded?(address: Address, newer: Uint8Array): void
  note?(
    address: Address,
    peer: Peer,
    holding: Holding,
    why?: Pick<Answer<'offer'>, 'released' | 'full'>,
  ): void
}

/** 0.1.0 asks for whatever it lacks, room or not. One that then refused it is sent no more media for a while. */
const FULL_UNTIL = new LRUCache<string, number>({ max: LIMITS.connections })
const FULL_MS = 10 * MINUTE
const SPOT_CHECKS = 2
const SURELY_NEAR = 5

async function offerTo(holders: Holders, peer: Peer, entries: Offered[], source: Source): Promise<void> {
  const pair = `${holders.self} ${peer}`
  const send = async (run: { entry: Offered; has: Holding | undefined }[]): Promise<void> => {
    const loaded = run.flatMap(({ entry, has }) => {
      const full = entry.media && holders.clock.monotonic() < (FULL_UNTIL.get(pair) ?? 0)
      const record = full ? undefined : source.load(entry.address)
      if (!record) source.note?.(entry.address, peer, has ?? 'nothing', { full })
      return record ? [{ ...entry, record, has }] : []
    })
    if (loaded.length === 0) return
    const items = loaded.map(({ record, life, media, spare }) => ({ record, life, media, spare }))
    const answers = await holders.ask(peer, 'put', items)
    loaded.forEach(({ address, media, spare, has }, index) => {
      const { result, newer } = answers[index] as Answer<'put'>
      if (newer) source.superseded?.(address, newer)
      if (result === 'no-room' && has === undefined) FULL_UNTIL.set(pair, holders.clock.monotonic() + FULL_MS)
      const isTaken = result === 'stored' || result === 'superseded'
      source.note?.(address, peer, !isTaken ? (has ?? 'nothing') : media && spare ? 'spare' : 'promised', {
        full: result === 'no-room',
      })
    })
  }
  for (const offered of batches(entries, LIMITS.batchRecords)) {
    const answers = await holders.ask(peer, 'offer', offered)
    const lacking = offered.flatMap((entry, index) => {
      const { wanted, has, ...why } = answers[index] as Answer<'offer'>
      if (!wanted) source.note?.(entry.address, peer, has ?? 'promised', why)
      return wanted ? [{ entry, has }] : []
    })
    const runs = batches(lacking, LIMITS.batchRecords, LIMITS.batchBytes / 2, ({ entry }) => entry.size)
    await pLimit(BATCHES_IN_FLIGHT).map(runs, send)
  }
}

/** Offers each entry to the peers that `to` names for it. Resolves to those that could not be reached. */
export async function offer(
  holders: Holders,
  entries: Offered[],
  source: Source,
  to: (entry: Offered) => Peer[],
): Promise<Peer[]> {
  const byPeer = new Map<Peer, Offered[]>()
  for (const entry of entries) for (const peer of to(entry)) getOrCreate(byPeer, peer, () => []).push(entry)
  const failed: Peer[] = []
  await Promise.all(
    [...byPeer].map(([peer, offered]) =>
      offerTo(holders, peer, offered, source).catch(() => failed.push(peer)),
    ),
  )
  return failed
}

/** Offers spare copies to the closest holders. Twenty of each file would choke a home connection, so it gets fewer. */
export function spread(
  holders: Holders,
  entries: Offered[],
  source: Source,
  include: (peer: Peer, entry: Offered) => boolean = () => true,
): Promise<Peer[]> {
  const spares = entries.map((entry) => ({ ...entry, spare: true }))
  return offer(holders, spares, source, (entry) =>
    holders
      .closest(entry.address)
      .slice(0, entry.media ? LIMITS.mediaHolders : LIMITS.holders)
      .filter((peer) => include(peer, entry)),
  )
}

/**
 * As `spread`, for records that their holders very likely have. Among many holders it asks only a few, and the rest only
 * if one of those lacks the record. Every holder does this too, so all are reached in time.
 */
export async function spotCheck(holders: Holders, entries: Offered[], source: Source): Promise<Peer[]> {
  const [lots, asked] = [new Lots(), new Map<Address, Peer[]>()]
  const [lacked, outdated] = [new Set<Address>(), new Set<Address>()]
  const cost = (peer: Peer): number => (holders.isConnected(peer) ? 0 : isInReach(holders, peer) ? 1 : 2)
  const sample = ({ address, media }: Offered): Peer[] => {
    const closest = holders.closest(address)
    const others = closest
      .slice(0, media ? LIMITS.mediaHolders : Infinity)
      .filter((peer) => peer !== holders.self)
    // Whoever is not a holder knows the address's neighbourhood only in part, and would send copies astray.
    const few = lots
      .order(others.slice(0, closest.includes(holders.self) ? Infinity : SURELY_NEAR))
      .sort((a, b) => cost(a) - cost(b))
      .slice(0, SPOT_CHECKS)
    return getOrCreate(asked, address, () => (closest.length < LIMITS.holders ? others : few))
  }
  const load = (address: Address): Uint8Array | undefined => (lacked.add(address), source.load(address))
  const superseded: Source['superseded'] = (address, newer) => {
    outdated.add(address)
    source.superseded?.(address, newer)
  }
  const spares = entries.map((entry) => ({ ...entry, spare: true }))
  const failed = await offer(holders, spares, { ...source, load, superseded }, sample)
  for (const address of outdated) lacked.delete(address)
  const doubted = entries.filter(
    ({ address }) => lacked.has(address) || asked.get(address)?.every((peer) => failed.includes(peer)),
  )
  const isLeft = (peer: Peer, { address }: Offered): boolean =>
    peer !== holders.self && !failed.includes(peer) && !asked.get(address)?.includes(peer)
  return [...failed, ...(await spread(holders, doubted, source, isLeft))]
}

/** Those of `entries` that some connected holder has promised. It asks the closest first, and no more than it must. */
export async function promised(holders: Holders, entries: Offered[]): Promise<Set<Address>> {
  const found = new Set<Address>()
  const note: Source['note'] = (address, _, holding) => void (holding === 'promised' && found.add(address))
  const connected = ({ address }: Offered): Peer[] =>
    holders.closest(address).filter((peer) => isInReach(holders, peer))
  for (let place = 0; place < LIMITS.holders; place++) {
    const questions = entries.flatMap((entry) => (found.has(entry.address) ? [] : { ...entry, spare: true }))
    await offer(holders, questions, { load: () => undefined, note }, (entry) =>
      connected(entry).slice(place, place + 1),
    )
  }
  return found
}

/** How many other nodes should promise to keep a record. So few that a family's disks add up. */
export function promisesWanted(holders: Holders): number {
  const { least, most } = LIMITS.mediaPromises
  const others = holders.closest('0'.repeat(64)).filter((peer) => peer !== holders.self).length
  return Math.min(Math.max(Math.floor(others / 3), least), most)
}

/** Asks the closest nodes that have room to promise each entry, until those in its `promisers` are enough. */
export async function secure(
  holders: Holders,
  entries: (Offered & { promisers: Set<Peer> })[],
  source: Source,
): Promise<void> {
  const wanted = promisesWanted(holders)
  const places = new Map(
    entries.map(({ address, promisers }) => [address, { promisers, tried: new Set<Peer>() }]),
  )
  const note: Source['note'] = (address, peer, holding, why) => {
    if (holding === 'promised') places.get(address)?.promisers.add(peer)
    source.note?.(address, peer, holding, why)
  }
  const short = (): Offered[] =>
    entries.flatMap(({ promisers, ...entry }) =>
      promisers.size < wanted ? [{ ...entry, spare: false }] : [],
    )
  // With this many known there may be closer ones, and a look-up also connects to those.
  const unsure = short().filter(({ address }) => holders.closest(address).length >= LIMITS.holders)
  await Promise.all(unsure.map(({ address }) => holders.lookUp(address)))
  const failed = new Set([holders.self])
  const isStalled = (peer: Peer): number => Number(holders.isStalled?.(peer) ?? false)
  for (let asked = true; asked;) {
    asked = false
    const next = ({ address }: Offered): Peer[] => {
      const { promisers, tried } = places.get(address) as { promisers: Set<Peer>; tried: Set<Peer> }
      const peers = holders
        .closest(address)
        .filter(
          (peer) => isInReach(holders, peer) && ![failed, promisers, tried].some((set) => set.has(peer)),
        )
        .sort((a, b) => isStalled(a) - isStalled(b))
        .slice(0, wanted - promisers.size)
      for (const peer of peers) tried.add(peer)
      asked ||= peers.length > 0
      return peers
    }
    for (const peer of await offer(holders, short(), { ...source, note }, next)) failed.add(peer)
  }
}
