import { afterEach, beforeEach, expect, test } from 'vitest'
import { uint32 } from '../base/bytes.ts'
import { derive, randomBytes } from '../base/crypto.ts'
import { signerFrom } from '../base/keys.ts'
import { LIMITS } from '../base/limits.ts'
import { World } from '../sim/world.ts'
import { headAddress } from '../spaces/wall/head.ts'
import { boxOf } from './record.ts'

let world, holders, ada, bo

beforeEach(async () => {
  world = new World()
  holders = []
  for (let count = 0; count < 4; count++) holders.push(await world.holder())
  ;[ada, bo] = await Promise.all(
    ['Ada', 'Bo'].map((name) => world.person(name, { mode: 'command', length: 2 })),
  )
  await world.befriend(ada, bo)
})
afterEach(() => world.stop())

const texts = async () => (await bo.call('feed.list', { pull: true })).map(({ text }) => text)
const tagAt = (member) => member.node.network.held.entry(headAddress(ada.id))?.tag

test.each(['withhold', 'replay', 'corrupt', 'stall'])(
  'one honest holder is enough when the others %s',
  async (behaviour) => {
    await ada.call('posts.create', { text: 'one' })
    await texts()
    for (const holder of holders.slice(1)) holder.misbehave(behaviour)
    await ada.call('posts.create', { text: 'two' })
    expect(await texts()).toEqual(['two', 'one'])
  },
)

test('a reader repairs a holder that missed a write', async () => {
  await ada.call('posts.create', { text: 'one' })
  holders[0].misbehave('replay')
  await ada.call('posts.create', { text: 'two' })
  holders[0].misbehave('honest')
  expect(tagAt(holders[0])).not.toBe(tagAt(holders[1]))
  await texts()
  await world.eventually(() => expect(tagAt(holders[0])).toBe(tagAt(holders[1])))
})

test('a post outlives its author and every holder that it was sent to', async () => {
  await ada.call('posts.create', { text: 'handed over' })
  await ada.stop()
  const newcomer = await world.holder()
  const held = (member) => member.node.status().held.records
  await world.eventually(() => expect(held(newcomer)).toBe(held(holders[0])))
  for (const holder of holders) await holder.stop()
  await bo.call('network.connect', { peer: newcomer.node.status().addresses[0] })
  expect(await texts()).toEqual(['handed over'])
})

test('a running node shows a new post without being asked', async () => {
  await bo.stop()
  await bo.start({ mode: 'serve' })
  await bo.call('sync', {})
  await ada.call('posts.create', { text: 'live' })
  await world.eventually(async () =>
    expect(await bo.call('feed.list', {})).toMatchObject([{ text: 'live', unread: true }]),
  )
})

test('a message sent across a partition arrives, however much was said meanwhile', async () => {
  world.partition([ada, ...holders.slice(1)], [bo, holders[0]])
  await bo.call('messages.send', { who: 'Ada', text: 'from the other side' })
  await Promise.all(
    Array.from({ length: 70 }, (_, index) => ada.call('messages.send', { who: 'Bo', text: `${index}` })),
  )
  await ada.call('messages.list', { who: 'Bo', pull: true })
  await world.heal()
  expect(await ada.call('messages.list', { who: 'Bo', pull: true })).toHaveLength(71)
})

test('a file that nobody has room for holds up nothing else', async () => {
  for (const holder of holders) await holder.call('network.setBudget', { bytes: 2 ** 20 })
  const attachments = [{ name: 'big.bin', data: Buffer.alloc(2_000_000) }]
  expect(await ada.call('posts.create', { text: 'big', attachments })).toMatchObject({ replicas: 0 })
  expect(await ada.call('posts.create', { text: 'small' })).toMatchObject({ replicas: 4 })
  expect(await texts()).toEqual(['small', 'big'])
  expect(ada.node.status().waiting).toBeGreaterThan(0)
})

test('a flooded channel delays a writer who never reads it, and then costs it nothing', async () => {
  const secret = randomBytes(32)
  const { channels, publisher } = ada.node.account
  const boxes = Array.from({ length: LIMITS.boxesPerPull + 8 }, (_, index) =>
    boxOf(
      signerFrom(derive(secret, 'channel-writer', uint32(index))),
      Array.from({ length: LIMITS.boxEntries }, () => randomBytes(LIMITS.boxEntrySizes[0])),
    ),
  )
  for (const holder of holders.slice(1)) await holder.stop()
  const { held } = holders[0].node.network
  for (const box of boxes)
    held.accept(box, { life: LIMITS.recordLifetimeMs }, { peer: 'flooder', range: 'far' })

  expect(await publisher.change(() => channels.append(secret, 'first', Buffer.from('a')))).toEqual({
    replicas: 0,
  })
  await publisher.publish()
  expect(channels.isWaiting('first')).toBe(false)
  const asked = ada.node.network.counts.get
  await publisher.change(() => channels.append(secret, 'second', Buffer.from('b')))
  expect(channels.isWaiting('second')).toBe(false)
  expect(ada.node.network.counts.get - asked).toBeLessThan(5)
})
