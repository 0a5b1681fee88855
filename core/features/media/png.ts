import { asBuffer } from '../../base/bytes.ts'

const SIGNATURE_BYTES = 8
/** A chunk's length, type and checksum. */
const CHUNK_OVERHEAD = 12
const PICTURE_CHUNKS = /^(IHDR|PLTE|tRNS|gAMA|cHRM|sRGB|acTL|fcTL|IDAT|fdAT|IEND)$/

/** An animated PNG with nothing but its frames, or `undefined` for a still one. The decoder would keep only the first. */
export function bareAnimation(data: Uint8Array): Uint8Array | undefined {
  const bytes = asBuffer(data)
  const kept = [bytes.subarray(0, SIGNATURE_BYTES)]
  let [at, type, isAnimated] = [SIGNATURE_BYTES, '', false]
  while (type !== 'IEND' && at + CHUNK_OVERHEAD <= bytes.length) {
    const end = at + CHUNK_OVERHEAD + bytes.readUInt32BE(at)
    type = bytes.toString('latin1', at + 4, at + 8)
    isAnimated ||= type === 'acTL'
    if (PICTURE_CHUNKS.test(type)) kept.push(bytes.subarray(at, end))
    at = end
  }
  return isAnimated ? Buffer.concat(kept) : undefined
}
