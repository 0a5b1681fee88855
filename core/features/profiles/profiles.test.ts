import { afterAll, beforeAll, expect, test } from 'vitest'
import { World } from '../../sim/world.ts'

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)
const world = new World()
const light = { mode: 'command', onDisk: false, length: 2 } as const
let bo, cy

beforeAll(async () => {
  await world.holder({ onDisk: false })
  ;[bo, cy] = [await world.person('Bo', light), await world.person('Cy', light)]
})
afterAll(() => world.stop())

/** A friend of Bo and Cy, with Bo in her family. */
async function owner() {
  const ada = await world.person('Ada', light)
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
  await ada.call('circles.add', { circle: 'family', who: [bo.id] })
  return ada
}
const details = async (reader, ada) =>
  (await reader.call('profile.get', { who: ada.id, pull: true })).fields.map(({ value }) => value)
const drift = async (ada) => (await ada.call('profile.get', {})).fields[0].drift
const looks = (posts) =>
  posts.map(({ text, warning, edited, author }) => [text, warning, edited, author.avatar])

test('adding a detail never replaces one that has the same label', async () => {
  const ada = await owner()
  await ada.call('profile.setField', { label: 'Phone', value: 'private', to: 'family' })
  await expect(
    ada.call('profile.addField', { label: ' phone', value: 'wide', to: 'friends' }),
  ).rejects.toMatchObject({ code: 'bad-name' })
  await ada.call('profile.addField', { label: 'Town', value: 'Lund', to: 'friends' })
  expect([await details(bo, ada), await details(cy, ada)]).toEqual([['private', 'Lund'], ['Lund']])
})

test('a detail for a circle except one person reaches a new member, and never that person', async () => {
  const ada = await owner()
  await ada.call('profile.setField', { label: 'Party', value: 'Friday', to: `family and not @${bo.id}` })
  await ada.call('posts.create', { text: 'earlier', to: `family and not @${bo.id}` })
  await ada.call('circles.add', { circle: 'family', who: [cy.id] })
  expect([await details(bo, ada), await details(cy, ada)]).toEqual([[], ['Friday']])
  expect(await cy.call('feed.list', { from: ada.id })).toEqual([])
})

test('a detail keeps its audience when the person whom it leaves out is unfriended', async () => {
  const ada = await owner()
  await ada.call('profile.setField', { label: 'Party', value: 'Friday', to: `not @${bo.id}` })
  await ada.call('friends.remove', { who: bo.id })
  await ada.call('profile.setField', { label: 'Party', value: 'Sunday' })
  await world.befriend(ada, bo, { history: true })
  expect([await details(bo, ada), await details(cy, ada)]).toEqual([[], ['Sunday']])
})

test('the owner is told who lacks a detail and who still has it, until it is saved again', async () => {
  const ada = await owner()
  await ada.call('profile.setField', { label: 'Bar', value: 'one', to: 'not family' })
  expect(await drift(ada)).toBeUndefined()
  await ada.call('circles.remove', { circle: 'family', who: [bo.id] })
  await ada.call('circles.add', { circle: 'family', who: [cy.id] })
  expect([await details(bo, ada), await details(cy, ada)]).toEqual([[], ['one']])
  expect(await drift(ada)).toMatchObject({ missing: [{ id: bo.id }], former: [{ id: cy.id }] })
  await ada.call('profile.setField', { label: 'Bar', value: 'one' })
  expect([await details(bo, ada), await details(cy, ada)]).toEqual([['one'], []])
  expect(await drift(ada)).toBeUndefined()
})

test('deleting a circle never gives its members a detail or picture that was kept from them', async () => {
  const ada = await owner()
  const picture = { name: 'me.png', data: PNG }
  await ada.call('profile.setField', { label: 'Bar', value: 'one', to: 'not family' })
  await ada.call('profile.setPicture', { picture, to: 'not family' })
  await ada.call('circles.delete', { circle: 'family' })
  await ada.call('circles.add', { circle: 'work', who: [bo.id] })
  const refused = { code: 'unknown-circle' }
  await expect(ada.call('profile.setField', { label: 'Bar', value: 'two' })).rejects.toMatchObject(refused)
  await expect(ada.call('profile.setPicture', { picture })).rejects.toMatchObject(refused)
  expect(await bo.call('profile.get', { who: ada.id, pull: true })).toMatchObject({
    person: { avatar: null },
    fields: [],
  })
  expect(await drift(ada)).toBeUndefined()
})

test('View as shows each person the version and the picture that their own node shows', async () => {
  const ada = await owner()
  await ada.call('profile.setPicture', { picture: { name: 'me.png', data: PNG }, to: 'family' })
  const { id } = await ada.call('posts.create', { text: 'first '.repeat(400), warning: 'old' })
  await ada.call('friends.remove', { who: cy.id })
  await ada.call('posts.edit', { post: id, text: 'second', warning: null })
  for (let count = 0; count < 8; count++) await ada.call('posts.create', { text: 'later', to: 'me' })
  const restored = await world.device(ada, light)
  for (const reader of [bo, cy]) {
    const own = looks(await reader.call('feed.list', { from: ada.id, pull: true }))
    expect(own).toHaveLength(1)
    for (const device of [ada, restored])
      expect(looks(await device.call('feed.viewAs', { who: reader.name }))).toEqual(own)
  }
  expect(await ada.call('profile.formerFriends', {})).toMatchObject([{ id: cy.id, name: 'Cy' }])
})
