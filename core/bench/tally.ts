/** CR-PDA through real proxy and counter nodes on disk, with proofs, re-randomisation and the consistency check. */
import { generateKeyPairFromSeed } from '@libp2p/crypto/keys'
import { peerIdFromPrivateKey } from '@libp2p/peer-id'
import pLimit from 'p-limit'
import { Pool } from '../../wasm/pool.ts'
import { utf8 } from '../base/bytes.ts'
import { batches } from '../base/collections.ts'
import { randomBytes } from '../base/crypto.ts'
import { announce, combine } from '../roles/tally/keys.ts'
import { blind, open, type Observation } from '../roles/tally/protocol.ts'
import { sizeOf } from '../roles/tally/rules.ts'
import type { Terms } from '../roles/tally/terms.ts'
import { FINISH, HAND } from '../roles/tally/wire.ts'
import { compute } from '../roles/tally/workers.ts'
import { Trial } from '../sim/tally.ts'
import { World, type Member } from '../sim/world.ts'
import { cpuMs, msOf } from './measure.ts'
import { detail, type BenchOptions, type Detail, type Report } from './report.ts'
import { BareCosts, operationsOf } from './tally-costs.ts'

const EACH = 50
const LEAST = 10
const GAIN_ROUNDS = 3
const AT_ONCE = 100
const PROGRESS_EVERY = 10_000
const SHAPE = {
  domain: 2,
  keys: { type: 'released', width: 1, rule: { type: 'threshold', least: LEAST }, rolling: false },
} as const

const ROLES = ['proxy', 'counter'] as const
type Role = (typeof ROLES)[number]
/** Submissions a second, on four cores. */
const PAPER = { proxy: 900, counter: 350 }

interface Run {
  size: number
  /** Milliseconds of processor time for one submission. */
  ms: Record<Role | 'participant' | 'release', number>
  /** Sampled between each role's own batches. */
  bare: Record<Role, BareCosts>
  /** The whole process's peak so far, in MiB. */
  memory: number
}

/** One key in ten is among a hundred common ones. The others are the participant's own. */
function observations(person: number): Observation[] {
  return Array.from({ length: EACH }, (_, n) => ({
    key: utf8(n % 10 === 0 ? `common ${(person * 5 + n / 10) % 100}` : `rare ${person}.${n}`),
    value: (person + n) % 2,
  }))
}

async function run(size: number, progress: BenchOptions['progress']): Promise<Run> {
  const bare = { proxy: new BareCosts(), counter: new BareCosts() }
  const world = new World({ realistic: true })
  try {
    const [proxy, counter, issuer] = [await world.holder(), await world.holder(), await world.holder()]
    const stages = [proxy, counter].map(({ node }: Member) => node.status().addresses.slice(0, 1))
    const trial = await new Trial(world.pool, issuer.node.roles.line, size / EACH, {
      stages,
      ...SHAPE,
    }).open()
    const spent = { participant: 0, proxy: 0, counter: 0, release: 0 }
    let [part, since]: [keyof typeof spent, number] = ['participant', cpuMs()]
    const turnTo = (next: keyof typeof spent, between?: () => void): void => {
      spent[part] += cpuMs() - since
      between?.()
      ;[part, since] = [next, cpuMs()]
    }
    const plain = new Map<string, number>()
    const few = pLimit(4)
    for (const people of batches(trial.people.keys(), AT_ONCE)) {
      for (const { key } of people.flatMap(observations)) {
        const name = Buffer.from(key).toString()
        if (name.startsWith('common')) plain.set(name, (plain.get(name) ?? 0) + 1)
      }
      const prepared = await Promise.all(people.map((person) => trial.prepare(person, observations(person))))
      turnTo('proxy', () => bare.proxy.sample())
      await few.map(prepared, (submissions) => trial.client.submit(submissions))
      turnTo('participant', () => bare.proxy.sample())
      const done = EACH * (1 + (people.at(-1) ?? 0))
      if (done % PROGRESS_EVERY === 0) progress(`The proxy has ${done.toLocaleString('en')}`)
    }
    counter.node.roles.host.received.on(({ name }) => {
      if (name === HAND.counter.name) turnTo('counter', () => bare.counter.sample())
      if (name === FINISH.counter.name) turnTo('release', () => bare.counter.sample())
    })
    turnTo('proxy')
    const { rows } = await trial.close()
    turnTo('participant')
    const expected = [...plain].filter(([, n]) => n >= LEAST)
    const isRight = rows.every((row) => plain.get(Buffer.from(row.key).toString()) === sizeOf(row))
    if (!isRight || rows.length !== expected.length) throw new Error('the outcome differs from a plain count')
    const each = Object.entries(spent).map(([name, ms]) => [name, ms / size])
    return {
      size,
      ms: Object.fromEntries(each) as typeof spent,
      bare,
      memory: process.resourceUsage().maxRSS / 1024,
    }
  } finally {
    await world.stop()
  }
}

