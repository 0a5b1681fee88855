import { LIMITS } from '../../base/limits.ts'
import { THREADS, workerFile, workers } from '../../base/workers.ts'
import type { Steps } from './search-worker.ts'

export const compute = workers<Steps>(workerFile('search', import.meta.url))

/** Starts the threads that `bytes` of text will need, so that they load while the first one reads the files. */
export function warmUp(bytes: number): void {
  const needed = Math.min(THREADS, Math.floor(bytes / LIMITS.archiveBatchBytes))
  // A thread that cannot start fails the real work too, which reports it.
  void Promise.allSettled(Array.from({ length: needed }, () => compute('tokensFor', new Uint8Array(32), [])))
}
