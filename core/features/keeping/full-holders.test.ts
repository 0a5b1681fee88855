import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { randomBytes } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { blockOf } from '../../network/record.ts'
import { World } from '../../sim/world.ts'

const MEGABYTE = 2 ** 20
let world
beforeEach(() => void (world = new World()))
afterEach(() => world.stop())

const person = (name, mode = 'manual') => world.person(name, { mode, length: 2 })
const setBudget = (member, megabytes) => member.call('network.setBudget', { bytes: megabytes * MEGABYTE })
const onDisk = ({ home }) => readdirSync(home).reduce((sum, name) => sum + statSync(join(home, name)).size, 0)
const held = (member) => member.node.status().held.bytes
const stateOf = async (member, { id }) => (await member.call('posts.get', { post: id })).own.state
const onlyHere = async (member) => (await member.call('storage.get', {})).onlyHere

async function postFile(member, bytes) {
  const data = randomBytes(bytes)
  const posted = await member.call('posts.create', { text: 'a file', attachments: [{ name: 'a.bin', data }] })
  return { ...posted, data }
}

async function expectWhole(reader, { id, data }) {
  const { attachments } = await reader.call('posts.get', { post: id })
  expect(Buffer.from(data).equals((await reader.call('media.read', attachments[0])).data)).toBe(true)
}

async function family(megabytes, size = 5) {
  const members = []
  for (let count = 0; count < size; count++) members.push(await person(`Relative ${count}`))
  for (const member of members) await setBudget(member, megabytes)
  for (const member of members.slice(1)) await world.befriend(members[0], member)
  for (const member of members) await member.call('sync', {})
  return members
}

test.each([250_000, 50_000])(
  'with every holder full of files of %i bytes, text, messages and a restore still work',
  async (bytes) => {
    const [ada, bo] = await family(4, 4)
    const files = []
    while (files.at(-1)?.replicas !== 0) files.push(await postFile(ada, bytes))
    for (let count = 0; count < 20; count++)
      expect(await ada.call('posts.create', { text: `text ${count}` })).toMatchObject({ replicas: 3 })
    for (let count = 0; count < 5; count++)
      expect(await ada.call('messages.send', { who: bo.id, text: `${count}` })).toMatchObject({ replicas: 3 })
    const refused = files.pop()
    expect(await stateOf(ada, refused)).toBe('waiting')
    expect(await onlyHere(ada)).toMatchObject([{ id: refused.id, kind: 'post' }])
    await ada.stop()

    for (const reader of [bo, await world.device(ada, { mode: 'command' })]) {
      await reader.call('sync', {})
      expect(await reader.call('feed.list', { limit: 1000 })).toHaveLength(files.length + 21)
      expect(await reader.call('messages.list', { who: reader === bo ? ada.id : bo.id })).toHaveLength(5)
      for (const file of files) await expectWhole(reader, file)
    }
  },
)

test("a family's room adds up, and each file outlives its author and any one other node", async () => {
  const [ada, ...others] = await family(8)
  const reader = await person('Reader', 'command')
  await world.befriend(ada, reader)
  await setBudget(reader, 1)
  const files = []
  for (let file; (file = await postFile(ada, 250_000)).replicas >= 2;) files.push(file)
  const share = (await ada.call('storage.get', {})).room.held
  expect(files.length * 250_000).toBeGreaterThan(1.4 * share)
  await ada.stop()
  await reader.call('feed.list', { pull: true })
  for (const lost of others) {
    await lost.stop()
    for (const file of files) await expectWhole(reader, file)
    await lost.start()
    await world.heal()
  }
})

