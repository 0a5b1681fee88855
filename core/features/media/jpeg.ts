import { asBuffer } from '../../base/bytes.ts'

/** Quantisation and Huffman tables, a baseline frame, and a restart interval. */
const PICTURE_SEGMENTS = [0xdb, 0xc4, 0xc0, 0xdd]
const SCAN = 0xda

/** Whether a JPEG has one picture and not a byte else, as those that Kith wrote do. */
export function isBareJpeg(data: Uint8Array): boolean {
  const bytes = asBuffer(data)
  for (let at = 2; at + 4 <= bytes.length && bytes[at] === 0xff;) {
    const marker = bytes[at + 1] ?? 0
    at += 2 + bytes.readUInt16BE(at + 2)
    if (PICTURE_SEGMENTS.includes(marker)) continue
    // In a scan, 0xff is followed by a zero or a restart. Any other marker must be the end of the file.
    const next = marker === SCAN ? /\xff[^\0\xd0-\xd7]/.exec(bytes.toString('latin1', at)) : null
    return next?.[0] === '\xff\xd9' && at + next.index + 2 === bytes.length
  }
  return false
}
