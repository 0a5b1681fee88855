import { afterAll, beforeAll, expect, test } from 'vitest'
import { HOUR } from '../../base/limits.ts'
import { signNote } from '../../identity/note.ts'
import { World } from '../../sim/world.ts'
import { REMARK, threadChannel } from './remark.ts'

const world = new World()
let ada, bo, slow

beforeAll(async () => {
  await world.holder({ onDisk: false })
  const options = { mode: 'command', length: 2 } as const
  ada = await world.person('Ada', options)
  bo = await world.person('Bo', options)
  slow = await world.person('Slow', {
    ...options,
    clock: world.clockAhead(-9 * HOUR),
  })
  for (const friend of [bo, slow]) await world.befriend(ada, friend)
})
afterAll(() => world.stop())

async function posted(fields = {}) {
  const { id } = await ada.call('posts.create', { text: 'a post', ...fields })
  for (const friend of [bo, slow]) await friend.call('feed.list', { pull: true })
  return id
}
const comments = async (member, post) => (await member.call('threads.get', { post, pull: true })).comments
const texts = async (member, post) => (await comments(member, post)).map(({ text }) => text)

test('readers talk while the author is away, and an answer follows its question whatever the clocks say', async () => {
  const post = await posted()
  await ada.stop()
  const question = await bo.call('threads.comment', { post, text: 'when?' })
  await slow.call('threads.comment', { post, text: 'at noon', parent: question.id })
  for (const emoji of ['👍', '❤️']) await slow.call('threads.react', { post, emoji })
  expect(await comments(bo, post)).toMatchObject([
    { text: 'when?' },
    { text: 'at noon', parent: question.id, author: { name: 'Slow', relation: 'stranger' } },
  ])
  expect(await bo.call('notices.list', {})).toMatchObject([{ kind: 'reply', excerpt: 'at noon' }])
  await ada.start()
  await ada.call('sync', {})
  expect(await ada.call('posts.get', { post })).toMatchObject({
    comments: 2,
    reactions: [{ emoji: '❤️', count: 1 }],
  })
})

test('only the author can hide a comment or close a thread, and backdating gets nothing past a close', async () => {
  const post = await posted()
  const rude = await bo.call('threads.comment', { post, text: 'rude' })
  const kind = await slow.call('threads.comment', { post, text: 'kind' })
  await ada.call('threads.hide', { post, comment: rude.id })
  await ada.call('threads.close', { post })
  await expect(bo.call('threads.comment', { post, text: 'more' })).rejects.toMatchObject({
    code: 'thread-closed',
  })
  await expect(bo.call('threads.hide', { post, comment: kind.id })).rejects.toMatchObject({
    code: 'not-yours',
  })
  const told = async (member) => (await member.call('threads.get', { post, pull: true })).hiddenByAuthor
  expect([await told(bo), await told(slow)]).toMatchObject([[{ text: 'rude' }], []])

  const { identity, posts, channels, publisher } = bo.node.account
  const channel = threadChannel(posts.find(post))
  const forged = [
    { type: 'comment', turn: 1, time: 1, name: 'Bo', text: 'backdated' },
    { type: 'moderation', turn: 2 ** 50, hidden: [kind.id] },
  ].map((remark) => signNote(identity, channel, REMARK, remark))
  await publisher.change(() => forged.forEach(({ id, bytes }) => channels.append(channel, id, bytes)))
  expect(await texts(slow, post)).toEqual(['kind'])
})

test('a thread longer than a box, written by two people at once, arrives whole', async () => {
  const post = await posted()
  const say = (member) =>
    Array.from({ length: 40 }, (_, index) =>
      member.call('threads.comment', { post, text: `${member.name} ${index}` }),
    )
  await Promise.all([
    ...say(bo),
    ...say(slow),
    bo.call('threads.comment', { post, text: 'long '.repeat(2000) }),
  ])
  expect(new Set(await texts(ada, post)).size).toBe(81)
})

test('a deleted post takes its comments, files and notices off the device', async () => {
  const post = await posted({
    text: 'quokka @Bo',
    attachments: [{ name: 'plan.txt', data: Buffer.from('quokka') }],
  })
  await slow.call('threads.comment', { post, text: 'quokka too' })
  await comments(bo, post)
  const [{ id }] = (await bo.call('posts.get', { post })).attachments
  await bo.call('media.read', { id })
  const { store } = bo.node.account
  const tablesWithIt = () =>
    store
      .column("SELECT name FROM sqlite_schema WHERE type = 'table'")
      .filter((table) =>
        store
          .all(`SELECT * FROM "${table}"`)
          .some((row) => Object.values(row).some((value) => String(value).includes('quokka'))),
      )
  expect(tablesWithIt()).toEqual(expect.arrayContaining(['posts', 'comments', 'notices', 'post_words_data']))
  await ada.call('posts.delete', { post })
  await bo.call('feed.list', { pull: true })
  expect(tablesWithIt()).toEqual([])
  await expect(bo.call('media.read', { id })).rejects.toMatchObject({ code: 'not-found' })
})

test('messages pass between people who are never online together, in order and with their state', async () => {
  const states = async (member, who) =>
    (await member.call('messages.list', { who, pull: true })).map(({ text, state }) => [text, state])
  await slow.stop()
  await ada.call('messages.send', {
    who: 'Slow',
    text: 'lunch?',
    attachments: [{ name: '../menu.txt', data: Buffer.from('soup') }],
  })
  expect(await states(ada, 'Slow')).toEqual([['lunch?', 'stored']])
  await ada.stop()
  await slow.start()
  const [{ attachments }] = await slow.call('messages.list', { who: 'Ada', pull: true })
  expect(await slow.call('media.read', attachments[0])).toMatchObject({
    name: 'menu.txt',
    data: Buffer.from('soup'),
  })
  await slow.call('messages.send', { who: 'Ada', text: 'yes' })
  await slow.stop()
  await ada.start()
  expect(await states(ada, 'Slow')).toEqual([
    ['lunch?', 'delivered'],
    ['yes', null],
  ])
  expect(await ada.call('unread', {})).toMatchObject({ messages: 1 })
})
