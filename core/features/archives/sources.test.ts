import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { readFiles } from './sources.ts'
import { excerpt, matches, readQuery } from './terms.ts'

async function read(files: Record<string, string | Uint8Array>, options = {}) {
  const { sources, ...remarks } = await readFiles(
    Object.entries(files).map(([name, data]) => ({ name, data: Buffer.from(data) })),
    options,
  )
  const documents = sources.flatMap(({ json }) => JSON.parse(json))
  const find = (query: string) =>
    documents.filter((each) => matches(readQuery(query), each)).map(({ title }) => title)
  return { documents, find, ...remarks }
}

test('each row of a table is found by its words, and by whole cells of a named column', async () => {
  const { find } = await read({ 'p.csv': 'Members\n\nName;Home town;Skill\nZoë;New York;C++\nYork;Oslo;C\n' })
  expect(find('york')).toEqual(['p.csv, row 1', 'p.csv, row 2'])
  expect(find('"home town"="new  york" name=ZOE')).toEqual(['p.csv, row 1'])
  expect(find('skill=c')).toEqual(['p.csv, row 2'])
  expect(find('"home town"=york OR skill OR "york oslo"')).toEqual([])
})

test('a long cell is found whole, and not by a part', async () => {
  const { find } = await read({
    'p.csv': 'id,note\n1,one two three four five six\n2,one two three four five\n',
  })
  expect(find('note="One two three four five"')).toEqual(['p.csv, row 2'])
})

test('a table with no header loses no row, and says how it was read', async () => {
  const { documents, warnings } = await read({ 'a.tsv': 'This is a whole long sentence\t27\nAnother\t4\n' })
  expect(documents).toHaveLength(2)
  expect(warnings).toEqual([{ item: 'a.tsv', reason: expect.stringContaining('looks like data') }])
})

test('each message of a mailbox is a document, in its own encoding', async () => {
  const mailbox = `From a@example.org Mon Jan  1 10:00:00 2024
From: Ada <a@example.org>
Subject: =?UTF-8?Q?Caf=C3=A9?=
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Cr=E8me
From here on, no new message.

From b@example.org Mon Jan  1 11:00:00 2024
Subject: Page
Content-Type: text/html

<style>p { color: red }</style><p>Fish &amp; chips</p>
`
  const { find } = await read({ inbox: mailbox.replaceAll('\n', '\r\n') })
  expect([find('creme message ada'), find('chip'), find('color OR amp')]).toEqual([['Café'], ['Page'], []])
})

test('what cannot be read is listed, and the rest is kept', async () => {
  const { documents, skipped } = await read({
    'a.md': '# Notes',
    'b.png': Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'),
    'c.txt': ' \n',
    'd.pdf': '%PDF-1.4 words',
    'e.txt': randomBytes(1_200_000).toString('base64'),
  })
  expect(documents.map(({ title }) => title)).toEqual(['a.md'])
  expect(skipped.map(({ item }) => item)).toEqual(['b.png', 'c.txt', 'd.pdf', 'e.txt'])
})

test('phrases and runs of characters match only in order', async () => {
  const { find } = await read({ a: '明日は東京へ walking dogs', b: '京都の東 dogs walk' })
  expect([find('東京'), find('"walked dog"'), find('walked dog')]).toEqual([['a'], ['a'], ['a', 'b']])
})

test('an excerpt starts near the first hit, and marks every form of the word', () => {
  const body = `${'filler '.repeat(100)}Running to the Café, she runs. ${'more '.repeat(100)}`
  const pieces = excerpt(readQuery('run cafe'), { id: '', rank: 0, title: '', body })
  expect(pieces.filter(({ hit }) => hit).map(({ text }) => text)).toEqual(['Running', 'Café', 'runs'])
  expect(pieces.map(({ text }) => text).join('')).toMatch(/^….{250,330}…$/)
})

test('a term with nothing to search for is named by its position', () => {
  expect(() => readQuery('cats ?!')).toThrow('position 6')
})
