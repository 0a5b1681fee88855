/** What a simulation is asked to do: a built-in scenario, or a JSON file of the same shape. */
import { existsSync } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import { z } from 'zod'
import { DEFAULT_SUITE, MAX_LENGTH, MIN_LENGTH, SCHEMES } from '../../../wasm/predicate.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { quoted } from '../../base/text.ts'
import { BEHAVIOURS } from '../mischief.ts'
import { readText, refuse } from './files.ts'

const share = z.number().gt(0).lt(1)
const event = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('leave'), share }),
  z.strictObject({ type: z.literal('return') }),
  z.strictObject({ type: z.literal('join'), share: z.number().gt(0).max(1) }),
  z.strictObject({ type: z.literal('partition'), share }),
  z.strictObject({ type: z.literal('heal') }),
  z.strictObject({ type: z.literal('misbehave'), share, behaviour: z.enum(BEHAVIOURS) }),
])

const scenario = z.strictObject({
  version: z.literal(1).default(1),
  light: z.boolean().default(false),
  peers: z.int().min(2).max(LIMITS.lightPeers).default(20),
  people: z.int().min(2).max(LIMITS.simulatedPeers).optional(),
  hours: z.number().gt(0).max(LIMITS.simulatedHours).optional(),
  homes: z
    .strictObject({
      undialable: z.number().min(0).max(0.9).default(0),
      sleeping: z.number().min(0).max(1).default(0),
      hoursAwake: z.number().min(1).max(23).default(8),
      smallDisks: z.number().min(0).max(1).default(0),
      diskMegabytes: z.number().min(0.01).default(1),
    })
    .optional(),
  seed: z.int().min(0).default(1),
  scheme: z.enum(SCHEMES).default(DEFAULT_SUITE.scheme),
  length: z.int().min(MIN_LENGTH).max(MAX_LENGTH).default(DEFAULT_SUITE.length),
  link: z
    .strictObject({
      delay: z.number().min(0).max(2000).default(15),
      spread: z.number().min(0).max(2).default(0.5),
      loss: z.number().min(0).max(0.5).default(0),
      bandwidth: z.number().min(0.1).default(50),
    })
    .prefault({}),
  graph: z
    .strictObject({
      friends: z.int().min(1).optional(),
      star: z.boolean().optional(),
      edges: z.string().min(1).optional(),
      person: z.int().min(0).optional(),
      circles: z.string().min(1).optional(),
    })
    .refine(
      ({ friends, star, edges }) => [friends, star, edges].filter(Boolean).length <= 1,
      'Give "friends" or "edges" or "star", not both',
    )
    .refine(({ person, edges }) => person === undefined || edges, '"person" needs "edges"')
    .refine(
      ({ circles, person }) => !circles || person !== undefined,
      '"circles" needs "person", whose they are',
    )
    .prefault({}),
  posts: z
    .strictObject({ each: z.int().min(0).max(1000).default(2), texts: z.string().min(1).optional() })
    .prefault({}),
  events: z.array(event).max(100).default([]),
})

export type Scenario = z.output<typeof scenario> & { name: string; encoding?: string | undefined }
export type SimEvent = z.output<typeof event>
export type ScenarioInput = z.input<typeof scenario>

export const BUILT_IN: Record<string, ScenarioInput> = {
  steady: {},
  lossy: { link: { delay: 60, loss: 0.01, bandwidth: 5 } },
  churn: {
    events: [
      { type: 'leave', share: 0.3 },
      { type: 'join', share: 0.3 },
      { type: 'leave', share: 0.3 },
      { type: 'return' },
    ],
  },
  partition: { events: [{ type: 'partition', share: 0.5 }, { type: 'heal' }] },
  hostile: {
    events: (['withhold', 'replay', 'corrupt', 'stall'] as const).map((behaviour) => ({
      type: 'misbehave',
      share: 0.1,
      behaviour,
    })),
  },
  homes: {
    ...{ light: true, peers: 500, people: 50, hours: 48 },
    homes: { undialable: 0.3, sleeping: 0.7, smallDisks: 0.3, diskMegabytes: 0.1 },
  },
  popular: { light: true, peers: 5000, people: 301, hours: 24, graph: { star: true }, posts: { each: 1 } },
}

/** Checks the fields against each other, once the command line has had its say. */
export function checkWhole({ name, light, peers, people, hours, homes, graph }: Scenario): void {
  const problem = [
    !light && (hours ?? homes) !== undefined && 'Only the light simulator has hours and homes. Add --light.',
    !light &&
      peers > LIMITS.simulatedPeers &&
      `The full stack runs at most ${LIMITS.simulatedPeers} nodes. Add --light.`,
    light &&
      (people ?? 0) > peers &&
      `With --light each of the ${people} people needs a node. Raise --peers.`,
    people !== undefined &&
      graph.edges !== undefined &&
      'Its "edges" say who the people are. Leave out --people.',
    homes?.sleeping && hours === undefined && 'Nodes can sleep only in a run that has a length. Add --hours.',
  ].find(Boolean)
  if (problem) throw new KithError('usage', `${name}: ${problem}`)
}

export function checkScenario(name: string, input: unknown): Scenario {
  const parsed = scenario.safeParse(input)
  if (parsed.success) return { ...parsed.data, name }
  const [issue] = parsed.error.issues
  const where = issue?.path.length ? `At ${z.core.toDotPath(issue.path)}: ` : ''
  return refuse(name, `${where}${issue?.message}. See docs/simulator.md for the fields.`)
}

function readScenario(path: string, encoding?: string): Scenario {
  const text = readText(path, encoding)
  let json: unknown
  try {
    json = JSON.parse(text)
  } catch (error) {
    refuse(path, `It is not JSON: ${(error as Error).message.replace(/\s+/g, ' ')}. Correct it.`)
  }
  const { graph, posts, ...rest } = checkScenario(path, json)
  const beside = (file: string | undefined): string | undefined => file && resolve(dirname(path), file)
  return {
    ...rest,
    name: basename(path),
    graph: { ...graph, edges: beside(graph.edges), circles: beside(graph.circles) },
    posts: { ...posts, texts: beside(posts.texts) },
  }
}

export function loadScenario(nameOrPath: string, encoding?: string): Scenario {
  if (Object.hasOwn(BUILT_IN, nameOrPath)) return checkScenario(nameOrPath, BUILT_IN[nameOrPath])
  if (existsSync(nameOrPath)) return readScenario(nameOrPath, encoding)
  const names = Object.keys(BUILT_IN).join(', ')
  throw new KithError(
    'usage',
    `${quoted(nameOrPath)} is neither a file nor a scenario. Choose from ${names}.`,
  )
}
