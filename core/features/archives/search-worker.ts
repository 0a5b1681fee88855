/** The heavy steps of an archive's owner, for the pool's threads. */
import { concat } from '../../base/bytes.ts'
import { getOrCreate } from '../../base/collections.ts'
import { randomBytes } from '../../base/crypto.ts'
import { buildFilters, filterSize, SALT_BYTES, type Filters } from '../../roles/archive/filters.ts'
import { randomPoint, tokensFor } from '../../roles/archive/rerouting.ts'
import { answerChoices, documentKey, keysFor } from '../../roles/archive/retrieval.ts'
import type { Settings } from '../../roles/archive/settings.ts'
import { sealDocument, type Document } from './document.ts'
import type { readFiles } from './sources.ts'
import { termsIn } from './terms.ts'

/** A batch before its words are encrypted. */
interface Draft {
  terms: string[]
  /** For each term, how many documents have it and then which. */
  holders: Uint32Array
  sizes: number[]
  lengths: number[]
  sealed: Uint8Array
  /** With private retrieval, the point that each document is sealed under. */
  points: Uint8Array
}

function draft(json: string, reading: Uint8Array, privateRetrieval: boolean): Draft {
  const documents = (JSON.parse(json) as Document[])
    .map((document) => ({ document, terms: termsIn(document) }))
    .map((each) => ({ ...each, size: filterSize(each.terms.size) }))
    .sort((a, b) => a.size - b.size)
  const holders = new Map<string, number[]>()
  documents.forEach(({ terms }, at) => {
    for (const term of terms) getOrCreate(holders, term, () => []).push(at)
  })
  const flat: number[] = []
  for (const each of holders.values()) flat.push(each.length, ...each)
  const points = privateRetrieval ? documents.map(randomPoint) : []
  const sealed = documents.map(({ document }, at) => {
    const point = points[at]
    return sealDocument(point ? documentKey(reading, point) : reading, document)
  })
  return {
    terms: [...holders.keys()],
    holders: Uint32Array.from(flat),
    sizes: documents.map(({ size }) => size),
    lengths: sealed.map(({ length }) => length),
    sealed: concat(...sealed),
    points: concat(...points),
  }
}

function shelve(hashes: Settings['hashes'], sizes: number[], tokens: Uint8Array, flat: Uint32Array): Filters {
  const holders: Uint32Array[] = []
  for (let at = 0; at < flat.length;) {
    const length = flat[at++] as number
    holders.push(flat.subarray(at, (at += length)))
  }
  return buildFilters(hashes, randomBytes(SALT_BYTES), sizes, tokens, holders)
}

const read: typeof readFiles = async (...args) => (await import('./sources.ts')).readFiles(...args)

export default { read, draft, tokensFor, shelve, answerChoices, keysFor }
