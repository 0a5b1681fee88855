/** Looking people up as a person would: by a form, in their own spelling, and while the owner is away. */
import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { utf8 } from '../../../base/bytes.ts'
import { ENTRY_BYTES } from '../../../roles/directory/lookup-table.ts'
import { LOOK_UP, PUT } from '../../../roles/directory/server.ts'
import { World } from '../../../sim/world.ts'

const world = new World()
let box, owner, member, address
const seen = []

const COLUMNS = ['town', 'name', 'firm', 'phone', 'Born (day)']
const ROWS = [
  ['Cork', 'Seán', 'Smith and Sons', '020 7946 0001', '1-11-1990'],
  ['Oslo', 'Sean', 'O’Neill', '(020) 7946-0002', '11-1-1990'],
  ['Cork', 'Zoë', 'Smith and Sons', '+44 (0)20 7946 0003', '1234.567'],
  ['Oslo', 'Ali', 'a="b" OR c', '٠٢٠٧٩٤٦٠٠٠٤', '123.4567'],
]
const file = utf8(
  [COLUMNS, ...ROWS].map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`)).join('\n'),
)
const fieldsOf = (filled) => Object.entries(filled).map(([column, value]) => ({ column, value }))
const asking = (asked) => (typeof asked === 'string' ? { query: asked } : { fields: fieldsOf(asked) })
const names = async (asked, more = {}) =>
  (await member.call('directories.query', { directory: 'Club', wait: 90_000, ...asking(asked), ...more }))
    .map(({ name }) => name)
    .sort()
const fails = (work, code) => expect(work).rejects.toMatchObject({ code })
const outcome = () => member.call('directories.outcome', { directory: 'Club' })

beforeAll(async () => {
  box = await world.holder()
  address = box.node.status().addresses[0]
  box.node.roles.host.received.on((request) => seen.push(request))
  owner = await world.person('Olga')
  member = await world.person('Max', { mode: 'serve' })
  await world.befriend(owner, member)
  await owner.call('directories.create', { name: 'Club', file, box: address })
})
afterAll(() => world.stop())

test('the box cannot count the cells that have a second spelling', () => {
  const buckets = seen
    .filter(({ name }) => name === PUT.name)
    .map(({ input }) => PUT.input.decode(input))
    .flatMap(({ of, parts }) => (of === 'buckets' ? parts : []))
  expect((Buffer.concat(buckets).length / ENTRY_BYTES) % ROWS.length).toBe(0)
})

test.each([
  ['phone=(020) 7946 0001', ['Seán']],
  ['firm=Smith and Sons', ['Seán', 'Zoë']],
  ['(firm=Smith and Sons and name=zoe) or (phone=(020) 79460002)', ['Sean', 'Zoë']],
  ['firm=Smith and Sons AND name="Zoë"', ['Zoë']],
  ['born (day)=1-11-1990', ['Seán']],
  ['name=Sean', ['Sean', 'Seán']],
  [{ name: 'SEÁN' }, ['Sean', 'Seán']],
  [{ firm: "o'neill", name: ' ' }, ['Sean']],
  [{ firm: 'a="b" OR c' }, ['Ali']],
  [{ phone: '020.7946.0004' }, ['Ali']],
  [{ phone: '(+44) 2079460003' }, ['Zoë']],
  [{ 'Born (day)': '1234.567' }, ['Zoë']],
])('%j finds %j', async (asked, expected) => expect(await names(asked)).toEqual(expected))

test('any fields can be filled together, though the owner declared no combination', () =>
  fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(fc.tuple(fc.constantFrom(0, 2, 3, 4), fc.nat(3)), {
        minLength: 2,
        selector: ([at]) => at,
      }),
      async (picks) => {
        const filled = Object.fromEntries(picks.map(([at, row]) => [COLUMNS[at], ROWS[row][at]]))
        const expected = ROWS.filter((cells) => picks.every(([at, row]) => cells[at] === ROWS[row][at]))
        expect(await names(filled)).toEqual(expected.map((cells) => cells[1]).sort())
      },
    ),
    { seed: 20, numRuns: 20 },
  ))

test('an undeclared combination is one look-up, of its most varied column, and a limit counts what matches', async () => {
  seen.length = 0
  expect(await names({ town: 'Cork', phone: '02079460001' })).toEqual(['Seán'])
  const lookUps = seen.filter(({ name }) => name === LOOK_UP.name)
  expect(lookUps).toHaveLength(1)
  const reply = await member.node.roles.line.call(address, LOOK_UP, LOOK_UP.input.decode(lookUps[0].input))
  expect(reply.length).toBe(16 + member.node.account.directoryCards.all()[0].rowBytes)
  expect(await names({ town: 'Cork', name: 'Sean' }, { limit: 1 })).toEqual(['Seán'])
  expect(await names({ town: 'Oslo', name: 'Sean' }, { limit: 1 })).toEqual(['Sean'])
})

test('a form that is empty, names no column or comes with a query is explained', async () => {
  await fails(names({ name: ' ' }), 'bad-query')
  await fails(names({ age: '3' }), 'bad-query')
  await fails(names({ name: 'Ali' }, { query: 'name=Ali' }), 'usage')
})

test('a mistyped column after "and" is named as the mistake', () =>
  expect(names('name=Ali and city=Oslo')).rejects.toThrow(/"city"/))

test('a queued look-up shows its rows once the owner has answered, after a restart too', async () => {
  await owner.stop()
  await fails(names({ name: 'zoe' }, { wait: 0, remember: true }), 'pending')
  await member.stop()
  await member.start()
  expect(await outcome()).toMatchObject({ state: 'waiting', asked: asking({ name: 'zoe' }) })
  const told = []
  onTestFinished(member.node.subscribe(({ topic }) => topic === 'matching' && told.push(outcome())))
  await owner.start({ mode: 'command' })
  await owner.stop()
  const found = { state: 'answered', found: [{ name: 'Zoë' }] }
  await expect.poll(() => told.at(-1), { timeout: 10_000 }).toMatchObject(found)
  await member.stop()
  await member.start()
  expect(await outcome()).toMatchObject(found)
  await member.call('directories.forget', { directory: 'Club' })
  expect(await outcome()).toBeNull()
  await owner.start()
})

test('a queued look-up is asked again when the owner updates the directory meanwhile', async () => {
  await owner.stop()
  await fails(names({ name: 'ali' }, { wait: 0, remember: true }), 'pending')
  await owner.start()
  await owner.call('directories.update', { directory: 'Club' })
  await expect.poll(outcome, { timeout: 10_000 }).toMatchObject({ found: [{ name: 'Ali' }] })
})

test('an authority is told when a signature would open more than it names', async () => {
  await owner.call('directories.create', { name: 'Signed', file, box: address, authority: 'me' })
  const [signed, filled] = [
    { directory: 'Signed', pull: true },
    { town: 'Cork', name: 'Seán' },
  ]
  const sign = (more) =>
    owner.call('directories.authorise', { ...signed, who: 'Max', ...asking(filled), ...more })
  await expect(sign()).rejects.toMatchObject({
    code: 'too-wide',
    message: expect.stringContaining('"Max" would see every row where "name" is "Seán".'),
  })
  await expect(names(filled, signed)).rejects.toMatchObject({
    code: 'not-authorised',
    message: expect.stringContaining('where "town" is "Cork" and "name" is "Seán".'),
  })
  await sign({ widen: true })
  expect(await names(filled, signed)).toEqual(['Seán'])
  expect(await names({ name: 'sean', firm: "O'Neill" }, signed)).toEqual(['Sean'])
  await fails(names({ town: 'Cork' }, signed), 'not-authorised')
})

test('a member is shown each signed question as fields, whatever its value holds', async () => {
  const fields = fieldsOf({ firm: 'a="b" or c' })
  await owner.call('directories.authorise', { directory: 'Signed', who: 'Max', fields })
  const views = await member.call('directories.list', { pull: true })
  const { permitted } = views.find(({ name }) => name === 'Signed')
  expect(permitted.map((each) => each.fields)).toEqual([fields, fieldsOf({ name: 'seán' })])
  expect(await names(permitted[0].query, { directory: 'Signed' })).toEqual(['Ali'])
})

test('only its owner is shown who a directory is for, and can change that', async () => {
  const audience = async (who) =>
    (await who.call('directories.list', { pull: true })).find(({ name }) => name === 'Club')?.audience
  expect([await audience(owner), await audience(member)]).toEqual(['friends', null])
  await owner.call('directories.update', { directory: 'Club', to: 'me' })
  expect([await audience(owner), await audience(member)]).toEqual(['me', undefined])
})
