import { readdirSync } from 'node:fs'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { HOUR } from '../base/limits.ts'
import { World } from '../sim/world.ts'

let world, holder, ada, bo
const options = { mode: 'command', length: 2 }
beforeEach(async () => {
  world = new World()
  holder = await world.holder()
  ;[ada, bo] = [await world.person('Ada', options), await world.person('Bo', options)]
  await world.befriend(ada, bo)
})
afterEach(() => world.stop())

async function restored(member) {
  const device = await world.device(member, { mode: 'command' })
  await device.call('sync', {})
  return device
}
const said = async (member, who) => (await member.call('messages.list', { who })).map(({ text }) => text)

test('a conversation with a former friend comes back, without what they wrote afterwards', async () => {
  await ada.call('messages.send', { who: 'Bo', text: 'hello' })
  await bo.call('messages.list', { who: 'Ada', pull: true })
  await bo.call('messages.send', { who: 'Ada', text: 'goodbye' })
  await ada.call('sync', {})
  await ada.call('friends.remove', { who: 'Bo' })
  await bo.stop()
  await bo.start({ clock: world.clockAhead(-HOUR) })
  await bo.call('messages.send', { who: 'Ada', text: 'too late' })
  const device = await restored(ada)
  expect(await said(device, bo.id)).toEqual(['hello', 'goodbye'])
  await world.befriend(device, bo)
  await device.call('sync', {})
  expect(await said(device, bo.id)).toEqual(['hello', 'goodbye', 'too late'])
})

test('what came while the disk was lost is unread after a restore, and what had been read is not', async () => {
  const write = async (text) => {
    await bo.call('messages.send', { who: 'Ada', text })
    await bo.call('posts.create', { text: `@Ada ${text}` })
  }
  await write('seen')
  await ada.call('sync', {})
  await ada.call('messages.markRead', { who: 'Bo' })
  await ada.call('feed.markRead', {})
  await ada.call('notices.markRead', {})
  await ada.call('sync', {})
  await ada.stop()
  await write('unseen')
  expect(await (await restored(ada)).call('unread', {})).toMatchObject({ messages: 1, feed: 1, notices: 1 })
})

test('what is read on one device is read on the other', async () => {
  const other = await restored(ada)
  await bo.call('messages.send', { who: 'Ada', text: 'hello' })
  await bo.call('posts.create', { text: '@Ada hello' })
  for (const device of [ada, other]) await device.call('sync', {})
  expect(await other.call('unread', {})).toMatchObject({ messages: 1, feed: 1, notices: 1 })
  await ada.call('messages.markRead', { who: 'Bo' })
  await ada.call('feed.markRead', {})
  await ada.call('notices.markRead', {})
  for (const device of [ada, other]) await device.call('sync', {})
  expect(await other.call('unread', {})).toMatchObject({ messages: 0, feed: 0, notices: 0 })
})

test('a restored device keeps long messages and comments alive', async () => {
  const long = 'long '.repeat(1500).trim()
  const { id: post } = await ada.call('posts.create', { text: 'a post' })
  await ada.call('messages.send', { who: 'Bo', text: long })
  await ada.call('threads.comment', { post, text: long })
  await Promise.all([ada.stop(), bo.stop()])
  const device = await restored(ada)
  await holder.stop()
  const next = await world.holder()
  await device.call('network.connect', { peer: next.node.status().addresses[0] })
  await device.node.account.records.republish({ friends: true })
  await device.stop()
  const again = await restored(ada)
  expect(await said(again, bo.id)).toEqual([long])
  expect((await again.call('threads.get', { post })).comments).toMatchObject([{ text: long }])
})

test('the phrase gets past a forgotten passphrase, and the locked profile is kept', async () => {
  await ada.call('local.set', { key: 'draft', value: 'only in the locked profile' })
  await ada.call('posts.create', { text: 'mine' })
  await ada.call('identity.setPassphrase', { passphrase: 'forgotten' })
  await ada.stop()
  await ada.start()
  const stranger = await world.person('Stranger', { ...options, peers: [] })
  await expect(ada.call('identity.restore', { phrase: stranger.phrase })).rejects.toThrow()
  const keychain = { available: async () => true, set: () => Promise.reject(new Error('refused')) }
  await ada.stop()
  await ada.start({ keychain })
  await expect(ada.call('identity.restore', { phrase: ada.phrase, keychain: true })).rejects.toThrow()
  expect(ada.node.status().state).toBe('locked')
  expect(readdirSync(ada.home)).toContain('profile.json')

  const { setAside } = await ada.call('identity.restore', { phrase: ada.phrase })
  expect(await ada.call('feed.list', { pull: true })).toMatchObject([{ text: 'mine' }])
  expect(readdirSync(setAside)).toContain('profile.db')
  const old = await world.holder({ home: setAside, mode: 'command' })
  await old.call('identity.unlock', { passphrase: 'forgotten' })
  expect(await old.call('local.get', { key: 'draft' })).toBe('only in the locked profile')
})

test('an open profile is never replaced by a restore', async () => {
  await expect(ada.call('identity.restore', { phrase: bo.phrase })).rejects.toMatchObject({
    code: 'identity-exists',
  })
})

test('a good kit restores although the invite beside it leads nowhere', async () => {
  const gone = await world.person('Gone', { length: 2, peers: [] })
  const { invite } = await gone.call('invite.create', {})
  await gone.stop()
  const phrase = await ada.call('identity.kit', {})
  const device = await world.holder({ mode: 'command', peers: [] })
  expect(await device.call('identity.restore', { phrase, peer: invite })).toMatchObject({ id: ada.id })
})

test('a kit that names no peer says so', async () => {
  const alone = await world.person('Alone', { ...options, peers: [] })
  expect(await alone.call('identity.kit', {})).toMatch(/names no other computer/)
  expect(await ada.call('identity.kit', {})).not.toMatch(/names no other computer/)
})
