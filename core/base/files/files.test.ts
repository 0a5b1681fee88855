import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { readTable } from './table.ts'
import { decodeText } from './text.ts'

const CLEAN = 'name,city,note\nZoë,Málaga,"one, two"\nBo,Oslo,\n'
const read = (bytes: Uint8Array) => {
  const { columns, rows } = readTable(decodeText(bytes).text)
  return [columns, ...rows.map(({ cells }) => cells)]
}

test.each([
  ['as it is', Buffer.from(CLEAN)],
  ['with a mark and CRLF', Buffer.from(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`)],
  ['in UTF-16', iconv.encode(CLEAN, 'utf-16le', { addBOM: true })],
  ['in UTF-16 with no mark', iconv.encode(CLEAN, 'utf-16be')],
  ['in Windows-1252', iconv.encode(CLEAN, 'windows-1252')],
  ['with semicolons', Buffer.from('name;city;note\nZoë;Málaga;one, two\nBo;Oslo;')],
  ['with tabs', Buffer.from('name\tcity\tnote\nZoë\tMálaga\tone, two\nBo\tOslo\t')],
  ['between Markdown fences', Buffer.from(`\`\`\`csv\n${CLEAN}\`\`\`\n`)],
  ['with a sep line', Buffer.from('sep=|\nname|city|note\nZoë|Málaga|one, two\nBo|Oslo')],
  ['under a title', Buffer.from(`Members, 2024\n\n${CLEAN}`)],
  ['under a padded title, with empty rows', Buffer.from(`Members,,\n,,\n${CLEAN},,\n\n`)],
  ['with spaces around cells', Buffer.from('name, city, note\nZoë, Málaga, "one, two"\nBo , Oslo,\n')],
])('a table reads the same %s', (_, bytes) => {
  expect(read(bytes)).toEqual([
    ['name', 'city', 'note'],
    ['Zoë', 'Málaga', 'one, two'],
    ['Bo', 'Oslo', ''],
  ])
})

test('an empty first cell keeps its place between tabs', () => {
  expect(read(Buffer.from('a\tb\tc\n\t\t3\n1\t2\t3\n'))[1]).toEqual(['', '', '3'])
})

test('a guessed encoding is reported as a guess', () => {
  expect(decodeText(iconv.encode('café', 'windows-1252'))).toEqual({
    text: 'café',
    encoding: 'windows-1250',
    sure: false,
  })
  expect(decodeText(iconv.encode('мир', 'koi8-r'), 'koi8-r')).toMatchObject({ text: 'мир', sure: true })
})

test.each([
  ['windows-1250', 'Łukasz Wałęsa'],
  ['windows-1251', 'Иван Петров'],
  ['shift_jis', '山田太郎'],
  ['gb18030', '王小明'],
])('a short file in %s is read rightly, as a guess', (encoding, name) => {
  const text = `Name,Phone\n${name},020 7946 0958\n`
  expect(decodeText(iconv.encode(text, encoding))).toMatchObject({ text, sure: false })
})

test.each([
  ['whose first accent comes late', `${'a,b\n'.repeat(100_000)}Zoë`],
  ['that looks like UTF-7', 'call +AGEAYgBj- now'],
  ['that is empty', ''],
])('UTF-8 %s is read as it is', (_, text) => {
  expect(decodeText(Buffer.from(text))).toMatchObject({ text, sure: true })
})

test('a row with too many cells is listed, not misread', () => {
  const { rows, skipped } = readTable('a,b\n1,2\n3,4,5\n6,7\n')
  expect([rows.length, skipped.map(({ line }) => line)]).toEqual([2, [3]])
})

test('a table whose first word is the mark of a binary format is still a table', () => {
  expect(decodeText(Buffer.from('BMI,name\n22,Zoë\n')).text).toBe('BMI,name\n22,Zoë\n')
})

test('Western quotation marks are read, and what cannot be is never passed off as UTF-8', () => {
  expect(decodeText(Buffer.from('it\x92s \x93fine\x94', 'latin1')).text).toBe('it’s “fine”')
  expect(() => decodeText(Buffer.from('BMI,naïve', 'latin1'))).toThrow('choose its encoding')
})

test('what is no table fails with the cause', () => {
  expect(() => decodeText(Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'))).toThrow('not a text file')
  expect(() => readTable('\n\n')).toThrow('no rows')
  expect(() => readTable('a,b\n"1,2\n')).toThrow('never closed')
})
