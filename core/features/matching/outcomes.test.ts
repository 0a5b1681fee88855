/** What a screen is told of a comparison whose answer comes later. */
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { utf8 } from '../../base/bytes.ts'
import { World } from '../../sim/world.ts'

const world = new World()
let ada, bo, cy

const pending = (call) => expect(call).rejects.toMatchObject({ code: 'pending' })
const restart = (who) => who.stop().then(() => who.start())

/** Reads an outcome as the window does: only when the node says that something has changed. */
function follow(method) {
  const told = []
  const read = () => ada.call(method, { who: bo.id }).catch((error) => error)
  onTestFinished(ada.node.subscribe(({ topic }) => topic === 'matching' && told.push(read())))
  return expect.poll(() => told.at(-1), { timeout: 10_000 })
}

beforeAll(async () => {
  await world.holder()
  ;[ada, bo, cy] = [
    await world.person('Ada', { mode: 'serve' }),
    await world.person('Bo'),
    await world.person('Cy'),
  ]
  for (const [a, b] of [
    [ada, bo],
    [ada, cy],
    [bo, cy],
  ])
    await world.befriend(a, b)
  for (const [who, own] of [
    [ada, 'a'],
    [bo, 'b'],
  ]) {
    await who.call('interests.set', { interests: ['Chess', own] })
    await who.call('contacts.import', {
      file: utf8(`Name,Email\nDoc,doc@example.org\nOwn,${own}@example.org`),
    })
  }
})
afterAll(() => world.stop())

test.each([
  ['interests', ['Chess']],
  ['contacts', [{ name: 'Doc' }]],
])('shared %s show when the friend agrees, across restarts', async (what, found) => {
  const outcome = () => ada.call(`${what}.outcome`, { who: bo.id })
  expect(await outcome()).toBeNull()
  await pending(ada.call(`${what}.match`, { who: bo.id, wait: 0 }))
  await restart(ada)
  expect(await outcome()).toEqual({ state: 'waiting' })
  const shown = follow(`${what}.outcome`)
  await bo.call(`${what}.match`, { who: ada.id, wait: 10_000 })
  await shown.toMatchObject({ state: 'answered', found })
  await restart(ada)
  expect(await outcome()).toMatchObject({ state: 'answered', found })
  await ada.call('match.decline', { what, who: bo.id })
  expect(await outcome()).toBeNull()
})

test('a refusal ends the waiting too', async () => {
  await bo.call('match.decline', { what: 'interests', who: ada.id })
  await pending(ada.call('interests.match', { who: bo.id, wait: 0 }))
  const shown = follow('interests.outcome')
  await bo.call('match.requests', { pull: true })
  await bo.call('match.decline', { what: 'interests', who: ada.id })
  await shown.toMatchObject({ state: 'failed', reason: expect.stringContaining('rather not') })
})

test('mutual friends show once the friend has been online', async () => {
  await bo.stop()
  await pending(ada.call('mutual.find', { who: bo.id, wait: 0 }))
  await restart(ada)
  expect(await ada.call('mutual.outcome', { who: bo.id })).toEqual({ state: 'waiting' })
  const shown = follow('mutual.outcome')
  await bo.start({ mode: 'command' })
  await bo.stop()
  await shown.toMatchObject({ state: 'answered', found: [{ name: 'Cy' }] })
})
