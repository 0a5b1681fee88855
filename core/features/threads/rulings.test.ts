import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest'
import { z } from 'zod'
import { isDeleted } from '../../audience/subjects.ts'
import { format } from '../../base/codec.ts'
import { derive, seal } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { signNote } from '../../identity/note.ts'
import { World } from '../../sim/world.ts'
import { POST } from '../posts/post.ts'
import { REMARK, threadChannel } from './remark.ts'
import { RULING_KIND, SEALED_RULING, sealRuling } from './ruling.ts'

const world = new World()
const options = { mode: 'command', length: 2, onDisk: false } as const
const PARCEL = format('parcel', 1, z.any())
const FLOOD = LIMITS.thread.hiddenUnasked + 1

beforeAll(() => world.holder({ onDisk: false }))
afterEach(async () => {
  vi.restoreAllMocks()
  await Promise.all(world.members.slice(1).map((member) => member.stop()))
  expect(world.log.splice(0)).toEqual([])
})
afterAll(() => world.stop())

/** Ada, and then her friends. */
async function friends(...names) {
  const [ada, ...others] = await Promise.all(['Ada', ...names].map((name) => world.person(name, options)))
  for (const other of others) await world.befriend(ada, other)
  return [ada, ...others]
}
async function posted(author, readers, to, more = {}) {
  const { id } = await author.call('posts.create', { text: 'a post', to, ...more })
  for (const reader of readers) await reader.call('feed.list', { pull: true })
  return id
}
function flood(member, post) {
  const { identity, posts, channels, publisher } = member.node.account
  const channel = threadChannel(posts.find(post))
  return publisher.change(() => {
    for (let turn = 0; turn < FLOOD; turn++) {
      const remark = { type: 'comment', turn, time: 1, name: member.name, text: 'flood' }
      const { id, bytes } = signNote(identity, channel, REMARK, remark)
      channels.append(channel, id, bytes)
    }
  })
}
const thread = (member, post) => member.call('threads.get', { post, pull: true })
const texts = async (member, post) => (await thread(member, post)).comments.map(({ text }) => text)
const say = (member, post, text) => member.call('threads.comment', { post, text })
const friendsOnly = (member, post) => member.call('threads.allowStrangers', { post, allowed: false })
const unreachable = (call) => expect(call).rejects.toMatchObject({ code: 'unreachable' })
const cutOff = (member) =>
  world.partition(
    [member],
    world.members.filter((other) => other !== member),
  )
async function endFlood(author, troll, post) {
  await flood(troll, post)
  await thread(author, post)
  await author.call('people.update', { who: troll.id, blocked: true })
}

test('a second device never takes a thread that has moved for one that was closed', async () => {
  const [ada, bo, troll] = await friends('Bo', 'Troll')
  const post = await posted(ada, [bo, troll], 'friends')
  const { id: comment } = await say(bo, post, 'before')
  const second = await world.device(ada, options)
  await second.call('sync', {})
  await endFlood(ada, troll, post)
  await say(bo, post, 'after')

  // Stale holders of the wall let the device see the old channel's last note before the ruling.
  const stale = vi.spyOn(second.node.account.publisher, 'pullOwn').mockResolvedValue(true)
  await thread(second, post)
  await unreachable(second.call('threads.hide', { post, comment }))
  stale.mockRestore()

  expect(await texts(second, post)).toEqual(['before', 'after'])
  await second.call('sync', {})
  expect(await thread(bo, post)).toMatchObject({
    closed: false,
    comments: [{ text: 'before' }, { text: 'after' }],
  })
})

test('a comment hidden on a second device is hidden in the thread that the first has moved', async () => {
  const [ada, bo] = await friends('Bo')
  const post = await posted(ada, [bo], 'public')
  const { id: comment } = await say(bo, post, 'rude')
  const second = await world.device(ada, options)
  await second.call('sync', {})
  await friendsOnly(ada, post)
  await second.call('threads.hide', { post, comment })
  expect(await thread(bo, post)).toMatchObject({ closed: false, comments: [] })
})

test('a thread does not move while its author is offline, and keeps every word when it does', async () => {
  const [ada, bo, cy] = await friends('Bo', 'Cy')
  const post = await posted(ada, [bo, cy], 'public')
  await say(bo, post, 'seen')
  await thread(ada, post)
  // As 0.1.0 stored it.
  ada.node.account.store.run('UPDATE comments SET signed = NULL')
  await say(bo, post, 'unseen')
  cutOff(ada)
  await unreachable(friendsOnly(ada, post))
  await world.heal()
  await friendsOnly(ada, post)
  expect(await texts(cy, post)).toEqual(['seen', 'unseen'])
})

test('a thread does not move before its author has read to its end', async () => {
  const [ada, bo] = await friends('Bo')
  const post = await posted(ada, [bo], 'public')
  await flood(bo, post)
  const { boxesPerPull } = LIMITS
  Object.assign(LIMITS, { boxesPerPull: 5 })
  try {
    await unreachable(friendsOnly(ada, post))
    await friendsOnly(ada, post)
  } finally {
    Object.assign(LIMITS, { boxesPerPull })
  }
  expect(await texts(ada, post)).toHaveLength(FLOOD)
})

