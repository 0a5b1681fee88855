import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { utf8 } from '../../../base/bytes.ts'
import { LIMITS } from '../../../base/limits.ts'
import { World, type Member } from '../../../sim/world.ts'
import { LOOK_UP, PUT } from '../../../roles/directory/server.ts'
import { PROBE_BYTES, sealRow } from '../../../roles/directory/lookup-table.ts'

const world = new World()
let box: Member, owner: Member, member: Member, judge: Member, address: string
const seen: { name: string; input: Uint8Array; peer: string }[] = []

const CITIES = ['Zürich', 'New York', 'Oslo', '']
const ROWS = Array.from({ length: 60 }, (_, n) => ({
  name: `Person${'x'.repeat(n % 7)} ${n}`,
  city: CITIES[n % 4]!,
  year: String(1990 + (n % 3)),
}))
const csv = (rows: typeof ROWS) =>
  utf8(['name;city;year', ...rows.map((row) => Object.values(row).join(';'))].join('\n'))
const sorted = (rows: Record<string, string>[]) => rows.map((row) => JSON.stringify(row)).sort()
const ask = (query: string, more = {}) =>
  member.call('directories.query', { directory: 'alumni', query, wait: 90_000, ...more })
const fails = (work: Promise<unknown>, code: string) => expect(work).rejects.toMatchObject({ code })

beforeAll(async () => {
  box = await world.holder()
  address = box.node.status().addresses[0]!
  box.node.roles.host.received.on((request) => seen.push(request))
  owner = await world.person('Olga')
  member = await world.person('Max', { mode: 'command' })
  judge = await world.person('Judy')
  for (const [a, b] of [
    [owner, member],
    [owner, judge],
    [judge, member],
  ])
    await world.befriend(a!, b!)
  await owner.call('circles.add', { circle: 'club', who: [member.id] })
  await owner.call('directories.create', {
    name: 'Alumni',
    file: csv(ROWS),
    to: 'club',
    box: address,
    combinations: [['year', 'City']],
  })
})
afterAll(() => world.stop())

test('a member gets exactly the rows that match', () => {
  const clause = fc.record(
    { city: fc.constantFrom(...CITIES, 'Rome'), year: fc.constantFrom('1990', '1992') },
    { requiredKeys: ['city'] },
  )
  const written = (each: object) =>
    Object.entries(each)
      .map(([column, value]) => `${column}="${value.toUpperCase()}"`)
      .join(' AND ')
  return fc.assert(
    fc.asyncProperty(fc.array(clause, { minLength: 1, maxLength: 3 }), async (clauses) => {
      const expected = ROWS.filter((row) =>
        clauses.some(({ city, year = row.year }) => row.city === city && row.year === year),
      )
      expect(sorted(await ask(clauses.map(written).join(' OR ')))).toEqual(sorted(expected))
    }),
    { seed: 8, numRuns: 25 },
  )
})

test('the box holds no value, rows of one size, and no tag twice', () => {
  const everything = Buffer.concat(seen.map(({ input }) => input))
  for (const value of ['Person', 'Zürich', 'New York', 'new york'])
    expect(everything.includes(value)).toBe(false)
  const puts = seen.filter(({ name }) => name === PUT.name).map(({ input }) => PUT.input.decode(input))
  const parts = (kind: string) => puts.filter(({ of }) => of === kind).flatMap((put) => put.parts)
  expect(new Set(parts('rows').map(({ length }) => length)).size).toBe(1)
  const tags = Buffer.concat(parts('buckets'))
    .toString('hex')
    .match(/.{72}/g)!
    .map((entry) => entry.slice(0, 32))
  // Three columns, a combination, and a fifth that holds both spellings of Zürich and is filled up.
  expect(new Set(tags).size).toBe(ROWS.length * 5)
  expect(tags).toEqual(tags.toSorted())
})

test('no two rows share a nonce, so a guess at a key tests one row only', () => {
  const [key, row] = [new Uint8Array(16), utf8('[]')]
  expect(sealRow(key, row)).not.toEqual(sealRow(key, row))
})

test('the owner sees requests of one size, whatever is asked', async () => {
  const sizes = new Set<number>()
  const stop = owner.node.roles.host.received.on(({ input }) => sizes.add(input.length))
  for (const query of ['city=Oslo', 'name="Person 0" OR year=1 OR city=a year=2']) await ask(query)
  stop()
  expect(sizes.size).toBe(1)
})

