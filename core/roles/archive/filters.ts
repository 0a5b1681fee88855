/**
 * One Bloom filter for each document (sections 5.1 and 5.2). A token is the 64-byte digest of an encrypted word.
 *
 *   shared hashes   position j = (word j of the token) mod m, and filters are stored bit-sliced
 *   own hashes      position j = (word j of AES_token(salt, document, block)) mod m, one filter after another
 *
 * Documents of about one length share a shelf, and so a size m.
 */
import { createCipheriv } from 'node:crypto'
import { asBuffer } from '../../base/bytes.ts'
import type { Query } from '../../base/query.ts'
import type { Settings } from './settings.ts'

export const TOKEN_BYTES = 64
export const SALT_BYTES = 8
/** At most, for one word and one document of any length. A full filter gives (1 - e^(-16/24))^16, half of this. */
export const FALSE_POSITIVE_RATE = 1 / 50_000
const HASHES = TOKEN_BYTES / 4
const BITS_PER_TERM = 24
/** How full a small filter gets varies widely, which the formula above leaves out. */
const SPARE_BITS = 32
const AES_BLOCK = 16

export interface Shelf {
  /** Bits in each filter. */
  size: number
  documents: number
  bits: Uint8Array
}

/** A batch's filters. Its documents are numbered through the shelves in turn. */
export interface Filters {
  salt: Uint8Array
  shelves: Shelf[]
}

type Hashes = Settings['hashes']

/** Room for 8, 12, 16, 24, 32... terms, so a filter's size gives only a rough length away. */
export function filterSize(terms: number): number {
  const power = 2 ** Math.ceil(Math.log2(Math.max(8, terms)))
  return (power > 8 && terms <= 0.75 * power ? 0.75 * power : power) * BITS_PER_TERM + SPARE_BITS
}

/** Slices start on a byte, except on a shelf so short that this would multiply its size. */
const sliceBits = (documents: number): number => (documents < 8 ? documents : Math.ceil(documents / 8) * 8)

export function shelfBytes(hashes: Hashes, size: number, documents: number): number {
  return Math.ceil((size * (hashes === 'shared' ? sliceBits(documents) : documents)) / 8)
}

const bitAt = (bits: Uint8Array, at: number): number => ((bits[at >>> 3] as number) >>> (at & 7)) & 1
const setBit = (bits: Uint8Array, at: number): number =>
  (bits[at >>> 3] = (bits[at >>> 3] as number) | (1 << (at & 7)))
const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length)

/** A token's worth of hashes for each of `documents`, in one pass of the cipher. */
function ownHashes(token: Uint8Array, salt: Uint8Array, documents: ArrayLike<number>): DataView {
  const blocks = new Uint8Array(documents.length * TOKEN_BYTES)
  const [view, high, low] = [viewOf(blocks), asBuffer(salt).readUInt32BE(0), asBuffer(salt).readUInt32BE(4)]
  for (let at = 0; at < blocks.length; at += AES_BLOCK) {
    view.setUint32(at, high)
    view.setUint32(at + 4, low)
    view.setUint32(at + 8, documents[Math.floor(at / TOKEN_BYTES)] as number)
    view.setUint32(at + 12, at % TOKEN_BYTES)
  }
  return viewOf(createCipheriv('aes-256-ecb', token.subarray(0, 32), null).update(blocks))
}

