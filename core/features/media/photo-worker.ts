/** Decodes a photo and encodes it afresh, so that only its pixels go on. */
import Vips from 'wasm-vips'
import { asBuffer } from '../../base/bytes.ts'
import { LIMITS } from '../../base/limits.ts'
import { isBareJpeg, largestJpegIn } from './jpeg.ts'
import type { Photo, PhotoJob, Quality } from './photo.ts'
import { bareAnimation } from './png.ts'
import { isRawTiff, rawOrientation } from './raw.ts'

const vips = await Vips({
  dynamicLibraries: ['vips-heif.wasm', 'vips-jxl.wasm'],
  // Its warnings would go straight to the terminal, around our own one-line message.
  preRun: (module: { ENV: Record<string, string> }) => void (module.ENV.VIPS_WARNING = 'off'),
})
vips.concurrency(1)
vips.Cache.max(0)

type Image = InstanceType<typeof vips.Image>
/** Notes an image, to be freed when the job is over. */
type Own = (image: Image) => Image
/** `buffer` is set where the decoder can shrink the picture as it reads, which is far quicker. */
type Opened = { source: Image; buffer?: Uint8Array; frames?: string; notes: string[] }

const LONGEST_WEBP = 16_383
/** Edges and qualities, tried in turn until one fits a small block. */
const PREVIEWS = [
  [400, 72],
  [400, 45],
  [240, 40],
  [96, 40],
] as const
const STILL_ONLY = 'Only its still picture is sent, without the motion.'

const onlyFirst = (count: number): string[] =>
  count > 1
    ? [`It has ${count} pages or pictures, and only the first is sent. To send all, put it in a zip.`]
    : []

async function openHeic(data: Uint8Array, own: Own): Promise<Opened | undefined> {
  const pixels = await (await import('./heic.ts')).decodeHeic(data)
  if (!pixels) return undefined
  const { rgba, width, height, hasAlpha, profile, pictures } = pixels
  const all = own(vips.Image.newFromMemory(rgba, width, height, 4, vips.BandFormat.uchar))
  const source = own((hasAlpha ? all : own(all.extractBand(0, { n: 3 }))).copy({ interpretation: 'srgb' }))
  if (profile) source.setBlob('icc-profile-data', profile)
  return { source, notes: onlyFirst(pictures) }
}

function openRaw(data: Uint8Array, own: Own): Opened | undefined {
  const jpeg = largestJpegIn(data)
  if (!jpeg) return undefined
  const source = own(own(vips.Image.newFromBuffer(jpeg, '', { fail_on: 'error' })).copy())
  if (!source.getTypeof('orientation') || source.getInt('orientation') === 1)
    source.setInt('orientation', rawOrientation(data))
  const size = `${source.width}×${source.height}`
  return { source, notes: [`It is a raw file, so the ${size} picture that the camera made of it is sent.`] }
}

async function open({ data, format }: PhotoJob, own: Own): Promise<Opened | undefined> {
  if (format === 'raw' || (format === 'tiff' && isRawTiff(data))) return openRaw(data, own)
  const start = asBuffer(data).toString('latin1', 0, 65_536)
  const brands = format === 'heif' ? start.slice(8, asBuffer(data).readUInt32BE()) : ''
  const notes = /avis|msf1/.test(brands) || /:(MotionPhoto|MicroVideo)="1"/.test(start) ? [STILL_ONLY] : []
  if (format === 'heif' && !/avi[fs]/.test(brands)) {
    const opened = await openHeic(data, own)
    return opened && { ...opened, notes: [...notes, ...opened.notes] }
  }
  const frames = ['gif', 'webp', 'jxl'].includes(format) ? 'n=-1' : ''
  const source = own(vips.Image.newFromBuffer(data, frames))
  if (!frames && source.getTypeof('n-pages')) notes.push(...onlyFirst(source.getInt('n-pages')))
  return { source, buffer: data, frames, notes }
}

