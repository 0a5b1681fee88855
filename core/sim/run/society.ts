/** The people of a simulation on their nodes, and the things that they do. */
import pLimit from 'p-limit'
import { systemClock } from '../../base/clock.ts'
import { HOUR, MINUTE } from '../../base/limits.ts'
import { LOOKUP_GOOD_FOR_MS } from '../../network/routing.ts'
import { GAP_MS } from '../../network/watches.ts'
import type { LookUp } from '../measures.ts'
import type { Random } from '../random.ts'
import { Ledger, type Verdict } from './ledger.ts'
import type { SimAccount, SimNetwork, SimNode } from '../nodes.ts'
import type { Scenario } from './scenario.ts'
import type { Plan } from './workload.ts'

/** Many nodes share a thread. More at once would only turn its queue into time-outs. */
const AT_ONCE = 8
/** While they are still meeting, each step dials dozens of nodes. */
const MEETING_AT_ONCE = 4
/** So many of the first nodes never leave: newcomers join through them, and people without a node lodge there. */
const ANCHORS = 3

const PROBES = 12
/** At the end of a light run, nodes get the longest gap between two looks at a record to find what they still lack. */
const SETTLING = { mostMs: GAP_MS.most + HOUR, stepMs: MINUTE }

export type Progress = (phase: string, done: number, total: number) => void

export interface Person {
  plan: Plan
  kith: SimAccount
  /** Their own node, or the one that they lodge on. */
  node: SimNode
  /** How many of the planned posts have been made. */
  posted: number
}

export class Society {
  readonly network: SimNetwork
  readonly random: Random
  readonly people = new Map<string, Person>()
  readonly ledger = new Ledger()
  /** In ms, by the name of the phase. */
  readonly timings: Record<string, number> = {}
  readonly rounds: { event: string; expected: number; delivered: number }[] = []
  readonly lookUps: LookUp[] = []
  /** When the making of each post began, on the network's clock. */
  readonly postedAt = new Map<string, number>()
  isPartitioned = false
  /** How long the end of a light run was put off because somebody lacked a post. */
  waitedMs = 0
  #busiest = ''
  readonly #scenario: Scenario
  readonly #progress: Progress
  #founded = false

  constructor(network: SimNetwork, scenario: Scenario, random: Random, progress: Progress) {
    this.network = network
    this.random = random
    this.#scenario = scenario
    this.#progress = progress
  }

