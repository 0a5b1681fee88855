import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { signNote } from '../../identity/note.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { World } from '../../sim/world.ts'
import { REMARK, threadChannel } from './remark.ts'
import { RULING_KIND, SEALED_RULING, sealRuling } from './ruling.ts'

const FLOOD = Number(process.env.KITH_FLOOD ?? 600)
const world = new World()
const options = { mode: 'command', length: 2 } as const
let ada, bo

beforeAll(async () => {
  await world.holder({ onDisk: false })
  ;[ada, bo] = [await world.person('Ada', options), await world.person('Bo', options)]
  await world.befriend(ada, bo)
})
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

/** Holds nothing for others, so that its traffic is what it reads. */
async function follower(name) {
  const member = await world.person(name, options)
  await member.call('people.update', { who: ada.id, following: true })
  return member
}
async function posted(readers, to = 'public') {
  const { id } = await ada.call('posts.create', { text: 'a post', to })
  for (const reader of readers) await reader.call('feed.list', { pull: true })
  return id
}
async function flood(member, post, count, from = 0) {
  const { identity, posts, channels, publisher } = member.node.account
  const channel = threadChannel(posts.find(post))
  await publisher.change(() => {
    for (let turn = from; turn < from + count; turn++) {
      const remark = { type: 'comment', turn, time: 1, name: member.name, text: `flood ${turn}` }
      const { id, bytes } = signNote(identity, channel, REMARK, remark)
      channels.append(channel, id, bytes)
    }
  })
}
async function received(member, work) {
  const before = member.station.traffic.received
  await work()
  return member.station.traffic.received - before
}
const thread = (member, post) => member.call('threads.get', { post, pull: true })
const texts = async (member, post) => (await thread(member, post)).comments.map(({ text }) => text)
const say = (member, post, text) => member.call('threads.comment', { post, text })
const stored = (member, post) =>
  member.node.account.store.number('SELECT count(*) FROM comments WHERE post = ?', post)
const block = (who, blocked = true) => ada.call('people.update', { who: who.id, blocked })

test('what a blocked person writes under a post, before or after the block, is hidden from every reader', async () => {
  const troll = await world.person('Troll', options)
  await world.befriend(ada, troll)
  const post = await posted([bo, troll], 'friends')
  await say(bo, post, 'kind')
  await say(troll, post, 'before')
  await troll.call('threads.react', { post, emoji: '💩' })
  await thread(ada, post)
  await block(troll)
  expect(await texts(bo, post)).toEqual(['kind'])
  expect(await bo.call('posts.get', { post })).toMatchObject({ reactions: [] })

  await say(troll, post, 'after')
  await troll.call('threads.react', { post, emoji: '🤡' })
  await ada.call('sync', {})
  expect(await texts(bo, post)).toEqual(['kind'])
  expect(await bo.call('posts.get', { post })).toMatchObject({ comments: 1, reactions: [] })
  await troll.stop()
})

test('after a block and a close, nobody fetches or stores the flood', { timeout: 600_000 }, async () => {
  const troll = await follower('Troll')
  const post = await posted([bo, troll])
  const real = Array.from({ length: 15 }, (_, index) => `real ${index}`)
  for (const [index, text] of real.entries()) await say(index % 2 ? ada : bo, post, text)
  await flood(troll, post, FLOOD)
  await thread(ada, post)
  await block(troll)
  await ada.call('threads.close', { post })
  await flood(troll, post, 100, FLOOD)
  await ada.call('sync', {})

  const late = await follower('Late')
  const unasked = await received(late, () => late.call('sync', {}))
  const opening = await received(late, () => thread(late, post))
  if (process.env.KITH_FLOOD)
    console.log({ unasked, opening, author: stored(ada, post), late: stored(late, post) })
  expect(await thread(late, post)).toMatchObject({ closed: true, comments: real.map((text) => ({ text })) })
  expect([stored(ada, post), stored(late, post)]).toEqual([15, 15])
  expect(unasked + opening).toBeLessThan(150_000)

  await ada.call('threads.close', { post, closed: false })
  await say(bo, post, 'at last')
  expect(await texts(late, post)).toEqual([...real, 'at last'])
  await Promise.all([troll.stop(), late.stop()])
})

