/** A run over hours of virtual time. People post now and then, and nobody asks for anything: nodes keep themselves up to date. */
import { DAY, HOUR, MINUTE } from '../../base/limits.ts'
import type { NodeUsage, SimNode } from '../nodes.ts'
import { happen } from './events.ts'
import { firstSync, type FirstSync } from './rounds.ts'
import type { Scenario } from './scenario.ts'
import type { Person, Society } from './society.ts'

/** People's laptops sleep so long after making friends, which lets the watches and connections of that lapse. */
const NIGHT_MS = 2 * HOUR
/** A node that woke less than this ago is still catching up. */
const WAKING_MS = MINUTE

export interface Hours {
  firstSync: FirstSync
  /** In ms, from each post to its showing, for the readers whose node was on meanwhile. */
  arrivals: number[]
  /** The usage of each person's node at the start, and at the end of each day or part of one. The busiest comes first. */
  usages: NodeUsage[][]
}

/** When each node is awake: once a day, from a time of its own. */
class Habits {
  readonly #wakes = new Map<SimNode, number>()
  readonly #awakeMs: number

  constructor({ network, anchors, random }: Society, { homes }: Scenario) {
    const chance = random.fork('sleep')
    this.#awakeMs = (homes?.hoursAwake ?? 24) * HOUR
    for (const node of network.nodes.slice(anchors.length))
      if (chance.next() < (homes?.sleeping ?? 0)) this.#wakes.set(node, chance.next() * DAY)
  }

  /** The times at which nodes fall asleep and wake, before `end`. */
  changes(end: number): { at: number; node: SimNode; wakes: boolean }[] {
    return [...this.#wakes].flatMap(([node, wake]) => {
      const changes = this.isAwake(node, 0) ? [] : [{ at: 0, node, wakes: false }]
      for (let at = wake - DAY; at < end; at += DAY)
        changes.push({ at, node, wakes: true }, { at: at + this.#awakeMs, node, wakes: false })
      return changes.filter(({ at }) => at >= 0 && at < end)
    })
  }

  isAwake(node: SimNode, at: number): boolean {
    const wake = this.#wakes.get(node)
    return wake === undefined || (at - wake + DAY) % DAY < this.#awakeMs
  }
}

/** Notes how long each post takes to show, where both ends were there all along. */
function timeArrivals(society: Society, awakeSince: Map<SimNode, number>): number[] {
  const [{ clock }, arrivals] = [society.network, [] as number[]]
  const onPost = async ({ node }: Person, id: string, shown: number): Promise<void> => {
    const since = awakeSince.get(node) ?? -Infinity
    // A reader may see a post before its author has been told its id.
    await clock.sleep(MINUTE)
    const made = society.postedAt.get(id)
    if (made !== undefined && since + WAKING_MS < made) arrivals.push(shown - made)
  }
  for (const person of society.people.values()) {
    const { kith } = person
    kith.subscribe((event) => {
      if (event.type === 'post' && event.author !== kith.id) void onPost(person, event.id, clock.monotonic())
    })
  }
  return arrivals
}

export async function overHours(society: Society, scenario: Scenario & { hours: number }): Promise<Hours> {
  const { network, random, busiest } = society
  const [{ clock }, people, length] = [
    network,
    [...new Set([busiest, ...society.people.values()])],
    scenario.hours * HOUR,
  ]
  await Promise.all(people.map(({ node }) => node.stop()))
  await clock.sleep(NIGHT_MS)
  await society.each('waking', people.slice(1), ({ node }) => node.start())
  const first = await firstSync(society, busiest, { posts: false })
  await society.probe()

  const [start, habits, awakeSince] = [
    clock.monotonic(),
    new Habits(society, scenario),
    new Map<SimNode, number>(),
  ]
  const arrivals = timeArrivals(society, awakeSince)
  const at = (ms: number): Promise<void> => clock.sleep(start + ms - clock.monotonic())
  const wake = (node: SimNode): Promise<void> => (awakeSince.set(node, clock.monotonic()), node.start())
  const asleep = new Set<SimNode>()
  const sleeping = habits.changes(length).map(async ({ at: ms, node, wakes }) => {
    await at(ms)
    if (wakes && asleep.delete(node)) void wake(node)
    else if (!wakes && node.running) await (asleep.add(node), node.stop({ asleep: true }))
  })
  const posting = people.map(async (person) => {
    const chance = random.fork(`times ${person.plan.name}`)
    const draw = (): number =>
      Array.from({ length: 100 }, () => chance.next() * length).find((ms) =>
        habits.isAwake(person.node, ms),
      ) ?? length
    for (const ms of person.plan.posts.map(draw).sort((a, b) => a - b)) {
      await at(ms)
      if (person.node.running) await society.post(person)
    }
  })
  const happening = scenario.events.map(async (event, index, { length: count }) => {
    await at((length * (index + 1)) / (count + 1))
    await society.look()
    society.note(await happen(event, society))
  })
  const usages: NodeUsage[][] = []
  const measure = async (): Promise<unknown> =>
    usages.push(await Promise.all(people.map(({ node }) => node.usage())))
  await measure()
  const hours = Array.from({ length: Math.ceil(scenario.hours) }, (_, hour) =>
    Math.min((hour + 1) * HOUR, length),
  )
  const passing = society.each(
    'hours',
    hours,
    (ms) => at(ms).then(() => (ms % DAY === 0 || ms === length) && measure()),
    1,
  )
  await Promise.all([passing, ...sleeping, ...happening])

  // Those who slept through a post are owed it too, so they get their next waking.
  if (society.isPartitioned) await network.heal()
  await Promise.all([...asleep].map(wake))
  await Promise.all(posting)
  await society.settle()
  await clock.sleep(MINUTE)
  return { firstSync: first, arrivals, usages }
}