  get anchors(): SimNode[] {
    return this.network.nodes.slice(0, Math.min(ANCHORS, this.#scenario.peers - 1))
  }

  get present(): Person[] {
    return [...this.people.values()].filter(({ node }) => node.running)
  }

  /** The person with the most friends. */
  get busiest(): Person {
    return this.person(this.#busiest)
  }

  get lacking(): Person[] {
    return this.present.filter(({ plan }) => this.ledger.missing(plan.name).length > 0)
  }

  verdict(): Verdict {
    return this.ledger.verdict(this.present.map(({ plan }) => plan.name))
  }

  note(event: string): void {
    const { expected, delivered } = this.verdict()
    this.rounds.push({ event, expected, delivered })
  }

  person(name: string): Person {
    return this.people.get(name) as Person
  }

  async each<T>(
    phase: string,
    items: T[],
    work: (item: T, index: number) => Promise<unknown>,
    atOnce = this.#founded ? AT_ONCE : MEETING_AT_ONCE,
  ): Promise<void> {
    const start = systemClock.monotonic()
    let done = 0
    await pLimit(atOnce).map(items, async (item, index) => {
      await work(item, index)
      this.#progress(phase, ++done, items.length)
    })
    this.timings[phase] = Math.round((this.timings[phase] ?? 0) + systemClock.monotonic() - start)
  }

  addNode(restarts = this.#scenario.events.some(({ type }) => type === 'return')): Promise<SimNode> {
    return this.network.add({ restarts })
  }

  /** The first people get a node each. The very first gets the last node, which can stop and start again. */
  async found(plans: Plan[]): Promise<void> {
    const [{ peers, scheme, length }, { nodes }] = [this.#scenario, this.network]
    this.#busiest = (plans[0] as Plan).name
    while (nodes.length < Math.min(ANCHORS, peers - 1)) await this.addNode()
    await this.each('joining', Array.from({ length: peers - 1 - nodes.length }), () => this.addNode())
    await this.addNode(true)
    // What the first nodes learnt of a network that has since grown a hundredfold must lapse.
    if (this.#scenario.light) await this.network.clock.sleep(LOOKUP_GOOD_FOR_MS)
    await this.each('making identities', plans.slice(0, peers), async (plan, index) => {
      const node = nodes.at(index - 1) as SimNode
      const kith = await node.settle(`Person ${plan.name}`, { scheme, length })
      this.people.set(plan.name, { plan, kith, node, posted: 0 })
    })
    await this.each('hostedOn', plans.slice(peers), async (plan, index) => {
      const node = this.anchors[index % this.anchors.length] as SimNode
      const kith = await node.lodge(`Person ${plan.name}`, { scheme, length })
      this.people.set(plan.name, { plan, kith, node, posted: 0 })
    })
  }

  /** Each step is taken for all of a person's friends at once, so that it leaves in one publication. */
  async befriend(plans: Plan[]): Promise<void> {
    const people = plans.map(({ name }) => this.person(name))
    const rank = new Map(plans.map(({ name }, index) => [name, index]))
    const invites = new Map(plans.map(({ name }) => [name, [] as string[]]))
    await this.each('inviting', people, ({ plan, kith }, index) => {
      const guests = [...plan.friends].filter((friend) => (rank.get(friend) ?? 0) < index)
      return Promise.all(
        guests.map(async (guest) => invites.get(guest)?.push((await kith.call('invite.create', {})).invite)),
      )
    })
    await this.each('accepting', people, ({ plan, kith }) =>
      pLimit(64).map(invites.get(plan.name) ?? [], (invite) => kith.call('invite.accept', { invite })),
    )
    await this.each('welcoming', people.toReversed(), ({ kith }) => kith.call('friends.list', { pull: true }))
    await this.each('making circles', people, async ({ plan, kith }) => {
      await kith.call('friends.list', { pull: true })
      const add = ([circle, members]: [string, Set<string>]): Promise<unknown> =>
        kith.call('circles.add', { circle, who: [...members].map((member) => this.person(member).kith.id) })
      await Promise.all([...plan.circles].map(add))
    })
    this.#founded = true
  }

  /** Makes the person's next planned post, if there is one. */
  async post(person: Person): Promise<void> {
    const next = person.plan.posts[person.posted]
    if (!next) return
    person.posted++
    const began = this.network.clock.monotonic()
    const { id } = await person.kith.call('posts.create', { text: next.text, to: next.to })
    this.postedAt.set(id, began)
    this.ledger.posted(id, { ...next, author: person.plan.name })
  }

  /** Notes everything that the device shows of the feed, after pulling it unless `pull` is false. */
  async read({ plan, kith }: Person, { pull = true } = {}): Promise<void> {
    this.ledger.saw(plan.name, await wholeFeed(kith, { pull }))
  }

  /** Notes what every device that is on shows, without asking the network for anything. */
  async look(people = this.present): Promise<void> {
    for (const person of people) await this.read(person, { pull: false })
  }

  /** Lets time pass while somebody lacks a post. Nobody reads again, so only their nodes' own upkeep can bring it. */
  async settle(): Promise<void> {
    await this.look()
    for (; this.waitedMs < SETTLING.mostMs && this.lacking.length > 0; this.waitedMs += SETTLING.stepMs) {
      await this.network.clock.sleep(SETTLING.stepMs)
      await this.look(this.lacking)
    }
  }

  /** Has everyone pull the wall of a random other person. */
  async pry(plans: Plan[]): Promise<void> {
    await this.each('prying', this.present, async ({ plan, kith }) => {
      const other = this.person(this.random.fork(plan.name).pick(plans).name).kith
      if (other !== kith) this.ledger.pried(plan.name, await wholeFeed(kith, { pull: true, from: other.id }))
    })
  }

  async probe(): Promise<void> {
    const probers = this.random.shuffled(this.network.nodes).slice(0, PROBES)
    await this.each('looking up', probers, async (node) => this.lookUps.push(await node.probe()), 2)
  }
}

async function wholeFeed(
  kith: SimAccount,
  { pull, from }: { pull: boolean; from?: string },
): Promise<{ id: string; text: string }[]> {
  const limit = 1000
  const posts = await kith.call('feed.list', { pull, limit, from })
  for (let page = posts; page.length === limit; posts.push(...page))
    page = await kith.call('feed.list', { limit, from, after: page.at(-1)?.id })
  return posts
}
