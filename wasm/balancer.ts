import { LRUCache } from 'lru-cache'

const REMEMBERED_KEYS = 512

/**
 * Picks the least busy of some threads. Jobs that share a `key` prefer the thread that has already parsed and
 * checked it, as long as that thread is at most one job behind and none is idle.
 */
export function keyBalancer<T extends { load: number }>(): (threads: T[], key?: string) => T {
  const homes = new LRUCache<string, number>({ max: REMEMBERED_KEYS })
  return (threads, key) => {
    const least = threads.reduce((best, each) => (each.load < best.load ? each : best))
    if (key === undefined) return least
    const home = threads[homes.get(key) ?? -1]
    const chosen = home && least.load > 0 && home.load <= least.load + 1 ? home : least
    homes.set(key, threads.indexOf(chosen))
    return chosen
  }
}
