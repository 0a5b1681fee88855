import type { Pool } from '../../../wasm/pool.ts'
import { asBuffer } from '../../base/bytes.ts'
import { MINUTE } from '../../base/limits.ts'
import { stepsOf } from '../../base/workers.ts'
import type { PHOTO_TYPES } from '../../spaces/attachment.ts'
import type steps from './photo-worker.ts'

const SIGNATURES = {
  jpeg: /^\xff\xd8\xff/,
  png: /^\x89PNG\r\n/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF.{4}WEBP/s,
  tiff: /^(II[*+]\0|MM\0[*+])/,
  raw: /^(IIR[OS]\x08|MMOR\0|IIU\0|FUJIFILMCCD|\0MRM|FOVb|II.{4}HEAPCCDR|.{4}ftypcrx )/s, // eslint-disable-line no-control-regex
  heif: /^.{4}ftyp(avi[fs]|hei[cmsx]|hev[cx]|m[is]f1)/s,
  jxl: /^(\xff\n|.{4}JXL )/s,
}
export type PhotoFormat = keyof typeof SIGNATURES

export type Quality = 'avatar' | 'standard' | 'full'

export interface PhotoJob {
  data: Uint8Array
  format: PhotoFormat
  quality: Quality
}

export interface Photo {
  data: Uint8Array
  type: (typeof PHOTO_TYPES)[number]
  width: number
  height: number
  /** Only for a photo that is itself larger than a preview may be. */
  preview?: Uint8Array | undefined
  /** What the sender would not expect. */
  notes: string[]
}

/** By the bytes and not the name, so that a photo called `scan.dat` loses its location too. */
export function photoFormat(data: Uint8Array): PhotoFormat | undefined {
  const start = asBuffer(data).toString('latin1', 0, 16)
  return (Object.keys(SIGNATURES) as PhotoFormat[]).find((format) => SIGNATURES[format].test(start))
}

/** One photo at a time, because a large one takes much memory. A decoder that hangs is ended with its thread. */
const compute = stepsOf<typeof steps>('photo', import.meta.url, { clean: { timeoutMs: 5 * MINUTE } })

/** Upright, of the size that its quality allows, and without any metadata. `undefined` when it cannot be read. */
export function cleanPhoto(pool: Pool, job: PhotoJob): Promise<Photo | undefined> {
  return compute(pool, 'clean', job)
}
