import { afterEach, expect, test } from 'vitest'
import { World, type Member } from './world.ts'

let world: World
afterEach(() => world.stop())

const feed = async (member: Member) =>
  (await member.call('feed.list', { pull: true })).map(({ text }) => text)

test('a post crosses a slow, lossy link, and outlives a partition and a restart', async () => {
  world = new World({ link: { delay: 2, loss: 0.001, bandwidth: 100 }, fullStack: true })
  const holder = await world.holder()
  const [ada, bo] = [await world.person('Ada'), await world.person('Bo')]
  await world.befriend(ada, bo)

  world.partition([ada, holder], [bo])
  await ada.call('posts.create', { text: 'behind the wall' })
  expect(await feed(bo)).toEqual([])
  await ada.stop()
  await world.heal()
  expect(await feed(bo)).toEqual(['behind the wall'])

  await ada.start()
  expect(await feed(await world.device(ada))).toEqual(['behind the wall'])
  expect(bo.station.traffic.received).toBeGreaterThan(1536)
  expect(world.log).toEqual([])
})

test('each kind of hostile holder keeps a new post from a reader who has no other', async () => {
  world = new World()
  const holder = await world.holder()
  const ada = await world.person('Ada', { mode: 'command' })
  const bo = await world.person('Bo', { mode: 'command' })
  await world.befriend(ada, bo)
  await ada.call('posts.create', { text: 'old' })

  for (const behaviour of ['withhold', 'corrupt'] as const) {
    holder.misbehave(behaviour)
    expect(await feed(bo)).toEqual([])
  }
  holder.misbehave('replay')
  expect((await ada.call('posts.create', { text: 'new' })).replicas).toBe(1)
  expect(await feed(bo)).toEqual(['old'])
})

test('a failure in the background fails the test, unless it was expected', async () => {
  world = new World()
  const { tasks } = (await world.person('Ada', { length: 2 })).node.account
  for (const name of ['foreseen', 'surprising']) tasks.run(name, () => Promise.reject(new Error('broken')))
  await tasks.idle()
  world.expectLog(/foreseen/)
  expect(() => world.expectLog(/foreseen/)).toThrow('Nothing in the log')
  await expect(world.stop()).rejects.toThrow(/^Background work failed:\nAda: surprising: [^\n]*$/)
})

test('waiting for something that never happens fails, and says what it was', async () => {
  world = new World()
  await world.until(() => world.clock.monotonic() > 30_000)
  await expect(world.until(() => world.members.length > 0)).rejects.toThrow('world.members.length > 0')
  await expect(world.eventually(() => expect('late').toBe('here'))).rejects.toThrow("'late' to be 'here'")
})
