import { stepsOf } from '../../base/workers.ts'
import type steps from './files-worker.ts'

/** A table is read on a thread that then ends, so its parsed cells are gone before the look-up table needs the room. */
export const compute = stepsOf<typeof steps>('files', import.meta.url, { prepareTable: { idleMs: 0 } })
