/** Polls, trends and reports in a group of whole simulated nodes. It fails unless each equals a plain count. */
import { isDeepStrictEqual } from 'node:util'
import pLimit from 'p-limit'
import { systemClock } from '../base/clock.ts'
import { HOUR } from '../base/limits.ts'
import { World, type Member } from '../sim/world.ts'
import { findSgxHelper } from '../spaces/group/sgx/build.ts'
import { detail, type BenchOptions, type Report } from './report.ts'

const FULL = { people: 100, threshold: 5 }
const QUICK = { people: 8, threshold: 3 }
const OPTIONS = ['Soup', 'Pie', 'Salad']
const AT_ONCE = 4
const group = 'Crowd'

type Counts = Record<string, number>

function requireSame(what: string, found: Counts | null, plain: Counts): void {
  if (!isDeepStrictEqual(found, plain))
    throw new Error(`${what} gave ${JSON.stringify(found)}, and a plain count ${JSON.stringify(plain)}`)
}

class Crowd {
  readonly #world: World
  readonly #admin: Member
  readonly #people: Member[]
  readonly #threshold: number

  constructor(world: World, admin: Member, others: Member[], threshold: number) {
    this.#world = world
    this.#admin = admin
    this.#people = [admin, ...others]
    this.#threshold = threshold
  }

  async poll(servers: Record<'proxies' | 'mixers' | 'counters', string[]>): Promise<number> {
    const { id: poll } = await this.#admin.call('polls.create', {
      question: 'Lunch?',
      options: OPTIONS,
      group,
      ...servers,
    })
    const votes = this.#people.map(
      () => OPTIONS[Math.floor(OPTIONS.length * this.#world.random.next())] ?? '',
    )
    await pLimit(AT_ONCE).map(this.#people, async (person, n) => {
      await person.call('counts.get', { group, pull: true })
      await person.call('polls.vote', { poll, option: votes[n] ?? '' })
    })
    await this.#admin.call('polls.close', { poll })
    const plain = Object.fromEntries(
      OPTIONS.map((option) => [option, votes.filter((vote) => vote === option).length]),
    )
    await pLimit(AT_ONCE).map(this.#people, async (person) =>
      requireSame('A poll', (await person.call('polls.get', { poll, pull: true })).counts, plain),
    )
    return votes.length
  }

  /** Posts that everyone, half, just enough, one too few and one person act on. `found` names each by `key`. */
  async threshold(
    what: string,
    key: (post: string, text: string) => string,
    act: (person: Member, post: string) => Promise<unknown>,
    found: () => Promise<Counts>,
  ): Promise<number> {
    const [everyone, least] = [this.#people.length, this.#threshold]
    const sizes = [everyone, Math.floor(everyone / 2), least, least - 1, 1]
    const plain: Counts = {}
    const duties = new Map(this.#people.map((person) => [person, [] as string[]]))
    for (const [n, size] of sizes.entries()) {
      const text = `#${what}${n}`.toLowerCase()
      const { id } = await this.#admin.call('groups.post', { group, text })
      for (const person of this.#world.random.shuffled(this.#people).slice(0, size))
        duties.get(person)?.push(id)
      if (size >= least) plain[key(id, text)] = size
    }
    await pLimit(AT_ONCE).map(duties, async ([person, posts]) => {
      await person.call('counts.get', { group, pull: true })
      for (const post of posts) await act(person, post)
    })
    requireSame(what, await found(), plain)
    return sizes.reduce((sum, size) => sum + size)
  }
}

export async function benchTallyCrowd({ quick, progress }: BenchOptions): Promise<Report> {
  const { people, threshold } = quick ? QUICK : FULL
  await findSgxHelper()
  const world = new World({ seed: 9, realistic: true })
  try {
    let ahead = 0
    const clock = { ...systemClock, now: () => Date.now() + ahead }
    const server = async (): Promise<string> =>
      (await world.holder({ clock })).node.status().addresses[0] ?? ''
    const [proxy, mixer, counter] = [await server(), await server(), await server()]
    const person = (n: number): Promise<Member> =>
      world.person(`Person ${n}`, { mode: 'command', onDisk: false, length: 2, clock })

    progress(`Gathering ${people} people in a group`)
    const [admin, others] = [await person(0), [] as Member[]]
    for (let n = 1; n < people; n++) others.push(await person(n))
    for (const other of others) await world.befriend(admin, other)
    await admin.call('groups.create', { name: group })
    await admin.call('groups.add', { group, who: others.map(({ id }) => id) })
    for (const kind of ['trends', 'reports'] as const)
      await admin.call('counts.start', { group, kind, proxy, counter, threshold })

    const crowd = new Crowd(world, admin, others, threshold)
    const like = async (member: Member, post: string): Promise<void> => {
      await member.call('threads.react', { post, emoji: '👍' })
      await member.call('trends.share', { group, shares: true })
    }
    const trends = async (): Promise<Counts> => {
      await admin.call('trends.close', { group })
      const found = await admin.call('trends.list', { group, pull: true })
      return Object.fromEntries(found.map(({ key, count }) => [key, count]))
    }
    const reports = async (): Promise<Counts> => {
      // The last few wait for the hour.
      ahead += HOUR
      const found = await admin.call('reports.list', { group, pull: true })
      return Object.fromEntries(found.map(({ post, count }) => [post, count]))
    }
    const report = (member: Member, post: string): Promise<void> => member.call('reports.send', { post })
    const two = { proxies: [proxy], mixers: [], counters: [counter] }
    const counts = {
      'a poll on two servers': () => crowd.poll(two),
      'a poll on three servers': () => crowd.poll({ ...two, mixers: [mixer] }),
      trends: () => crowd.threshold('Trends', (_, text) => text, like, trends),
      reports: () => crowd.threshold('Reports', (post) => post, report, reports),
    }
    const details = [detail('participants', people, 'nodes')]
    for (const [label, count] of Object.entries(counts)) {
      progress(`Counting ${label}`)
      details.push({ label, value: await count(), unit: 'submissions, equal to a plain count' })
    }
    return { name: 'tally-crowd', rows: [], details }
  } finally {
    await world.stop()
  }
}