test('a limit fetches no more than it shows, and AND fetches nothing of one side alone', async () => {
  seen.length = 0
  expect(await ask('city=Oslo OR year=1990', { limit: 3 })).toHaveLength(3)
  expect(seen.map(({ input }) => LOOK_UP.input.decode(input).probes.length)).toEqual([3 * PROBE_BYTES])
  seen.length = 0
  await ask('city=Oslo AND year=1990')
  expect(seen).toHaveLength(1)
  const reply = await member.node.roles.line.call(address, LOOK_UP, LOOK_UP.input.decode(seen[0]!.input))
  expect(reply.length).toBe(5 * (16 + member.node.account.directoryCards.all()[0]!.rowBytes))
})

test('spaced retrieval asks for each row alone, under a new peer key', async () => {
  seen.length = 0
  expect(await ask('city=Oslo AND year=1990', { spacing: 1 })).toHaveLength(5)
  expect(new Set(seen.map(({ peer }) => peer)).size).toBe(6)
})

test.each(['town=Oslo', 'city=Oslo or Rome', 'city=Oslo AND Rome', 'city='])(
  'the query %s is explained',
  (query) => fails(ask(query), 'bad-query'),
)

test('values with spaces need no quotes', async () => {
  expect(sorted(await ask('(city = New York AND year=1991)OR name=Person 0'))).toEqual(
    sorted(ROWS.filter((_, n) => n === 0 || n % 12 === 1)),
  )
})

test('a query waits for an owner who is away', async () => {
  await owner.stop()
  await fails(ask('name="Person 7"', { wait: 0 }), 'pending')
  await owner.start({ mode: 'command' })
  await owner.stop()
  expect(await ask('name="Person 7"')).toEqual([ROWS[7]])
  await owner.start()
})

test('an update replaces the table, and makes old look-ups useless', async () => {
  const old = LOOK_UP.input.decode(seen.at(-1)!.input)
  const added = { name: 'New', city: 'Rome', year: '2001' }
  await owner.call('directories.update', { directory: 'Alumni', file: csv([added]) })
  await owner.call('directories.update', { directory: 'Alumni' })
  expect(await ask('city=Rome AND year=2001 OR city=Oslo', { pull: true })).toEqual([added])
  await fails(member.node.roles.line.call(address, LOOK_UP, old), 'not-found')
})

test('only the audience of the moment may ask', async () => {
  await fails(judge.call('directories.query', { directory: 'Alumni', query: 'city=Rome' }), 'not-found')
  await owner.call('circles.remove', { circle: 'club', who: [member.id] })
  await fails(ask('city=Rome'), 'refused')
  await owner.call('directories.delete', { directory: 'Alumni' })
  expect(box.node.roles.host.quota.used).toBe(0)
})

test('in authorised mode a member asks only what was signed, and needs no owner', async () => {
  await owner.call('directories.create', {
    name: 'Alumni',
    file: csv(ROWS.slice(0, 8)),
    box: address,
    authority: 'Judy',
  })
  await fails(
    owner.call('directories.authorise', { directory: 'Alumni', who: 'Max', query: 'city=Oslo' }),
    'not-yours',
  )
  await owner.stop()
  await fails(ask('city=Oslo', { pull: true }), 'not-authorised')
  await judge.call('directories.authorise', { directory: 'Alumni', who: 'Max', query: 'city=oslo' })
  expect(sorted(await ask('city=Oslo', { pull: true }))).toEqual(sorted([ROWS[2]!, ROWS[6]!]))
  await fails(ask('city=Oslo OR year=1990'), 'not-authorised')
})

test('a signature follows its column when an update moves it', async () => {
  await owner.start()
  const file = utf8('city,born in\nRome,Oslo\nOslo,Bern')
  await owner.call('directories.update', { directory: 'Alumni', file })
  expect(await ask('city=Oslo', { pull: true })).toEqual([{ city: 'Oslo', 'born in': 'Bern' }])
  await fails(ask('"born in"=Oslo'), 'not-authorised')
})

test('a long result comes whole, whatever its columns are called, and a title is not dropped in silence', async () => {
  const numbers = Array.from({ length: LIMITS.directoryPage + 130 }, (_, n) => String(n % 50))
  const file = utf8(['Members', '__proto__,n', ...numbers.map((n) => `all,${n}`), 'other,1'].join('\n'))
  const { warnings } = await owner.call('directories.create', { name: 'Long', file, box: address })
  expect(warnings).toEqual([expect.stringContaining('starts on line 2')])
  const rows = await ask('__proto__=all', { directory: 'Long' })
  expect(sorted(rows)).toEqual(numbers.map((n) => `{"__proto__":"all","n":"${n}"}`).sort())
})
