/**
 * The peers of `bench crowd`, on a thread of their own. Each is a libp2p peer with Kith's settings, which speaks the
 * record protocol but keeps nothing and knows only the holder.
 */
import { multiaddr } from '@multiformats/multiaddr'
import { parentPort, workerData, type MessagePort } from 'node:worker_threads'
import { systemClock as clock } from '../base/clock.ts'
import { DAY, LIMITS } from '../base/limits.ts'
import { Links } from '../network/links.ts'
import { startPeer, type Libp2pNode } from '../network/peer.ts'
import type { Address } from '../network/record.ts'
import { serve } from '../network/server.ts'
import { RECORD_PROTOCOL, type Reply, type Request } from '../network/wire.ts'
import { Bridge } from '../sim/full/bridge.ts'
import { Link, type LinkOptions, type Station } from '../sim/link.ts'
import { Random } from '../sim/random.ts'
import { NETWORK_MIGRATIONS } from '../store/migrations/index.ts'
import { Store } from '../store/store.ts'
import { slotNear, type Neighbourhood } from './crowd-records.ts'

export interface CrowdSetup {
  peers: number
  /** No visit starts after this long. */
  ms: number
  link: LinkOptions
  bridge: MessagePort
  holder: string
  where: Neighbourhood
  held: Address[]
}

export interface CrowdTotals {
  visits: number
  failed: number
  /** Records that the holder served to readers, offered, and handed over. */
  read: number
  offered: number
  handed: number
}

/** One peer in so many is new, and wants all that it is offered. The others lack `LACKING` of it. */
const NEW_EVERY = 25
const LACKING = 0.01
const READS = 20

const { peers, ms, holder, where, held, ...setup } = workerData as CrowdSetup
const port = parentPort as MessagePort
const random = new Random('crowd')
const totals: CrowdTotals = { visits: 0, failed: 0, read: 0, offered: 0, handed: 0 }
const link = new Link(setup.link)
link.station().elsewhere = new Bridge(link, setup.bridge)

function answer({ verb, id, items }: Request, lacking: number): Reply {
  if (verb === 'get') return { verb, id, items: items.map(() => ({ near: true, found: 'missing' })) }
  totals[verb === 'put' ? 'handed' : 'offered'] += items.length
  if (verb === 'put') return { verb, id, items: items.map(() => ({ near: true, result: 'stored' })) }
  const wanted = items.map(() => random.next() < lacking)
  return { verb, id, items: wanted.map((wanted) => ({ wanted, has: wanted ? 'nothing' : 'promised' })) }
}

async function start(store: Store, station: Station, lacking: number): Promise<Libp2pNode> {
  const options = {
    listens: true,
    listen: [station.address],
    loopback: true,
    transport: link.transport(station),
  }
  const started = await startPeer(store, options, async (libp2p) => {
    await serve(libp2p, RECORD_PROTOCOL, { answer: (request) => answer(request, lacking) }, clock)
    return { libp2p, addresses: () => [multiaddr(station.address)] }
  })
  return started.libp2p
}

/** Reads and watches some records, and writes one. */
async function callOnHolder(libp2p: Libp2pNode): Promise<void> {
  const connection = await libp2p.dial(multiaddr(holder), { signal: clock.timeout(LIMITS.requestTimeoutMs) })
  await libp2p.services.identify.identify(connection)
  const links = new Links(clock, () => Promise.resolve(connection), RECORD_PROTOCOL)
  const items = Array.from({ length: READS }, () => ({ address: random.pick(held), watch: true }))
  const reply = await links.send(holder, { verb: 'get', id: 0, items })
  if (reply.verb === 'get') totals.read += reply.items.filter(({ found }) => typeof found !== 'string').length
  await links.send(holder, {
    verb: 'put',
    id: 1,
    items: [{ record: slotNear(where, 4096).bytes, life: DAY }],
  })
}

/** On average it stays for a third of the run, and is then away for a sixth. */
async function comeAndGo(store: Store, station: Station, lacking: number, end: number): Promise<void> {
  const wait = (longest: number): Promise<void> =>
    clock.sleep(Math.min(random.next() * longest, end - clock.monotonic()))
  await wait(ms / 2)
  do {
    const libp2p = await start(store, station, lacking)
    await callOnHolder(libp2p).then(
      () => totals.visits++,
      () => totals.failed++,
    )
    await wait((2 * ms) / 3)
    await libp2p.stop()
    await wait(ms / 3)
  } while (clock.monotonic() < end - 1)
}

const crowd = Array.from({ length: peers }, (_, index) => ({
  store: new Store({ path: null, migrations: NETWORK_MIGRATIONS }),
  station: link.station(),
  lacking: index % NEW_EVERY === 0 ? 1 : LACKING,
}))
port.postMessage('ready')
const end = clock.monotonic() + ms
await Promise.all(crowd.map(({ store, station, lacking }) => comeAndGo(store, station, lacking, end)))
port.postMessage(totals)
