/** Bytes as people's programs save them, into text. */
import chardet from 'chardet'
import iconv from 'iconv-lite'
import { asBuffer } from '../bytes.ts'
import { KithError } from '../errors.ts'
import { quoted } from '../text.ts'

export interface Decoded {
  /** Without a byte order mark, and with every line ended by `\n`. */
  text: string
  encoding: string
  /** False when `encoding` is a guess, which the person should be told. */
  sure: boolean
}

const MARKS = { fffe0000: 'utf-32le', '0000feff': 'utf-32be', fffe: 'utf-16le', feff: 'utf-16be' }
const SAMPLE_BYTES = 65_536
/** With fewer bytes beyond ASCII than this, the detector is wrong more often than the commonest encoding is. */
const LEAST_EVIDENCE = 8
const LEAST_CONFIDENCE = 30

function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes)
    return true
  } catch {
    return false
  }
}

/** UTF-16 without a mark shows in its zero bytes, which fall on one side. */
function unmarkedUtf16(sample: Uint8Array): string | undefined {
  const zeros = (side: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === side).length
  const [even, odd] = [zeros(0), zeros(1)]
  if (Math.max(even, odd) < sample.length / 16 || Math.min(even, odd) * 8 >= Math.max(even, odd))
    return undefined
  return odd > even ? 'utf-16le' : 'utf-16be'
}

function guess(sample: Uint8Array): string {
  const high = sample.filter((byte) => byte > 127).length
  const best = chardet.analyse(sample).find(({ name }) => !/^UTF/.test(name) && iconv.encodingExists(name))
  if (!best || high < LEAST_EVIDENCE || best.confidence < LEAST_CONFIDENCE) return 'windows-1252'
  return best.name === 'ISO-8859-1' ? 'windows-1252' : best.name.toLowerCase()
}

function detect(bytes: Buffer): Omit<Decoded, 'text'> {
  const start = bytes.toString('hex', 0, 4)
  const sample = bytes.subarray(0, SAMPLE_BYTES)
  const wide = Object.entries(MARKS).find(([mark]) => start.startsWith(mark))?.[1] ?? unmarkedUtf16(sample)
  if (wide) return { encoding: wide, sure: true }
  return isUtf8(bytes) ? { encoding: 'utf-8', sure: true } : { encoding: guess(sample), sure: false }
}

/** `encoding` is the person's own choice, and replaces detection. Anything that is not text fails with `file`. */
export function decodeText(bytes: Uint8Array, encoding?: string): Decoded {
  if (encoding !== undefined && !iconv.encodingExists(encoding)) {
    throw new KithError('usage', `${quoted(encoding)} is not an encoding. Try utf-8 or windows-1252.`)
  }
  const found = encoding === undefined ? detect(asBuffer(bytes)) : { encoding, sure: true }
  const text = iconv.decode(asBuffer(bytes), found.encoding)
  if (text.includes('\0')) throw new KithError('file', 'It is not a text file. Save it as text or CSV.')
  const lineEnds = (run: string): string => '\n'.repeat(run.endsWith('\n') ? 1 : run.length)
  return { ...found, text: text.replace(/^\ufeff+/, '').replace(/\r+\n?/g, lineEnds) }
}

/** What to tell the person about a guess. */
export function encodingWarning({ encoding, sure }: Omit<Decoded, 'text'>): string | undefined {
  return sure
    ? undefined
    : `It is not UTF-8, and was read as ${encoding}. If letters look wrong, save it as UTF-8.`
}
