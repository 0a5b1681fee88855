import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { hills } from '../../../app/demo/pictures.ts'
import { World } from '../../sim/world.ts'

const world = new World()
const options = { mode: 'command', length: 2 } as const
let ada, bo, cy

beforeAll(async () => {
  await world.holder({ onDisk: false })
  ada = await world.person('Ada', options)
  bo = await world.person('Bo', options)
  cy = await world.person('Cy', options)
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
})
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

async function thread(to = 'friends') {
  const { id } = await ada.call('posts.create', { text: 'A walk', to })
  for (const member of [bo, cy]) await member.call('feed.list', { pull: true })
  return id
}
const say = async (member, post, text, more = {}) =>
  (await member.call('threads.comment', { post, text, ...more })).id
const comments = async (member, post) => (await member.call('threads.get', { post, pull: true })).comments
const found = async (member, query) =>
  (await member.call('feed.search', { query })).flatMap(({ matches }) => matches.map(({ text }) => text))

test('its writer edits and deletes a comment, nobody else can, and search and notices follow', async () => {
  const post = await thread()
  const [kept, gone] = [await say(bo, post, 'a quince'), await say(bo, post, 'a blunder')]
  await comments(ada, post)
  expect(await found(ada, 'quince')).toEqual(['a quince'])
  await bo.call('threads.edit', { comment: kept, text: 'a medlar' })
  await bo.call('threads.delete', { comment: gone })
  await expect(ada.call('threads.edit', { comment: kept, text: 'mine' })).rejects.toMatchObject({
    code: 'not-yours',
  })
  const { threadCarrier, posts } = cy.node.account
  for (const text of ['forged', undefined])
    await threadCarrier.say(posts.find(post), {
      type: 'amendment',
      turn: Number.MAX_SAFE_INTEGER,
      comment: kept,
      text,
    })
  for (const member of [ada, cy, await world.device(bo, { mode: 'command' })]) {
    await member.call('feed.list', { pull: true })
    expect(await comments(member, post)).toMatchObject([{ text: 'a medlar', edited: true }])
    expect(await found(member, 'quince OR blunder OR medlar')).toEqual(['a medlar'])
  }
  expect((await ada.call('notices.list', {})).filter((each) => each.post === post)).toMatchObject([
    { excerpt: 'a medlar' },
  ])
  await ada.call('threads.hide', { post, comment: kept })
  await comments(cy, post)
  expect(await found(cy, 'medlar')).toEqual([])
})

test('a comment carries a photo and mentions someone met in the thread, and reactions have names', async () => {
  const post = await thread()
  await say(cy, post, 'Where was this?')
  const comment = await say(bo, post, 'Here, @Cy', { attachments: [hills()] })
  await bo.call('threads.react', { post, emoji: '👍' })
  const [, { attachments, mentions }] = await comments(cy, post)
  expect(mentions).toEqual([{ id: cy.id, text: '@Cy' }])
  expect((await cy.call('notices.list', {}))[0]).toMatchObject({
    kind: 'mention',
    person: { name: 'Bo' },
    post,
  })
  expect(await cy.call('media.read', attachments[0])).toMatchObject({ width: expect.any(Number) })
  expect((await cy.call('posts.get', { post })).reactions).toMatchObject([
    { people: [{ name: 'Bo', relation: 'stranger' }] },
  ])
  await bo.call('threads.delete', { comment })
  await comments(cy, post)
  await expect(cy.call('media.read', attachments[0])).rejects.toMatchObject({ code: 'not-found' })
})

test('a ruling that moves a thread keeps edits and votes, and does not bring a deleted comment back', async () => {
  const { id: post } = await ada.call('openPolls.create', {
    question: 'Tea?',
    options: ['Yes', 'No'],
    to: 'public',
  })
  await bo.call('openPolls.vote', { poll: post, options: ['Yes'] })
  await bo.call('threads.edit', { comment: await say(bo, post, 'first'), text: 'second' })
  await bo.call('threads.delete', { comment: await say(bo, post, 'gone') })
  await ada.call('threads.allowStrangers', { post, allowed: false })
  await cy.call('feed.list', { pull: true })
  for (const member of [cy, bo, ada]) {
    expect(await comments(member, post)).toMatchObject([{ text: 'second' }])
    expect((await member.call('openPolls.get', { poll: post })).counts).toEqual({ Yes: 1, No: 0 })
  }
})

test('a closed thread keeps the edits from before, shows none from after, and still lets a writer delete', async () => {
  const post = await thread()
  const [early, late] = [await say(bo, post, 'one'), await say(bo, post, 'two')]
  await bo.call('threads.edit', { comment: early, text: 'one, in time' })
  await ada.call('threads.close', { post })
  const { threadCarrier, posts } = bo.node.account
  await threadCarrier.say(posts.find(post), {
    type: 'amendment',
    turn: 1,
    comment: late,
    text: 'two, too late',
  })
  expect((await comments(cy, post)).map(({ text }) => text)).toEqual(['one, in time', 'two'])
  await bo.call('threads.delete', { comment: late })
  expect(await comments(cy, post)).toHaveLength(1)
})
