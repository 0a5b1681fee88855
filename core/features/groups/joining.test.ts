import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { World, type Member } from '../../sim/world.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'

const world = new World()
const person = (name) => world.person(name, { mode: 'command', length: 2 })
let ada: Member, bo: Member

beforeAll(async () => {
  await findSgxHelper()
  await world.holder({ onDisk: false })
  ;[ada, bo] = [await person('Ada'), await person('Bo')]
  await world.befriend(ada, bo)
}, 300_000)
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

async function askToJoin(group: string) {
  await bo.call('groups.join', { link: (await ada.call('groups.link', { group })).invite })
}
async function asked(group: string) {
  await bo.call('groups.list', { pull: true })
  return (await bo.call('groups.asked', {})).filter(({ name }) => name === group)
}

test('someone who is turned down is told, and may ask again', async () => {
  const group = 'Choir'
  await ada.call('groups.create', { name: group })
  await askToJoin(group)
  expect(await asked(group)).toHaveLength(1)
  await ada.call('groups.answer', { group, who: bo.id, approve: false })
  expect(await asked(group)).toEqual([])
  expect(await bo.call('groups.declined', {})).toMatchObject([{ name: group }])
  await askToJoin(group)
  expect(await bo.call('groups.declined', {})).toEqual([])
  await ada.call('groups.answer', { group, who: bo.id, approve: true })
  expect(await asked(group)).toEqual([])
})

test('a request ends when its maker is added as a friend, or approved through another link', async () => {
  for (const group of ['Added', 'Twice']) {
    await ada.call('groups.create', { name: group })
    await askToJoin(group)
  }
  await askToJoin('Twice')
  await ada.call('groups.answer', { group: 'Twice', who: bo.id, approve: true })
  await ada.call('groups.add', { group: 'Added', who: [bo.id] })
  expect([await asked('Added'), await asked('Twice')]).toEqual([[], []])
  expect(await ada.call('groups.requests', { group: 'Added' })).toEqual([])
})

test('a request that nobody answers can be dismissed, and an approval still arrives', async () => {
  const group = 'Slow'
  await ada.call('groups.create', { name: group })
  await askToJoin(group)
  await bo.call('groups.dismiss', { request: group })
  expect(await asked(group)).toEqual([])
  await ada.call('groups.answer', { group, who: bo.id, approve: true })
  expect(await bo.call('groups.get', { group, pull: true })).toMatchObject({ member: true })
})

test('open links are listed, and whoever uses a cancelled one is turned down', async () => {
  const group = 'Closed'
  await ada.call('groups.create', { name: group })
  const kept = await ada.call('groups.link', { group })
  const { id, invite } = await ada.call('groups.link', { group })
  expect(await ada.call('groups.invites', { group })).toMatchObject([{ id }, { id: kept.id }])
  await ada.call('groups.cancelLink', { group, link: id.slice(0, 8) })
  expect(await ada.call('groups.invites', { group })).toMatchObject([{ id: kept.id }])
  await bo.call('groups.join', { link: invite })
  expect(await ada.call('groups.requests', { group, pull: true })).toEqual([])
  expect(await asked(group)).toEqual([])
  expect(await bo.call('groups.declined', {})).toMatchObject([{ name: group }])
})
