import { z } from 'zod'
import { bytesUpTo, count } from '../../base/codec.ts'
import { route } from '../../base/route.ts'
import type { AttachmentView } from '../../spaces/views.ts'
import type { Services } from './module.ts'
import type { UploadView } from './views.ts'

const alt = z.string().default('')
const id = z.string()
/** Keeps a photo at its own size. */
const fullQuality = z.boolean().optional()

/** A file as someone picked it. What it is comes from its bytes; sizes are checked with a plain message later. */
export const wholeFile = z.object({ name: z.string(), data: bytesUpTo(Infinity), alt, fullQuality })
/** That, or one that `uploads.finish` has made ready. */
export const upload = z.union([wholeFile, z.object({ upload: id, alt })])
export type WholeFile = z.output<typeof wholeFile>
export type Upload = z.output<typeof upload>

export const mediaApi = {
  /** Starts taking a file in parts. One that is too large for Kith or for the disk is refused here. */
  'uploads.begin': route({ name: z.string(), bytes: count }, (s: Services, i): { upload: string } => ({
    upload: s.uploads.begin(i.name, i.bytes),
  })),
  'uploads.write': route({ upload: id, at: count, data: bytesUpTo(Infinity) }, (s: Services, i): void =>
    s.uploads.write(i.upload, i.at, i.data),
  ),
  /** Checks and cleans the file. It is kept for a day, or with `keep` for 90. `poster` is a JPEG to show for a video. */
  'uploads.finish': route(
    { upload: id, fullQuality, keep: z.boolean().optional(), poster: bytesUpTo(Infinity).optional() },
    (s: Services, i): Promise<UploadView> =>
      s.uploads.finish(i.upload, { ...i, quality: i.fullQuality ? 'full' : 'standard' }),
  ),
  'uploads.get': route({ upload: id }, (s: Services, i): UploadView => s.uploads.view(i.upload)),
  'uploads.discard': route({ upload: id }, (s: Services, i): void => s.uploads.discard(i.upload)),

  /** Fetches the attachment if this device does not have it yet. A very large one must be read in pieces. */
  'media.read': route({ id }, (s: Services, i): Promise<AttachmentView & { data: Uint8Array }> =>
    s.downloads.read(i.id),
  ),
  /** Asks no peer. Every piece but the last has `pieceBytes`. */
  'media.get': route({ id }, (s: Services, i): AttachmentView & { pieceBytes: number } =>
    s.downloads.describe(i.id),
  ),
  'media.piece': route({ id, index: count }, (s: Services, i): Promise<Uint8Array> =>
    s.downloads.piece(i.id, i.index),
  ),
  /** A small picture of a photo or a video, or `null` if its sender made none. A photo is then its own. */
  'media.preview': route({ id }, (s: Services, i): Promise<Uint8Array | null> => s.downloads.preview(i.id)),
}
