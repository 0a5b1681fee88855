/** kubo, the program that most of the public libp2p network runs, with all that it would dial switched off. */
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from '../../support/processes.ts'
import type { Site } from './internet.ts'

export async function startKubo(program: string, { space, ip }: Site, others: { addresses: string[] }[]) {
  const folder = scratch()
  // Real ones have several addresses, and a node that dials them all must be left with one connection.
  const listening = [4001, 4002].map((port) => `/ip4/${ip}/tcp/${port}`)
  const env = { PATH: process.env.PATH, HOME: folder, IPFS_PATH: folder, IPFS_TELEMETRY: 'off' }
  await space.start(program, ['init', '--empty-repo', '--profile=autoconf-off'], env).ended
  const config = JSON.parse(readFileSync(join(folder, 'config'), 'utf8'))
  Object.assign(config, {
    Addresses: { Swarm: listening, API: '/ip4/127.0.0.1/tcp/5001', Gateway: [] },
    Bootstrap: others.flatMap(({ addresses }) => addresses),
    AutoConf: { Enabled: false },
    AutoTLS: { Enabled: false },
    HTTPRetrieval: { Enabled: false },
    DNS: { Resolvers: {} },
    Discovery: { MDNS: { Enabled: false } },
    Routing: { Type: 'dhtserver', DelegatedRouters: [] },
    Ipns: { DelegatedPublishers: [] },
    Swarm: { DisableNatPortMap: true },
    // Alone, it cannot find out that it is reachable, and would not relay.
    Internal: { Libp2pForceReachability: 'public' },
  })
  writeFileSync(join(folder, 'config'), JSON.stringify(config))
  const daemon = space.start(program, ['daemon'], env)
  await daemon.output(/Daemon is ready/)
  return {
    addresses: listening.map((address) => `${address}/p2p/${config.Identity.PeerID}`),
    stop: () => daemon.stop('SIGKILL'),
  }
}