test(
  'little is fetched of a thread that was never opened, and all once it is',
  { timeout: 600_000 },
  async () => {
    const talker = await follower('Talker')
    const post = await posted([talker])
    for (let index = 0; index < 5; index++) await say(talker, post, 'long '.repeat(2000))
    await flood(talker, post, FLOOD)
    const late = await follower('Late')
    const unasked = await received(late, () => late.call('sync', {}))
    if (process.env.KITH_FLOOD) console.log({ unasked })
    await late.call('sync', {})
    expect(stored(late, post)).toBeLessThan(128)
    expect(await late.call('posts.get', { post })).toMatchObject({ moreComments: true })
    expect(await texts(late, post)).toHaveLength(FLOOD + 5)
    expect(await late.call('posts.get', { post })).not.toHaveProperty('moreComments')
    await ada.call('posts.delete', { post })
    await Promise.all([talker.stop(), late.stop()])
  },
)

test('closing a very long thread keeps every comment', { timeout: 600_000 }, async () => {
  const post = await posted([bo], 'friends')
  await flood(bo, post, 3600)
  const last = await say(ada, post, 'the last word')
  await ada.call('threads.close', { post })
  expect(await texts(ada, post)).toHaveLength(3601)
  expect((await texts(bo, post)).at(-1)).toBe('the last word')
  await ada.call('threads.hide', { post, comment: last.id })
  expect(await texts(bo, post)).toHaveLength(3600)
  await ada.call('posts.delete', { post })
})

test('a flood that comes after a close is ended without the author doing anything', async () => {
  const troll = await follower('Troll')
  const post = await posted([bo, troll])
  await say(bo, post, 'kind')
  // As 0.1.0 stored it.
  await thread(ada, post)
  ada.node.account.store.run('UPDATE comments SET signed = NULL')
  await ada.call('threads.close', { post })
  await bo.call('threads.react', { post, emoji: '👍' })
  await flood(troll, post, 300)
  await ada.call('sync', {})
  const late = await follower('Late')
  await late.call('sync', {})
  expect([stored(ada, post), stored(late, post)]).toEqual([1, 1])
  expect(await late.call('posts.get', { post })).toMatchObject({ comments: 1, reactions: [{ emoji: '👍' }] })
  await Promise.all([troll.stop(), late.stop()])
})

test('an author can keep the comments on a public post to friends, and open them again', async () => {
  const stranger = await follower('Stranger')
  const post = await posted([bo, stranger])
  await say(bo, post, 'friendly')
  await say(stranger, post, 'strange')
  await ada.call('threads.allowStrangers', { post, allowed: false })
  await expect(say(stranger, post, 'more')).rejects.toMatchObject({ code: 'thread-closed' })
  await flood(stranger, post, 3)
  await say(bo, post, 'between us')
  expect(await thread(stranger, post)).toMatchObject({
    closed: true,
    friendsOnly: true,
    comments: [],
  })
  expect(await thread(bo, post)).toMatchObject({ closed: false, friendsOnly: true })
  const second = await world.device(ada, options)
  for (const member of [ada, second]) expect(await texts(member, post)).toEqual(['friendly', 'between us'])

  const friend = await world.person('New friend', options)
  await world.befriend(ada, friend)
  await friend.call('sync', {})
  await say(friend, post, 'me too')

  await second.call('sync', {})
  await second.call('threads.allowStrangers', { post, allowed: true })
  await say(stranger, post, 'again')
  await ada.call('sync', {})
  expect(await texts(ada, post)).toEqual(['friendly', 'between us', 'me too', 'again'])
  await Promise.all([stranger, second, friend].map((member) => member.stop()))
})

