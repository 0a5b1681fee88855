import { multiaddr } from '@multiformats/multiaddr'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { randomBytes } from '../base/crypto.ts'
import { signerFrom } from '../base/keys.ts'
import { HOUR } from '../base/limits.ts'
import { OFFER } from '../roles/procedure.ts'
import { World } from '../sim/world.ts'

let world: World
beforeEach(() => void (world = new World()))
afterEach(async () => {
  vi.restoreAllMocks()
  await world.stop()
})

const addressOf = (member) => member.node.status().addresses[0]

test('after 25 hours on the clock that libp2p reads, a newcomer finds as many nodes as at the start', async () => {
  const door = await world.holder({ onDisk: false })
  for (let count = 0; count < 4; count++) await world.holder({ onDisk: false })
  const found = async () => {
    const newcomer = await world.holder({ onDisk: false, mode: 'command', peers: [addressOf(door)] })
    await world.eventually(() => expect(newcomer.node.status().peers).toBe(5))
    await newcomer.stop()
  }
  await found()
  const now = Date.now
  vi.spyOn(Date, 'now').mockImplementation(() => now() + 25 * HOUR)
  // Any change to a peer's entry drops what was cached of it, as happens many times a day.
  const { libp2p, routing } = door.node.network
  for (const peer of libp2p.getPeers())
    await libp2p.peerStore.merge(peer, { metadata: { day: Uint8Array.of(2) } })
  await routing.forgetStrangers()
  await found()
})

test('a message left with an always-on node reaches a friend who never joined that node', async () => {
  const hub = await world.holder()
  const bo = await world.person('Bo', { length: 2, peers: [], mode: 'serve' })
  const ada = await world.person('Ada', { length: 2, peers: [], mode: 'command' })
  await world.befriend(bo, ada)
  await ada.call('network.connect', { peer: addressOf(hub) })
  await world.eventually(() => expect(bo.node.status().peers).toBe(1))

  await bo.stop()
  expect(await ada.call('messages.send', { who: 'Bo', text: 'Left with the hub' })).toMatchObject({
    replicas: 1,
  })
  await ada.stop()
  await bo.start()
  expect(await bo.call('messages.list', { who: 'Ada', pull: true })).toMatchObject([
    { text: 'Left with the hub' },
  ])
})

test('a helper that has moved is found by its peer key, also from a throwaway key', async () => {
  await world.holder()
  const helper = await world.holder()
  const before = addressOf(helper)
  await helper.stop()
  const station = world.link.station()
  await helper.start({ listen: [station.address], transport: world.link.transport(station) })
  expect(addressOf(helper)).not.toBe(before)

  const { roles } = (await world.holder({ peers: [addressOf(world.members[0])], mode: 'command' })).node
  const offer = { roles: expect.arrayContaining(['proxy']) }
  expect(await roles.anonymously((line) => line.call(before, OFFER, null))).toMatchObject(offer)
  expect(await roles.line.call(before, OFFER, null)).toMatchObject(offer)
  await helper.stop()
  await expect(roles.line.call(before, OFFER, null)).rejects.toMatchObject({ code: 'unreachable' })
})

test('friends are given restore points of their own, and a former friend loses the shared secret', async () => {
  await world.holder()
  const [ada, bo, cy] = await Promise.all(
    ['Ada', 'Bo', 'Cy'].map((name) => world.person(name, { length: 2 })),
  )
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
  const secrets = async (member, which) => {
    await member.call('sync', {})
    return member.node.network.meetings.secrets[which]().map((secret) => Buffer.from(secret).toString('hex'))
  }
  const shared = (a, b) => a.filter((secret) => b.includes(secret))
  const points = [0, 1].map((number) =>
    Buffer.from(ada.node.account.identity.restorePoint(number)).toString('hex'),
  )
  expect(shared(await secrets(bo, 'announced'), points)).toEqual([points[0]])
  expect(shared(await secrets(cy, 'announced'), points)).toEqual([points[1]])

  await ada.call('friends.remove', { who: 'Cy' })
  const announced = await secrets(ada, 'announced')
  await ada.stop()
  await world.eventually(async () => expect(shared(await secrets(bo, 'absent'), announced)).toHaveLength(1))
  expect(shared(await secrets(cy, 'absent'), announced)).toEqual([])
})

test('an address that names no real peer key neither empties the address book nor spoils invites', async () => {
  for (let count = 0; count < 10; count++) await world.holder({ onDisk: false })
  const ada = await world.person('Ada', { length: 2, peers: world.members.map(addressOf) })
  const { book } = ada.node.network
  book.remember(['/ip4/11.0.0.1/tcp/1/p2p/*', '/ip4/11.0.0.1/tcp/1/p2p/oops'], 'hearsay')
  expect(book.all().size).toBe(10)
  expect(await ada.call('invite.create', {})).toMatchObject({ reachable: true })
})

test('a look-up ends, and notes few peers, when a reply names hundreds and one that is no key', async () => {
  const [liar, asker] = [await world.holder({ onDisk: false }), await world.holder({ onDisk: false })]
  const multiaddrs = [multiaddr('/ip4/127.0.0.1/tcp/9').bytes]
  const url = new TextEncoder().encode('http://127.0.0.1:9')
  const ids = [
    Uint8Array.of(0, url.length, ...url),
    ...Array.from({ length: 300 }, () =>
      Uint8Array.of(0, 36, 8, 1, 18, 32, ...signerFrom(randomBytes(32)).publicKey),
    ),
  ]
  const handler = liar.node.network.libp2p.services.dht.rpc.handlers.FIND_NODE
  const handle = handler.handle.bind(handler)
  handler.handle = async (...question) => ({
    ...(await handle(...question)),
    closer: ids.map((id) => ({ id, multiaddrs })),
  })
  const { routing, libp2p } = asker.node.network
  expect((await routing.walk(randomBytes(32))).named.size).toBeGreaterThan(10)
  expect((await libp2p.peerStore.all()).length).toBeLessThan(30)
})
