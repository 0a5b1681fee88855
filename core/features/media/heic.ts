/** What iPhones save. It is HEVC inside, for which wasm-vips has no decoder. */
import libheif from 'libheif-js/wasm-bundle.js'
import { asBuffer } from '../../base/bytes.ts'
import { LIMITS } from '../../base/limits.ts'

// The library reports a damaged file on standard output, where a command's JSON goes. Only this thread is silenced.
console.log = () => undefined

const decoder = new libheif.HeifDecoder()
const PROFILE_BOX = 'colrprof'

export interface Pixels {
  rgba: Uint8Array
  width: number
  height: number
  hasAlpha: boolean
  profile: Uint8Array | undefined
  /** How many pictures the file has, of which this is the main one. */
  pictures: number
}

/** Phones shoot in a wider space than sRGB, and without their profile the colours look dull. */
function colourProfile(bytes: Buffer): Uint8Array | undefined {
  for (let at = 4; (at = bytes.indexOf(PROFILE_BOX, at + 1, 'latin1')) > 0;) {
    const profile = bytes.subarray(at + PROFILE_BOX.length, at - 4 + bytes.readUInt32BE(at - 4))
    if (profile.toString('latin1', 16, 20) === 'RGB ') return profile
  }
  return undefined
}

export async function decodeHeic(data: Uint8Array): Promise<Pixels | undefined> {
  const images = decoder.decode(data)
  try {
    const image = images.find((each) => each.is_primary()) ?? images[0]
    const [width, height] = [image?.get_width() ?? 0, image?.get_height() ?? 0]
    if (!image || width * height > LIMITS.photoInputPixels) return undefined
    const rgba = new Uint8Array(4 * width * height)
    if (!(await new Promise((resolve) => image.display({ data: rgba }, resolve)))) return undefined
    const [hasAlpha, profile] = [image.has_alpha_channel(), colourProfile(asBuffer(data))]
    return { rgba, width, height, hasAlpha, profile, pictures: images.length }
  } finally {
    for (const image of images) image.free()
  }
}
