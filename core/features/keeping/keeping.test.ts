import { generateKeyPair } from '@libp2p/crypto/keys'
import { peerIdFromPrivateKey } from '@libp2p/peer-id'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { randomBytes } from '../../base/crypto.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { blockOf, slotAddress } from '../../network/record.ts'
import { World } from '../../sim/world.ts'

const MEGABYTE = 2 ** 20
let world, days, clock
const person = (name, mode = 'command') => world.person(name, { mode, length: 2, clock })

beforeEach(() => {
  world = new World()
  days = 0
  clock = world.clockAhead(() => days * DAY)
})
afterEach(() => world.stop())

test.each([
  { friendStays: true, outcome: 'outlive their author for years' },
  { friendStays: false, outcome: 'expire after a year' },
])('with friendStays $friendStays, posts, files and the vault $outcome', async ({ friendStays }) => {
  const holder = await world.holder({ clock })
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await world.befriend(ada, bo)
  await ada.call('posts.create', {
    text: 'with a file',
    attachments: [{ name: 'a.txt', data: Buffer.from('kept') }],
  })
  for (let count = 0; count < 8; count++) await ada.call('posts.create', { text: `post ${count}` })
  days = 8
  await ada.call('sync', {})
  await ada.stop()
  await bo.call('feed.list', { pull: true })
  // A holder believes only small steps of its clock.
  for (; days < 800; days += 2) {
    await holder.node.network.handover.repair()
    if (friendStays && days % 200 === 8) await bo.call('sync', {})
  }

  const returning = world.device(ada, { mode: 'command', clock })
  if (!friendStays) return expect(returning).rejects.toMatchObject({ code: 'bad-phrase' })
  const posts = await (await returning).call('feed.list', {})
  expect(posts).toHaveLength(9)
  expect(String((await (await returning).call('media.read', posts[8].attachments[0])).data)).toBe('kept')
})

async function flood(from, to, blocks) {
  const results = []
  for (let count = 0; count < blocks; count++) {
    const items = [{ record: blockOf(randomBytes(64 * 1024)).bytes, life: LIMITS.recordLifetimeMs }]
    results.push((await from.node.network.ask(to.node.network.self, 'put', items))[0].result)
  }
  return results
}

test("a flood pushes nothing out, and a full node still takes its own records and its friends'", async () => {
  const ada = await person('Ada', 'manual')
  const [bo, stranger] = [await person('Bo'), await person('Stranger')]
  await world.befriend(ada, bo)
  await bo.call('posts.create', { text: 'first' })
  await ada.call('sync', {})
  await ada.call('network.setBudget', { bytes: 2 * MEGABYTE })
  const held = () => ada.node.network.held.list(0, '').map(({ address }) => address)
  const before = held()

  // One sender leaves some room for the next, and all strangers together leave a quarter for friends.
  expect(await flood(stranger, ada, 24)).toContain('no-room')
  expect((await stranger.call('posts.create', { text: 'small' })).replicas).toBe(1)
  for (let count = 0; count < 7; count++)
    await flood(await world.holder({ mode: 'command', onDisk: false }), ada, 3)
  expect(await flood(await world.holder({ mode: 'command', onDisk: false }), ada, 1)).toEqual(['no-room'])
  expect(held()).toEqual(expect.arrayContaining(before))

  const file = { name: 'big.bin', data: randomBytes(400_000) }
  await ada.call('posts.create', { text: 'mine', attachments: [file] })
  for (const text of ['second', 'third'])
    expect(await bo.call('posts.create', { text })).toMatchObject({ replicas: 1 })
  const [, , mine] = await bo.call('feed.list', { pull: true })
  expect((await bo.call('media.read', mine.attachments[0])).bytes).toBe(400_000)
  expect(ada.node.status().held.bytes).toBeLessThanOrEqual(1.5 * MEGABYTE)
})

