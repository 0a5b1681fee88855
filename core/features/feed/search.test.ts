import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { World } from '../../sim/world.ts'

const POSTS = [
  'Crème brûlée in Łódź',
  'STRASSE closed',
  '東京タワーに行った',
  'กินข้าวแล้ว',
  'مَرْحَبًا بالعالم',
  'red apple #fruit',
  'green apple',
]
const world = new World()
let ada

beforeAll(async () => {
  ada = await world.person('Ada', { length: 2, onDisk: false })
  for (const text of POSTS) await ada.call('posts.create', { text })
})
afterAll(() => world.stop())

const found = async (query) =>
  (await ada.call('feed.search', { query })).map(({ text }) => POSTS.indexOf(text)).sort()

test.each([
  ['creme BRULEE lodz', [0]],
  ['straße', [1]],
  ['京タ', [2]],
  ['ข้าว', [3]],
  ['مرحبا', [4]],
  ['#fruit', [5]],
  ['app', [5, 6]],
  ['apple AND (green OR closed)', [6]],
  ['red OR closed', [1, 5]],
  ['(green appl', [6]],
  ['pear', []],
])('searching for %s finds what a person would expect', async (query, expected) => {
  expect(await found(query)).toEqual(expected)
})

test('nothing that can be typed is an error in a search', async () => {
  const pieces = fc.constantFrom(
    '"',
    '(',
    ')',
    ' AND ',
    ' OR ',
    ' NOT ',
    'NEAR',
    '*',
    '^',
    ':',
    '-',
    "'",
    '\0',
    'apple',
    ' ',
    '\ud800',
  )
  const property = fc.asyncProperty(fc.array(pieces, { maxLength: 12 }), async (parts) => {
    expect(await found(parts.join(''))).not.toContain(-1)
  })
  await fc.assert(property, { seed: 7, numRuns: 500 })
})
