import { afterAll, beforeAll, expect, test } from 'vitest'
import { DAY } from '../../base/limits.ts'
import { World } from '../../sim/world.ts'

const world = new World()
const person = (name, options = {}) =>
  world.person(name, { mode: 'command', length: 2, onDisk: false, ...options })
const friendsOf = async (member) =>
  (await member.call('friends.list', { pull: true })).map(({ name }) => name)
const texts = async (member, from?) =>
  (await member.call('feed.list', { pull: true, from })).map(({ text }) => text)
const inviteOf = async (member) => (await member.call('invite.create', {})).invite

beforeAll(() => world.holder({ onDisk: false }))
afterAll(() => world.stop())

test('two people become friends without ever being online together', async () => {
  const [ada, bo] = [await person('Ada', { onDisk: true }), await person('Bo', { onDisk: true })]
  const invite = await inviteOf(ada)
  await ada.stop()
  await bo.call('invite.accept', { invite })
  expect(await bo.call('friends.list', {})).toMatchObject([{ name: 'Ada', pending: true }])
  await bo.call('posts.create', { text: 'from Bo' })
  await bo.stop()
  await ada.start()
  await ada.call('posts.create', { text: 'from Ada' })
  expect(await texts(ada, 'bo')).toEqual(['from Bo'])
  await ada.stop()
  await bo.start()
  expect(await texts(bo)).toEqual(['from Ada', 'from Bo'])
})

test('a second person to use an invite reads nothing until they are approved', async () => {
  const [ada, bo, cy] = await Promise.all(['Ada', 'Bo', 'Cy'].map((name) => person(name)))
  const invite = await inviteOf(ada)
  await bo.call('invite.accept', { invite })
  expect(await friendsOf(ada)).toEqual(['Bo'])
  await cy.call('invite.accept', { invite })
  expect(await ada.call('requests.list', { pull: true })).toMatchObject([{ id: cy.id, name: 'Cy' }])
  await ada.call('posts.create', { text: 'friends only' })
  expect(await texts(cy, 'Ada')).toEqual([])
  await ada.call('requests.answer', { who: 'cy', approve: true })
  expect(await texts(cy, 'Ada')).toEqual(['friends only'])
  expect(await ada.call('requests.list', {})).toEqual([])
})

test('accepting the same invite again does not undo an unfriending', async () => {
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  const invite = await inviteOf(ada)
  await bo.call('invite.accept', { invite })
  await friendsOf(ada)
  await ada.call('friends.remove', { who: 'Bo' })
  await bo.call('invite.accept', { invite })
  expect(await friendsOf(ada)).toEqual([])
})

test("two people who accept each other's invites have one friendship and one safety number", async () => {
  const pair = [await person('Ada'), await person('Bo')]
  const invites = await Promise.all(pair.map(inviteOf))
  await Promise.all(pair.map((member, index) => member.call('invite.accept', { invite: invites[1 - index] })))
  expect(await Promise.all(pair.map(friendsOf))).toEqual([['Bo'], ['Ada']])
  await pair[0].call('posts.create', { text: 'hello' })
  expect(await texts(pair[1])).toEqual(['hello'])
  const [[ofBo], [ofAda]] = await Promise.all(pair.map((member) => member.call('people.list', {})))
  expect(ofBo.safetyNumber).toMatch(/^(\d{5} ){11}\d{5}$/)
  expect(ofAda.safetyNumber).toBe(ofBo.safetyNumber)
})

test('an expired invite and your own are each refused by name', async () => {
  const ada = await person('Ada')
  const later = await person('Bo', { clock: world.clockAhead(31 * DAY) })
  const invite = await inviteOf(ada)
  await expect(later.call('invite.accept', { invite })).rejects.toMatchObject({ code: 'invite-expired' })
  await expect(ada.call('invite.accept', { invite })).rejects.toMatchObject({ code: 'invite-own' })
})

