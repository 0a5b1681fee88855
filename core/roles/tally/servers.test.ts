import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { scalars } from '../../../wasm/ristretto.ts'
import { concat, toHex, utf8 } from '../../base/bytes.ts'
import { signerFrom } from '../../base/keys.ts'
import { Trial } from '../../sim/tally.ts'
import { World } from '../../sim/world.ts'
import { encrypt, split } from './elgamal.ts'
import { embed } from './embedding.ts'
import { prove } from './proofs.ts'
import { Setting } from './protocol.ts'
import { pseudonymOf } from './pseudonym.ts'
import { sizeOf } from './rules.ts'
import { CHECK, FILE, HAND, REVEAL, SHARE, SUBMIT } from './wire.ts'

const world = new World()
const servers = []
let line
beforeAll(async () => {
  for (let n = 0; n < 5; n++) servers.push(await world.holder())
  line = (await world.holder({ mode: 'command', onDisk: false })).node.roles.line
}, 120_000)
afterAll(() => world.stop())

const at = (n) => servers[n].node.status().addresses[0]
const begin = (people, stages, terms) =>
  new Trial(world.pool, line, people, {
    domain: 3,
    keys: { type: 'value' },
    ...terms,
    stages: stages.map((stage) => stage.map(at)),
  }).open()
const released = (rule) => ({ keys: { type: 'released', width: 1, rule, rolling: false } })
async function say(trial, person, key, value = 0) {
  const submissions = await trial.prepare(person, [{ key: utf8(key), value }])
  await trial.client.submit(submissions)
  return submissions[0]
}
/** A well-proved submission whose hidden key is not its blinded one. */
async function mismatch(trial, person, blinded, hidden, value = 0) {
  const [keys, setting] = [await trial.keys(), new Setting(trial.terms)]
  const [signer, rs] = [pseudonymOf(trial.client.id, trial.people[person]), [0, 1, 2].map(scalars.random)]
  const parts = [
    encrypt([keys.onward], [setting.values[value]], rs[0]),
    encrypt([keys.onward], [setting.point(utf8(blinded))], rs[1]),
    encrypt(keys.hidden, embed(utf8(hidden), 1), rs[2]),
  ]
  const witness = { logarithms: rs.slice(1), among: { index: value, r: rs[0] } }
  const [points, proof] = [
    concat(...parts.flat()),
    prove(setting.statement(keys, signer.publicKey, parts), witness),
  ]
  const signature = signer.sign('tally-submission', setting.id, points, proof)
  await trial.client.submit([{ pseudonym: signer.publicKey, points, proof, signature }])
}
const sums = ({ rows }) => [0, 1, 2].map((value) => rows.reduce((sum, row) => sum + row.values[value], 0))
const named = ({ rows }) =>
  Object.fromEntries(rows.map((row) => [Buffer.from(row.key).toString(), sizeOf(row)]))
const fails = (call, code) => expect(call).rejects.toMatchObject({ code })

/** Everything that a server is sent from now on, and all that is in its folder. */
function watch(n) {
  const got = []
  onTestFinished(servers[n].node.roles.host.received.on((request) => got.push(request)))
  const { home } = servers[n]
  return {
    of: ({ name, input }) => got.filter((each) => each.name === name).map((each) => input.decode(each.input)),
    all: () =>
      Buffer.concat([
        ...got.map(({ input }) => input),
        ...readdirSync(home, { withFileTypes: true }).flatMap((file) =>
          file.isFile() ? readFileSync(join(home, file.name)) : [],
        ),
      ]),
  }
}

