import { workerFile, workers } from '../../base/workers.ts'
import type { Steps } from './tally-worker.ts'

export const compute = workers<Steps>(workerFile('tally', import.meta.url))