/** The steps alone, outside any node: the operations that they make, and their speed on one thread and on two. */
async function steps(
  pool: Pool,
  slices: number,
): Promise<Record<Role, { made: ReturnType<typeof operationsOf>['made']; gain: number }>> {
  const seeds = [randomBytes(32), randomBytes(32)] as const
  const pairs = await Promise.all(seeds.map((seed) => generateKeyPairFromSeed('Ed25519', seed)))
  const stages = pairs.map((pair) => [`/p2p/${peerIdFromPrivateKey(pair).toString()}`])
  const terms: Terms = {
    ...SHAPE,
    stages,
    binding: seeds[0],
    steward: seeds[1],
    quorum: 1,
    restricted: false,
  }
  const keys = combine(
    terms,
    seeds.map((seed, stage) => announce(terms, stage, seed, seed)),
  )
  const submissions = await compute(
    pool,
    'submitAs',
    terms,
    keys,
    { seed: seeds[0], shared: seeds[1] },
    observations(0),
  )
  const items = blind(terms, keys, seeds[0], submissions)
  const gain = async (times: number, work: () => Promise<unknown>): Promise<number> => {
    const wall = (threads: number): Promise<number> =>
      msOf(() => pLimit(threads).map(Array.from({ length: times }), work))
    await Promise.all([work(), work()])
    // Other work on the machine can only slow a round, so the quickest of each is the truest.
    const rounds: [one: number, two: number][] = []
    for (let round = 0; round < GAIN_ROUNDS; round++) rounds.push([await wall(1), await wall(2)])
    return Math.min(...rounds.map(([one]) => one)) / Math.min(...rounds.map(([, two]) => two))
  }
  return {
    proxy: {
      made: operationsOf(() => blind(terms, keys, seeds[0], submissions.slice(0, 1))).made,
      gain: await gain(slices, () => compute(pool, 'blind', terms, keys, seeds[0], submissions)),
    },
    counter: {
      made: operationsOf(() => open(terms, seeds[1], items.slice(0, 1))).made,
      gain: await gain(slices, () => compute(pool, 'open', terms, seeds[1], [...items, ...items])),
    },
  }
}

function figuresOf({ size, ms, memory }: Run): Detail[] {
  const at = `at ${size.toLocaleString('en')}`
  return [
    ...Object.entries(ms).map(([name, value]) => detail(`${name}, ${at}`, value, 'ms for each submission')),
    detail(`memory, ${at}`, memory, 'MiB at most'),
  ]
}

export async function benchTally({ quick, progress }: BenchOptions): Promise<Report> {
  progress('Timing the steps on one thread and on two')
  const pool = new Pool()
  const alone = await steps(pool, quick ? 2 : 8).finally(() => pool.close())
  const count = (size: number): Promise<Run> => {
    progress(`Counting ${size.toLocaleString('en')} submissions`)
    return run(size, progress)
  }
  const [small, large] = [await count(quick ? 200 : 10_000), await count(quick ? 1000 : 100_000)]
  const growth = large.size / small.size
  const forMore = `× for ${growth} times the submissions`
  return {
    name: 'tally',
    rows: ROLES.map((role) => ({
      metric: role,
      unit: 'ms',
      kith: large.ms[role],
      baseline: large.bare[role].ms(alone[role].made),
      baselineName: `its ${alone[role].made.length} group operations on libsodium`,
    })),
    details: [
      ...ROLES.flatMap((role) => [
        detail(`${role}, for each core`, 1000 / large.ms[role], 'submissions/s'),
        detail(`the paper's ${role}, with no proofs, for each core`, PAPER[role] / 4, 'submissions/s'),
        detail(`${role}, gain from a second core`, alone[role].gain, '×'),
        detail(`${role}, growth of its time`, (growth * large.ms[role]) / small.ms[role], forMore),
      ]),
      detail('growth of memory', large.memory / small.memory, forMore),
      ...[small, large].flatMap(figuresOf),
      ...ROLES.map((role) =>
        detail(
          `${role}'s baseline, at ${small.size.toLocaleString('en')}`,
          small.bare[role].ms(alone[role].made),
          'ms for each submission',
        ),
      ),
    ],
  }
}
