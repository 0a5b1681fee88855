import type { Pool } from '../../../wasm/pool.ts'
import { LIMITS } from '../../base/limits.ts'
import { stepsOf } from '../../base/workers.ts'
import type steps from './search-worker.ts'

export const compute = stepsOf<typeof steps>('search', import.meta.url)

/** Starts the threads that `bytes` of text will need, so that they load while the first one reads the files. */
export function warmUp(pool: Pool, bytes: number): void {
  const length = Math.min(pool.threads, Math.floor(bytes / LIMITS.archiveBatchBytes))
  // A thread that cannot start fails the real work too, which reports it.
  void Promise.allSettled(Array.from({ length }, () => compute(pool, 'tokensFor', new Uint8Array(32), [])))
}
