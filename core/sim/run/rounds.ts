/** A run in rounds: one, and one more after each event. In each, everyone present posts and then reads. */
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { SECOND } from '../../base/limits.ts'
import { happen } from './events.ts'
import type { Scenario } from './scenario.ts'
import type { Person, Society } from './society.ts'

/** On the full stack, whoever lacks a post at the end syncs again, at most so often. */
const RETRIES = 3
const RETRY_PAUSE_MS = 1.5 * SECOND

/** The first sync of the person with the most friends, who may post while it runs. Times are in ms. */
export interface FirstSync {
  friends: number
  whole: number
  post: number | null
  longestPause: number
}

/** Starts the node of someone who was away while all their friends posted. */
export async function firstSync(
  society: Society,
  person: Person,
  { posts }: { posts: boolean },
): Promise<FirstSync> {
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
  if (posts) await society.post(person)
  const post = person.posted > before ? Math.round(clock.monotonic() - asked) : null
  const whole = Math.round(await reading)
  pauses.disable()
  return { friends: person.plan.friends.size, whole, post, longestPause: Math.round(pauses.max / 1e6) }
}

async function readAgain(society: Society): Promise<void> {
  for (let retry = 0; retry < RETRIES && society.lacking.length > 0; retry++) {
    await society.each(
      'publishing',
      society.present,
      async ({ kith }) => (await kith.hasWork()) && kith.call('sync', {}),
    )
    await society.network.clock.sleep(RETRY_PAUSE_MS)
    await society.each('reading again', society.lacking, (person) => society.read(person))
  }
}

export async function inRounds(society: Society, scenario: Scenario): Promise<FirstSync> {
  const { busiest, rounds, random } = society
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
    society.note(event)
  }

  await busiest.node.stop()
  await post()
  const first = await firstSync(society, busiest, { posts: true })
  await round('start')
  await society.probe()
  for (const event of scenario.events) await round(await happen(event, society))
  if (society.isPartitioned) await society.network.heal()
  await (scenario.light ? society.settle() : readAgain(society))
  return first
}
