import Database from 'better-sqlite3-multiple-ciphers'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { World } from '../sim/world.ts'

const PAGE = 4096
let world, ada, bo
beforeEach(async () => {
  world = new World()
  await world.holder()
  ada = await world.person('Ada', { length: 2 })
  bo = await world.person('Bo', { length: 2, mode: 'command' })
  await world.befriend(ada, bo)
  await ada.call('posts.create', { text: 'before' })
})
afterEach(() => world.stop())

const texts = async (member) => (await member.call('feed.list', { pull: true })).map(({ text }) => text)

function spoil(member, name, from, to) {
  const path = join(member.home, name)
  const bytes = readFileSync(path)
  writeFileSync(path, bytes.fill(0x55, from * PAGE, to && to * PAGE))
}

test.each([
  ['its first page', 0, 1],
  ['all but its first page', 1, undefined],
  ['the records that it holds', 3, 5],
])('damage to network.db in %s costs nothing of the account', async (_, from, to) => {
  await ada.stop()
  spoil(ada, 'network.db', from, to)
  await ada.start()
  expect(await ada.call('identity.phrase', {})).toBe(ada.phrase)
  expect((await ada.call('posts.create', { text: 'after' })).replicas).toBe(1)
  expect(ada.node.status().held.records).toBeGreaterThan(0)
  expect(await texts(bo)).toEqual(['after', 'before'])
})

test.each(['peers', 'released', 'held_terms', 'held_range', 'tally_served'])(
  'a bad page in %s stops no start, and costs a holder none of its records',
  async (name) => {
    const [holder] = world.members
    const { held, addresses } = holder.node.status()
    await Promise.all([ada.stop(), holder.stop()])
    const database = new Database(join(holder.home, 'network.db'))
    const page = database.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').pluck().get(name)
    database.close()
    spoil(holder, 'network.db', page - 1, page)
    await holder.start({ mode: 'serve' })
    const returning = await world.device(ada, { mode: 'command' })
    expect(await texts(returning)).toEqual(['before'])
    expect(holder.node.status()).toMatchObject({ addresses })
    expect(holder.node.status().held.records).toBeGreaterThanOrEqual(held.records)
  },
)

test('an account finds its peers again when the address book is lost', async () => {
  await ada.call('sync', {})
  await ada.stop()
  spoil(ada, 'network.db', 0, 1)
  await ada.start({ peers: [] })
  expect((await ada.call('posts.create', { text: 'after' })).replicas).toBe(1)
  expect((await ada.call('network.examine', {})).findings.map(({ code }) => code)).toContain('rebuilt')
})

test('damage deep in profile.db is named, and a restore in the same home mends it', async () => {
  const [page] = ada.node.account.store.column("SELECT rootpage FROM sqlite_schema WHERE name = 'posts'")
  await ada.stop()
  spoil(ada, 'profile.db', page - 1, page)
  await ada.start({ offline: true }).catch(() => undefined)
  await expect(ada.call('feed.list', {})).rejects.toMatchObject({
    code: 'profile-damaged',
    message: expect.stringContaining('profile.db'),
  })
  await ada.stop()
  await ada.start({ restoring: true })
  await ada.call('identity.restore', { phrase: ada.phrase })
  expect(await texts(ada)).toEqual(['before'])
})

test('however full the disk is, a post that fails is never published and one that is saved does not fail', async () => {
  const { store } = ada.node.account
  const outcomes = new Map()
  for (let spare = 0; spare < 40; spare++) {
    store.scrub()
    store.get(`PRAGMA max_page_count = ${store.number('PRAGMA page_count') + spare}`)
    const attachments = [{ name: 'a.bin', data: Buffer.alloc(10_000) }]
    const outcome = await ada.call('posts.create', { text: `${spare}`, attachments }).then(
      () => 'saved',
      ({ code }) => code,
    )
    outcomes.set(`${spare}`, outcome)
    store.get('PRAGMA max_page_count = 1000000')
    await ada.call('sync', {})
  }
  expect(new Set(outcomes.values())).toEqual(new Set(['saved', 'disk-full']))
  const saved = [...outcomes].flatMap(([text, outcome]) => (outcome === 'saved' ? text : []))
  expect((await texts(bo)).reverse()).toEqual(['before', ...saved])
  // The file of a post that failed takes no room either.
  expect((await ada.call('storage.get', {})).files.count).toBe(saved.length)
  world.expectLog(/^Ada: publishing: The disk is full/)
})

test('a window that reloads just after Post finds the draft gone, and finds it if the post failed', async () => {
  const draft = 'draft/post'
  await ada.call('local.set', { key: draft, value: 'typed' })
  const failing = ada.call('posts.create', { text: 'typed', to: 'no such circle', draft }).catch(() => null)
  expect(await ada.call('local.get', { key: draft })).toBe('typed')
  const posting = ada.call('posts.create', { text: 'typed', draft })
  expect(await ada.call('local.get', { key: draft })).toBeNull()
  await Promise.all([failing, posting])
})
