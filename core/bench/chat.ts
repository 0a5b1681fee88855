/** Whether a long chat costs more to open, and to add to, than a short one. */
import { World, type Member } from '../sim/world.ts'
import { median, msOf } from './measure.ts'
import { detail, row, type BenchOptions, type Report } from './report.ts'

const SHORT = 500
const LONG = { full: 50_000, quick: 4000 }
const AT_ONCE = 250
const ROUNDS = 41
const STARTS = 7

interface Talk {
  /** On disk, and the one who is measured. */
  ada: Member
  bo: Member
  chat: string
}

/** Both write half, by the calls that the window makes, and each fetches the other's half. */
async function talk(world: World, messages: number, progress: BenchOptions['progress']): Promise<Talk> {
  await world.holder({ onDisk: false })
  const ada = await world.person('Ada', { mode: 'command', length: 2 })
  const bo = await world.person('Bo', { mode: 'command', length: 2, onDisk: false })
  await world.befriend(ada, bo)
  const { id: chat } = await ada.call('chats.create', { name: 'Family', who: [bo.id] })
  await bo.call('chats.list', { pull: true })
  for (let sent = 0; sent < messages; sent += AT_ONCE) {
    const writer = (sent / AT_ONCE) % 2 === 0 ? ada : bo
    const texts = Array.from(
      { length: AT_ONCE },
      (_, n) => `Message number ${sent + n}, about as long as most are.`,
    )
    await Promise.all(texts.map((text) => writer.call('chats.send', { chat, text })))
    if (sent > 0 && sent % 10_000 === 0) progress(`${sent} of ${messages} messages have been written.`)
  }
  await ada.call('chats.read', { chat, pull: true })
  await ada.call('chats.markRead', { chat })
  return { ada, bo, chat }
}

async function open({ ada, chat }: Talk): Promise<void> {
  await ada.call('unread', {})
  await ada.call('chats.list', {})
  await ada.call('chats.get', { chat })
  await ada.call('chats.read', { chat })
}

const MEASURES: Record<
  string,
  { rounds: number; before?: (talk: Talk) => Promise<unknown>; work: (talk: Talk) => Promise<unknown> }
> = {
  open: { rounds: ROUNDS, work: open },
  send: { rounds: ROUNDS, work: ({ ada, chat }) => ada.call('chats.send', { chat, text: 'One more.' }) },
  receive: {
    rounds: ROUNDS,
    before: ({ bo, chat }) => bo.call('chats.send', { chat, text: 'And another.' }),
    work: ({ ada, chat }) => ada.call('chats.read', { chat, pull: true }),
  },
  'start-and-open': {
    rounds: STARTS,
    before: ({ ada }) => ada.stop(),
    work: (each) => each.ada.start().then(() => open(each)),
  },
}

export async function benchChat({ quick, progress }: BenchOptions): Promise<Report> {
  const worlds = [new World({ realistic: true }), new World({ realistic: true })] as const
  try {
    const short = await talk(worlds[0], SHORT, progress)
    const long = await talk(worlds[1], quick ? LONG.quick : LONG.full, progress)
    const count = long.ada.node.account.store.number('SELECT count(*) FROM messages')
    const rows = []
    for (const [metric, { rounds, before, work }] of Object.entries(MEASURES)) {
      const times = new Map<Talk, number[]>([
        [long, []],
        [short, []],
      ])
      // The two take turns, so that a busy moment slows both.
      for (let round = 0; round < rounds; round++) {
        for (const [each, taken] of times) {
          await before?.(each)
          taken.push(await msOf(() => work(each)))
        }
      }
      const [kith = NaN, baseline = NaN] = [...times.values()].map(median)
      rows.push(row(metric, 'ms', kith, baseline, `a chat of ${SHORT} messages`))
    }
    return { name: 'chat', rows, details: [detail('Messages in the long chat', count)] }
  } finally {
    await Promise.all(worlds.map((world) => world.stop()))
  }
}
