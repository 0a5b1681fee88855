import { afterEach, beforeEach, expect, test } from 'vitest'
import { KithError } from '../base/errors.ts'
import { DAY, HOUR, MINUTE, SECOND } from '../base/limits.ts'
import { World } from '../sim/world.ts'

let world, ada, ahead, parcels, tries, takesMs, isBroken

/** A kind of job whose work is the map `parcels`, from a key to its version. */
function addKind(more = {}) {
  ada.node.account.jobs.add('parcels', {
    waiting: () => [...parcels].map(([key, version]) => ({ key, version, title: `The parcel ${key}` })),
    async run(_, key) {
      tries++
      if (takesMs > 0) await world.clock.sleep(takesMs)
      if (isBroken) throw new KithError('unreachable', 'Nobody was home.')
      parcels.delete(key)
    },
    ...more,
  })
}
const runAfter = (ms) => ((ahead += ms), ada.node.account.jobs.run())
async function restart() {
  await ada.stop()
  await ada.start()
  addKind()
}

beforeEach(async () => {
  ;[ahead, parcels, tries, takesMs, isBroken] = [0, new Map([['A', '1']]), 0, 0, true]
  world = new World()
  await world.holder({ onDisk: false })
  ada = await world.person('Ada', { mode: 'command', length: 2, clock: world.clockAhead(() => ahead) })
  addKind()
})
afterEach(() => world.stop())

test('a job that keeps failing is counted, tried ever more seldom, shown with its cause, and gone once it works', async () => {
  await runAfter(0)
  expect(await ada.call('status', {})).toMatchObject({ waiting: 1, failing: [] })
  for (let minute = 0; minute < 60; minute++) await runAfter(MINUTE)
  expect(tries).toBe(6)
  expect((await ada.call('status', {})).failing).toEqual([
    { title: 'The parcel A', error: 'Nobody was home.', tries: 6 },
  ])
  expect((await ada.call('network.examine', {})).findings).toContainEqual(
    expect.objectContaining({ code: 'failing', text: 'The parcel A keeps failing. Nobody was home.' }),
  )
  isBroken = false
  await ada.call('jobs.retry', {})
  expect(await ada.call('status', {})).toMatchObject({ waiting: 0, failing: [] })
})

test('a try announces the topics that its kind declares, and no others', async () => {
  addKind({ topics: ['bookmarks'] })
  const topics = new Set()
  ada.subscribe((event) => event.type === 'changed' && topics.add(event.topic))
  await runAfter(0)
  await expect.poll(() => topics).toEqual(new Set(['status', 'bookmarks']))
})

test('a slow failure rests through a restart, a quick one does not, and new work never waits', async () => {
  await runAfter(0)
  await restart()
  takesMs = 5 * SECOND
  await runAfter(0)
  expect(tries).toBe(2)
  await restart()
  await runAfter(MINUTE)
  expect(tries).toBe(2)
  parcels.set('A', '2')
  await runAfter(0)
  expect(tries).toBe(3)
})

test('a clock that is set back does not put a job off', async () => {
  await runAfter(HOUR)
  await runAfter(-HOUR)
  expect(tries).toBe(2)
})

test('a job is given up when it has failed for as long as its kind allows', async () => {
  addKind({ expiry: { ms: 3 * DAY, giveUp: (_, key) => parcels.delete(key) } })
  for (let day = 0; day < 3; day++) await runAfter(DAY)
  expect(parcels.size).toBe(1)
  for (let day = 0; day < 2; day++) await runAfter(DAY)
  expect([parcels.size, (await ada.call('status', {})).waiting]).toEqual([0, 0])
})

test('a call ends after the jobs that it made, even one that publishes', async () => {
  addKind({ run: ({ publisher }, key) => publisher.change(() => parcels.delete(key)) })
  await ada.call('posts.create', { text: 'Hello' })
  expect(parcels.size).toBe(0)
})

test('a post that was written offline counts as waiting, and not as failing', async () => {
  parcels.clear()
  world.partition([ada], [world.members[0]])
  await ada.call('posts.create', { text: 'From the train' })
  for (let round = 0; round < 3; round++) await ada.call('jobs.retry', {})
  const { waiting, failing } = await ada.call('status', {})
  expect([waiting > 0, failing]).toEqual([true, []])
  await world.heal()
  await ada.call('jobs.retry', {})
  expect((await ada.call('status', {})).waiting).toBe(0)
})

test('a sync ends even a long rest, and an unrelated call does not wait for a job that has failed', async () => {
  takesMs = 5 * SECOND
  await runAfter(0)
  ahead += HOUR
  await ada.call('posts.create', { text: 'Hello' })
  expect(tries).toBe(1)
  await runAfter(0)
  await ada.call('sync', {})
  expect(tries).toBe(3)
})

test('a job that only becomes due when another has worked is done in the same run', async () => {
  const run = async (_, key) => (parcels.delete(key), key === 'A' && parcels.set('B', '1'))
  addKind({ run })
  await runAfter(0)
  expect(parcels.size).toBe(0)
})

test('many jobs of one kind are not listed once for each', async () => {
  let listings = 0
  parcels = new Map(Array.from({ length: 50 }, (_, key) => [String(key), '1']))
  isBroken = false
  addKind({ waiting: () => (listings++, [...parcels.keys()].map((key) => ({ key, title: key }))) })
  await runAfter(0)
  expect([parcels.size, listings < 5]).toEqual([0, true])
})

test('nothing is called failing while there is no peer, nor ever if the person need not care', async () => {
  for (let round = 0; round < 3; round++) await runAfter(HOUR)
  const failing = async () => (await ada.call('status', {})).failing.length
  expect(await failing()).toBe(1)
  world.partition([ada], [world.members[0]])
  await world.eventually(async () => expect(await failing()).toBe(0))
  await world.heal()
  addKind({ isQuiet: true })
  expect(await ada.call('status', {})).toMatchObject({ waiting: 0, failing: [] })
})

test('changes that a peer in reach never stores are shown as failing', async () => {
  parcels.clear()
  const { holder } = world.members[0].node.network
  const answer = holder.answer.bind(holder)
  holder.answer = (request, client) =>
    request.verb === 'put'
      ? { verb: 'put', id: request.id, items: request.items.map(() => ({ near: true, result: 'invalid' })) }
      : answer(request, client)
  await ada.call('posts.create', { text: 'Hello' })
  for (let round = 0; round < 3; round++) await ada.call('jobs.retry', {})
  expect((await ada.call('status', {})).failing).toMatchObject([{ title: 'Your latest changes' }])
})
