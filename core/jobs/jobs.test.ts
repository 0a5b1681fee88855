import { afterEach, beforeEach, expect, test } from 'vitest'
import { KithError } from '../base/errors.ts'
import { DAY, HOUR, MINUTE, SECOND } from '../base/limits.ts'
import { World } from '../sim/world.ts'

let world, ada, ahead, parcels, tries, takesMs, isBroken
const clock = world.clockAhead(() => ahead)

/** A kind of job whose work is the map `parcels`, from a key to its version. */
function addKind(more = {}) {
  ada.node.account.jobs.add('parcels', {
    waiting: () => [...parcels].map(([key, version]) => ({ key, version, title: `The parcel ${key}` })),
    async run(_, key) {
      tries++
      ahead += takesMs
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
  ada = await world.person('Ada', { mode: 'command', length: 2, clock })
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