test('history appears on the profile and not in the feed, and a renamed circle keeps it', async () => {
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await ada.call('circles.add', { circle: 'Book club', who: [] })
  expect(await ada.call('posts.create', { text: 'early', to: '"book CLUB"' })).toMatchObject({ readers: 0 })
  await world.befriend(ada, bo)
  expect(await texts(bo, 'Ada')).toEqual([])
  await ada.call('circles.rename', { circle: 'book club', name: 'Readers' })
  await ada.call('circles.add', { circle: 'readers', who: ['Bo'] })
  await ada.call('posts.create', { text: 'late', to: 'readers' })
  expect(await texts(bo)).toEqual(['late'])
  expect(await texts(bo, 'Ada')).toEqual(['late', 'early'])
})

test('a new circle does not inherit the history of a deleted one with the same name', async () => {
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await world.befriend(ada, bo)
  await ada.call('circles.add', { circle: 'close', who: [] })
  await ada.call('posts.create', { text: 'old secret', to: 'close' })
  await ada.call('circles.delete', { circle: 'close' })
  await ada.call('circles.add', { circle: 'close', who: ['Bo'] })
  expect(await texts(bo, 'Ada')).toEqual([])
})

test('following shows public posts, muting hides them, and blocking ends a friendship', async () => {
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await ada.call('posts.create', { text: 'to all', to: 'public' })
  await ada.call('posts.create', { text: 'to friends' })
  await bo.call('people.update', { who: ada.id, following: true })
  expect(await bo.call('feed.list', { pull: true })).toMatchObject([
    { text: 'to all', public: true, author: { name: 'Ada' } },
  ])
  await bo.call('people.update', { who: 'Ada', muted: true })
  expect(await texts(bo)).toEqual([])

  await world.befriend(ada, bo)
  await ada.call('people.update', { who: 'Bo', blocked: true })
  await ada.call('posts.create', { text: 'after the block' })
  expect(await texts(bo, 'Ada')).toEqual(['to friends', 'to all'])
  await expect(ada.call('invite.accept', { invite: await inviteOf(bo) })).rejects.toMatchObject({
    code: 'blocked',
  })
})

test('a name that fits two friends is refused, and a nickname tells them apart', async () => {
  const [ada, one, two] = await Promise.all(['Ada', 'Sam', 'sam'].map((name) => person(name)))
  for (const sam of [one, two]) await world.befriend(ada, sam)
  await expect(ada.call('audience.preview', { to: '@Sam' })).rejects.toMatchObject({
    code: 'ambiguous-person',
  })
  await ada.call('people.update', { who: two.id, nickname: 'Tall Sam' })
  expect((await ada.call('audience.preview', { to: 'not @"tall sam"' })).people).toMatchObject([
    { id: one.id },
  ])
})

test('a profile field reaches only its audience, needs no history, and can be taken back', async () => {
  const [ada, bo, cy] = await Promise.all(['Ada', 'Bo', 'Cy'].map((name) => person(name)))
  const fields = async (member) =>
    (await member.call('profile.get', { who: ada.id, pull: true })).fields.map(({ value }) => value)
  await ada.call('profile.setField', { label: 'Phone', value: '555 0100' })
  for (const friend of [bo, cy]) await world.befriend(ada, friend, { history: false })
  expect(await fields(cy)).toEqual(['555 0100'])
  await ada.call('circles.add', { circle: 'family', who: ['Bo'] })
  await ada.call('profile.setField', { label: 'phone', value: '555 0199', to: 'family' })
  await ada.call('profile.rename', { name: 'Ada L' })
  expect([await fields(bo), await fields(cy)]).toEqual([['555 0199'], []])
  expect(await friendsOf(cy)).toEqual(['Ada L'])
  expect((await ada.call('profile.viewAs', { who: 'Cy' })).fields).toEqual([])
})

test('an invite meant for someone else gives a friend no history, and lets no former friend back in', async () => {
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await ada.call('posts.create', { text: 'history' })
  const [first, second] = [
    await ada.call('invite.create', { history: true }),
    await ada.call('invite.create', { history: true }),
  ]
  await world.befriend(ada, bo, { history: false })
  await bo.call('invite.accept', first)
  await friendsOf(ada)
  expect(await texts(bo, 'Ada')).toEqual([])

  await ada.call('friends.remove', { who: 'Bo' })
  await bo.call('invite.accept', second)
  expect(await friendsOf(ada)).toEqual([])
  await ada.call('requests.answer', { who: 'Bo', approve: true })
  expect(await texts(bo, 'Ada')).toEqual([])
})