/** `sizes` has each document's `filterSize`, equal ones together. `holders[t]` are the documents that have token t. */
export function buildFilters(
  hashes: Hashes,
  salt: Uint8Array,
  sizes: number[],
  tokens: Uint8Array,
  holders: (number[] | Uint32Array)[],
): Filters {
  const shelves = [...Map.groupBy(sizes, (size) => size)].map(([size, { length }]) => ({
    size,
    documents: length,
    bits: new Uint8Array(shelfBytes(hashes, size, length)),
  }))
  const places = shelves.flatMap((shelf) =>
    Array.from({ length: shelf.documents }, (_, place) => ({ shelf, place })),
  )
  const [shared, all] = [hashes === 'shared', viewOf(tokens)]
  holders.forEach((documents, term) => {
    const start = term * TOKEN_BYTES
    const words = shared ? all : ownHashes(tokens.subarray(start, start + TOKEN_BYTES), salt, documents)
    documents.forEach((document, nth) => {
      const { shelf, place } = places[document] as (typeof places)[number]
      const slice = sliceBits(shelf.documents)
      for (let hash = 0; hash < HASHES; hash++) {
        const position = words.getUint32((shared ? start : nth * TOKEN_BYTES) + 4 * hash) % shelf.size
        setBit(shelf.bits, shared ? position * slice + place : place * shelf.size + position)
      }
    })
  })
  return { salt, shelves }
}

/** Clears from `alive` the documents that lack the token. It reads 16 slices, whatever the number of documents. */
function narrowSliced({ size, documents, bits }: Shelf, token: Uint8Array, alive: Uint8Array): void {
  const [words, slice] = [viewOf(token), sliceBits(documents)]
  for (let hash = 0, any = 1; hash < HASHES && any; hash++) {
    const start = (words.getUint32(4 * hash) % size) * slice
    const [first, shift] = [start >>> 3, start & 7]
    any = 0
    for (let at = 0; at < alive.length; at++) {
      const byte = (bits[first + at] as number) | (shift && (bits[first + at + 1] ?? 0) << 8)
      any |= alive[at] = (alive[at] as number) & (byte >>> shift)
    }
  }
}

function members(set: Uint8Array, first: number): number[] {
  const found: number[] = []
  for (let at = 0; at < set.length; at++) {
    for (let bit = 0; set[at] && bit < 8; bit++)
      if (bitAt(set, at * 8 + bit)) found.push(first + at * 8 + bit)
  }
  return found
}

function narrowEach(
  { size, bits }: Shelf,
  token: Uint8Array,
  alive: Uint8Array,
  salt: Uint8Array,
  first: number,
): void {
  const documents = members(alive, first)
  if (documents.length === 0) return
  const words = ownHashes(token, salt, documents)
  alive.fill(0)
  documents.forEach((document, nth) => {
    const place = document - first
    let hash = 0
    while (
      hash < HASHES &&
      bitAt(bits, place * size + (words.getUint32(nth * TOKEN_BYTES + 4 * hash) % size))
    )
      hash++
    if (hash === HASHES) setBit(alive, place)
  })
}

/** AND tests only the documents that are left, and OR only those not yet found (section 5.3.5). */
function narrow(
  formula: Query<number>,
  alive: Uint8Array,
  test: (term: number, alive: Uint8Array) => void,
): void {
  if ('term' in formula) return test(formula.term, alive)
  if ('all' in formula) return formula.all.forEach((part) => narrow(part, alive, test))
  const left = alive.slice()
  for (const part of formula.any) {
    const found = left.slice()
    narrow(part, found, test)
    found.forEach((byte, at) => (left[at] = (left[at] as number) & ~byte))
  }
  left.forEach((byte, at) => (alive[at] = (alive[at] as number) & ~byte))
}

/** The numbers of the documents whose filters satisfy `formula`, whose terms are places in `tokens`. */
export function searchFilters(
  hashes: Hashes,
  { salt, shelves }: Filters,
  formula: Query<number>,
  tokens: Uint8Array[],
): number[] {
  let next = 0
  return shelves.flatMap((shelf) => {
    const first = next
    next += shelf.documents
    const alive = new Uint8Array(Math.ceil(shelf.documents / 8)).fill(255)
    alive[alive.length - 1] = 255 >>> (alive.length * 8 - shelf.documents)
    narrow(formula, alive, (term, set) => {
      const token = tokens[term] as Uint8Array
      if (hashes === 'shared') narrowSliced(shelf, token, set)
      else narrowEach(shelf, token, set, salt, first)
    })
    return members(alive, first)
  })
}
