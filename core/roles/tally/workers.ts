import { stepsOf } from '../../base/workers.ts'
import type steps from './tally-worker.ts'

export const compute = stepsOf<typeof steps>('tally', import.meta.url)