test.each([
  ['two servers', [[0], [1]]],
  ['three servers', [[0], [2], [1]]],
  ['two proxies, a mixer and two counters', [[0, 3], [2], [1, 4]]],
])(
  '100 ballots through %s equal a plain count',
  async (_, stages) => {
    const [trial, seen] = [await begin(100, stages, {}), servers.map((_, n) => watch(n))]
    const votes = trial.people.map(() => Math.floor(3 * world.random.next()))
    const sent = await Promise.all(votes.map((vote, person) => say(trial, person, '', vote)))
    expect(await trial.client.outcome()).toMatchObject({ closed: false, participants: 100, rows: [] })
    expect(
      stages
        .slice(1)
        .flat()
        .flatMap((n) => [...seen[n].of(HAND.proxy), ...seen[n].of(HAND.counter)]),
    ).toEqual([])
    const values = [0, 1, 2].map((value) => votes.filter((vote) => vote === value).length)
    expect((await trial.close()).rows).toEqual([{ key: new Uint8Array(), values }])
    for (const n of stages[0]) expect(seen[n].of(SUBMIT).length).toBeGreaterThan(10)
    for (const n of stages.at(-1)) expect(seen[n].of(HAND.counter)[0].items.length).toBeGreaterThan(10)

    // No stage has any piece of what an earlier one was sent, and so nothing to match with it.
    const pieces = (list) => list.flatMap(split)
    let earlier = pieces(sent.flatMap(({ pseudonym, points, proof }) => [pseudonym, points, proof]))
    for (const stage of stages.slice(1)) {
      const knows = Buffer.concat(stage.map((n) => seen[n].all()))
      expect(earlier.filter((piece) => knows.includes(piece))).toEqual([])
      const handed = stage.flatMap((n) => seen[n].of(HAND.proxy)).flatMap(({ items }) => items)
      earlier = [...earlier, ...pieces(handed.flatMap(({ place, item }) => [place, item]))]
    }
    for (const n of stages.slice(0, -1).flat())
      expect(new Setting(trial.terms).values.some((value) => seen[n].all().includes(value))).toBe(false)
  },
  120_000,
)

test('among 100 participants, only keys at the threshold are released, and no server sees a rare one', async () => {
  const [trial, proxy, counter] = [
    await begin(100, [[0], [1]], released({ type: 'threshold', least: 5 })),
    watch(0),
    watch(1),
  ]
  const keyOf = (person) =>
    person < 60 ? `common key ${person % 2}` : person < 65 ? 'just enough' : `rare key ${person % 9}`
  const sent = await Promise.all(
    trial.people.map((_, person) => say(trial, person, keyOf(person), person % 3)),
  )
  const before = proxy.all()
  expect(named(await trial.close())).toEqual({ 'common key 0': 30, 'common key 1': 30, 'just enough': 5 })

  const setting = new Setting(trial.terms)
  const [proxyKnows, counterKnows] = [Buffer.concat([before, proxy.all()]), counter.all()]
  expect([proxyKnows.includes(sent[0].pseudonym), counterKnows.includes('just enough')]).toEqual([true, true])
  for (const secret of [
    utf8('rare key'),
    setting.point(utf8('rare key 0')),
    setting.point(utf8('just enough')),
    ...setting.values,
  ])
    expect([proxyKnows.includes(secret), counterKnows.includes(secret)]).toEqual([false, false])
  for (const { seed } of trial.people) expect(proxyKnows.includes(signerFrom(seed).publicKey)).toBe(false)
  // A participant who shows the counter all that they sent has nothing for it to recognise.
  const pieces = sent.flatMap(({ pseudonym, points, proof, signature }) =>
    split(concat(pseudonym, points, proof, signature)),
  )
  expect(pieces.filter((piece) => counterKnows.includes(piece))).toEqual([])
  // Nor can the proxy match what it is asked to check with what it passed on, and so with a pseudonym.
  const passed = new Set(
    counter.of(HAND.counter).flatMap(({ items }) => items.flatMap(({ item }) => split(item).map(toHex))),
  )
  const asked = [CHECK, REVEAL].flatMap((verb) => proxy.of(verb).flatMap(({ claims }) => claims))
  expect([passed.size, asked.length]).toEqual([800, 65 + 3])
  expect(
    asked.flatMap(({ hidden }) => split(hidden).map(toHex)).filter((point) => passed.has(point)),
  ).toEqual([])
}, 120_000)

test('a submission’s place in a batch says nothing of when it came', async () => {
  const [trial, counter] = [await begin(60, [[0], [1]], { domain: 12 }), watch(1)]
  for (const person of trial.people.keys()) await say(trial, person, '', Math.floor(person / 5))
  await trial.close()
  const values = counter.of(FILE)[0].entries.map(({ value }) => value - 5.5)
  const correlation =
    values.reduce((sum, value, place) => sum + value * (place - 29.5), 0) / (60 * 3.452 * 17.318)
  // In order it would be 1. Shuffled, its standard deviation is 0.13.
  expect(Math.abs(correlation)).toBeLessThan(0.65)
  expect(values).toHaveLength(60)
}, 120_000)

