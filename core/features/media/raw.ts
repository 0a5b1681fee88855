/** Camera raw files. Nearly all start like a TIFF, and hold the JPEG that the camera itself made of the shot. */
import { asBuffer } from '../../base/bytes.ts'

const TAGS = { compression: 259, make: 271, orientation: 274, subImages: 330, dng: 50706 }
/** The makers' own compressions have numbers from here up. */
const MAKERS_COMPRESSION = 32_767
const PACKBITS = 32_773
const TAG_BYTES = 12

/** The first directory's tags, each with its value if that is a short number. Canon's CR3 has it in a box. */
function firstTags(data: Uint8Array): Map<number, number> {
  const start = asBuffer(data).toString('latin1', 0, 4096)
  const base = /^(II|MM)/.test(start) ? 0 : start.indexOf('CMT1') + 4
  const [view, isLittle] = [new DataView(data.buffer, data.byteOffset, data.length), data[base] === 0x49]
  const tags = new Map<number, number>()
  const first = base + 8 <= data.length ? base + view.getUint32(base + 4, isLittle) : Infinity
  const count = first + 2 <= data.length ? view.getUint16(first, isLittle) : 0
  for (let [at, n] = [first + 2, 0]; n < count && at + TAG_BYTES <= data.length; at += TAG_BYTES, n++)
    tags.set(view.getUint16(at, isLittle), view.getUint16(at + 8, isLittle))
  return tags
}

export function isRawTiff(data: Uint8Array): boolean {
  const tags = firstTags(data)
  const compression = tags.get(TAGS.compression) ?? 0
  const isMakersOwn = compression >= MAKERS_COMPRESSION && compression !== PACKBITS
  const isCanon = asBuffer(data).toString('latin1', 8, 10) === 'CR'
  return isCanon || tags.has(TAGS.dng) || (tags.has(TAGS.make) && (tags.has(TAGS.subImages) || isMakersOwn))
}

/** As in Exif, where 1 is upright. */
export const rawOrientation = (data: Uint8Array): number => firstTags(data).get(TAGS.orientation) ?? 1
