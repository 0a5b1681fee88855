import { afterAll, beforeAll, expect, test } from 'vitest'
import { FullNetwork } from './full-network.ts'

const SUITE = { scheme: 'cgw', length: 2 } as const
let network: FullNetwork
let ada, bo

/** Two nodes on two threads, so that every byte crosses between them. */
beforeAll(async () => {
  network = new FullNetwork(1, 2)
  ada = await (await network.add({ restarts: false })).settle('Ada', SUITE)
  bo = await (await network.add({ restarts: true })).settle('Bo', SUITE)
  await bo.call('invite.accept', { invite: (await ada.call('invite.create', {})).invite })
  for (const person of [ada, bo]) await person.call('friends.list', { pull: true })
})
afterAll(() => network.stop())

const feed = async () => (await bo.call('feed.list', { pull: true })).map(({ text }) => text)

test('a post reaches another thread no sooner than the link allows, and both ends count its bytes', async () => {
  await network.setLink({ delay: 20 })
  const shown = new Promise((resolve) => bo.subscribe((event) => event.type === 'post' && resolve(event)))
  await ada.call('posts.create', { text: 'across' })
  await feed()
  expect(await shown).toMatchObject({ author: ada.id })

  await network.takeReadDelays()
  expect(await feed()).toEqual(['across'])
  const delays = await network.takeReadDelays()
  expect(delays).not.toEqual([])
  expect(Math.max(...delays)).toBeGreaterThanOrEqual(40)
  const [one, other] = await Promise.all(network.nodes.map((node) => node.usage()))
  expect(other.received / one.sent).toBeCloseTo(1, 0)
  expect(one.received / other.sent).toBeCloseTo(1, 0)
  await network.setLink({ delay: 0 })
})

test('a partition between threads holds through a restart, until it heals', async () => {
  const [, node] = network.nodes
  await network.partition([node])
  await ada.call('posts.create', { text: 'behind the wall' })
  expect(await feed()).not.toContain('behind the wall')
  await node.stop()
  await node.start()
  expect(await feed()).not.toContain('behind the wall')
  await network.heal()
  await ada.call('sync', {})
  expect(await feed()).toContain('behind the wall')
  expect(await network.log()).toEqual([])
})

test('a refusal on another thread keeps its code', async () => {
  await expect(bo.call('invite.accept', { invite: 'nonsense' })).rejects.toMatchObject({
    name: 'KithError',
    code: 'invite-damaged',
  })
})