test("other people's files are cached within the budget, and fetched again when needed", async () => {
  const holder = await world.holder()
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await world.befriend(ada, bo)
  await bo.call('network.setBudget', { bytes: 2.5 * MEGABYTE })
  await ada.call('posts.create', {
    text: '',
    attachments: [1, 2, 3].map(() => ({ name: 'a.bin', data: randomBytes(200_000) })),
  })
  const [{ attachments }] = await bo.call('feed.list', { pull: true })
  for (const attachment of attachments) await bo.call('media.read', attachment)
  world.partition([holder], [bo])
  await bo.call('media.read', attachments[2])
  await expect(bo.call('media.read', attachments[0])).rejects.toMatchObject({ code: 'unreachable' })
  await world.heal()
  expect((await bo.call('media.read', attachments[0])).bytes).toBe(200_000)
})

test('a node with many closer holders around it turns a record away', async () => {
  const holder = await world.holder({ onDisk: false })
  const writer = await world.holder({ mode: 'command', onDisk: false })
  const { routing, libp2p } = holder.node.network
  const results = async () => new Set(await flood(writer, holder, 40))
  expect(await results()).toEqual(new Set(['stored']))
  // Real connections to so many would take a minute, and the rule looks only at who is connected.
  const connections = vi.spyOn(libp2p, 'getConnections').mockReturnValue([{}])
  for (let count = 0; count < 4 * LIMITS.holders; count++)
    routing.connected(String(peerIdFromPrivateKey(await generateKeyPair('Ed25519'))))
  connections.mockRestore()
  expect(await results()).toEqual(new Set(['stored', 'no-room']))
})

test('a peer who asks too fast is refused at once, and others are still served', async () => {
  const holder = await world.holder({ clock: { ...world.clock, now: () => 0 } })
  const [greedy, other] = await Promise.all(
    [0, 1].map(() => world.holder({ mode: 'command', onDisk: false })),
  )
  const ask = (member) =>
    member.node.network.ask(
      holder.node.network.self,
      'offer',
      Array(256).fill({ address: '0'.repeat(64), life: 0 }),
    )
  const asking = async () => {
    for (let count = 0; count <= LIMITS.recordRate.burst / 256; count++) await ask(greedy)
  }
  await expect(asking()).rejects.toThrow('busy')
  expect(await ask(other)).toHaveLength(256)
})

test('a former friend no longer sees which records there are', async () => {
  await world.holder({ clock })
  const [ada, bo, cy] = [await person('Ada'), await person('Bo'), await person('Cy')]
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
  await ada.call('friends.remove', { who: 'Cy' })
  await ada.call('posts.create', {
    text: '',
    to: 'me',
    attachments: [{ name: 'a.txt', data: Buffer.from('private') }],
  })
  days = 40
  for (const member of [ada, bo, cy])
    await member.call('feed.list', { pull: true }).then(() => member.call('sync', {}))
  const block = ada.node.account.records.ownBlocks('file').at(-1)
  expect([bo, cy].map(({ node }) => node.network.held.loyalties.standingOf(block))).toEqual([
    'friend',
    'stranger',
  ])
})

test('a friend outside the audience cannot tell a long post or a photo from cover by the list that they keep alive', async () => {
  await world.holder({ clock })
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await world.befriend(ada, bo)
  const listOf = async () => {
    // A running node does this every hour.
    await ada.node.account.keeping.publishList()
    await bo.call('sync', {})
    const [{ key }] = bo.node.account.store.all('SELECT key FROM kept_lists')
    return (await bo.node.account.records.read(slotAddress(key, 'keep/0')).confirm()).tag
  }
  const before = await listOf()
  const attachments = [{ name: 'a.txt', data: Buffer.from('private') }]
  await ada.call('posts.create', { text: 'Long. '.repeat(1000), to: '@me', attachments })
  expect(await listOf()).toBe(before)
  days = 8
  expect(await listOf()).not.toBe(before)
})
