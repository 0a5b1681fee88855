import type { Events } from '../../base/events.ts'
import type { Network } from '../../network/network.ts'
import type { Store } from '../../store/store.ts'

/**
 * Brings whatever a clock that ran ahead left in the future back to the present, so that it gives way to what comes
 * next. While the clock is in doubt, nothing is touched.
 */
export function redate({ store, network, events }: { store: Store; network: Network; events: Events }): void {
  const [horizon, now] = [network.time.horizon, network.time.now()]
  if (horizon === Infinity) return
  const changed = ['posts', 'messages', 'comments', 'notices'].map((table) =>
    store.run(`UPDATE ${table} SET time = ? WHERE time > ?`, now, horizon),
  )
  if (changed.some((rows) => rows > 0)) events.changed('feed', 'messages', 'threads', 'notices')
}
