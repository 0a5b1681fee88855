/** The people of a simulation on their nodes, and the things that they do. */
import pLimit from 'p-limit'
import type { Random } from '../random.ts'
import { Ledger } from './ledger.ts'
import type { SimAccount, SimNetwork, SimNode } from '../nodes.ts'
import type { Scenario } from './scenario.ts'
import type { Plan } from './workload.ts'

/** All nodes share one thread. More at once would only turn its queue into time-outs. */
const AT_ONCE = 8
/** While they are still meeting, each step dials dozens of nodes. */
const MEETING_AT_ONCE = 2
/** So many of the first nodes never leave: newcomers join through them, and people without a node lodge there. */
const ANCHORS = 3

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
  isPartitioned = false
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

  person(name: string): Person {
    return this.people.get(name) as Person
  }

  async each<T>(
    phase: string,
    items: T[],
    work: (item: T, index: number) => Promise<unknown>,
    atOnce = this.#founded ? AT_ONCE : MEETING_AT_ONCE,
  ): Promise<void> {
    const start = performance.now()
    let done = 0
    await pLimit(atOnce).map(items, async (item, index) => {
      await work(item, index)
      this.#progress(phase, ++done, items.length)
    })
    this.timings[phase] = Math.round((this.timings[phase] ?? 0) + performance.now() - start)
  }

  addNode(restarts = this.#scenario.events.some(({ type }) => type === 'return')): Promise<SimNode> {
    return this.network.add({ restarts })
  }

  /** The first people get a node each. The very first gets the last node, which can stop and start again. */
  async found(plans: Plan[]): Promise<void> {
    const [{ peers, scheme, length }, { nodes }] = [this.#scenario, this.network]
    while (nodes.length < Math.min(ANCHORS, peers - 1)) await this.addNode()
    await this.each('joining', Array.from({ length: peers - 1 - nodes.length }), () => this.addNode())
    await this.addNode(true)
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
    const { id } = await person.kith.call('posts.create', { text: next.text, to: next.to })
    this.ledger.posted(id, { ...next, author: person.plan.name })
  }

  /** Pulls the feed, or one wall, and notes everything that the device shows of it. */
  async read({ plan, kith }: Person, from?: Person): Promise<void> {
    const limit = 1000
    let page = await kith.call('feed.list', { pull: true, limit, from: from?.kith.id })
    for (
      ;
      page.length > 0;
      page =
        page.length < limit
          ? []
          : await kith.call('feed.list', { limit, from: from?.kith.id, after: page.at(-1)?.id })
    ) {
      this.ledger.saw(plan.name, page)
    }
  }
}