test('a file that was refused is shown as only here, is not sent again in vain, and goes when there is room', async () => {
  const holder = await world.holder()
  await setBudget(holder, 1)
  const [ada, bo] = [await person('Ada', 'command'), await person('Bo', 'command')]
  await world.befriend(ada, bo)
  const post = await postFile(ada, 2_000_000)
  const attachments = [{ name: 'b.bin', data: randomBytes(600_000) }]
  const message = await ada.call('messages.send', { who: 'Bo', text: '', attachments })
  expect([post.replicas, message.replicas]).toEqual([0, 0])
  expect(await ada.call('posts.edit', { post: post.id, text: 'edited' })).toMatchObject({ replicas: 0 })
  await bo.call('sync', {})
  await ada.call('sync', {})
  expect(await ada.call('messages.list', { who: 'Bo' })).toMatchObject([{ state: 'waiting' }])
  expect((await onlyHere(ada)).map(({ kind }) => kind).sort()).toEqual(['message', 'post'])
  expect((await ada.call('network.examine', {})).findings.map(({ code }) => code)).toContain('no-room')

  const sent = ada.node.network.counts.put
  await ada.call('sync', {})
  expect(ada.node.network.counts.put).toBe(sent)

  await setBudget(holder, 16)
  await ada.call('sync', {})
  expect(await onlyHere(ada)).toEqual([])
  expect(await stateOf(ada, post)).toBe('stored')
  await ada.stop()
  await expectWhole(bo, post)
})

test('an always-on node gives its only user its room, and says when that is used up', async () => {
  const holder = await world.holder()
  await setBudget(holder, 16)
  const ada = await person('Ada', 'command')
  while ((await postFile(ada, 250_000)).replicas > 0);
  expect(held(holder)).toBeGreaterThan(0.85 * 12 * MEGABYTE)
  const { findings } = await holder.call('network.examine', {})
  expect(findings.map(({ code }) => code)).toContain('budget-full')
})

test('deleting files gives the disk back, also on a holder that was away', async () => {
  const holders = [await world.holder(), await world.holder(), await world.holder()]
  const ada = await person('Ada', 'command')
  const before = holders.map(onDisk)
  const files = [await postFile(ada, 6_000_000), await postFile(ada, 6_000_000)]
  for (const holder of holders) await world.eventually(() => expect(held(holder)).toBeGreaterThan(12_000_000))
  await holders[2].stop()
  for (const { id } of files) await ada.call('posts.delete', { post: id })
  expect(onDisk(ada)).toBeLessThan(1_400_000)
  await ada.stop()
  await holders[2].start()
  for (const [index, holder] of holders.entries())
    await world.eventually(() => expect(onDisk(holder) - before[index]).toBeLessThan(1_200_000))
})

test('a device that never had a file can release it', async () => {
  const holder = await world.holder()
  const ada = await person('Ada', 'command')
  const other = await world.device(ada, { mode: 'command' })
  const { id } = await postFile(ada, 2_000_000)
  await ada.stop()
  await other.stop()
  await other.start()
  await other.call('posts.delete', { post: id })
  expect(held(holder)).toBeLessThan(200_000)
})

test('a reader, who has every key of a file, cannot release it', async () => {
  const holder = await world.holder()
  const [ada, bo] = [await person('Ada', 'command'), await person('Bo', 'command')]
  await world.befriend(ada, bo)
  const file = await postFile(ada, 600_000)
  await ada.stop()
  await bo.call('feed.list', { pull: true })
  await expectWhole(bo, file)
  const before = held(holder)
  // Bo's node does all that it would for a file of its own.
  bo.node.account.media.release(file.id, { own: true })
  await bo.call('sync', {})
  expect(held(holder)).toBeGreaterThanOrEqual(before)
  await expectWhole(await world.device(ada, { mode: 'command' }), file)
})

test('a lower budget frees the disk as soon as another node has taken over, and no sooner', async () => {
  const holder = await world.holder()
  const ada = await person('Ada', 'command')
  const file = await postFile(ada, 8_000_000)
  await ada.stop()
  await setBudget(holder, 2)
  expect(held(holder)).toBeGreaterThan(8_000_000)
  expect((await holder.call('network.examine', {})).findings.map(({ code }) => code)).toContain('over-budget')
  await world.holder()
  await world.eventually(() => expect(onDisk(holder)).toBeLessThan(2 * MEGABYTE))
  await expectWhole(await world.device(ada, { mode: 'command' }), file)
})

