/** Videos and recordings. */
import type { Pool } from '../../../wasm/pool.ts'
import { asBuffer } from '../../base/bytes.ts'
import { MINUTE } from '../../base/limits.ts'
import { stepsOf } from '../../base/workers.ts'
import type steps from './clip-worker.ts'
import type { Spool } from './spool.ts'

/** The last four are known only so as to be refused, because they too may say where they were made. */
const SIGNATURES = [
  /^\0.{3}(ftyp|moov|wide|free|skip|pnot)|^.{4}mdat/s,
  /^\x1aE\xdf\xa3/, // eslint-disable-line no-control-regex
  /^(G.{187}){4}G.*\0|^.{4}(G.{191}){4}G.*\0/s,
  /^RIFF.{4}AVI /s,
  /^0&\xb2u/,
  /^\0\0\x01\xba/, // eslint-disable-line no-control-regex
  /^FLV\x01/, // eslint-disable-line no-control-regex
]

export interface Clip {
  type: string
  /** What it is saved as, in place of its own name. */
  name: string
  bytes: number
  /** Both are 0 for sound alone. */
  width: number
  height: number
  ms: number
  notes: string[]
}

export const isClip = (start: Uint8Array): boolean =>
  SIGNATURES.some((signature) => signature.test(asBuffer(start).toString('latin1')))

/** Spent buffers are freed only by a collection, so the thread has little room between those, and ends with its job. */
const THREAD = { timeoutMs: 30 * MINUTE, idleMs: 1, resourceLimits: { maxYoungGenerationSizeMb: 2 } }
const compute = stepsOf<typeof steps>('clip', import.meta.url, { clean: THREAD })

/** Writes the picture and sound of `from` into `to`, and nothing else. `undefined` when it cannot be read. */
export async function cleanClip(pool: Pool, from: Spool, to: Spool): Promise<Clip | undefined> {
  const clip = await compute(pool, 'clean', from.state, to.state)
  to.state.size = clip?.bytes ?? 0
  return clip
}
