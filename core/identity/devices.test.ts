import { afterAll, beforeAll, expect, test } from 'vitest'
import { World } from '../sim/world.ts'
import { identityFrom, newPhrase } from './identity.ts'

const light = { mode: 'command', length: 2, onDisk: false } as const
const world = new World()
let holders, people

beforeAll(async () => {
  holders = [await world.holder(), await world.holder()]
  people = await Promise.all([0, 1, 2, 3].map((p) => world.person(`Person ${p}`, light)))
})
afterAll(() => world.stop())

const texts = async (member, from) =>
  (await member.call('feed.list', { from, pull: true, limit: 500 })).map(({ text }) => text).sort()

test('a recovery kit alone brings back friends, circles, messages, posts and files', async () => {
  const [ada, bo] = [await world.person('Ada', light), people[0]]
  await world.befriend(ada, bo)
  // Enough changes that the vault no longer fits in its slot.
  for (let count = 0; count < 25; count++)
    await ada.call('circles.add', { circle: `circle ${count}`, who: [bo.id] })
  await ada.call('posts.create', {
    text: 'mine',
    to: 'me',
    attachments: [{ name: 'a.txt', data: Buffer.from('kept') }],
  })
  await bo.call('messages.send', { who: ada.id, text: 'hello' })
  const kit = await ada.call('identity.kit', {})
  await ada.stop()

  const fresh = await world.holder({ mode: 'command', onDisk: false, peers: [] })
  await expect(fresh.call('identity.restore', { phrase: ada.phrase })).rejects.toMatchObject({
    code: 'unreachable',
  })
  await fresh.call('identity.restore', { phrase: `\ufeff${kit.replaceAll('\n', '\r\n')}` })
  expect(await fresh.call('circles.list', {})).toHaveLength(25)
  expect(await fresh.call('messages.list', { who: bo.name, pull: true })).toMatchObject([{ text: 'hello' }])
  const [{ attachments }] = await fresh.call('feed.list', { from: 'Ada' })
  expect(String((await fresh.call('media.read', attachments[0])).data)).toBe('kept')
})

test('a mistyped phrase is caught, even when its checksum passes, and opens nothing', async () => {
  const fresh = await world.holder({ mode: 'command', onDisk: false })
  const words = people[0].phrase.split(' ')
  for (const [phrase, problem] of [
    [words.slice(1).join(' '), 'this has 11'],
    [words.with(4, 'kithh').join(' '), 'Word 5'],
    [Array(12).fill('abandon').join(' '), 'wrong or out of order'],
    [newPhrase(), 'an identity with that phrase'],
  ]) {
    const refusal = { code: 'bad-phrase', message: expect.stringContaining(problem) }
    await expect(fresh.call('identity.restore', { phrase })).rejects.toMatchObject(refusal)
  }
  expect(fresh.node.status().state).toBe('empty')
  expect(identityFrom(words.map((word, index) => `${index + 1}. ${word.toUpperCase()}`).join('\n')).id).toBe(
    people[0].id,
  )
})

test('a post made before the history has arrived forks nothing, and reaches nobody who was removed', async () => {
  const ada = await world.person('Ada', light)
  for (const friend of people.slice(0, 2)) await world.befriend(ada, friend)
  const before = Array.from({ length: 9 }, (_, index) => `before ${index}`)
  for (const text of before) await ada.call('posts.create', { text })
  await ada.call('friends.remove', { who: people[1].id })
  await ada.stop()

  const restored = await world.holder({ mode: 'command', onDisk: false })
  const restoring = restored.call('identity.restore', { phrase: ada.phrase })
  await expect.poll(() => restored.node.status().name, { interval: 1, timeout: 60_000 }).toBe('Ada')
  await Promise.all([restored.call('posts.create', { text: 'early' }), restoring])
  expect(await texts(people[0], ada.id)).toEqual([...before, 'early'])
  expect(await texts(people[1], ada.id)).toEqual(before)
})

test("a device shows the other's posts also when merging moves them straight into a page", async () => {
  const one = await world.person('Owner', light)
  const two = await world.device(one, { mode: 'command', onDisk: false })
  world.partition([one], holders)
  for (let count = 0; count < 8; count++) await one.call('posts.create', { text: `one ${count}` })
  for (let count = 0; count < 7; count++) await two.call('posts.create', { text: `two ${count}` })
  await world.heal()
  await one.call('sync', {})
  expect(await texts(one, one.id)).toHaveLength(15)
})
