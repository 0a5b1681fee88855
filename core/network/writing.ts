import pLimit from 'p-limit'
import { batches, getOrCreate } from '../base/collections.ts'
import { unlessRefused } from '../base/errors.ts'
import { LIMITS, SECOND } from '../base/limits.ts'
import { routesOf, type Holders, type Peer } from './holders.ts'
import { merge, verifyRecord, type Address, type DhtRecord } from './record.ts'
import type { Answer } from './wire.ts'

/** Once every record is stored somewhere, how long a silence from the other holders is waited out. */
export const GRACE_MS = SECOND
/** The rounds after the first replace holders that failed or were not near. */
const ROUNDS = 3
/** A link that falls silent while each batch is confirmed never gets up to speed, least of all a punched one. */
export const BATCHES_IN_FLIGHT = 4

export interface Written {
  record: DhtRecord
  /** The other nodes that stored it. */
  storedBy: Peer[]
  /** A verified later version of the slot, if a holder had one. */
  newer: DhtRecord | undefined
  /** Some other node said that it is full. */
  noRoom: boolean
}

interface Write extends Written {
  tried: Set<Peer>
  /** Answers from holders who turned out not to be among the closest, or who never answered. */
  missed: number
}

function tally(write: Write, { near, result, newer }: Answer<'put'>, remote: Peer | undefined): void {
  if (!near) write.missed++
  if (result === 'stored' && remote) write.storedBy.push(remote)
  if (result === 'no-room' && remote) write.noRoom = true
  const claimed = newer && unlessRefused(() => verifyRecord(newer, write.record.address))
  if (claimed && merge(write.record, claimed).tag !== write.record.tag)
    write.newer = merge(write.newer, claimed)
}

async function round(holders: Holders, writes: Write[], include: (peer: Peer) => boolean): Promise<void> {
  const byPeer = new Map<Peer, Write[]>()
  for (const write of writes) {
    write.missed = 0
    for (const peer of holders.closest(write.record.address)) {
      if (write.tried.has(peer) || !include(peer)) continue
      write.tried.add(peer)
      getOrCreate(byPeer, peer, () => []).push(write)
    }
  }
  const enough = Promise.withResolvers<void>()
  const pending = new Set(byPeer.keys())
  let endSilence: (() => void) | undefined
  const heard = (): void => {
    endSilence?.()
    if (pending.size === 0) return enough.resolve()
    if (writes.some(({ storedBy }) => storedBy.length === 0)) return
    const grace = [...pending].every((peer) => holders.isStalled?.(peer)) ? 0 : GRACE_MS
    endSilence = holders.clock.after(grace, enough.resolve, { awaited: true })
  }
  const send = async (peer: Peer, mine: Write[]): Promise<void> => {
    let reachable = true
    const runs = batches(
      mine,
      LIMITS.batchRecords,
      LIMITS.batchBytes / 2,
      ({ record }) => record.bytes.length,
    )
    await pLimit(BATCHES_IN_FLIGHT).map(runs, async (run) => {
      const items = run.map(({ record }) => ({ record: record.bytes, life: LIMITS.recordLifetimeMs }))
      const answers: Answer<'put'>[] = reachable ? await holders.ask(peer, 'put', items).catch(() => []) : []
      reachable &&= answers.length > 0
      run.forEach((write, index) => {
        const answer = answers[index]
        if (answer) tally(write, answer, peer === holders.self ? undefined : peer)
        else write.missed++
      })
      heard()
    })
    pending.delete(peer)
    heard()
  }
  for (const [peer, mine] of byPeer) send(peer, mine).catch(enough.reject)
  heard()
  await enough.promise
}

/** Looks for the holders that the writer has not heard of. Whoever knows of fewer than a record has knows everyone. */
export async function findAllHolders(holders: Holders, records: { address: Address }[]): Promise<void> {
  const doubted = records.filter(({ address }) => holders.closest(address).length >= LIMITS.holders)
  await Promise.all(doubted.map(({ address }) => holders.lookUp(address)))
}

/** A reader may be watching at any of the closest holders, also at one that the writer has not heard of. */
async function reachTheRest(
  holders: Holders,
  writes: Write[],
  include: (peer: Peer) => boolean,
): Promise<void> {
  await Promise.all(writes.map(({ record }) => holders.lookUp(record.address)))
  await round(holders, writes, include)
}

/**
 * Puts records with their closest holders, in one batch for each. A slow holder does not hold up the rest. For records
 * that are `watched`, the search for further holders goes on after it has resolved.
 */
export async function write(
  holders: Holders,
  records: DhtRecord[],
  include: (peer: Peer) => boolean = () => true,
  { watched = false } = {},
): Promise<Written[]> {
  const writes = records.map((record): Write => ({
    record,
    storedBy: [],
    newer: undefined,
    noRoom: false,
    tried: new Set(),
    missed: 0,
  }))
  const uncharted = records.filter(({ address }) => holders.isUncharted?.(address))
  await Promise.all(uncharted.map(({ address }) => holders.lookUp(address)))
  let unfinished = writes
  for (let attempt = 1; unfinished.length > 0; attempt++) {
    await round(holders, unfinished, include)
    if (attempt === ROUNDS) break
    unfinished = unfinished.filter(({ missed, newer }) => missed > 0 && !newer)
    const far = unfinished.filter(
      ({ missed, tried }) => 2 * tried.size >= LIMITS.holders && 4 * missed > tried.size,
    )
    await Promise.all(far.map(({ record }) => holders.lookUp(record.address)))
  }
  // Whoever knows of fewer than a record's full number of holders knows everyone.
  const doubted = writes.filter(
    ({ tried, storedBy, newer }) => tried.size >= LIMITS.holders && storedBy.length > 0 && !newer,
  )
  if (watched && doubted.length > 0) reachTheRest(holders, doubted, include).catch(() => undefined)
  return writes
}

/** As `write`. With `hidden`, a record goes direct only if no forwarder got any holder to answer about it. */
export async function writeBy(
  holders: Holders,
  records: DhtRecord[],
  { hidden, selfOnly, watched }: { hidden: boolean; selfOnly: boolean; watched: boolean },
): Promise<Written[]> {
  const results = new Map<DhtRecord, Written>()
  const isAnswered = (written: Written | undefined): boolean =>
    !!written?.noRoom || !!written?.storedBy.length
  for await (const route of routesOf(holders, hidden)) {
    const left = records.filter((record) => !isAnswered(results.get(record)))
    for (const written of await write(route, left, (peer) => !selfOnly || peer === holders.self, { watched }))
      results.set(written.record, written)
    if (records.every((record) => isAnswered(results.get(record)))) break
  }
  return records.map((record) => results.get(record) as Written)
}
