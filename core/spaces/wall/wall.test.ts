import { afterAll, beforeAll, expect, test } from 'vitest'
import { fromHex } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { headAddress } from './head.ts'
import { World } from '../../sim/world.ts'

const world = new World()
const person = (name, options = {}) =>
  world.person(name, { mode: 'command', length: 2, onDisk: false, ...options })
let holder

beforeAll(async () => (holder = await world.holder({ onDisk: false })))
afterAll(() => world.stop())

test('a stranger sees envelopes of one size, whatever they carry and whoever they are for', async () => {
  const [ada, bo] = [await person('Ada', { length: 10 }), await person('Bo')]
  await world.befriend(ada, bo)
  const { id } = await ada.call('posts.create', { text: 'short', to: 'me' })
  await ada.call('posts.create', {
    text: 'long '.repeat(9000),
    attachments: [{ name: 'a.bin', data: randomBytes(70_000) }],
  })
  await ada.call('posts.edit', { post: id, text: 'changed' })
  await ada.call('posts.delete', { post: id })
  await ada.call('profile.setField', { label: 'Town', value: 'Lund', to: 'public' })
  await ada.node.account.author.cover()
  await ada.call('sync', {})
  const { envelopes } = await holder.call('wall.inspect', { who: ada.id })
  expect(envelopes.map(({ bytes }) => bytes)).toEqual(Array(6).fill(2715))
  expect(Buffer.concat(envelopes.map(({ hex }) => fromHex(hex))).includes('Lund')).toBe(false)
})

test('a long wall keeps a small head, and a newcomer reads all of it', async () => {
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await ada.call('posts.create', { text: 'first' })
  // Enough pages that the head has to move its links into a page of their own.
  const { author, ownHead } = ada.node.account
  for (let count = 0; count < 660; count++) ownHead.append(`filler ${count}`, randomBytes(20))
  await author.cover()
  await ada.call('posts.create', { text: 'last' })
  await world.befriend(ada, bo)
  expect((await bo.call('feed.list', { from: 'Ada', pull: true })).map(({ text }) => text)).toEqual([
    'last',
    'first',
  ])
  expect(holder.node.network.held.entry(headAddress(ada.id)).size).toBeLessThan(8000)
})

test('a change of audience rewrites a power of two of key files, and a new friend only their own', async () => {
  const ada = await person('Ada', { length: 3 })
  const friends = await Promise.all(['B', 'C', 'D', 'E', 'F', 'G'].map((name) => person(name)))
  const rewritten = async (change) => {
    const tags = () =>
      friends.map((friend) => {
        const { friendships, keyring } = friend.node.account
        return (
          friendships.table.get(ada.id)?.keyFile &&
          holder.node.network.held.entry(keyring.address(ada.id)).tag
        )
      })
    const before = tags()
    await change()
    return tags().filter((tag, index) => tag !== before[index]).length
  }
  await ada.call('posts.create', { text: 'history' })
  for (const friend of friends) expect(await rewritten(() => world.befriend(ada, friend))).toBe(1)
  expect(await rewritten(() => ada.call('circles.add', { circle: 'x', who: ['B', 'C', 'D'] }))).toBe(4)
  expect(await rewritten(() => ada.call('posts.create', { text: 'hi', to: 'x or @G' }))).toBe(0)
})

test('a friend with more keys than a key file holds still gets them all', async () => {
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await world.befriend(ada, bo)
  const circles = Array.from({ length: 15 }, (_, index) => `circle${index}`)
  for (const circle of circles) await ada.call('circles.add', { circle, who: ['Bo'] })
  for (const to of circles) await ada.call('posts.create', { text: to, to })
  expect((await bo.call('feed.list', { pull: true })).map(({ text }) => text)).toEqual(circles.toReversed())
})

test('a post made with no peer waits on disk, through a restart, and goes out by itself', async () => {
  const [ada, bo] = [await person('Ada', { onDisk: true }), await person('Bo')]
  await world.befriend(ada, bo)
  world.partition([ada], [holder])
  expect(await ada.call('posts.create', { text: 'offline' })).toMatchObject({ replicas: 0 })
  expect(await ada.call('feed.list', {})).toMatchObject([{ own: { state: 'waiting' } }])
  await ada.stop()
  await ada.start({ mode: 'serve' })
  world.link.heal()
  await world.eventually(async () =>
    expect(await ada.call('feed.list', {})).toMatchObject([{ own: { state: 'stored' } }]),
  )
  await ada.stop()
  expect(await bo.call('feed.list', { pull: true })).toMatchObject([{ text: 'offline' }])
})
