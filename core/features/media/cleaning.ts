/** Decides what a file is by its bytes, takes out of it what should not travel, and describes the result. */
import { lookup } from 'mrmime'
import type { Pool } from '../../../wasm/pool.ts'
import { utf8 } from '../../base/bytes.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { checkSize, quoted } from '../../base/text.ts'
import type { BlobRef, FileSource } from '../../network/blobs.ts'
import { plainFileName, type Attachment } from '../../spaces/attachment.ts'
import { cleanClip, isClip } from './clip.ts'
import { cleanPhoto, photoFormat, type Photo, type Quality } from './photo.ts'
import type { Spool } from './spool.ts'

const SNIFFED_BYTES = 1024
const AS_IT_IS =
  'Kith cannot clean this kind of file, so it goes with its name and any place that it records.'
/** People expect these to lose their place, as the usual kinds do. */
const MEDIA_TYPES = /^(image|video|audio)\//
const RARE_MEDIA = /\.(psd|mxf|jp2|j2k|xcf|raw|braw|r3d|insv)$/i
/** What 0.1.0 shows in place of a file that is too large for it. */
const STAND_IN = { name: 'Update Kith to get this file.txt', type: 'text/plain' }

export interface Cleaning {
  pool: Pool
  name: string
  quality: Quality
  /** A frame of a video, which only a window can decode. */
  poster?: Uint8Array | undefined
  openSpool: () => Spool
  save: (source: FileSource) => Promise<BlobRef>
}

export interface Cleaned {
  attachment: Attachment
  notes: string[]
}

const inMemory = (data: Uint8Array): FileSource => ({
  size: data.length,
  read: (start, end) => data.subarray(start, end),
})

async function asPhoto(
  { data, type, preview, notes, ...pixels }: Photo,
  { name, save }: Cleaning,
): Promise<Cleaned> {
  checkSize(name, data.length, LIMITS.fileBytes)
  const scale = Math.min(1, LIMITS.photoEdgePixels / Math.max(pixels.width, pixels.height))
  const [width = 1, height = 1] = [pixels.width, pixels.height].map((side) =>
    Math.max(1, Math.round(scale * side)),
  )
  const blobs = { blob: await save(inMemory(data)), preview: preview && (await save(inMemory(preview))) }
  return {
    attachment: { ...blobs, alt: '', type, width, height, pixels: scale < 1 ? pixels : undefined },
    notes,
  }
}

async function asFile(
  source: FileSource,
  file: { name: string; type: string },
  { name, save }: Cleaning,
): Promise<Extract<Attachment, { name: string }>> {
  checkSize(name, source.size, LIMITS.largeFileBytes)
  const whole = { ...file, blob: await save(source) }
  if (source.size <= LIMITS.fileBytes) return { ...whole, alt: '' }
  return {
    ...STAND_IN,
    blob: await save(inMemory(utf8(`${STAND_IN.name.slice(0, -3)}\n`))),
    alt: '',
    large: whole,
  }
}

async function asClip(spool: Spool, cleaning: Cleaning): Promise<Cleaned> {
  const { pool, poster, save } = cleaning
  const output = cleaning.openSpool()
  try {
    const clip = await cleanClip(pool, spool, output)
    if (!clip) {
      const problem =
        'is damaged, or a kind of video that Kith cannot clean. Save it as MP4, or put it in a zip to send it as it is.'
      throw new KithError('bad-video', `${quoted(cleaning.name)} ${problem}`)
    }
    const { name, type, width, height, ms, notes } = clip
    const frame = poster && (await cleanPhoto(pool, { data: poster, format: 'jpeg', quality: 'standard' }))
    const preview = frame && (await save(inMemory(frame.preview ?? frame.data)))
    return {
      attachment: {
        ...(await asFile(output, { name, type }, cleaning)),
        clip: { width, height, ms },
        preview,
      },
      notes,
    }
  } finally {
    output.close()
  }
}

export async function clean(spool: Spool, cleaning: Cleaning): Promise<Cleaned> {
  const { pool, name, quality } = cleaning
  const start = spool.read(0, SNIFFED_BYTES)
  const format = photoFormat(start)
  if (format) {
    checkSize(name, spool.size, LIMITS.photoInputBytes)
    const photo = await cleanPhoto(pool, { data: spool.read(0, spool.size), format, quality })
    if (photo) return asPhoto(photo, cleaning)
    // Sending it as a plain file would send its location too.
    const message = `${quoted(name)} is damaged, too large, or a kind of photo that Kith cannot clean. Save it as JPEG or PNG.`
    throw new KithError('bad-image', message)
  }
  if (quality === 'avatar')
    throw new KithError('bad-image', `${quoted(name)} is not a photo. Choose a JPEG or PNG.`)
  if (isClip(start)) return asClip(spool, cleaning)
  const plain = plainFileName(name)
  // Only what has been cleaned may call itself an image.
  const type = lookup(plain)?.replace(/^image\/.*/, '') || 'application/octet-stream'
  return {
    attachment: await asFile(spool, { name: plain, type }, cleaning),
    notes: MEDIA_TYPES.test(lookup(plain) ?? '') || RARE_MEDIA.test(plain) ? [AS_IT_IS] : [],
  }
}
