import { afterAll, beforeAll, expect, test } from 'vitest'
import { utf8 } from '../../base/bytes.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { World, type Member } from '../../sim/world.ts'

const world = new World()
const person = (name) => world.person(name, { mode: 'command', length: 2, onDisk: false })
const fails = (work: Promise<unknown>, code: string) => expect(work).rejects.toMatchObject({ code })
const ids = (people: { id: string }[]) => people.map(({ id }) => id)
let ada: Member, me: Member, bo: Member, index: string, router: string

beforeAll(async () => {
  await findSgxHelper()
  const helper = async () => (await world.holder({ onDisk: false })).node.status().addresses[0]
  ;[index, router] = [await helper(), await helper()]
  ;[ada, me, bo] = [await person('Ada'), await person('Me'), await person('Bo')]
  for (const friend of [me, bo]) await world.befriend(ada, friend)
}, 300_000)
afterAll(() => world.stop())

test('a friend called "me" does not get posts to @me', async () => {
  await ada.call('posts.create', { text: 'my diary', to: '@me' })
  await ada.call('posts.create', { text: 'for them', to: `@${me.id}` })
  expect(await me.call('feed.list', { pull: true })).toMatchObject([{ text: 'for them' }])
})

test('adding "me" to a group adds its administrator, whatever a friend is called', async () => {
  const { id: group } = await ada.call('groups.create', { name: 'Board', member: false })
  await ada.call('groups.add', { group, who: ['me'] })
  expect(ids(await ada.call('groups.members', { group }))).toEqual([ada.id])
})

test("a requester named as someone else's id, or the start of one, is not approved in their place", async () => {
  const cy = await person('Cy')
  const { invite } = await ada.call('invite.create', {})
  await bo.call('invite.accept', { invite })
  await ada.call('requests.list', { pull: true })
  const names = [cy.id, cy.id.slice(0, 14), 'me']
  for (const name of names) await (await person(name)).call('invite.accept', { invite })
  expect(await ada.call('requests.list', { pull: true })).toHaveLength(3)
  for (const who of names) await fails(ada.call('requests.answer', { who, approve: true }), 'unknown-person')
  await cy.call('invite.accept', { invite })
  await ada.call('requests.list', { pull: true })
  await ada.call('requests.answer', { who: cy.id, approve: true })
  expect(ids(await ada.call('friends.list', {})).sort()).toEqual([me.id, bo.id, cy.id].sort())
})

test('a group named as the id of one that you left does not get the posts meant for that', async () => {
  const { id: left } = await ada.call('groups.create', { name: 'Old' })
  const { id: group } = await ada.call('groups.create', { name: 'Lure' })
  for (const each of [left, group]) await ada.call('groups.add', { group: each, who: [bo.id] })
  await bo.call('groups.leave', { group: left })
  await ada.call('groups.rename', { group, name: left.slice(0, 12) })
  await bo.call('groups.list', { pull: true })
  await fails(bo.call('groups.post', { group: left.slice(0, 12), text: 'secret' }), 'not-found')
  expect(await bo.call('groups.get', { group: group.slice(0, 8) })).toMatchObject({ id: group })
})

test("a member named as another's id is not shut out of an archive in their place", async () => {
  const decoy = await person(bo.id)
  await world.befriend(ada, decoy)
  const { id: group } = await ada.call('groups.create', { name: 'Library' })
  await ada.call('groups.add', { group, who: [bo.id, decoy.id] })
  const files = [{ name: 'pie', data: utf8('apple pie') }]
  await ada.call('archives.create', { name: 'Decade', group, index, router, files })
  const { own } = await ada.call('archives.revoke', { archive: 'decade', who: bo.id })
  expect(ids(own.people.filter(({ access }) => access === 'revoked'))).toEqual([bo.id])
})

test("a friend's change of name is shown, and a second change does not hide it", async () => {
  const seen = async () => {
    await ada.call('feed.list', { pull: true })
    return (await ada.call('friends.list', {})).find(({ id }) => id === bo.id)
  }
  expect(await seen()).toMatchObject({ name: 'Bo', formerName: null })
  for (const name of ['Mum', 'Mother']) {
    await bo.call('profile.rename', { name })
    expect(await seen()).toMatchObject({ name, formerName: 'Bo' })
  }
  await bo.call('profile.rename', { name: 'Bo' })
  expect(await seen()).toMatchObject({ name: 'Bo', formerName: null })
})
