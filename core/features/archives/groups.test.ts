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

test('a post that leaves a group leaves its archive at once, even while the administrator is away', async () => {
  const group = 'Rowers'
  const person = (name) => world.person(name, { mode: 'serve', helps: false, length: 2 })
  const [di, eve] = [await person('Di'), await person('Eve')]
  await world.befriend(di, eve)
  await di.call('groups.create', { name: group })
  await di.call('groups.add', { group, who: ['Eve'] })
  await eve.call('groups.list', { pull: true })
  const ids = []
  for (const text of ['Rude tide', 'Wrong tide', 'Late tide', 'Spring tide'])
    ids.push((await eve.call('groups.post', { group, text })).id)
  await di.call('groups.list', { pull: true })
  await di.call('archives.create', { name: group, group })
  const held = () => world.members.slice(0, 2).map(({ node }) => node.roles.host.quota.used)
  const leaves = async (removing) => {
    const before = held()
    await removing()
    await world.eventually(() => expect(held()).not.toEqual(before), 5000)
  }

  await leaves(() => di.call('groups.removePost', { group, post: ids[0] }))
  await leaves(() => eve.call('posts.delete', { post: ids[1] }))
  expect(await search(eve, group)).toEqual(['Spring tide', 'Late tide'])
  await di.stop()
  await eve.call('posts.delete', { post: ids[2] })
  expect(await search(eve, group)).toEqual(['Spring tide'])
})
