import { createHash } from 'node:crypto'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { satisfies } from '../../base/query.ts'
import { buildFilters, FALSE_POSITIVE_RATE, filterSize, searchFilters } from './filters.ts'

const token = (word: unknown) => createHash('sha512').update(String(word)).digest()
const KINDS = ['shared', 'each'] as const

/** `documents` must be in order of length. */
function build(hashes, documents: unknown[][]) {
  const holders = new Map<unknown, number[]>()
  documents.forEach((words, at) =>
    words.forEach((word) => holders.set(word, [...(holders.get(word) ?? []), at])),
  )
  const sizes = documents.map(({ length }) => filterSize(length))
  return buildFilters(hashes, Buffer.from('any salt'), sizes, Buffer.concat([...holders.keys()].map(token)), [
    ...holders.values(),
  ])
}

test.each(KINDS)('with %s hashes, a formula finds the documents that satisfy it', async (hashes) => {
  const word = fc.nat(24)
  const { formula } = fc.letrec<any>((tie) => {
    const parts = fc.array(tie('formula'), { minLength: 1, maxLength: 3 })
    return {
      formula: fc.oneof(
        { maxDepth: 3 },
        fc.record({ term: word }),
        fc.record({ all: parts }),
        fc.record({ any: parts }),
      ),
    }
  })
  const tokens = Array.from({ length: 25 }, (_, at) => token(at))
  const corpus = fc.array(fc.uniqueArray(word, { maxLength: 18, size: 'max' }), {
    minLength: 1,
    maxLength: 60,
    size: 'max',
  })
  const property = fc.property(corpus, formula, (unsorted, query: any) => {
    const documents = unsorted.toSorted((a, b) => a.length - b.length)
    const expected = documents.flatMap((words, at) =>
      satisfies<number>(query, (term) => words.includes(term)) ? at : [],
    )
    expect(searchFilters(hashes, build(hashes, documents), query, tokens)).toEqual(expected)
  })
  await fc.assert(property, { seed: 7 })
})

test.each([
  ['shared', 8, 2000, 2000],
  ['shared', 96, 400, 4000],
  ['shared', 1024, 64, 12_000],
  ['each', 32, 1000, 800],
])(
  'full filters (%s hashes, %i words) keep to the stated rate of false positives',
  (hashes: any, length, count, probes) => {
    const filters = build(
      hashes,
      Array.from({ length: count }, (_, at) => Array.from({ length }, (_, word) => `${at} ${word}`)),
    )
    let wrong = 0
    for (let probe = 0; probe < probes; probe++)
      wrong += searchFilters(hashes, filters, { term: 0 }, [token(probe)]).length
    expect(wrong).toBeGreaterThan(0)
    expect(wrong / (count * probes)).toBeLessThan(FALSE_POSITIVE_RATE)
  },
)

test('with hashes for each document, two equal documents have unrelated filters', () => {
  const words = Array.from({ length: 64 }, (_, at) => at)
  const [{ bits, size }] = build('each', [words, words]).shelves
  const bit = (at: number) => (bits[at >> 3] >> (at & 7)) & 1
  const agreement =
    Array.from({ length: size }, (_, at) => bit(at) === bit(size + at)).filter(Boolean).length / size
  expect(agreement).toBeCloseTo(0.5, 1)
})
