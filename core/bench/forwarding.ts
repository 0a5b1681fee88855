/** What it costs to hide from holders who reads a post: the same scene through forwarders, and direct. */
import { randomBytes } from '../base/crypto.ts'
import { World, type Member } from '../sim/world.ts'
import { median } from './measure.ts'
import { row, type BenchOptions, type Report, type Row } from './report.ts'

const FRIENDS = 12
const READERS = 3
const FILE_BYTES = 400_000
const DELAY_MS = 25
const BASELINE = 'asking holders directly'
const STEPS = ['Open a 400 kB file', 'Send a comment', 'Read a thread'] as const

interface Cost {
  ms: number
  bytes: number
}

/** Hides the forwarders from a node. Only a benchmark can do this, as the shipped code has no such switch. */
function goDirect({ node }: Member, isDirect: boolean): void {
  if (isDirect) Object.defineProperty(node.network, 'sealed', { value: undefined, configurable: true })
  else Reflect.deleteProperty(node.network, 'sealed')
}

/** One post, and then each step as each reader takes it. */
async function play(world: World, author: Member, readers: Member[]): Promise<Cost[][]> {
  const attachments = [{ name: 'file.bin', data: randomBytes(FILE_BYTES) }]
  const { id: post } = await author.call('posts.create', { text: '', to: 'close', attachments })
  const timed = async (step: () => Promise<unknown>): Promise<Cost> => {
    const [start, bytes] = [performance.now(), world.link.bytes]
    await step()
    return { ms: performance.now() - start, bytes: world.link.bytes - bytes }
  }
  const costs: Cost[][] = []
  for (const reader of readers) {
    const [seen] = await reader.call('feed.list', { from: author.id, pull: true, limit: 1 })
    costs.push([
      await timed(() => reader.call('media.read', { id: seen?.attachments[0]?.id ?? '' })),
      await timed(() => reader.call('threads.comment', { post, text: 'Lovely' })),
      await timed(() => author.call('threads.get', { post, pull: true })),
    ])
  }
  return costs
}

async function measure(world: World, rounds: number): Promise<Row[]> {
  const options = { onDisk: false, length: 2 } as const
  const author = await world.person('Author', options)
  const friends: Member[] = []
  for (let count = 0; count < FRIENDS; count++) {
    // A reader who holds the file asks nobody for it, so these readers hold nothing.
    friends.push(
      await world.person(`Friend ${count}`, {
        ...options,
        mode: count < FRIENDS - READERS ? 'manual' : 'command',
      }),
    )
    await world.befriend(author, friends[count] as Member)
  }
  const readers = friends.slice(-READERS)
  await author.call('circles.add', { circle: 'close', who: readers.map(({ id }) => id) })
  world.link.options.delay = DELAY_MS
  const [sealed, direct]: [Cost[][], Cost[][]] = [[], []]
  for (let round = 0; round < 2 * rounds; round++) {
    for (const member of [author, ...readers]) goDirect(member, round % 2 === 1)
    ;(round % 2 === 1 ? direct : sealed).push(...(await play(world, author, readers)))
  }
  return STEPS.flatMap((metric, step) => {
    const middle = (runs: Cost[][], what: keyof Cost): number =>
      median(runs.map((costs) => (costs[step] as Cost)[what]))
    return [
      row(metric, 'ms', middle(sealed, 'ms'), middle(direct, 'ms'), BASELINE),
      row(
        metric,
        'kB sent by all nodes',
        middle(sealed, 'bytes') / 1000,
        middle(direct, 'bytes') / 1000,
        BASELINE,
      ),
    ]
  })
}

export async function benchForwarding({ quick }: BenchOptions): Promise<Report> {
  const world = new World({ realistic: true })
  const rows = await measure(world, quick ? 1 : 7).finally(() => world.stop())
  return { name: 'forwarding', rows, details: [] }
}