test('a second vote, an outsider, a replay and a late vote change nothing', async () => {
  const trial = await begin(3, [[0], [1]], {})
  const first = await say(trial, 0, '', 2)
  await fails(say(trial, 0, '', 1), 'already-voted')
  await fails(
    trial.client.submit(
      await trial.prepare(
        1,
        [0, 1].map((value) => ({ key: utf8(''), value })),
      ),
    ),
    'already-voted',
  )
  expect(await trial.client.submit([first])).toMatchObject({ repeats: 1 })
  trial.people.push({ seed: scalars.random(), shared: scalars.random() })
  await fails(say(trial, 3, ''), 'not-eligible')
  // The author knows the pseudonyms, but the answer does not tell them who has voted.
  for (const person of [0, 2]) {
    const { publicKey } = pseudonymOf(trial.client.id, trial.people[person])
    await fails(
      trial.client.submit([{ ...first, pseudonym: publicKey, signature: new Uint8Array(64) }]),
      'bad-signature',
    )
  }
  const stranger = signerFrom(scalars.random())
  await fails(trial.client.close(stranger), 'bad-signature')
  await fails(trial.client.enrol(stranger, 9, stranger.publicKey), 'bad-signature')
  const tally = trial.client.id
  await fails(line.call(at(1), SHARE.counter, { tally }), 'refused')
  await fails(line.call(at(1), HAND.counter, { tally, items: [] }), 'refused')
  await fails(line.call(at(0), REVEAL, { tally, claims: [] }), 'refused')
  expect(sums(await trial.close())).toEqual([0, 0, 1])
  await fails(say(trial, 2, ''), 'tally-closed')
}, 60_000)

test('below the quorum, no ballot leaves the proxy', async () => {
  const [trial, counter] = [await begin(3, [[0], [1]], { quorum: 3 }), watch(1)]
  for (const person of [0, 1]) await say(trial, person, '')
  expect(await trial.close()).toMatchObject({ closed: true, participants: 2, rows: [] })
  expect(counter.of(HAND.counter)).toEqual([])
}, 60_000)

test('neither repeating a key nor hiding another behind it reaches a threshold', async () => {
  const [trial, proxy] = [await begin(4, [[0], [1]], released({ type: 'threshold', least: 3 })), watch(0)]
  for (const value of [0, 1, 2, 0, 1]) await say(trial, 0, 'mine', value)
  for (const person of [0, 1, 2]) await say(trial, person, 'fair')
  for (const person of [0, 1]) await say(trial, person, 'short')
  for (const person of [2, 3]) await mismatch(trial, person, 'short', 'slander')
  expect(named(await trial.close())).toEqual({ fair: 3 })
  expect(proxy.of(REVEAL).flatMap(({ claims }) => claims)).toHaveLength(1)
}, 60_000)

test('PDA publishes every row’s values, and no key', async () => {
  const trial = await begin(3, [[0], [2], [1, 4]], { keys: { type: 'blinded' } })
  for (const [person, key, value] of [
    [0, 'a', 2],
    [1, 'a', 1],
    [1, 'a', 1],
    [2, 'b', 0],
  ])
    await say(trial, person, key, value)
  const { rows } = await trial.close()
  expect(rows.map(({ key, values }) => [key.length, values])).toEqual([
    [32, [0, 1, 1]],
    [32, [1, 0, 0]],
  ])
}, 60_000)

test('a batch whose answer was lost is sent again, and counted once', async () => {
  const trial = await begin(3, [[0], [2], [1]], {})
  for (const person of [0, 1, 2]) await say(trial, person, '', 1)
  const repeated = []
  for (const n of [2, 1]) {
    const { host } = servers[n].node.roles
    const answer = host.answer.bind(host)
    host.answer = async (request, asker) => {
      const reply = await answer(request, asker)
      if (!request.name.endsWith('/hand')) return reply
      repeated.push(n)
      return repeated.filter((each) => each === n).length > 1
        ? reply
        : { id: request.id, code: 'busy', message: 'lost' }
    }
    onTestFinished(() => void delete host.answer)
  }
  await fails(trial.close(), 'busy')
  expect(sums(await trial.client.outcome())).toEqual([0, 3, 0])
  expect(repeated).toEqual([2, 2, 1, 1])
}, 60_000)

