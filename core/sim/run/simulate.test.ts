import { expect, test } from 'vitest'
import { Ledger } from './ledger.ts'
import { pageOf } from './page.ts'
import { checkScenario, type ScenarioInput } from './scenario.ts'
import { simulate } from './simulate.ts'

const run = (name: string, input: ScenarioInput) =>
  simulate(checkScenario(name, { length: 3, link: { delay: 0 }, graph: { friends: 2 }, ...input }))

test('everyone reads exactly their posts through churn, a liar and a partition', async () => {
  const outcome = await run('<b>rough</b>', {
    peers: 5,
    posts: { each: 3 },
    events: [
      { type: 'leave', share: 0.2 },
      { type: 'misbehave', share: 0.2, behaviour: 'corrupt' },
      { type: 'return' },
      { type: 'partition', share: 0.2 },
    ],
  })
  expect(outcome).toMatchObject({ posts: 15, delivered: outcome.expected, leaked: 0, problems: [] })
  expect(outcome.expected).toBeGreaterThan(10)
  const page = pageOf(outcome)
  expect(page.match(/<svg/g)).toHaveLength(6)
  expect(page).not.toMatch(/NaN|<b>|<script|src=/)
})

test('a leak, a loss and a changed text are each reported', () => {
  const ledger = new Ledger()
  ledger.posted('p1', { author: 'ada', text: 'hi', readers: new Set(['bo', 'cy', 'di']) })
  for (const reader of ['ada', 'bo', 'eve']) ledger.saw(reader, [{ id: 'p1', text: 'hi' }])
  ledger.saw('cy', [{ id: 'p1', text: 'ho' }])
  expect(ledger.verdict(['ada', 'bo', 'cy', 'di', 'eve'])).toEqual({
    expected: 3,
    delivered: 1,
    leaked: 1,
    problems: [
      'Person eve read post p1 by person ada, which was not for them.',
      'Person cy never got post p1 by person ada.',
      'Person di never got post p1 by person ada.',
    ],
  })
})

test('in the light simulator, homes that sleep, cannot be dialled or are full get every post without asking', async () => {
  const outcome = await run('homes', {
    ...{ light: true, peers: 50, people: 5, hours: 12, posts: { each: 4 }, link: { delay: 15 } },
    homes: { undialable: 0.3, sleeping: 0.5, smallDisks: 0.3, diskMegabytes: 0.05 },
    events: [{ type: 'misbehave', share: 0.1, behaviour: 'withhold' }],
  })
  expect(outcome).toMatchObject({ delivered: outcome.expected, leaked: 0, problems: [], log: [] })
  expect(outcome.expected).toBeGreaterThan(5)
  expect(outcome.bytesPerPersonPerDay).toBeGreaterThan(0)
  expect(Object.keys(outcome.timings)).not.toContain('reading again')
  expect(pageOf(outcome)).not.toMatch(/NaN|undefined/)
})

test('a light run in which every holder withholds reports its losses', async () => {
  const outcome = await run('silent', {
    ...{ light: true, peers: 80, people: 3, posts: { each: 4 } },
    events: [{ type: 'misbehave', share: 0.99, behaviour: 'withhold' }],
  })
  expect(outcome.delivered).toBeLessThan(outcome.expected)
  expect(outcome.problems[0]).toMatch(/never got/)
})

test.each([
  [{ hours: 2 }, /Add --light/],
  [{ peers: 5000 }, /Add --light/],
  [{ light: true, peers: 5, people: 6 }, /Raise --peers/],
  [{ light: true, homes: { sleeping: 0.5 } }, /Add --hours/],
])('%j is refused with what to change', async (input, message) => {
  await expect(run('wrong', input)).rejects.toThrow(message)
})
