import { expect, test } from 'vitest'
import { readFiles } from './sources.ts'
import { readQuery, termsIn, toFormula } from './terms.ts'

const STAMP = 'From al@example.org Mon Jan  6 09:00:00 2025'
const mail = (body, { start = STAMP, headers = '' } = {}) =>
  `${start}\n${headers}From: Al <al@example.org>\nTo: Bea Plum <bea@example.org>\nSubject: Hi\n\n${body}\n\n`
async function read(text, name = 'in.mbox') {
  const { sources, skipped } = await readFiles([{ name, data: Buffer.from(text) }], {})
  return { bodies: sources.flatMap(({ json }) => JSON.parse(json).map(({ body }) => body)), skipped }
}

test.each([
  'X-Mozilla-Status: 0009',
  'X-Mozilla-Status2: 00200000',
  'X-Mozilla-Keys: junk  ',
  'X-Status: AD',
  'X-Gmail-Labels: Opened,Trash',
  'X-Gmail-Labels: Papierkorb',
  'X-Spam-Flag: YES',
  'X-Evolution: 0000001a-0012',
])('mail with %s stays out, and is listed', async (header) => {
  const { bodies, skipped } = await read(
    mail('kept', { headers: 'X-Mozilla-Status: 0001\nX-Mozilla-Keys: nonjunk\n' }) +
      mail('binned', { headers: `${header}\n` }),
  )
  expect([bodies, skipped]).toEqual([
    [expect.stringContaining('kept')],
    [{ item: 'in.mbox, message 2', reason: expect.stringContaining('deleted') }],
  ])
})

test('a folder of thrown-away mail stays out whole', async () => {
  expect(await read(mail('binned'), 'Mail/Trash')).toMatchObject({
    bodies: [],
    skipped: [{ item: 'Mail/Trash' }],
  })
})

test.each([STAMP, 'From ', 'From - Mon Jan 06 09:00:00 2025', 'From 17@xxx Mon Jan 06 09:00:00 +0000 2025'])(
  'with %j between messages no text is lost',
  async (start) => {
    const body = 'From 10:00 on, two stops\nFirst: the mill\nTo: the weir'
    const { bodies } = await read(mail(body, { start }) + mail('second', { start }))
    expect(bodies).toEqual(
      [body, 'second'].map((text) => `Hi\nAl al@example.org\nBea Plum bea@example.org\n${text}`),
    )
  },
)

test('what comes before the first message is kept, and does not let deleted mail in', async () => {
  expect((await read(`Saved in May\n\n${mail('binned', { headers: 'X-Status: D\n' })}`)).bodies).toEqual([
    'Saved in May',
  ])
})

test('an archive has, and a query asks for, both today’s spelling and that of 0.1.0', () => {
  expect([...termsIn({ body: 'كيك' })]).toEqual(['کیک', 'كيك'])
  expect(toFormula(readQuery('كيك'))).toEqual({
    terms: ['کیک', 'كيك'],
    formula: { any: [{ all: [{ term: 0 }] }, { all: [{ term: 1 }] }] },
  })
})

test('a quotation inside a deleted message goes with it, and a page is read where the plain part is a stub', async () => {
  const quoting = mail('From my boss:\nFrom: b@example.org\nTo: al@example.org\nSubject: Pay\n\nsalary', {
    headers: '>From al\nX-Status: D\n',
  })
  const parts =
    '--b\nContent-Type: text/plain\n\nOpen the page\n--b\nContent-Type: text/html\n\n<p>damsons</p>\n--b--'
  const { bodies } = await read(
    mail(parts, { headers: 'Content-Type: multipart/alternative; boundary=b\n' }) + quoting,
  )
  expect(bodies).toEqual([expect.stringMatching(/Open the page\ndamsons$/)])
})

test('a mailbox whose separators are damaged does not go in as one text, with its deleted mail', async () => {
  const damaged = mail('binned', { start: 'From\u00a0al', headers: 'X-Status: D\n' })
  for (const text of [damaged, damaged + mail('kept')]) {
    const { bodies, skipped } = await read(text)
    expect([bodies.join().includes('binned'), skipped[0].reason]).toEqual([
      false,
      expect.stringContaining('Export the mailbox again'),
    ])
  }
})
