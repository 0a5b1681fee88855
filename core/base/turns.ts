import { setImmediate as nextTurn } from 'node:timers/promises'

const SLICE_MS = 10

/** When the thread began its current run of work. It is real time, because a virtual clock stands still while work runs. */
let sliceStarted: number | undefined

function isSliceSpent(): boolean {
  if (sliceStarted === undefined) {
    sliceStarted = performance.now()
    setImmediate(() => (sliceStarted = undefined))
  }
  return performance.now() - sliceStarted > SLICE_MS
}

/**
 * Runs `work` at once, unless the thread has been busy for a while: then timers and the person's own calls go first.
 * It is for small pieces of work that hundreds of peers can cause at the same moment.
 */
export async function inTurn<T>(work: () => T | Promise<T>): Promise<T> {
  while (isSliceSpent()) await nextTurn()
  return work()
}
