/** One searchable thing, and the sealed form in which the index server keeps it. */
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { z } from 'zod'
import { concat } from '../../base/bytes.ts'
import { count, format, instant } from '../../base/codec.ts'
import { seal, SEAL_OVERHEAD, unseal } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'

const document = z.object({
  id: z.string().max(64),
  /** Results are shown in rising order of this. */
  rank: count,
  title: z.string().max(LIMITS.archiveTitle),
  /** A row of a table is its columns and their values. */
  body: z.union([z.string(), z.array(z.tuple([z.string(), z.string()])).max(LIMITS.tableColumns)]),
  time: instant.optional(),
})
export type Document = z.infer<typeof document>
const DOCUMENT = format('document', 1, document)

const [PLAIN, DEFLATED] = [0, 1]
const DEFLATE_FROM_BYTES = 4096

export function textOf({ body }: Document): string {
  return typeof body === 'string' ? body : body.map(([column, value]) => `${column}: ${value}`).join('\n')
}

export function titled(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ')
  return line.length > LIMITS.archiveTitle
    ? `${line.slice(0, LIMITS.archiveTitle - 1).toWellFormed()}…`
    : line
}

const WARNING = 'Content warning: '

export function postTitle(name: string | undefined, warning: string | undefined): string {
  return titled([name, warning && WARNING + warning].filter(Boolean).join(' · ') || 'Post')
}

/** A post's warning is in its title, where 0.1.0 both writes and shows it. */
export function warningOf({ title }: Document): string | null {
  const at = ` · ${title}`.indexOf(` · ${WARNING}`)
  return at < 0 ? null : title.slice(at + WARNING.length)
}

export function pack(each: Document): Uint8Array {
  const bytes = DOCUMENT.encode(each)
  if (bytes.length < DEFLATE_FROM_BYTES) return concat(Uint8Array.of(PLAIN), bytes)
  return concat(Uint8Array.of(DEFLATED), deflateRawSync(bytes))
}

/** Padded to one of four sizes in each doubling, so a length says little of a text. */
export function sealDocument(key: Uint8Array, each: Document): Uint8Array {
  const packed = pack(each)
  const size = packed.length + SEAL_OVERHEAD
  const step = Math.max(64, 2 ** (Math.floor(Math.log2(size)) - 2))
  return seal(key, packed, Math.ceil(size / step) * step)
}

export function openDocument(key: Uint8Array, sealed: Uint8Array): Document {
  const packed = unseal(key, sealed)
  return DOCUMENT.decode(packed[0] === DEFLATED ? inflate(packed.subarray(1)) : packed.subarray(1))
}

function inflate(bytes: Uint8Array): Uint8Array {
  try {
    return inflateRawSync(bytes, { maxOutputLength: LIMITS.archiveDocumentBytes })
  } catch (cause) {
    throw new KithError('malformed', 'A document of the collection is damaged or too long.', { cause })
  }
}
