/** Runs a scenario, and gathers what it measured. */
import { systemClock } from '../../base/clock.ts'
import { SECOND } from '../../base/limits.ts'
import { FullNetwork } from '../full/full-network.ts'
import { LightNetwork } from '../light/light-network.ts'
import { quantile, type KeyFileSize, type LookUp } from '../measures.ts'
import type { NodeUsage } from '../nodes.ts'
import { Random } from '../random.ts'
import { overHours, type Hours } from './hours.ts'
import type { Verdict } from './ledger.ts'
import { inRounds, type FirstSync } from './rounds.ts'
import { checkWhole, type Scenario } from './scenario.ts'
import { Society, type Progress } from './society.ts'
import { planWorkload, type Plan } from './workload.ts'

/** What only the light simulator reports. Bytes are those sent and received. */
interface LightOutcome {
  hours: number | null
  /** How long the nodes' own upkeep took, after the end, to bring the last missing post. */
  waitedMs: number
  /** The mean over the people's nodes. A run in rounds counts as one day. */
  bytesPerPersonPerDay: number
  /** The person with the most friends, on each day of the run. The last day may be only a part of one. */
  busiestDays: ({ bytes: number } & NodeUsage['spent'])[]
  /** In ms, from the making of a post to its showing at a reader whose node is on. */
  arrival: { count: number; median: number; p95: number; longest: number } | null
}

export interface Outcome extends Verdict, Partial<LightOutcome> {
  scenario: string
  seed: number
  light: boolean
  peers: number
  people: number
  posts: number
  /** Real time, also in the light simulator. */
  seconds: number
  /** The most that the whole process held. */
  memoryBytes: number
  /** In ms, for each phase. */
  timings: Record<string, number>
  rounds: Society['rounds']
  firstSync: FirstSync
  largestKeyFile: KeyFileSize
  /** When each post was shown to a reader, in ms from the first post. */
  shown: number[]
  lookUps: LookUp[]
  readDelays: number[]
  nodes: NodeUsage[]
  /** Failures of the nodes' background work. */
  log: string[]
}

async function largestKeyFile({ present, busiest }: Society): Promise<KeyFileSize> {
  let largest = { keys: 0, bytes: 0, blocks: 0 }
  for (const reader of present.filter(({ plan }) => busiest.plan.friends.has(plan.name))) {
    const size = await reader.kith.keyFileSize(busiest.kith.id)
    if ((size.keys - largest.keys || size.bytes - largest.bytes) > 0) largest = size
  }
  return largest
}

function lightOutcome(
  { hours }: Scenario,
  { arrivals, usages }: Omit<Hours, 'firstSync'>,
  waitedMs: number,
): LightOutcome {
  const bytes = ({ sent, received }: NodeUsage): number => sent + received
  const mean = (all: NodeUsage[] = []): number => all.reduce((sum, each) => sum + bytes(each), 0) / all.length
  const busiest = usages.map(([first]) => first as Required<NodeUsage>)
  const busiestDays = busiest.slice(1).map((after, day) => {
    const before = busiest[day] as Required<NodeUsage>
    const spent = { ...after.spent }
    for (const purpose of Object.keys(spent) as (keyof typeof spent)[])
      spent[purpose] -= before.spent[purpose]
    return { bytes: bytes(after) - bytes(before), ...spent }
  })
  const [median, p95, longest] = [0.5, 0.95, 1].map((share) => quantile(arrivals, share)) as [
    number,
    number,
    number,
  ]
  return {
    hours: hours ?? null,
    waitedMs,
    bytesPerPersonPerDay: Math.round(((mean(usages.at(-1)) - mean(usages[0])) * 24) / (hours ?? 24)),
    busiestDays,
    arrival: arrivals.length > 0 ? { count: arrivals.length, median, p95, longest } : null,
  }
}

async function live(society: Society, scenario: Scenario): Promise<Hours> {
  const { hours } = scenario
  if (hours !== undefined) return overHours(society, { ...scenario, hours })
  const measure = (): Promise<NodeUsage[]> =>
    Promise.all(
      [...new Set([society.busiest, ...society.people.values()])].map(async ({ node }) => node.usage()),
    )
  const before = scenario.light ? await measure() : []
  const firstSync = await inRounds(society, scenario)
  return { firstSync, arrivals: [], usages: scenario.light ? [before, await measure()] : [] }
}

async function run(society: Society, scenario: Scenario, plans: Plan[]): Promise<Outcome> {
  const [{ network }, start] = [society, systemClock.monotonic()]
  const { clock } = network
  await society.found(plans)
  await society.befriend(plans)
  // Friendships are history when the run begins, so they were made on an instant link.
  await network.setLink(scenario.link)
  await network.takeReadDelays()

  const [shown, posting] = [[] as number[], clock.monotonic()]
  for (const { kith } of society.people.values()) {
    kith.subscribe(
      (event) =>
        event.type === 'post' &&
        event.author !== kith.id &&
        shown.push(Math.round(clock.monotonic() - posting)),
    )
  }
  const { firstSync, ...measured } = await live(society, scenario)
  await society.pry(plans)
  society.note('end')

  const { name, seed, light, peers } = scenario
  return {
    ...{ scenario: name, seed, light, peers, people: plans.length, posts: society.ledger.posts },
    ...society.verdict(),
    ...(light && lightOutcome(scenario, measured, society.waitedMs)),
    largestKeyFile: await largestKeyFile(society),
    seconds: Math.round(systemClock.monotonic() - start) / SECOND,
    memoryBytes: process.resourceUsage().maxRSS * 1024,
    timings: society.timings,
    rounds: society.rounds,
    firstSync,
    shown,
    lookUps: society.lookUps,
    readDelays: await network.takeReadDelays(),
    nodes: await Promise.all(network.nodes.filter(({ running }) => running).map((node) => node.usage())),
    log: await network.log(),
  }
}

export async function simulate(scenario: Scenario, progress: Progress = () => undefined): Promise<Outcome> {
  const { seed, light, homes } = scenario
  const random = new Random(seed)
  checkWhole(scenario)
  const plans = planWorkload(scenario, random.fork('workload'))
  if (light) checkWhole({ ...scenario, people: plans.length, graph: {} })
  const network = light ? new LightNetwork(seed, { computers: homes }) : new FullNetwork(seed)
  // libp2p throws at the end of every message, and the stacks of those errors cost a tenth of a run.
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 0
  try {
    return await run(new Society(network, scenario, random, progress), scenario, plans)
  } finally {
    Error.stackTraceLimit = stackTraceLimit
    await network.stop()
  }
}
