import { afterAll, beforeAll, expect, test } from 'vitest'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { World, type Member } from '../../sim/world.ts'

const world = new World()
const search = async (member: Member, archive: string) =>
  (await member.call('archives.search', { archive, query: 'tide', pull: true })).map(({ text }) => text)
let ada: Member, bo: Member, cy: Member

beforeAll(async () => {
  await findSgxHelper()
  for (let helpers = 0; helpers < 2; helpers++) await world.holder()
  const person = (name) => world.person(name, { mode: 'command', length: 2 })
  ;[ada, bo, cy] = [await person('Ada'), await person('Bo'), await person('Cy')]
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
})
afterAll(() => world.stop())

async function groupWithPost(group: string, sharesHistory: boolean) {
  await ada.call('groups.create', { name: group, sharesHistory })
  await ada.call('groups.add', { group, who: ['Bo'] })
  await bo.call('groups.list', { pull: true })
  await bo.call('groups.post', { group, text: 'High tide' })
  await ada.call('archives.create', { name: group, group })
  await ada.call('groups.add', { group, who: ['Cy'] })
}

test("a group's archive has every member's posts, and follows who is in the group", async () => {
  await groupWithPost('Sailors', true)
  await bo.call('groups.post', { group: 'Sailors', text: 'Low tides' })
  await ada.call('groups.list', { pull: true })
  expect(await search(cy, 'Sailors')).toEqual(['Low tides', 'High tide'])
  await expect(bo.call('archives.create', { name: 'Mine', group: 'Sailors' })).rejects.toMatchObject({
    code: 'not-yours',
  })
  await ada.call('groups.remove', { group: 'Sailors', who: ['Cy'] })
  await expect(search(cy, 'Sailors')).rejects.toMatchObject({ code: 'no-access' })
  expect(await search(bo, 'Sailors')).toHaveLength(2)
})

test('where a group hides its history, a newcomer gets its archive only when granted', async () => {
  await groupWithPost('Divers', false)
  expect(await search(bo, 'Divers')).toEqual(['High tide'])
  const { own } = (await ada.call('archives.list', {})).find(({ name }) => name === 'Divers')
  expect(own.people.map(({ access }) => access)).toEqual(['yes', 'no-history'])
  await ada.call('archives.grant', { archive: 'Divers', who: 'Cy' })
  expect(await search(cy, 'Divers')).toEqual(['High tide'])
})
