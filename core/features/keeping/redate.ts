import type { Services } from './module.ts'

/**
 * Brings whatever a clock that ran ahead left in the future back to the present, so that it gives way to what comes
 * next. While the clock is in doubt, nothing is touched.
 */
export function redate({ store, network, events, tables }: Services): void {
  const [horizon, now] = [network.time.horizon, network.time.now()]
  if (horizon === Infinity) return
  for (const { name, dated } of tables) {
    if (dated && store.run(`UPDATE ${name} SET time = ? WHERE time > ?`, now, horizon) > 0)
      events.changed(...dated)
  }
}
