/** Decodes a photo and encodes it afresh, so that only its pixels go on. */
import Vips from 'wasm-vips'
import { LIMITS } from '../../base/limits.ts'
import { isBareJpeg } from './jpeg.ts'
import type { Photo, PhotoJob } from './photo.ts'

const vips = await Vips({
  dynamicLibraries: ['vips-heif.wasm'],
  // Its warnings would go straight to the terminal, around our own one-line message.
  preRun: (module: { ENV: Record<string, string> }) => void (module.ENV.VIPS_WARNING = 'off'),
})
vips.concurrency(1)
vips.Cache.max(0)

function redraw(
  { data, format, edge }: PhotoJob,
  own: <T extends { delete(): void }>(image: T) => T,
): Photo | undefined {
  const frames = format === 'gif' || format === 'webp' ? 'n=-1' : ''
  const source = own(vips.Image.newFromBuffer(data, frames))
  if (source.width * source.height > LIMITS.photoInputPixels) return undefined
  // A thumbnail is turned upright. The colour profile is dropped, so the colours are converted first.
  const colours = source.getTypeof('icc-profile-data') ? { output_profile: 'srgb' } : {}
  const options = { height: edge, size: 'down', option_string: frames, fail_on: 'error', ...colours } as const
  const image = own(vips.Image.thumbnailBuffer(data, edge, options))
  const size = { width: image.width, height: image.pageHeight }
  // Encoding our own work again, as when it is imported or passed on, would only blur it.
  if (format === 'jpeg' && source.width === image.width && isBareJpeg(data))
    return { ...size, type: 'image/jpeg', data }
  if (format === 'png') return { ...size, type: 'image/png', data: image.pngsaveBuffer({ keep: 'none' }) }
  if (frames || image.hasAlpha())
    return { ...size, type: 'image/webp', data: image.webpsaveBuffer({ keep: 'none', Q: 85 }) }
  return {
    ...size,
    type: 'image/jpeg',
    data: image.jpegsaveBuffer({ keep: 'none', Q: 85, optimize_coding: true }),
  }
}

/** `undefined` means that the photo cannot be read. */
function clean(job: PhotoJob): Photo | undefined {
  const images: { delete(): void }[] = []
  try {
    return redraw(job, (image) => (images.push(image), image))
  } catch {
    return undefined
  } finally {
    for (const image of images) image.delete()
  }
}

export default { clean }
