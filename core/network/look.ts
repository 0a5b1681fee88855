import type { Asker, Progress } from './asker.ts'
import type { Holders, Peer } from './holders.ts'
import type { Lots } from './lots.ts'
import { SURELY_WRITTEN } from './reading.ts'
import type { Address } from './record.ts'

interface Options {
  /** The tag of our copy. */
  have: string | undefined
  watch: { by: Set<Peer>; wanted: number }
  lots: Lots
}

/**
 * Asks one holder, if possible not one that watches the record, and resolves to whether a proper read is called for.
 * It keeps nothing of the answer.
 */
export async function look(
  holders: Holders,
  asker: Asker,
  address: Address,
  options: Options,
): Promise<boolean> {
  const { have, watch, lots } = options
  const closest = holders.closest(address)
  const others = closest.slice(0, SURELY_WRITTEN).filter((peer) => peer !== holders.self)
  // With few holders, one that is not connected is asleep. With many, we have only hung up on it.
  const isWorthAsking = (peer: Peer): boolean => holders.isConnected(peer) || closest.length > SURELY_WRITTEN
  const rank = (peer: Peer): number =>
    4 * Number(asker.isShunned(peer)) + 2 * Number(watch.by.has(peer)) + Number(!holders.isConnected(peer))
  const [peer] = lots.order(others.filter(isWorthAsking)).sort((a, b) => rank(a) - rank(b))
  if (peer === undefined) return false
  const watches = watch.by.has(peer) || watch.by.size < watch.wanted
  const answer = await new Promise<Progress>((resolve) =>
    asker.ask(peer, {
      item: { address, have, watch: watches || undefined },
      report: (progress) => progress !== 'late' && resolve(progress),
    }),
  )
  if (typeof answer === 'string' || !answer.near || answer.full) return true
  if (watches) watch.by.add(peer)
  return answer.found !== (have === undefined ? 'missing' : 'same')
}
