/**
 * The paper's LTable (Algorithms 1 and 2, with the one-time pads of section 4.2.4). For the i-th row that holds
 * a value, blocks 3i to 3i + 2 of AES-256-CTR under that value's token stand for H1, H2 and H3:
 *
 *   entry = tag | k' xor the row's key | k'' xor the row's place
 */
import { createCipheriv, createDecipheriv } from 'node:crypto'
import { asBuffer, concat, utf8 } from '../../base/bytes.ts'
import { hash, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { nameKey } from '../../base/text.ts'

const TAG_BYTES = 16
export const ROW_KEY_BYTES = 16
const PLACE_AT = TAG_BYTES + ROW_KEY_BYTES
export const ENTRY_BYTES = PLACE_AT + 4
/** What a member sends for one row: the tag and k''. */
export const PROBE_BYTES = TAG_BYTES + 4
const [NONCE_BYTES, SEAL_BYTES] = [12, 16]
export const ROW_OVERHEAD = NONCE_BYTES + SEAL_BYTES
const STRIDE = 48

/** Memory that threads pass on without copying it. */
export const sharedBytes = (length: number): Uint8Array => new Uint8Array(new SharedArrayBuffer(length))
export const sharedWords = (length: number): Uint32Array => new Uint32Array(new SharedArrayBuffer(4 * length))

/**
 * Gives the element for these columns' values, which have been through `nameKey`. Columns go by name and not by
 * place, or a signature would open another column once an update had moved them.
 */
export function elementsOf(directory: string, columns: string[]): (values: string[]) => Uint8Array {
  const names = columns.map((column, at) => ({ at, name: utf8(nameKey(column)) }))
  names.sort((a, b) => Buffer.compare(a.name, b.name))
  return (values) =>
    hash(
      'directory-element',
      utf8(directory),
      ...names.flatMap(({ at, name }) => [name, utf8(values[at] ?? '')]),
    )
}

function pads(token: Uint8Array, first: number, count: number): Buffer {
  const counter = Buffer.alloc(16)
  counter.writeUInt32BE(3 * first, 12)
  return createCipheriv('aes-256-ctr', hash('directory-counters', token), counter).update(
    Buffer.alloc(count * STRIDE),
  )
}

function xorInto(target: Uint8Array, at: number, source: Uint8Array, from: number, length: number): void {
  for (let index = 0; index < length; index++)
    target[at + index] = (target[at + index] ?? 0) ^ (source[from + index] ?? 0)
}

/** Each key seals only one row, but the nonce is still random: with a fixed one, a guessed key could be tried on all rows at once. */
export function sealRow(key: Uint8Array, padded: Uint8Array): Uint8Array {
  const nonce = randomBytes(NONCE_BYTES)
  const cipher = createCipheriv('aes-128-gcm', key, nonce)
  return concat(nonce, cipher.update(padded), cipher.final(), cipher.getAuthTag())
}

/** Writes one entry into `out` for each of `rows`, of which `counts[n]` in turn belong to `tokens[n]`. */
export function writeEntries(
  out: Uint8Array,
  rowKeys: Uint8Array,
  rows: Uint32Array,
  counts: Uint32Array,
  tokens: Uint8Array[],
): void {
  const entries = asBuffer(out)
  let done = 0
  tokens.forEach((token, n) => {
    const stream = pads(token, 0, counts[n] ?? 0)
    for (let from = 0; from < stream.length; from += STRIDE, done++) {
      const [at, row] = [done * ENTRY_BYTES, rows[done] ?? 0]
      xorInto(entries, at + TAG_BYTES, rowKeys, row * ROW_KEY_BYTES, ROW_KEY_BYTES)
      entries.writeUInt32BE(row, at + PLACE_AT)
      xorInto(entries, at, stream, from, ENTRY_BYTES)
    }
  })
}

export function bucketOf(bytes: Buffer, at: number, bits: number): number {
  return Math.floor(bytes.readUInt32BE(at) / 2 ** (32 - bits))
}

/** The entries' order by tag, which is the shuffle, and where each of 2^bits buckets ends in it. */
export function sortEntries(table: Uint8Array, bits: number): { order: Uint32Array; ends: Uint32Array } {
  const entries = asBuffer(table)
  const order = sharedWords(entries.length / ENTRY_BYTES)
  const heads = order.map((_, entry) => entries.readUInt32BE(entry * ENTRY_BYTES))
  const width = 2 ** (32 - bits)
  const ends = new Uint32Array(2 ** bits)
  const take = (head: number): number => (ends[Math.floor(head / width)] as number)++
  heads.forEach(take)
  let total = 0
  ends.forEach((size, bucket) => (ends[bucket] = (total += size) - size))
  heads.forEach((head, entry) => (order[take(head)] = entry))
  const tag = (entry: number): Buffer =>
    entries.subarray(entry * ENTRY_BYTES, entry * ENTRY_BYTES + TAG_BYTES)
  const byTag = (a: number, b: number): number => (heads[a] ?? 0) - (heads[b] ?? 0) || tag(a).compare(tag(b))
  ends.forEach((end, bucket) => order.subarray(ends[bucket - 1] ?? 0, end).sort(byTag))
  return { order, ends }
}

/** The server's half of Algorithm 2, up to the first tag that is missing. `buckets` are the probes' own, in turn. */
export function findEntries(buckets: Buffer, probes: Buffer): { key: Uint8Array; place: number }[] {
  const found = []
  for (let [at, entry] = [0, 0]; at < probes.length; at += PROBE_BYTES, entry += ENTRY_BYTES) {
    const head = probes.readInt32BE(at)
    for (; ; entry += ENTRY_BYTES) {
      if (entry + ENTRY_BYTES > buckets.length) return found
      if (buckets.readInt32BE(entry) !== head) continue
      if (probes.compare(buckets, entry, entry + TAG_BYTES, at, at + TAG_BYTES) === 0) break
    }
    const place = (buckets.readUInt32BE(entry + PLACE_AT) ^ probes.readUInt32BE(at + TAG_BYTES)) >>> 0
    found.push({ key: buckets.subarray(entry + TAG_BYTES, entry + PLACE_AT), place })
  }
  return found
}

/** A member's half of Algorithm 2, for `count` rows from the `first`. */
export function probe(
  token: Uint8Array,
  first: number,
  count: number,
): { probes: Uint8Array; open: (index: number, found: Uint8Array) => { key: string; text: string } } {
  const stream = pads(token, first, count)
  const probes = Buffer.alloc(count * PROBE_BYTES)
  for (let index = 0; index < count; index++) {
    xorInto(probes, index * PROBE_BYTES, stream, index * STRIDE, TAG_BYTES)
    xorInto(probes, index * PROBE_BYTES + TAG_BYTES, stream, index * STRIDE + PLACE_AT, 4)
  }
  return {
    probes,
    open(index, found) {
      const key = Buffer.from(found.subarray(0, ROW_KEY_BYTES))
      xorInto(key, 0, stream, index * STRIDE + TAG_BYTES, ROW_KEY_BYTES)
      try {
        const nonce = found.subarray(ROW_KEY_BYTES, ROW_KEY_BYTES + NONCE_BYTES)
        const decipher = createDecipheriv('aes-128-gcm', key, nonce).setAuthTag(found.subarray(-SEAL_BYTES))
        const plain = decipher.update(found.subarray(ROW_KEY_BYTES + NONCE_BYTES, -SEAL_BYTES))
        decipher.final()
        return { key: key.toString('hex'), text: plain.toString() }
      } catch (cause) {
        throw new KithError(
          'bad-seal',
          'The box sent a damaged row. Ask the owner to encrypt the directory again.',
          { cause },
        )
      }
    },
  }
}
