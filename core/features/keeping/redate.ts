import type { Services } from './module.ts'

/**
 * Rows that were dated by a clock running ahead would stay above newer ones, so their time is set to now. Nothing is
 * changed while this device's clock is in doubt.
 */
export function redate({ store, network, events, tables }: Services): void {
  const [horizon, now] = [network.time.horizon, network.time.now()]
  if (horizon === Infinity) return
  for (const { name, dated } of tables) {
    if (dated && store.run(`UPDATE ${name} SET time = ? WHERE time > ?`, now, horizon) > 0)
      events.changed(...dated)
  }
}