test('an author whose node is the only holder can still move a thread', async () => {
  const alone = new World()
  try {
    const ada = await alone.person('Ada', { length: 2, onDisk: false })
    const bo = await alone.person('Bo', options)
    await alone.befriend(ada, bo)
    const post = await posted(ada, [bo], 'public')
    await say(bo, post, 'kind')
    await friendsOnly(ada, post)
    expect(await thread(bo, post)).toMatchObject({ friendsOnly: true, comments: [{ text: 'kind' }] })
  } finally {
    await alone.stop()
  }
})

test('a reaction that was given or taken back while its thread moved follows the thread', async () => {
  const [ada, bo] = await friends('Bo')
  const post = await posted(ada, [bo], 'public')
  const { id: comment } = await say(bo, post, 'kind')
  await bo.call('threads.react', { post, comment, emoji: '❤️' })
  cutOff(bo)
  await bo.call('threads.react', { post, emoji: '👍' })
  await bo.call('threads.react', { post, comment, emoji: null })
  await friendsOnly(ada, post)
  await world.heal()
  await bo.call('sync', {})
  for (const member of [ada, bo]) {
    expect(await thread(member, post)).toMatchObject({ comments: [{ reactions: [] }] })
    expect(await member.call('posts.get', { post })).toMatchObject({ reactions: [{ emoji: '👍' }] })
  }
})

test("a friend's ruling that points at a file of ours cannot make us drop it", async () => {
  const [ada, bo] = await friends('Bo')
  const mine = await posted(ada, [bo], 'friends', { attachments: [{ name: 'a', data: Buffer.alloc(5000) }] })
  const post = await posted(bo, [ada], 'friends')
  const { author, posts, publisher } = bo.node.account
  const part = PARCEL.encode(POST.decode(posts.find(mine).content).attachments[0].blob)
  for (const [turn, parts] of [[part], []].entries()) {
    const sealed = sealRuling(posts.find(post).seed, { notes: [], parts, unsigned: [], hidden: [] })
    await author.create(RULING_KIND, { atom: 'friends' }, SEALED_RULING.encode({ post, turn, sealed }))
    await publisher.publish()
    await ada.call('feed.list', { pull: true })
  }
  expect(ada.node.account.records.ownBlocks('file')).toHaveLength(1)
})

test('a deleted thread takes its own long comments with it, and nothing else that it pointed at', async () => {
  const [ada, bo] = await friends('Bo')
  const mine = await posted(ada, [bo], 'friends', { attachments: [{ name: 'a', data: Buffer.alloc(5000) }] })
  const { blobs, records } = ada.node.account
  const put = vi.spyOn(blobs, 'put')
  await say(ada, mine, 'long '.repeat(2000))
  const { posts, store, publisher } = bo.node.account
  const refs = [put.mock.results[0].value, POST.decode(posts.find(mine).content).attachments[0].blob]
  const kept = () => [records.ownBlocks('file'), records.ownBlocks('channel')]
  const before = kept()

  const post = await posted(bo, [ada], 'friends')
  await say(bo, post, 'wide '.repeat(2000))
  const channel = threadChannel(posts.find(post))
  await publisher.change(() => {
    for (const [id, ref] of refs.entries()) {
      const entry = seal(derive(channel, 'channel-key'), PARCEL.encode(ref), LIMITS.boxEntrySizes[0])
      store.run('INSERT INTO channel_outbox VALUES (?, ?, ?, 1)', `entry ${id}`, channel, entry)
    }
  })
  await thread(ada, post)
  expect(kept().flat()).toHaveLength(3)
  await bo.call('posts.delete', { post })
  await ada.call('feed.list', { pull: true })
  expect(kept()).toEqual(before)
})

test('a thread moves for those who have the key to its post, whoever is in its audience today', async () => {
  const [ada, bo, troll, cy, di] = await friends('Bo', 'Troll', 'Cy', 'Di')
  await ada.call('circles.add', { circle: 'trip', who: [bo.id, troll.id] })
  const post = await posted(ada, [bo, troll], 'trip')
  await ada.call('circles.remove', { circle: 'trip', who: [bo.id] })
  await ada.call('circles.add', { circle: 'trip', who: [cy.id], history: false })
  await endFlood(ada, troll, post)
  await say(bo, post, 'still here')
  await ada.call('circles.add', { circle: 'trip', who: [di.id], history: true })
  for (const member of [troll, cy, di]) await member.call('feed.list', { pull: true })
  expect(await texts(di, post)).toEqual(['still here'])
  const rulings = (member) => member.node.account.store.number('SELECT count(*) FROM rulings')
  expect([troll, cy].map(rulings)).toEqual([0, 0])

  await ada.call('circles.delete', { circle: 'trip' })
  await ada.call('people.update', { who: di.id, blocked: true })
  await ada.node.account.rulings.issue(ada.node.account.posts.find(post), {
    ...ada.node.account.rulings.of(ada.node.account.posts.find(post)),
    turn: 2 ** 50,
    channel: undefined,
    friendsOnly: false,
  })
  await ada.call('sync', {})
  expect([(await thread(bo, post)).closed, (await thread(di, post)).closed]).toEqual([true, false])
})

test('the rulings on a post are deleted with it', async () => {
  const [ada] = await friends()
  const post = await posted(ada, [], 'public')
  await friendsOnly(ada, post)
  await ada.call('posts.delete', { post })
  const subjects = [...ada.node.account.audiences.subjects.published.all().values()]
  expect(subjects.filter(({ kind }) => kind === RULING_KIND).map(isDeleted)).toEqual([true, true])
  expect(ada.node.account.publisher.hasWork).toBe(false)
})
