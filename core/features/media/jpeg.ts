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

/** Baseline, extended and progressive. A camera keeps its sensor's data in a lossless frame, which is no picture yet. */
const PICTURE_FRAMES = [0xc0, 0xc1, 0xc2]
const MOST_SEGMENTS = 64

function pixelsAt(bytes: Buffer, start: number): number {
  for (let [at, n] = [start + 2, 0]; n < MOST_SEGMENTS && at + 9 <= bytes.length && bytes[at] === 0xff; n++) {
    if (bytes[at + 1] === SCAN) break
    if (PICTURE_FRAMES.includes(bytes[at + 1] ?? 0))
      return bytes[at + 4] === 8 ? bytes.readUInt16BE(at + 5) * bytes.readUInt16BE(at + 7) : 0
    at += 2 + bytes.readUInt16BE(at + 2)
  }
  return 0
}

/** From the start of the largest JPEG inside another file. A decoder stops at its end by itself. */
export function largestJpegIn(data: Uint8Array): Uint8Array | undefined {
  const [bytes, signature] = [asBuffer(data), Buffer.of(0xff, 0xd8, 0xff)]
  let best = { at: -1, pixels: 0 }
  for (let at = 0; (at = bytes.indexOf(signature, at + 1)) > 0;) {
    const pixels = pixelsAt(bytes, at)
    if (pixels > best.pixels) best = { at, pixels }
  }
  return best.at > 0 ? bytes.subarray(best.at) : undefined
}
