/** The same cold feed with no model in between: a real node joins a simulated network, and finds every record itself. */
import pLimit from 'p-limit'
import { World } from '../sim/world.ts'
import { Crowd } from './feed-crowd.ts'
import { timeRefresh } from './feed-read.ts'
import { firstScreen, paperWorkload } from './feed.ts'
import { detail, type BenchOptions, type Report } from './report.ts'

/** A round trip of 90 ms, so that two hops take about as long as the paper's look-up. */
const LINK = { delay: 45, spread: 0.5, bandwidth: 50 }

export async function benchFeedDht({ quick, progress }: BenchOptions): Promise<Report> {
  const [peers, posts] = quick ? [25, paperWorkload(30)] : [100, paperWorkload(300)]
  const world = new World({ realistic: true })
  const measure = async (crowd: Crowd): Promise<Report> => {
    progress(`Starting ${peers} nodes.`)
    const gateway = await world.holder({ onDisk: false })
    await pLimit(2).map(Array.from({ length: peers - 1 }), () => world.holder({ onDisk: false }))
    await crowd.copyTo(gateway.node.network)
    Object.assign(world.link.options, LINK)

    progress('Joining, and reading the feed.')
    const start = performance.now()
    // As a command, the reader holds nothing itself, so every record crosses the link.
    const [reader] = await Promise.all([
      world.holder({ home: crowd.readerHome(), mode: 'command' }),
      world.pool.warm(),
    ])
    const joining = performance.now() - start
    const { account, network } = reader.node
    const { dht } = network.libp2p.services
    const lookUp = dht.getClosestPeers.bind(dht)
    let lookUps = 0
    dht.getClosestPeers = (...args) => (lookUps++, lookUp(...args))
    const [requests, received] = [network.counts.requests, reader.station.traffic.received]
    const cold = await timeRefresh(account, () => network.counts.get, crowd.texts.size)
    const details = [
      detail('Nodes', peers),
      detail('Friends, and posts', posts.length),
      detail('Joining, and merging the vault', joining, 'ms'),
      detail('From then, until 25 posts', firstScreen(cold), 'ms'),
      detail('From then, until the whole feed', cold.whole, 'ms'),
      detail('From then, until confirmed', cold.confirmed, 'ms'),
      detail('Asked for until shown', cold.lookups, 'records'),
      detail('Confirming reads', cold.confirming, 'records'),
      detail('Requests that carried them all', network.counts.requests - requests),
      detail('Full Kademlia look-ups after joining', lookUps),
      detail('Received', reader.station.traffic.received - received, 'bytes'),
    ]
    return { name: 'feed-dht', rows: [], details }
  }
  return Crowd.gather({ posts, progress }, measure).finally(() => world.stop())
}
