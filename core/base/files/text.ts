/** Bytes as people's programs save them, into text. */
import iconv from 'iconv-lite'
import { chardet } from 'jschardet'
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

/** What today's programs write. With its rarer candidates, the detector often misreads a short file. */
const CANDIDATES =
  `ascii utf-8 utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256
  cp874 koi8-r cp932 euc-jp cp949 gb18030 big5`.split(/\s+/)

export const plainLineEnds = (text: string): string =>
  text.replace(/\r+\n?/g, (run) => '\n'.repeat(run.endsWith('\n') ? 1 : run.length))

/** `chosen` is the person's own choice, and replaces detection. Anything that is not text fails with `file`. */
export function decodeText(bytes: Uint8Array, chosen?: string): Decoded {
  if (chosen !== undefined && !iconv.encodingExists(chosen)) {
    throw new KithError('usage', `${quoted(chosen)} is not an encoding. Try utf-8 or windows-1252.`)
  }
  // The whole file is examined, because its first accent may come late.
  const options = { includeEncodings: CANDIDATES, maxBytes: bytes.length + 1 }
  // The detector takes a table that starts with "BMI" for a bitmap, so zero bytes decide what is not text.
  const found = chosen ?? chardet.detect(bytes, options).encoding?.toLowerCase()
  const encoding = found ?? 'utf-8'
  const text = iconv.decode(asBuffer(bytes), encoding)
  if (text.includes('\0') || (!found && text.includes('\ufffd')))
    throw new KithError('file', 'It is not a text file. Save it as text or CSV, or choose its encoding.')
  const sure = chosen !== undefined || /^(ascii|utf)/.test(encoding)
  return { encoding, sure, text: plainLineEnds(text.replace(/^\ufeff+/, '')) }
}

/** What to tell the person about a guess. */
export function encodingWarning({ encoding, sure }: Omit<Decoded, 'text'>): string | undefined {
  return sure
    ? undefined
    : `It is not UTF-8, and was read as ${encoding}. If letters look wrong, choose another encoding.`
}
