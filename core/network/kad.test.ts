/** What we assume of kad-dht beyond its public types. If an upgrade breaks these, kad.ts has to follow. */
import { createHash } from 'node:crypto'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { toHex } from '../base/bytes.ts'
import { randomBytes } from '../base/crypto.ts'
import { World } from '../sim/world.ts'
import { routingTableOf } from './kad.ts'

const world = new World()
let network

beforeAll(async () => {
  for (let count = 0; count < 6; count++) ({ network } = (await world.holder({ onDisk: false })).node)
})
afterAll(() => world.stop())

test('we rank holders exactly as the routing table does', async () => {
  const table = routingTableOf(network.libp2p.services.dht)
  await world.eventually(() => expect(table.closestPeers(randomBytes(32), { count: 20 })).toHaveLength(5))
  for (const address of Array.from({ length: 20 }, () => randomBytes(32))) {
    const theirs = table
      .closestPeers(createHash('sha256').update(address).digest(), { count: 20 })
      .map(String)
    expect(network.closest(toHex(address)).filter((peer) => peer !== network.self)).toEqual(theirs)
  }
})

test("a node does not keep what it is sent through kad-dht's own storage", () => {
  expect(Object.keys(network.libp2p.services.dht.rpc.handlers).sort()).toEqual([
    'FIND_NODE',
    'GET_PROVIDERS',
    'GET_VALUE',
    'PING',
  ])
})
