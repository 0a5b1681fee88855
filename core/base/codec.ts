/** Every stored and sent structure is a version byte and then CBOR, checked against a schema on the way in. */
import * as cbor from 'cborg'
import { channel } from 'node:diagnostics_channel'
import { z } from 'zod'
import { concat, toHex } from './bytes.ts'
import { KithError } from './errors.ts'
import { LIMITS } from './limits.ts'

const OPTIONS = {
  strict: true,
  allowIndefinite: false,
  allowUndefined: false,
  allowBigInt: false,
  allowNaN: false,
  allowInfinity: false,
  rejectDuplicateMapKeys: true,
}

/** Stops at the nesting limit while reading, before a deep value has been built. */
class ShallowTokenizer extends cbor.Tokenizer {
  /** How many items each open array or map still has to come. */
  readonly #open: number[] = []

  override next(): cbor.Token {
    const token = super.next()
    while (this.#open.at(-1) === 0) this.#open.pop()
    const remaining = this.#open.pop()
    if (remaining !== undefined) this.#open.push(remaining - 1)
    if (token.type === cbor.Type.array) this.#open.push(token.value as number)
    if (token.type === cbor.Type.map) this.#open.push(2 * (token.value as number))
    if (this.#open.length > LIMITS.nesting) throw new Error('nested too deeply')
    return token
  }
}

/** Announces each format as it is defined, so that the tests can insist on frozen vectors for all of them. */
const FORMATS = channel('kith:formats')

export interface Format<T> {
  encode(value: T): Uint8Array
  decode(bytes: Uint8Array): T
  /** Encodes a new version of `before`, with every field of that which this Kith does not know. */
  revise(before: Uint8Array, value: T): Uint8Array
}

type Fields = Record<string, unknown>
const isMap = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype

const write = (value: unknown): Uint8Array => cbor.encode(value, { ignoreUndefinedProperties: true })

/** Adds to `value` what `raw` has and `known`, which the schema made of it, lacks. */
function withUnknown(value: unknown, raw: unknown, known: unknown): unknown {
  if (Array.isArray(value) && Array.isArray(raw) && Array.isArray(known)) {
    // Items may have moved, so an unchanged one is found by what is known of it.
    const rawOf = new Map(known.map((item, index) => [toHex(write(item)), raw[index] as unknown]))
    return value.map((item: unknown) => rawOf.get(toHex(write(item))) ?? item)
  }
  if (!isMap(value) || !isMap(raw) || !isMap(known)) return value
  const unknown = Object.entries(raw).filter(([key]) => !Object.hasOwn(known, key))
  const inner = Object.entries(value).map(([key, item]) => [key, withUnknown(item, raw[key], known[key])])
  return Object.fromEntries([...inner, ...unknown])
}

/** Whether a union of `type`s failed only because it has no such type. */
function isNewType(error: unknown, raw: unknown): boolean {
  const [issue] = error instanceof z.ZodError ? error.issues : []
  return (
    issue?.code === 'invalid_union' &&
    issue.path.join() === 'type' &&
    isMap(raw) &&
    typeof raw.type === 'string'
  )
}

/**
 * `name` appears in errors. `decode` passes over fields that the schema does not know, so a format can gain some.
 * `lower` undoes whatever the schema converts on the way in.
 */
export function format<T>(
  name: string,
  version: number,
  schema: z.ZodType<T>,
  lower: (value: T) => unknown = (value) => value,
): Format<T> {
  const prefix = Uint8Array.of(version)
  const read = (bytes: Uint8Array): { raw: unknown; value: T } => {
    if (bytes.length > 0 && bytes[0] !== version) {
      throw new KithError('unknown-version', `The ${name} has format ${bytes[0]}. Update Kith to read it.`)
    }
    let raw: unknown
    try {
      const data = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length).subarray(1)
      raw = cbor.decode(data, { ...OPTIONS, tokenizer: new ShallowTokenizer(data, OPTIONS) })
      return { raw, value: schema.parse(raw) }
    } catch (cause) {
      if (isNewType(cause, raw))
        throw new KithError('unknown-version', `The ${name} is of a new type. Update Kith to read it.`, {
          cause,
        })
      throw new KithError('malformed', `The ${name} is malformed.`, { cause })
    }
  }
  const made: Format<T> = {
    encode: (value) => concat(prefix, write(lower(value))),
    decode: (bytes) => read(bytes).value,
    revise(before, value) {
      const { raw, value: old } = read(before)
      const known = lower(old)
      const hasUnknown = write(known).length + 1 !== before.length
      return concat(prefix, write(hasUnknown ? withUnknown(lower(value), raw, known) : lower(value)))
    },
  }
  FORMATS.publish({ name, format: made })
  return made
}

export function bytesUpTo(max: number, min = 0): z.ZodType<Uint8Array, Uint8Array> {
  return z.custom<Uint8Array>(
    (value) => value instanceof Uint8Array && value.length >= min && value.length <= max,
    min === max ? `expected ${max} bytes` : `expected at most ${max} bytes`,
  )
}

export function bytesOf(length: number): z.ZodType<Uint8Array, Uint8Array> {
  return bytesUpTo(length, length)
}

export const bytes32 = bytesOf(32)
export const count = z.int().nonnegative()
/** Milliseconds since 1970, within what a date can show. */
export const instant = count.max(253_402_300_799_999)
/** The id of a post, a comment, a message or a key: 16 bytes in hex. */
export const shortId = z.string().regex(/^[0-9a-f]{32}$/)
