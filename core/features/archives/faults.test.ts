/** Helpers that are down, slow or dishonest, and devices that are behind. */
import { afterAll, beforeAll, expect, test } from 'vitest'
import { toHex } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { DAY, MINUTE, SECOND } from '../../base/limits.ts'
import { World, type Member } from '../../sim/world.ts'
import { exponent, sealResult } from '../../roles/archive/rerouting.ts'
import { ownerSecret } from '../../roles/archive/secrets.ts'
import { BATCH, OPEN, PUT, RESULT, SEARCH } from '../../roles/archive/wire.ts'

const world = new World()
let ahead = 0
const clock = world.clockAhead(() => ahead)
const addressOf = (member: Member) => member.node.status().addresses[0]
const search = async (archive: string, query: string) =>
  (await bo.call('archives.search', { archive, query, pull: true })).map(({ text }) => text)
let index: Member, router: Member, ada: Member, bo: Member
const create = (name: string, more = {}) =>
  ada.call('archives.create', { name, index: addressOf(index), router: addressOf(router), ...more })
const seedOf = (id: string) => ada.node.account.ownArchives.get(id).site.seed
const files = [{ name: 'pie', data: Buffer.from('apple pie') }]

beforeAll(async () => {
  ;[index, router] = [await world.holder(), await world.holder()]
  ada = await world.person('Ada', { mode: 'command', length: 2, clock })
  bo = await world.person('Bo', { mode: 'command', length: 2 })
  await world.befriend(ada, bo)
})
afterAll(() => world.stop())

test('while a revocation cannot reach the router, new posts stay out and deleted ones still go', async () => {
  const old = await ada.call('posts.create', { text: 'Old news', to: 'friends' })
  await create('News', { to: 'friends' })
  world.partition([ada], [router])
  await ada.call('archives.revoke', { archive: 'News', who: 'Bo' })
  expect(await search('News', 'news')).toEqual(['Old news'])
  await ada.call('posts.create', { text: 'Later news', to: 'friends' })
  await ada.call('posts.delete', { post: old.id })
  expect(await search('News', 'news')).toEqual([])
  await world.heal()
  await ada.call('archives.grant', { archive: 'News', who: 'Bo' })
  expect(await search('News', 'news')).toEqual(['Later news'])
  await ada.call('archives.delete', { archive: 'News' })
})

test('a device that wakes after a week does not bring back someone whom another has revoked', async () => {
  await create('Tools', { to: 'friends', files })
  const laptop = await world.device(ada, { mode: 'command' })
  await laptop.call('archives.revoke', { archive: 'Tools', who: 'Bo' })
  await laptop.stop()
  ahead = 8 * DAY
  await ada.node.account.jobs.run()
  ahead = 0
  await expect(search('Tools', 'pie')).rejects.toMatchObject({ code: 'no-access' })
  await ada.call('archives.delete', { archive: 'Tools' })
})

test('a move that is cut off before it is announced is announced at the next start', async () => {
  await create('Maps', { to: 'friends', files })
  expect(await search('Maps', 'pie')).toEqual(['apple pie'])
  ada.node.account.author.create = () => Promise.reject(new KithError('stopped', 'The power failed.'))
  await expect(ada.call('archives.move', { archive: 'Maps' })).rejects.toMatchObject({ code: 'stopped' })
  await ada.stop()
  await ada.start()
  expect(await search('Maps', 'pie')).toEqual(['apple pie'])
})

test('an index server refuses a batch in which a few bytes stand for many documents', async () => {
  const secret = ownerSecret(seedOf((await create('Tiny', { to: 'friends', files })).id), 'index')
  const batch = BATCH.encode({
    salt: randomBytes(8),
    shelves: [{ size: 8, documents: 2048, bits: new Uint8Array(2048) }],
    lengths: Array(2048).fill(0),
    sealed: new Uint8Array(),
  })
  await expect(
    ada.node.roles.line.call(addressOf(index), PUT, { secret, id: toHex(randomBytes(16)), batch }),
  ).rejects.toMatchObject({ code: 'malformed' })
})

test("an index server cannot fill a client's disk with slots", async () => {
  const key = exponent(ownerSecret(seedOf((await create('Slots', { to: 'friends', files })).id), 'results'))
  const slots = Array.from({ length: 9 }, () => ({ slot: randomBytes(16), signature: randomBytes(64) }))
  const result = RESULT.encode({ edition: toHex(randomBytes(16)), more: true, documents: [], slots })
  index.node.roles.host.handle(SEARCH, ({ nonce }) => sealResult(key, nonce, result))
  await expect(search('Slots', 'pie')).rejects.toMatchObject({ code: 'malformed' })
})

test('a helper that fails slowly is not waited for at every post, even across restarts', async () => {
  await create('Diary', { to: 'friends' })
  let calls = 0
  index.node.roles.host.handle(OPEN, async () => {
    calls++
    await world.clock.sleep(5 * SECOND)
    throw new KithError('busy', 'It is stuck.')
  })
  await ada.call('posts.create', { text: 'One', to: 'friends' })
  await ada.stop()
  await ada.start()
  await ada.call('posts.create', { text: 'Two', to: 'friends' })
  expect(calls).toBe(1)

  await index.stop()
  await index.start()
  ahead += 6 * MINUTE
  await ada.node.account.jobs.run()
  expect(await search('Diary', 'one OR two')).toEqual(['Two', 'One'])
})