test('a comment that missed the close is shown to its writer as such', async () => {
  const post = await posted([bo], 'friends')
  world.partition(
    [bo],
    world.members.filter((member) => member !== bo),
  )
  await say(bo, post, 'too late')
  await ada.call('threads.close', { post })
  await world.heal()
  await bo.call('sync', {})
  expect(await thread(bo, post)).toMatchObject({ comments: [], missed: [{ text: 'too late' }] })
})

test('a comment written while its thread moved follows the thread', async () => {
  const post = await posted([bo])
  world.partition(
    [bo],
    world.members.filter((member) => member !== bo),
  )
  await say(bo, post, 'from the train')
  await ada.call('threads.allowStrangers', { post, allowed: false })
  await world.heal()
  await bo.call('sync', {})
  expect(await texts(ada, post)).toEqual(['from the train'])
})

test('a long comment is counted before its thread is opened', async () => {
  const post = await posted([bo])
  await say(ada, post, 'long '.repeat(2000))
  await bo.call('sync', {})
  expect(await bo.call('posts.get', { post })).toMatchObject({ comments: 1 })
})

test('blocking whoever floods a private thread moves it out of their reach, and keeps it open', async () => {
  const troll = await world.person('Flooder', options)
  await world.befriend(ada, troll)
  const post = await posted([bo, troll], 'friends')
  await say(bo, post, 'kind')
  await flood(troll, post, 300)
  for (const member of [ada, bo]) await thread(member, post)
  await block(troll)
  await flood(troll, post, 10, 300)
  await say(bo, post, 'still here')
  for (const member of [ada, bo]) {
    expect(await texts(member, post)).toEqual(['kind', 'still here'])
    expect(stored(member, post)).toBe(2)
  }
  expect(await thread(troll, post)).toMatchObject({ closed: true })
  await troll.stop()
})

test("only a post's author can rule on its thread, and cannot invent a comment", async () => {
  const post = await posted([bo])
  await say(bo, post, 'genuine')
  async function rule(member, notes) {
    const { author, posts, publisher } = member.node.account
    const sealed = sealRuling(posts.find(post).seed, {
      notes,
      parts: [Uint8Array.of(1)],
      unsigned: [],
      hidden: [],
    })
    await author.create(
      RULING_KIND,
      { atom: 'friends' },
      SEALED_RULING.encode({ post, turn: 2 ** 50, sealed }),
    )
    await publisher.publish()
  }
  await rule(bo, [])
  await ada.call('sync', {})
  expect(await thread(ada, post)).toMatchObject({ closed: false, comments: [{ text: 'genuine' }] })
  const [signed] = ada.node.account.store.column('SELECT signed FROM comments WHERE post = ?', post)
  await rule(ada, [
    signed,
    Buffer.from(Buffer.from(signed).toString('latin1').replace('genuine', 'altered'), 'latin1'),
  ])
  expect(await thread(bo, post)).toMatchObject({ closed: true, comments: [{ text: 'genuine' }] })
})

test("what a blocked member writes under the blocker's post in a group is hidden from the group", async () => {
  await findSgxHelper()
  const cy = await world.person('Cy', options)
  await world.befriend(bo, cy)
  const { id: group } = await bo.call('groups.create', { name: 'Club' })
  await bo.call('groups.add', { group, who: [ada.id, cy.id] })
  for (const member of [ada, cy]) await member.call('groups.list', { pull: true })
  const { id: post } = await ada.call('groups.post', { group, text: 'a post' })
  await block(cy)
  for (const member of [bo, cy]) await member.call('sync', {})
  await say(cy, post, 'rude')
  await say(bo, post, 'kind')
  await ada.call('sync', {})
  expect(await texts(bo, post)).toEqual(['kind'])
})
