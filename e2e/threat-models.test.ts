/** Keeps the threat models tied to the tests that they cite. A citation is a link to a test file, titled with part of a name. */
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'

const DOCS = new URL('../docs/', import.meta.url)
const WITH_TABLES = [
  'threat-model.md',
  'matching.md',
  'tallies.md',
  'search.md',
  'groups.md',
  'chats.md',
  'helpers.md',
  'account.md',
]
const CITATION = /\]\(([^\s)]+\.test\.ts)(?: "([^"]*)")?\)/g
/** The name in `test(name`, in `test.each(rows)(name`, or after the line that closes such rows. */
const NAME = /^\s*(?:test|(?:test\.(?:each|for)\(.*|\])\))\(\s*(['"])(.+?)\1/gm
const FIRST_IN_ROW = /^\s*\[(['"])(.+?)\1,/gm

const read = (path) => readFileSync(new URL(path, DOCS), 'utf8')
const citationsIn = (text) => [...text.matchAll(CITATION)].map(([, file, title]) => ({ file, title }))

function namesIn(source) {
  const found = (pattern) => [...source.matchAll(pattern)].map((match) => match[2])
  // A test that is called just "%s" takes its names from its rows.
  return found(NAME).flatMap((name) => (name === '%s' ? found(FIRST_IN_ROW) : name))
}

/** The cells with any text in a column of what a party cannot see. */
function claimsIn(text) {
  return (text.match(/(?:^\|.*\n?)+/gm) ?? []).flatMap((table) => {
    const [header, , ...rows] = table.split('\n').map((row) => row.split('|').map((cell) => cell.trim()))
    const column = header.findIndex((cell) => /^(Cannot see|Does not learn)$/.test(cell))
    return rows.map((row) => row[column]).filter(Boolean)
  })
}

describe.each([...WITH_TABLES, 'sgx-helper.md', 'attestation.md'])('%s', (doc) => {
  test('every test that it cites exists', () => {
    const citations = citationsIn(read(doc))
    expect(citations).not.toEqual([])
    const exists = ({ file, title }) => title && namesIn(read(file)).some((name) => name.includes(title))
    expect(citations.filter((citation) => !exists(citation))).toEqual([])
  })

  if (WITH_TABLES.includes(doc))
    test('whatever a party cannot see cites a test, or is marked untested', () => {
      const claims = claimsIn(read(doc))
      expect(claims).not.toEqual([])
      expect(claims.filter((cell) => citationsIn(cell).length === 0 && !/untested/i.test(cell))).toEqual([])
    })
})
