import type { Connection } from '@libp2p/interface'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { SECOND } from '../base/limits.ts'
import { peerOf } from './address.ts'
import type { Dialer } from './dialer.ts'
import type { Peer } from './holders.ts'

/** How long the addresses that we have get, before others are looked up beside them. */
const HEAD_START_MS = 3 * SECOND

/** Reports addresses of `peer` as it comes across them, and resolves when it has no more. It never rejects. */
export type Search = (peer: Peer, found: (addresses: Multiaddr[]) => void) => Promise<void>

/** Connects to one device wherever it is now. `target` is its peer key, or an address that it once had. */
export function findAndConnect(
  dialer: Dialer,
  searches: Search[],
  target: string,
  bytes: number,
): Promise<Connection> {
  const peer = peerOf(target)
  const reached = Promise.withResolvers<Connection>()
  const dials: Promise<void>[] = []
  let failure: unknown
  const dial = (hints: Multiaddr[]): void => {
    dials.push(dialer.connect(peer, bytes, hints).then(reached.resolve, (error) => void (failure = error)))
  }
  const search = async (): Promise<void> => {
    dial(target.startsWith('/') ? [multiaddr(target)] : [])
    await dialer.clock.atMost(HEAD_START_MS, Promise.all(dials))
    if (dialer.connections.to(peer).length === 0) await Promise.all(searches.map((each) => each(peer, dial)))
    await Promise.all(dials)
    throw failure
  }
  search().catch(reached.reject)
  return reached.promise
}