test("a friend's writes push out nothing that a stranger was promised", async () => {
  const [ada, bo] = [await person('Ada'), await person('Bo', 'command')]
  await world.befriend(ada, bo)
  await ada.call('sync', {})
  await setBudget(ada, 4)
  const stranger = await person('Stranger', 'command')
  const file = await postFile(stranger, 700_000)
  await stranger.stop()
  const put = async () => {
    const items = [{ record: blockOf(randomBytes(64 * 1024)).bytes, life: LIMITS.recordLifetimeMs }]
    return (await bo.node.network.ask(ada.node.network.self, 'put', items))[0].result
  }
  for (let count = 0; count < 60; count++) await put()
  expect(await put()).toBe('no-room')
  await expectWhole(await world.device(stranger, { mode: 'command' }), file)
})

test('what a holder has lost is found out, shown, and sent again', async () => {
  const holder = await world.holder()
  const ada = await person('Ada', 'command')
  const file = await postFile(ada, 600_000)
  const { held } = holder.node.network
  held.drop(held.list(0, '').map(({ address }) => address))
  await setBudget(holder, 1)
  await ada.node.account.records.republish()
  expect(await stateOf(ada, file)).toBe('waiting')
  await setBudget(holder, 16)
  await ada.call('sync', {})
  expect(await stateOf(ada, file)).toBe('stored')
  await ada.stop()
  await expectWhole(await world.device(ada, { mode: 'command' }), file)
})

test("a friend's file that only they have stays in a full cache", async () => {
  const holder = await world.holder()
  await setBudget(holder, 1)
  const [ada, bo] = [await person('Ada'), await person('Bo', 'command')]
  await world.befriend(ada, bo)
  await setBudget(bo, 1)
  const [held, rare] = [await postFile(ada, 500_000), await postFile(ada, 250_000)]
  expect([held.replicas, rare.replicas]).toEqual([1, 0])
  await bo.call('feed.list', { pull: true })
  for (const file of [rare, held]) await expectWhole(bo, file)
  await Promise.all([ada.stop(), holder.stop()])
  await expectWhole(bo, rare)
  await expect(expectWhole(bo, held)).rejects.toMatchObject({ code: 'unreachable' })
})

test.each(['open', 'locked'])(
  'a holder never passes the only copy back to an owner who is %s',
  async (state) => {
    const holder = await world.holder()
    const ada = await person('Ada')
    await postFile(ada, 3_000_000)
    if (state === 'locked') await ada.call('identity.setPassphrase', { passphrase: 'secret' })
    await ada.stop()
    await ada.start()
    await setBudget(holder, 1)
    expect(held(holder)).toBeGreaterThan(3_000_000)
  },
)

test("a person's two devices, with nobody else, each count the other's copy", async () => {
  const ada = await person('Ada')
  const other = await world.device(ada)
  const file = await postFile(ada, 600_000)
  await other.call('sync', {})
  expect([await stateOf(ada, file), await stateOf(other, file)]).toEqual(['stored', 'stored'])
})

test('a restored device shows as stored only the files that really are', async () => {
  const holder = await world.holder()
  await setBudget(holder, 2)
  const ada = await person('Ada', 'command')
  const [fits, tooLarge] = [await postFile(ada, 300_000), await postFile(ada, 3_000_000)]
  const other = await world.device(ada, { mode: 'command' })
  await other.call('sync', {})
  expect([await stateOf(other, fits), await stateOf(other, tooLarge)]).toEqual(['stored', 'waiting'])
  expect(await onlyHere(other)).toEqual([])

  // Once the first device has sent the rest, the second keeps every block alive without it.
  await setBudget(holder, 16)
  await ada.call('sync', {})
  await other.call('sync', {})
  await Promise.all([ada.stop(), holder.stop()])
  await expectWhole(other, tooLarge)
})
