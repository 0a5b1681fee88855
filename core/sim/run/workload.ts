/**
 * Who knows whom and who posts what, fixed by the seed. It is also the model of who may read what: each post's
 * readers are worked out here with plain sets, and with none of the code under test.
 */
import { getOrCreate } from '../../base/collections.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Random } from '../random.ts'
import { readCircles, readEdges, readTexts, refuse } from './files.ts'
import type { Scenario } from './scenario.ts'

const DEFAULT_FRIENDS = 5
/** In the light simulator, where most nodes only hold. */
const DEFAULT_PEOPLE = 100

export interface Audience {
  to: string
  readers: Set<string>
}

export interface Plan {
  name: string
  friends: Set<string>
  circles: Map<string, Set<string>>
  posts: (Audience & { text: string })[]
}

type Pair = [string, string]

/** A shuffled ring in which everyone knows their nearest neighbours, and for an odd number the one opposite. */
function ring(people: number, friends: number, random: Random): Pair[] {
  const order = random.shuffled(Array.from({ length: people }, (_, index) => String(index)))
  const degree = Math.min(friends, people - 1)
  return order.flatMap((person, place) => {
    const steps = Array.from({ length: degree >> 1 }, (_, step) => step + 1)
    if (degree % 2 === 1 && place < people / 2) steps.push(people >> 1)
    return steps.map((step): Pair => [person, order[(place + step) % people] as string])
  })
}

function friendships(
  { graph: { edges, person, friends, star }, light, peers, people, encoding }: Scenario,
  random: Random,
): Pair[] {
  const count = people ?? (light ? Math.min(peers, DEFAULT_PEOPLE) : peers)
  if (star) return Array.from({ length: count - 1 }, (_, index): Pair => ['0', String(index + 1)])
  if (!edges) return ring(count, friends ?? DEFAULT_FRIENDS, random)
  const pairs = readEdges(edges, encoding).filter(
    (pair) => person === undefined || pair.includes(String(person)),
  )
  if (pairs.length === 0)
    refuse(edges, `It has no friendship${person === undefined ? '' : ` of person ${person}`}.`)
  if (pairs.length > LIMITS.simulatedFriendships) {
    refuse(
      edges,
      `It has ${pairs.length} friendships, and the limit is ${LIMITS.simulatedFriendships}. Choose one "person".`,
    )
  }
  return pairs
}

/** Everyone, each circle, and then expressions that mix circles. */
function audiences({ friends, circles }: Plan, random: Random): Audience[] {
  const plain = [...circles].map(([name, readers]) => ({ to: JSON.stringify(name), readers }))
  const everyone = { to: 'friends', readers: friends }
  if (plain.length === 0) return [everyone]
  const or = (...all: Audience[]): Audience => ({
    to: `(${all.map(({ to }) => to).join(' or ')})`,
    readers: new Set(all.flatMap(({ readers }) => [...readers])),
  })
  const and = (a: Audience, b: Audience, not = false): Audience => ({
    to: `(${a.to} and ${not ? 'not ' : ''}${b.to})`,
    readers: new Set([...a.readers].filter((person) => b.readers.has(person) !== not)),
  })
  const mixed = Array.from({ length: Math.ceil(plain.length / 5) }, () => {
    const [a = everyone, b = everyone, c = everyone] = random.shuffled(plain)
    return [
      or(a, b),
      and(a, b),
      and(everyone, a, true),
      and(or(a, b), c, true),
      or(and(a, c), and(b, a, true)),
    ]
  })
  return [everyone, ...plain, ...mixed.flat(), or(...plain)]
}

function ownCircles(path: string, { name, friends }: Plan, encoding?: string): Plan['circles'] {
  const circles = readCircles(path, encoding)
  for (const [circle, members] of circles) {
    const stranger = [...members].find((member) => !friends.has(member))
    if (stranger)
      refuse(
        path,
        `${circle} has ${stranger}, who is not a friend of ${name}. Check that these are ${name}'s circles.`,
      )
  }
  return circles
}

/** The person with the most friends comes first. */
export function planWorkload(scenario: Scenario, random: Random): Plan[] {
  const { graph, posts, hours = 24 } = scenario
  const byName = new Map<string, Plan>()
  for (const [a, b] of friendships(scenario, random)) {
    for (const [name, friend] of [
      [a, b],
      [b, a],
    ] as const) {
      getOrCreate(byName, name, (): Plan => ({
        name,
        friends: new Set(),
        circles: new Map(),
        posts: [],
      })).friends.add(friend)
    }
  }
  const texts = posts.texts ? readTexts(posts.texts, scenario.encoding) : undefined
  for (const plan of byName.values()) {
    const real = plan.name === String(graph.person) ? graph.circles : undefined
    const some = (): Set<string> => new Set([...plan.friends].filter(() => random.next() < 0.5))
    if (real) plan.circles = ownCircles(real, plan, scenario.encoding)
    else if (plan.friends.size > 1) plan.circles.set('close', some()).set('work', some())
    const choices = audiences(plan, random)
    // Real circles are there to be tried, so their owner posts to every choice, and last to everyone.
    const chosen = real
      ? choices.toReversed()
      : Array.from({ length: Math.ceil((posts.each * hours) / 24) }, () => random.pick(choices))
    plan.posts = chosen.map((audience, index) => ({
      ...audience,
      text: texts ? random.pick(texts) : `Post ${index + 1} by person ${plan.name}.`,
    }))
  }
  return [...byName.values()].sort((a, b) => b.friends.size - a.friends.size)
}