/** The longest side of the result. A long picture keeps enough of its short side for its text to be read. */
function edgeOf({ width, pageHeight }: Image, quality: Quality, longest: number): number {
  if (quality === 'avatar') return LIMITS.avatarEdgePixels
  const readable = (LIMITS.photoShortEdgePixels * Math.max(width, pageHeight)) / Math.min(width, pageHeight)
  return quality === 'full'
    ? longest
    : Math.min(longest, Math.max(LIMITS.photoEdgePixels, Math.round(readable)))
}

function previewOf({ data, width, height }: Omit<Photo, 'notes'>, own: Own): Uint8Array | undefined {
  if (data.length <= LIMITS.previewBytes) return undefined
  const isLong = Math.max(width, height) > 2 * Math.min(width, height)
  const crop = !isLong ? 'none' : height > width ? 'low' : 'centre'
  return PREVIEWS.values()
    .map(([edge, Q]) =>
      own(vips.Image.thumbnailBuffer(data, edge, { height: edge, size: 'down', crop })).webpsaveBuffer({
        keep: 'none',
        Q,
        effort: 2,
      }),
    )
    .find((preview) => preview.length <= LIMITS.previewBytes)
}

function redraw(
  { data, format, quality }: PhotoJob,
  { source, buffer, frames, notes }: Opened,
  own: Own,
): Omit<Photo, 'notes'> {
  const isAnimated = source.height > source.pageHeight
  const type =
    format === 'png'
      ? 'png'
      : format === 'gif' || format === 'webp' || isAnimated || source.hasAlpha()
        ? 'webp'
        : 'jpeg'
  const longest = type === 'webp' ? LONGEST_WEBP : LIMITS.photoLongestPixels
  const edge = edgeOf(source, quality, longest)
  if (edge === longest && Math.max(source.width, source.pageHeight) > longest)
    notes.push(`It is very long, and is shrunk to ${longest.toLocaleString('en')} pixels.`)
  // A thumbnail is turned upright. The colour profile is dropped, so the colours are converted first.
  const colours = source.getTypeof('icc-profile-data') ? { output_profile: 'srgb' } : {}
  const options = { height: edge, size: 'down', fail_on: 'error', ...colours } as const
  const image = own(
    buffer
      ? vips.Image.thumbnailBuffer(buffer, edge, { ...options, option_string: frames })
      : source.thumbnailImage(edge, options),
  )
  const [size, Q] = [{ width: image.width, height: image.pageHeight }, quality === 'full' ? 95 : 85]
  // Encoding our own work again, as when it is imported or passed on, would only blur it.
  if (format === 'jpeg' && source.width === image.width && isBareJpeg(data))
    return { ...size, type: 'image/jpeg', data }
  if (type === 'jpeg')
    return {
      ...size,
      type: 'image/jpeg',
      data: image.jpegsaveBuffer({ keep: 'none', Q, optimize_coding: true }),
    }
  if (type === 'webp') return { ...size, type: 'image/webp', data: image.webpsaveBuffer({ keep: 'none', Q }) }
  const still = { ...size, type: 'image/png', data: image.pngsaveBuffer({ keep: 'none' }) } as const
  const animation = quality === 'avatar' ? undefined : bareAnimation(data)
  if (!animation) return still
  if (animation.length <= LIMITS.fileBytes && Math.max(source.width, source.height) <= longest)
    return { ...still, width: source.width, height: source.height, data: animation }
  notes.push(STILL_ONLY)
  return still
}

/** `undefined` means that the photo cannot be read. */
async function clean(job: PhotoJob): Promise<Photo | undefined> {
  const images: Image[] = []
  const own: Own = (image) => (images.push(image), image)
  try {
    const opened = await open(job, own)
    if (!opened || opened.source.width * opened.source.height > LIMITS.photoInputPixels) return undefined
    const photo = redraw(job, opened, own)
    return {
      ...photo,
      notes: opened.notes,
      preview: job.quality === 'avatar' ? undefined : previewOf(photo, own),
    }
  } catch {
    return undefined
  } finally {
    for (const image of images) image.delete()
  }
}

export default { clean }
