import { afterAll, beforeAll, expect, test } from 'vitest'
import { World } from '../sim/world.ts'

const world = new World()
let ada, bo, cy

beforeAll(async () => {
  await world.holder({ onDisk: false })
  const person = (name) => world.person(name, { mode: 'command', length: 2 })
  ;[ada, bo, cy] = [await person('Ada'), await person('Bo'), await person('Cy')]
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
})
afterAll(() => world.stop())

async function posted(text) {
  const { id } = await ada.call('posts.create', { text })
  for (const friend of [bo, cy]) await friend.call('sync', {})
  return id
}
async function excerpts(member, about) {
  await member.call('sync', {})
  const notices = await member.call('notices.list', {})
  return notices.filter(({ post }) => post === about).map(({ excerpt }) => excerpt)
}

test('a hidden comment leaves the notifications of the author and of whoever it answered', async () => {
  const post = await posted('a post')
  const question = await bo.call('threads.comment', { post, text: 'when?' })
  const rude = await cy.call('threads.comment', { post, text: 'rude', parent: question.id })
  expect(await excerpts(bo, post)).toEqual(['rude'])
  await ada.call('threads.hide', { post, comment: rude.id })
  expect(await excerpts(ada, post)).toEqual(['when?'])
  expect(await excerpts(bo, post)).toEqual([])
})

test('a notification follows the edits of its post, and goes with the mention', async () => {
  const post = await posted('@Bo the code is 1234')
  await ada.call('posts.edit', { post, text: '@Bo ask me' })
  expect(await excerpts(bo, post)).toEqual(['@Bo ask me'])
  await ada.call('posts.edit', { post, text: '@Bo ask me', warning: 'secrets' })
  expect(await excerpts(bo, post)).toEqual(['secrets'])
  await ada.call('posts.edit', { post, text: 'ask me' })
  expect(await excerpts(bo, post)).toEqual([])
})

test('a notification follows a reaction that is changed or taken back', async () => {
  const post = await posted('a post')
  for (const emoji of ['💩', '👍', null]) {
    await bo.call('threads.react', { post, emoji })
    expect(await excerpts(ada, post)).toEqual(emoji ? [emoji] : [])
  }
})

test("a blocked person's notifications are neither counted nor take a place on the page", async () => {
  const post = await posted('a post')
  await bo.call('threads.comment', { post, text: 'kind' })
  await excerpts(ada, post)
  await ada.call('notices.markRead', {})
  await cy.call('threads.comment', { post, text: '@Ada rude' })
  await cy.call('posts.create', { text: '@Ada rude' })
  await excerpts(ada, post)
  await ada.call('people.update', { who: cy.id, blocked: true })
  expect(await ada.call('unread', {})).toMatchObject({ notices: 0 })
  expect(await ada.call('notices.list', { limit: 1 })).toMatchObject([{ excerpt: 'kind' }])
})
