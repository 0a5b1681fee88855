import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { World } from '../../sim/world.ts'

const world = new World()
let proxy, counter, ada, bo, cy, di

beforeAll(async () => {
  await findSgxHelper()
  await world.holder({ onDisk: false })
  ;[proxy, counter] = [await world.holder(), await world.holder()]
  const person = (name) => world.person(name, { mode: 'command', length: 2 })
  ;[ada, bo, cy, di] = [await person('Ada'), await person('Bo'), await person('Cy'), await person('Di')]
  for (const friend of [bo, cy, di]) await world.befriend(ada, friend)
}, 300_000)
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

async function ask(by, draft) {
  const [proxies, counters] = [proxy, counter].map(({ node }) => node.status().addresses.slice(0, 1))
  const fixed = { question: 'Lunch?', options: ['Soup', 'Pie'], threshold: 1, proxies, counters }
  const { id } = await by.call('polls.create', { ...fixed, ...draft })
  for (const member of [ada, bo, cy, di]) await member.call('sync', {})
  return id
}
const vote = (member, poll, option = 'Soup') => member.call('polls.vote', { poll, option })
const fails = (call, code) => expect(call).rejects.toMatchObject({ code })

test("someone removed from a group has no vote in a member's poll, even with a Kith that tries", async () => {
  const { id: group } = await ada.call('groups.create', { name: 'Club' })
  await ada.call('groups.add', { group, who: ['Bo', 'Cy'] })
  await bo.call('groups.list', { pull: true })
  await cy.call('groups.list', { pull: true })
  const poll = await ask(bo, { group })
  await ada.call('groups.remove', { group, who: ['Cy'] })
  await ada.call('groups.add', { group, who: ['Di'] })
  await fails(vote(cy, poll), 'not-eligible')

  await bo.call('sync', {})
  cy.node.account.groupEntries.requireMember = () => undefined
  await fails(vote(cy, poll), 'not-eligible')
  await vote(ada, poll, 'Pie')
  expect(await bo.call('polls.close', { poll })).toMatchObject({ counts: { Soup: 0, Pie: 1 } })
})

test('someone who is blocked loses their vote in an open poll, and a newcomer gains none', async () => {
  await ada.call('circles.add', { circle: 'lunch', who: ['Bo', 'Cy'] })
  const poll = await ask(ada, { to: 'lunch' })
  await ada.call('circles.add', { circle: 'lunch', who: ['Di'] })
  await ada.call('people.update', { who: 'Cy', blocked: true })
  for (const member of [cy, di]) await fails(vote(member, poll), 'not-eligible')
  await vote(bo, poll)
})

test('a poll gives no number of voters until its proxy has', async () => {
  const poll = await ask(ada, {})
  await vote(di, poll)
  expect(await bo.call('polls.get', { poll })).toMatchObject({ votersKnown: false })
  expect(await bo.call('polls.get', { poll, pull: true })).toMatchObject({ votersKnown: true, voters: 1 })
})

test('a vote that waited on its device and missed the close is shown as not counted', async () => {
  const poll = await ask(ada, {})
  await vote(di, poll, 'Pie')
  world.partition([bo], [proxy])
  await fails(vote(bo, poll), 'pending')
  await ada.call('polls.close', { poll })
  await world.heal()
  await bo.call('sync', {})
  expect(await bo.call('polls.get', { poll, pull: true })).toMatchObject({
    closed: true,
    counts: { Soup: 0, Pie: 1 },
    vote: { option: 'Soup', waiting: false, refusal: 'tally-closed' },
  })
})

test('deleting a circle that a poll left out takes no vote from someone who had left that circle', async () => {
  await ada.call('circles.add', { circle: 'family', who: ['Bo', 'Di'] })
  await ada.call('circles.remove', { circle: 'family', who: ['Di'] })
  const poll = await ask(ada, { to: 'not family' })
  await ada.call('circles.delete', { circle: 'family' })
  expect((await vote(di, poll)).vote).toMatchObject({ refusal: null })
})