test('the top few are released, and mismatched entries neither join them nor keep them out', async () => {
  const [trial, proxy] = [await begin(5, [[0], [1]], released({ type: 'top', least: 2, few: 2 })), watch(0)]
  for (const [key, size] of Object.entries({ first: 5, second: 4, ties: 3, overtakes: 2, fifth: 2 })) {
    for (let person = 0; person < size; person++) await say(trial, person, key)
  }
  await mismatch(trial, 4, 'ties', 'other')
  for (const person of [2, 3, 4]) await mismatch(trial, person, 'overtakes', 'other')
  expect(named(await trial.close())).toEqual({ first: 5, second: 4 })
  expect(proxy.of(REVEAL).flatMap(({ claims }) => claims)).toHaveLength(2)
})

test('a key is released when the median of enough sound values is high enough', async () => {
  const trial = await begin(5, [[0], [1]], released({ type: 'median', least: 3, reaches: 2 }))
  const given = { loved: [2, 0, 2], split: [2, 2, 1, 0], few: [2, 2], lifted: [2, 0, 0] }
  for (const [key, values] of Object.entries(given)) {
    for (const [person, value] of values.entries()) await say(trial, person, key, value)
  }
  for (const person of [3, 4]) await mismatch(trial, person, 'lifted', 'other', 2)
  const outcome = await trial.close()
  expect([named(outcome), sums(outcome)]).toEqual([{ loved: 3 }, [1, 0, 2]])
})

test('only a threshold releases keys while a tally is open, as the other rules may cease to hold', async () => {
  const rolling = (rule) =>
    begin(1, [[0], [1]], { keys: { ...released({ least: 2, ...rule }).keys, rolling: true } })
  await rolling({ type: 'threshold' })
  await fails(rolling({ type: 'top', few: 1 }), 'malformed')
  await fails(rolling({ type: 'median', reaches: 1 }), 'malformed')
})

test('when a count is final, every server has erased its secrets and freed its room', async () => {
  const seen = servers.map((_, n) => watch(n))
  const used = () => servers.map(({ node }) => node.roles.host.quota.used)
  const trial = await begin(20, [[0, 3], [2], [1, 4]], {})
  for (const person of trial.people.keys()) await say(trial, person, '', person % 3)
  const own = ['proxy', 'counter', 'proxy', 'proxy', 'counter'].map((side, n) =>
    servers[n].node.roles.line.call(at(n), SHARE[side], { tally: trial.client.id }),
  )
  const seeds = (await Promise.all(own)).map(({ seed }) => seed)
  const keeping = () => seen.map((server, n) => server.all().includes(seeds[n]))
  expect(keeping()).not.toContain(false)
  const before = used()
  expect(sums(await trial.close())).toEqual([7, 7, 6])
  expect(keeping()).not.toContain(true)
  expect(used()[3]).toBeLessThan(before[3])
})

test('a count that outlasts a request is reported as pending, and finishes', async () => {
  const after = (ms, ...rest) => world.clock.after(ms === 30_000 ? 0 : ms, ...rest)
  const hasty = { ...world.clock, after }
  servers.push(await world.holder({ clock: hasty }))
  const trial = await begin(1, [[5], [1]], {})
  await say(trial, 0, '', 1)
  const [{ host }, slow] = [servers[1].node.roles, Promise.withResolvers<void>()]
  const answer = host.answer.bind(host)
  host.answer = async (request, asker) => {
    if (request.name === HAND.counter.name) await slow.promise
    return answer(request, asker)
  }
  onTestFinished(() => void delete host.answer)
  await trial.client.close(trial.issuer)
  await fails(trial.client.outcome(), 'pending')
  slow.resolve()
  expect(sums(await trial.close())).toEqual([0, 1, 0])
})
