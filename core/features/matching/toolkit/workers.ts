import { workerFile, workers } from '../../../base/workers.ts'
import type { Steps } from './match-worker.ts'

export const WORKER = workerFile('match', import.meta.url)
export const compute = workers<Steps>(WORKER)
