import { stepsOf } from '../../../base/workers.ts'
import type steps from './toolkit-worker.ts'

export const compute = stepsOf<typeof steps>('toolkit', import.meta.url)
