/** What a fresh reader still gets, with every author offline, after bad things happen to the holders. */
import pLimit from 'p-limit'
import { systemClock } from '../base/clock.ts'
import { DAY } from '../base/limits.ts'
import { World, type Member } from '../sim/world.ts'
import { Crowd } from './feed-crowd.ts'
import { detail, type BenchOptions, type Detail, type Report } from './report.ts'

const FULL = { nodes: 100, authors: 200, days: 30 }
const QUICK = { nodes: 12, authors: 10, days: 3 }
const POSTS_EACH = 5
/** How long an envelope is does not bear on whether it survives, and short ones are quicker to open. */
const SUITE = { scheme: 'cgw', length: 2 } as const

class Trial {
  readonly world = new World({ seed: 6, realistic: true })
  readonly details: Detail[] = []
  nodes: Member[] = []
  day = 0
  readonly #crowd: Crowd
  readonly #progress: BenchOptions['progress']
  readonly #clock = { ...systemClock, now: () => Date.now() + this.day * DAY }
  #away: Member[] = []

  constructor(crowd: Crowd, progress: BenchOptions['progress']) {
    this.#crowd = crowd
    this.#progress = progress
  }

  get online(): Member[] {
    return this.nodes.filter((node) => !this.#away.includes(node))
  }

  share(fraction: number): Member[] {
    return this.world.random.shuffled(this.nodes).slice(0, Math.round(fraction * this.nodes.length))
  }

  /** Cuts these off from everyone, at once, and lets all others back. */
  setAway(away: Member[]): void {
    this.world.link.heal()
    this.world.partition((this.#away = away), this.world.members)
  }

  async join(mode: 'manual' | 'command'): Promise<Member> {
    const member = await this.world.holder({ mode, onDisk: false, peers: [], clock: this.#clock })
    this.world.partition([member], this.#away)
    const doors = this.online.filter(({ behaviour }) => behaviour === 'honest').slice(0, 3)
    await member.node.network.join(doors.flatMap(({ node }) => node.status().addresses))
    return member
  }

  /** Those who are online call on old peers, and hand over what the others lack. */
  async settle(): Promise<void> {
    await pLimit(2).map(this.online, ({ node }) => node.network.joiner.rejoin())
    await pLimit(2).map(this.online, ({ node }) => node.network.handover.welcome())
  }

  async postAgain(authors: Crowd['awake'], through: Member): Promise<void> {
    const since = Date.now()
    await Promise.all(authors.map((author) => this.#crowd.post(author)))
    await this.#crowd.copyTo(through.node.network, since)
  }

  /** One pull by a new device, with nothing cached. */
  async read(label: string): Promise<void> {
    const host = await this.join('command')
    const reader = await this.#crowd.openReader({ host: host.node, holders: host.node.network })
    const shown = (await reader.call('feed.list', { pull: true, limit: 100_000 })).map(({ text }) => text)
    await reader.stop()
    await host.stop()
    const genuine = shown.filter((text) => this.#crowd.texts.has(text)).length
    this.#progress(
      `${label}: ${genuine} of ${this.#crowd.texts.size} read, ${shown.length - genuine} forged.`,
    )
    this.details.push(
      detail(`${label}: read`, genuine, `of ${this.#crowd.texts.size} posts`),
      detail(`${label}: forged`, shown.length - genuine, 'posts'),
    )
  }
}

async function month(trial: Trial, days: number, progress: BenchOptions['progress']): Promise<void> {
  const leaving = trial.share(0.2)
  const eachDay = leaving.length / days
  for (trial.day = 1; trial.day <= days; trial.day++) {
    trial.setAway(trial.share(0.7))
    for (const gone of leaving.slice(
      Math.round((trial.day - 1) * eachDay),
      Math.round(trial.day * eachDay),
    )) {
      await gone.stop()
      trial.nodes = trial.nodes.filter((node) => node !== gone)
      trial.nodes.push(await trial.join('manual'))
    }
    await trial.settle()
    progress(`Day ${trial.day} of ${days}.`)
  }
  await trial.read(`After ${days} days at 30% online, a fifth replaced`)
}

export function benchSurvival({ quick, progress }: BenchOptions): Promise<Report> {
  const { nodes, authors, days } = quick ? QUICK : FULL
  const posts = Array<number>(authors).fill(POSTS_EACH)
  return Crowd.gather({ posts, suite: SUITE, awake: authors, progress }, async (crowd) => {
    const trial = new Trial(crowd, progress)
    const first = (members: Member[]): Member => members[0] as Member
    try {
      while (trial.nodes.length < nodes) trial.nodes.push(await trial.join('manual'))
      await crowd.copyTo(first(trial.nodes).node.network)
      progress(`${nodes} nodes hold the posts.`)

      trial.setAway(trial.share(0.5))
      await trial.read('Half the nodes vanish at once')
      trial.setAway([])
      await trial.settle()

      // Everyone posts again, so that those who replay have something old to serve.
      const behaviours = ['withhold', 'replay', 'corrupt', 'stall'] as const
      const hostile = trial.share(0.2)
      hostile.forEach((node, index) => node.misbehave(behaviours[index % behaviours.length] ?? 'stall'))
      await trial.postAgain(crowd.awake, first(trial.nodes.filter((node) => !hostile.includes(node))))
      await trial.read('A fifth of the holders are hostile')
      for (const node of hostile) node.misbehave('honest')

      const left = trial.share(0.5)
      const right = trial.nodes.filter((node) => !left.includes(node))
      trial.world.partition(left, right)
      for (const side of [left, right]) await trial.postAgain(crowd.awake.slice(0, authors / 2), first(side))
      trial.setAway([])
      await trial.settle()
      await trial.read('A partition, with posts on both sides, has healed')

      await month(trial, days, progress)
      return { name: 'survival', rows: [], details: trial.details }
    } finally {
      await trial.world.stop()
    }
  })
}
