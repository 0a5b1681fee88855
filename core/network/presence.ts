import type { Clock } from '../base/clock.ts'
import { HOUR, MINUTE, SECOND } from '../base/limits.ts'
import { coalesced, type Tasks } from '../base/tasks.ts'
import { ownSubnets } from './neighbourhood.ts'
import type { Network } from './network.ts'

const TICK_MS = 3 * SECOND
/** A tick that comes this much too late means that the machine was asleep. */
const SLEPT_MS = MINUTE
/** Among many, the old peers are mostly those that we have hung up on. */
export const CALL_ON_OLD_PEERS_MS = { few: 5 * MINUTE, many: 6 * HOUR }

/** Keeps a long-running node in the network: through sleep, a change of network, and peers that go away. */
export function stayPresent(network: Network, tasks: Tasks, clock: Clock): void {
  const { libp2p, connections, routing, joiner, reach, meetings, directLinks } = network
  // IPv6 privacy addresses come and go by themselves.
  const subnetsNow = (): string[] => ownSubnets().filter((subnet) => !subnet.includes(':'))
  let [lastTick, lastRejoin, misses, subnets] = [clock.now(), clock.now(), 0, subnetsNow()]
  const rejoin = coalesced(() => joiner.rejoin({ sparing: true }))
  // Those on a network that has gone are dead. The others, such as all of them when a VPN stops, may be fine.
  const checkAll = (): unknown => Promise.all(libp2p.getConnections().map((each) => connections.check(each)))
  const startAfresh = (): void => {
    misses = 0
    reach.reset()
    directLinks?.forget()
    meetings.hurry()
  }
  routing.left.on(() => {
    if (routing.connectedCount > 0) return
    // Either the last peer has gone, or our router has a new address and every other connection is dead too.
    tasks.run('checking connections', checkAll)
    reach.doubt()
    meetings.hurry('absent')
  })

  const tick = (): void => {
    const [now, before] = [clock.now(), subnets]
    subnets = subnetsNow()
    if (now - lastTick > SLEPT_MS) {
      for (const connection of libp2p.getConnections()) connection.abort(new Error('the machine slept'))
      startAfresh()
    } else if (subnets.join() !== before.join()) {
      tasks.run('checking connections', checkAll)
      startAfresh()
    }
    lastTick = now
    const alone = routing.connectedCount === 0
    // With company, we still call on old peers now and then: that is how a split network heals.
    const wait = alone
      ? Math.min(Math.max(0, misses - 10) * SECOND, MINUTE / 2)
      : CALL_ON_OLD_PEERS_MS[routing.isSmall ? 'few' : 'many']
    if (!alone) misses = 0
    if (Math.abs(now - lastRejoin) < wait) return
    lastRejoin = now
    misses++
    tasks.run('rejoining', rejoin)
  }
  tasks.repeat('watching the network', () => TICK_MS, tick)
  tasks.repeat(
    'forgetting peers',
    () => HOUR,
    () => routing.forgetStrangers(),
  )
  if (directLinks) stayReachable(network, tasks)
}

/** Keeps up every way past the router. Each chore knows when it is due, and a slow one holds up no other. */
function stayReachable(network: Network, tasks: Tasks): void {
  const { connections, dialer, routing, reach, access, meetings, directLinks } = network
  const holders = (): string[] => connections.peers().filter((peer) => routing.isConnected(peer))
  // Two who start together each look around before the other can be dialled. The later of them now sees the earlier.
  reach.changed.on(tasks.debounced('looking around', TICK_MS, () => routing.lookAround()))
  const chores: Record<string, () => unknown> = {
    'mapping a port': () => reach.mapping?.attend().then(() => reach.review()),
    'finding a relay': () => network.findRelays(),
    announcing: () => meetings.announce(),
    'looking for friends': () => meetings.search(),
    'leaving the public network': () => meetings.isVisiting || access.hangUpIdle(),
    // A public relay allows two minutes. The next circuit opens before this one is cut, so the link never drops.
    'renewing circuits': () =>
      Promise.allSettled(holders().flatMap((peer) => (connections.best(peer) ? [] : [dialer.connect(peer)]))),
    'punching again': () => Promise.all(holders().map(async (peer) => directLinks?.retry(peer))),
  }
  for (const [name, chore] of Object.entries(chores)) {
    let runs = 0
    tasks.repeat(name, () => (runs++ === 0 ? 0 : TICK_MS), chore)
  }
}
