import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { readAddressBook } from './address-book.ts'

const read = (text: string, encoding: BufferEncoding = 'utf8') =>
  readAddressBook(Buffer.from(text, encoding), { region: 'DE' })
const card = (...lines: string[]) => ['BEGIN:VCARD', ...lines, 'END:VCARD', ''].join('\r\n')
const ZOE = { name: 'Zoë Berg', emails: ['zoe@example.org'], phones: ['+4930901820'] }

test.each([
  card(
    'VERSION:2.1',
    'N;CHARSET=ISO-8859-1;QUOTED-PRINTABLE:Berg;Zo=',
    '=EB',
    'TEL;CELL:030 901820',
    'EMAIL;PREF:ZOE@example.org',
  ),
  card('N;QUOTED-PRINTABLE:Berg;Zo= \t', '=C3=AB ', 'TEL:030 901820 ', 'EMAIL:zoe@example.org '),
  card(
    'VERSION:3.0',
    'FN:Zoë',
    '  Berg',
    'item1.EMAIL;type=pref:zoe@example.org',
    'item2.TEL:0049 30 901820',
  ).replaceAll('\r', '\r\r'),
  card(
    'VERSION:4.0',
    'fn:Zoë Berg',
    'TEL;TYPE="a:b,c":tel:+49-30-901820;ext=7',
    'EMAIL:mailto:zoe@example.org',
  ),
  'Name,Given Name,Family Name,E-mail 1 - Type,E-mail 1 - Value,Phone 1 - Type,Phone 1 - Value\nZoë Berg,Zoë,Berg,Home,zoe@example.org ::: Zoe@example.org,Mobile,+49 (0)30 901820',
  'First Name,Last Name,Phonetic First Name,E-mail 1 - Label,E-mail 1 - Value,Phone 1 - Value\nZoë,Berg,zo-ee,*,zoe@example.org,030/901820',
  'Vorname;Nachname;Notizen;Mobiltelefon;E-Mail-Adresse;E-Mail-Typ;E-Mail: Angezeigter Name\nZoë;Berg;"a\nb";030 901820;zoe@example.org;SMTP;Zoë',
  'First Name,Last Name,Display Name,Primary Email,Mobile Number\n,,Zoë Berg,Zoë <zoe@example.org>,030 901820',
])('every way to save a contact gives the same one: %#', (text) => {
  for (const book of [read(text), read(`\ufeff${text}`, 'utf16le')])
    expect(book).toEqual({ contacts: [ZOE], skipped: [], warnings: [], columns: expect.any(Array) })
  expect(read(text, 'latin1').contacts).toEqual([ZOE])
})

test('nothing is dropped or guessed in silence', () => {
  const book = read(
    card('FN:Noë') + card('TEL:030 901820', 'EMAIL:oops') + 'BEGIN:VCARD\nFN:Cut\nTEL:030 1',
    'latin1',
  )
  expect(book.contacts).toEqual([{ name: '', emails: [], phones: ZOE.phones }])
  expect(book.skipped).toEqual([
    { item: 'card at line 1 (Noë)', reason: 'It has no e-mail address or phone number.' },
    { item: 'card at line 8 (Cut)', reason: expect.stringContaining('cut short') },
  ])
  expect(book.warnings).toEqual([expect.stringContaining('windows-1252'), expect.stringContaining('"oops"')])
  expect(read('Name,Phone\nAl,4.9309E+10').skipped[0]?.reason).toContain('is not a phone number')
  expect(() => read('Fruit,Price\npear,2')).toThrow(expect.objectContaining({ code: 'file' }))
})

test.each(['\r', '\n', ','])('a long run of %j does not hang the reader', (sign) => {
  expect(read(`Name,Email\nAl,"al@example.org;${sign.repeat(300_000)}"`).contacts).toHaveLength(1)
})

test('every card of a damaged file is imported or listed', async () => {
  const line = fc.oneof(
    fc.string(),
    fc
      .tuple(fc.constantFrom('TEL:', 'N;QUOTED-PRINTABLE:', 'EMAIL;"', ' '), fc.string())
      .map((parts) => parts.join('')),
  )
  await fc.assert(
    fc.property(fc.array(fc.array(line), { minLength: 1 }), (cards) => {
      const { contacts, skipped } = read(cards.map((lines) => card(...lines)).join(''))
      expect(contacts.length + skipped.length).toBe(cards.length)
    }),
    { seed: 8 },
  )
})

test.each([
  [
    'Imię,Nazwisko,Kod,Urodziny,Adres 1,Adres 2,Komórka\nZoë,Berg,10115,01.02.1990,zoe@example.org,,030 901820',
    'name name left-out left-out email phone',
  ],
  ['名,姓,表示名,メール,自宅\nZoë,Berg,Zoë Berg,zoe@example.org,+49 30 901820', 'name name name email phone'],
  ['Zoë Berg;zoe@example.org;030 901820', 'name email phone'],
])('columns are known by what they hold, in any language or with no header: %#', (text, uses) => {
  const { contacts, columns, warnings } = read(text)
  expect([contacts, columns.map(({ as }) => as).join(' '), warnings]).toEqual([[ZOE], uses, []])
})

test.each([
  ['491701234567', '+491701234567'],
  ['447911123456', '+447911123456'],
  ['+1 800 MATTRES', '+18006288737'],
  ['030 901820 HOME', '+4930901820'],
  ['+٤٩ ٣٠ ٩٠١٨٢٠', '+4930901820'],
  ['+४९३०९०१८२०', '+4930901820'],
])('the number %s is %s', (written, phone) =>
  expect(read(card(`TEL:${written}`))).toMatchObject({ contacts: [{ phones: [phone] }], warnings: [] }),
)

test('a number that cannot be completed, and a column that is only partly addresses, are warned of', () => {
  expect(read(card('TEL:+1 800')).warnings).toEqual([expect.stringContaining('not a whole number')])
  const table = 'Name,Email,Notes\nA,a@example.org,b@example.org\nB,c@example.org,tall\nC,d@example.org,short'
  expect(read(table).warnings).toEqual([expect.stringContaining('"Notes" was left out')])
})

test("the country comes from the computer's time zone before its language", () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv('LC_TELEPHONE', '').stubEnv('TZ', 'Europe/Berlin')
  expect(readAddressBook(Buffer.from(card('TEL:030 901820')), {}).contacts[0].phones).toEqual(ZOE.phones)
})
