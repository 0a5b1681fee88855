/** Runs a scenario. It has one round, and one more after each event: in each, everyone present posts and then reads. */
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { SECOND } from '../../base/limits.ts'
import { FullNetwork } from '../full/full-network.ts'
import { Random } from '../random.ts'
import { happen } from './events.ts'
import type { Verdict } from './ledger.ts'
import type { KeyFileSize, LookUp } from '../measures.ts'
import type { NodeUsage } from '../nodes.ts'
import type { Scenario } from './scenario.ts'
import { Society, type Person, type Progress } from './society.ts'
import { planWorkload, type Plan } from './workload.ts'

const PROBES = 12
/** Whoever lacks a post at the end syncs again, at most so often. Holders hand records over within a second. */
const RETRIES = 3
const RETRY_PAUSE_MS = 1.5 * SECOND

export interface Outcome extends Verdict {
  scenario: string
  seed: number
  peers: number
  people: number
  posts: number
  seconds: number
  /** The most that the whole process held. */
  memoryBytes: number
  /** In ms, for each phase. */
  timings: Record<string, number>
  rounds: { event: string; expected: number; delivered: number }[]
  /** The first sync of the person with the most friends, who posts while it runs. Times are in ms. */
  firstSync: { friends: number; whole: number; post: number | null; longestPause: number }
  largestKeyFile: KeyFileSize
  /** When each post was shown to a reader, in ms from the first post. */
  shown: number[]
  lookUps: LookUp[]
  readDelays: number[]
  nodes: NodeUsage[]
  /** Failures of the nodes' background work. */
  log: string[]
}

/** Starts the node of someone who was away while all their friends posted. */
async function firstSync(society: Society, person: Person): Promise<Outcome['firstSync']> {
  const { clock } = society.network
  const pauses = monitorEventLoopDelay()
  pauses.enable()
  const start = clock.monotonic()
  // The post is made when the first of the feed shows, with most of the decryption still to come.
  const underWay = Promise.withResolvers<void>()
  const stop = person.kith.subscribe(({ type }) => type === 'post' && underWay.resolve())
  const reading = society
    .each('first sync', [person], () => person.node.start().then(() => society.read(person)))
    .then(() => clock.monotonic() - start)
  await Promise.race([underWay.promise, reading])
  stop()
  const [before, asked] = [person.posted, clock.monotonic()]
  await society.post(person)
  const post = person.posted > before ? Math.round(clock.monotonic() - asked) : null
  const whole = Math.round(await reading)
  pauses.disable()
  return { friends: person.plan.friends.size, whole, post, longestPause: Math.round(pauses.max / 1e6) }
}

/** Lets the network settle, and has everyone try a stranger's wall as well. */
async function finish(society: Society, plans: Plan[]): Promise<void> {
  const { ledger, network, random } = society
  if (society.isPartitioned) await network.heal()
  for (let retry = 0; retry < RETRIES; retry++) {
    const lacking = society.present.filter(({ plan }) => ledger.missing(plan.name).length > 0)
    if (lacking.length === 0) break
    await society.each(
      'publishing',
      society.present,
      async ({ kith }) => (await kith.hasWork()) && kith.call('sync', {}),
    )
    await network.clock.sleep(RETRY_PAUSE_MS)
    await society.each('reading again', lacking, (person) => society.read(person))
  }
  await society.each('prying', society.present, async (person) => {
    const other = random.fork(person.plan.name).pick(plans)
    if (other !== person.plan) await society.read(person, society.person(other.name))
  })
}

async function largestKeyFile(society: Society, author: Person): Promise<KeyFileSize> {
  let largest = { keys: 0, bytes: 0, blocks: 0 }
  for (const reader of society.present.filter(({ plan }) => author.plan.friends.has(plan.name))) {
    const size = await reader.kith.keyFileSize(author.kith.id)
    if ((size.keys - largest.keys || size.bytes - largest.bytes) > 0) largest = size
  }
  return largest
}

async function run(society: Society, scenario: Scenario, plans: Plan[]): Promise<Outcome> {
  const { network, ledger, random } = society
  const { clock } = network
  const start = clock.monotonic()
  await society.found(plans)
  await society.befriend(plans)
  // Friendships are history when the run begins, so they were made on an instant link.
  await network.setLink(scenario.link)
  await network.takeReadDelays()

  const busiest = society.person((plans[0] as Plan).name)
  const [shown, posting] = [[] as number[], clock.monotonic()]
  for (const { kith } of society.people.values()) {
    kith.subscribe(
      (event) =>
        event.type === 'post' &&
        event.author !== kith.id &&
        shown.push(Math.round(clock.monotonic() - posting)),
    )
  }
  const verdict = (): Verdict => ledger.verdict(society.present.map(({ plan }) => plan.name))
  const rounds: Outcome['rounds'] = []
  const note = (event: string): void => {
    const { expected, delivered } = verdict()
    rounds.push({ event, expected, delivered })
  }
  const post = async (): Promise<void> => {
    const share = (rounds.length + 1) / (scenario.events.length + 1)
    await society.each('posting', society.present, async (person) => {
      // People are out of step with each other, so that even one post each is spread over all rounds.
      const due = Math.floor(
        share * person.plan.posts.length + random.fork(`step ${person.plan.name}`).next(),
      )
      while (person.posted < due) await society.post(person)
    })
  }
  const round = async (event: string): Promise<void> => {
    await post()
    await society.each('reading', society.present, (person) => society.read(person))
    note(event)
  }

  await busiest.node.stop()
  await post()
  const first = await firstSync(society, busiest)
  await round('start')
  const lookUps: LookUp[] = []
  const probers = random.shuffled(network.nodes).slice(0, PROBES)
  await society.each('looking up', probers, async (node) => lookUps.push(await node.probe()), 2)
  for (const event of scenario.events) await round(await happen(event, society))
  await finish(society, plans)
  note('end')

  return {
    scenario: scenario.name,
    seed: scenario.seed,
    peers: scenario.peers,
    people: plans.length,
    posts: ledger.posts,
    ...verdict(),
    largestKeyFile: await largestKeyFile(society, busiest),
    seconds: Math.round(clock.monotonic() - start) / SECOND,
    memoryBytes: process.resourceUsage().maxRSS * 1024,
    timings: society.timings,
    rounds,
    firstSync: first,
    shown,
    lookUps,
    readDelays: await network.takeReadDelays(),
    nodes: await Promise.all(network.nodes.filter(({ running }) => running).map((node) => node.usage())),
    log: await network.log(),
  }
}

export async function simulate(scenario: Scenario, progress: Progress = () => undefined): Promise<Outcome> {
  const [network, random] = [new FullNetwork(scenario.seed), new Random(scenario.seed)]
  const society = new Society(network, scenario, random, progress)
  // libp2p throws at the end of every message, and the stacks of those errors cost a tenth of a run.
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 0
  try {
    return await run(society, scenario, planWorkload(scenario, random.fork('workload')))
  } finally {
    Error.stackTraceLimit = stackTraceLimit
    await network.stop()
  }
}
