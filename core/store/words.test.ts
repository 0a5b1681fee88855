import Database from 'better-sqlite3-multiple-ciphers'
import { expect, test } from 'vitest'
import { stemsOf, toIndexed, toMatch } from './words.ts'

function finds(query: string, text: string) {
  const db = new Database(':memory:')
  db.exec("CREATE VIRTUAL TABLE t USING fts5 (words, tokenize = 'ascii')")
  db.prepare('INSERT INTO t VALUES (?)').run(toIndexed(text))
  return db.prepare('SELECT 1 FROM t WHERE t MATCH ?').all(toMatch(query)).length === 1
}

test.each([
  ['runs', 'We were running', true],
  ['running', 'a long run', true],
  ['runn', 'We were running', true],
  ['CAFES', 'at the café', true],
  ['東京', '明日は東京へ', true],
  ['京東', '明日は東京へ', false],
  ['"run dog"', 'running the dogs', false],
  ['cats OR (dog walked)', 'walking the dogs', true],
  ['runs', 'rung', false],
  ['كيك', 'یک کیک خوب', true],
  ['مدرسه', 'في المدينة مدرسة', true],
  ['2024', 'عام ٢٠٢٤', true],
  ['১২', 'room 12', true],
  ["п'ять", 'пʼять', true],
  ['🇸🇪', 'home 🇸🇪', true],
  ['🇪🇸', '🇸🇪🇸🇪', false],
])('searching %j in %j gives %j', (query, text, found) => {
  expect(finds(query, text)).toBe(found)
})

test('stems stay as stored indexes have them', () => {
  expect(stemsOf('Connections connected skies generously Ærø naïvely 42nd').join(' ')).toBe(
    'connect connect sky generous aero naiv 42nd',
  )
})
