/** A newer Kith is played by writing what it would. An upgrade is played by giving a node a reader for the new kind. */
import * as cbor from 'cborg'
import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { z } from 'zod'
import { FRIENDS } from '../../audience/rule.ts'
import { concat, utf8 } from '../../base/bytes.ts'
import { format } from '../../base/codec.ts'
import { POST } from '../posts/post.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { signNote, verifyNote } from '../../identity/note.ts'
import { World } from '../../sim/world.ts'
import { threadChannel } from '../threads/remark.ts'

const encode = (value, version = 1) => concat(Uint8Array.of(version), cbor.encode(value))
const decode = (bytes) => cbor.decode(bytes.subarray(1))
const ANYTHING = { encode, decode }

const world = new World()
const options = { mode: 'command', length: 2 }
let ada, bo, group
beforeAll(async () => {
  await findSgxHelper()
  await world.holder()
  ;[ada, bo] = [await world.person('Ada', options), await world.person('Bo', options)]
  await world.befriend(ada, bo)
  group = (await ada.call('groups.create', { name: 'Club' })).id
  await ada.call('groups.add', { group, who: ['Bo'] })
  await bo.call('sync', {})
}, 300_000)
afterAll(() => world.stop())

const needsNewer = (member) => member.node.status().needsNewer
/** Plays an upgrade that can read `kind`. */
const learn = (spaces, kind, receive) => spaces.on(kind, { in: ['wall', 'group', 'conversation'], receive })
async function restart(member) {
  await member.stop()
  await member.start()
}

/** `send` is done by Ada's newer Kith. Bo's keeps it through a restart, and reads it once `upgrade` has been done. */
async function expectParked(send, upgrade) {
  const before = needsNewer(bo)
  await send(ada.node.account)
  await bo.call('sync', {})
  await restart(bo)
  await bo.call('sync', {})
  expect(needsNewer(bo)).toBe(before + 1)
  expect((await bo.call('network.examine', {})).findings.map(({ code }) => code)).toContain('needs-newer')
  await restart(bo)
  const read = []
  await upgrade(bo.node.account, (content) => read.push(Buffer.from(content).toString()))
  await bo.call('sync', {})
  expect(read).toEqual(['new'])
  expect(needsNewer(bo)).toBe(before)
}

test('a new kind on a wall waits for an upgrade', () =>
  expectParked(
    ({ author, publisher, spaces }) => {
      learn(spaces, 'event', () => undefined)
      return author.create('event', FRIENDS, utf8('new')).then(() => publisher.publish())
    },
    ({ spaces }, read) => learn(spaces, 'event', ({ content }) => read(content)),
  ))

test('a new version of a post waits for an upgrade', () =>
  expectParked(
    ({ author, publisher }) =>
      author.create('post', FRIENDS, encode('new', 2)).then(() => publisher.publish()),
    ({ spaces }, read) => learn(spaces, 'post', ({ content }) => read(decode(content))),
  ).finally(() => restart(bo)))

test('a new kind in a group waits for an upgrade, also when its epoch has ended meanwhile', () =>
  expectParked(
    async ({ groupEntries }) => {
      await groupEntries.send(group, 'event', utf8('new'))
      const cy = await world.person('Cy', options)
      await world.befriend(ada, cy)
      await ada.call('groups.add', { group, who: ['Cy'] })
      await ada.call('groups.remove', { group, who: ['Cy'] })
    },
    ({ spaces }, read) => learn(spaces, 'event', ({ content }) => read(content)),
  ))

test('a new enclosure in a conversation waits for an upgrade', () =>
  expectParked(
    ({ spaces, conversations, publisher }) => {
      learn(spaces, 'sticker', () => undefined)
      return publisher.change(() => conversations.enclose(bo.id, 'sticker', utf8('new')))
    },
    ({ spaces }, read) => learn(spaces, 'sticker', ({ content }) => read(content)),
  ))

function expectParkedInChannel(channel) {
  return expectParked(
    ({ identity, channels, publisher }) => {
      const note = signNote(identity, channel, ANYTHING, { type: 'voice', sound: 'new' })
      return publisher.change(() => channels.append(channel, note.id, note.bytes))
    },
    ({ channels }, read) =>
      channels.pull(channel, { receive: (bytes) => read(verifyNote(channel, ANYTHING, bytes).body.sound) }),
  )
}

test('a new type of message waits for an upgrade', () =>
  expectParkedInChannel(ada.node.account.friendships.secret(bo.id, 'message-channel')))

test('a new type of remark waits for an upgrade', async () => {
  const { id } = await ada.call('posts.create', { text: 'a post' })
  await expectParkedInChannel(threadChannel(ada.node.account.posts.find(id)))
})

test("a new type of remark on a group's post is kept", async () => {
  const { id } = await ada.call('groups.post', { group, text: 'a post' })
  const { identity, posts, spaces } = ada.node.account
  const before = needsNewer(bo)
  const post = posts.find(id)
  await spaces.of(post).reply(post, signNote(identity, threadChannel(post), ANYTHING, { type: 'voice' }))
  await bo.call('sync', {})
  await restart(bo)
  await bo.call('sync', {})
  expect(needsNewer(bo)).toBe(before + 1)
})

test('new fields of a post survive an edit, on a wall and in a group', async () => {
  const { author, publisher, spaces, uploads } = ada.node.account
  const { attachment: file } = uploads.get((await uploads.take('a.txt', 1, [utf8('a')], 'standard')).upload)
  const known = decode(
    POST.encode({ time: world.clock.now(), text: 'before', attachments: [file], mentions: [] }),
  )
  const newer = { ...known, place: 'the lake', attachments: [{ ...known.attachments[0], seconds: 20 }] }
  const ids = [
    await author.create('post', FRIENDS, encode(newer)),
    (await spaces.of({ space: group }).publish('post', encode(newer))).id,
  ]
  await publisher.publish()
  for (const post of ids) await ada.call('posts.edit', { post, text: 'after' })
  await bo.call('sync', {})
  for (const id of ids)
    expect(decode(bo.node.account.posts.find(id).content)).toEqual({ ...newer, text: 'after' })
})

test('new fields of a message and a comment are kept as they came', async () => {
  const { id: post } = await ada.call('posts.create', { text: 'a post' })
  const { identity, friendships, posts, channels, publisher } = ada.node.account
  const common = { turn: world.clock.now(), time: world.clock.now(), text: 'hello', mood: 'glad' }
  const notes = [
    [friendships.secret(bo.id, 'message-channel'), { ...common, type: 'message', attachments: [] }],
    [threadChannel(posts.find(post)), { ...common, type: 'comment', name: 'Ada' }],
  ].map(([channel, body]) => ({ channel, ...signNote(identity, channel, ANYTHING, body) }))
  await publisher.change(() => notes.forEach(({ channel, id, bytes }) => channels.append(channel, id, bytes)))
  await bo.call('sync', {})
  for (const [index, table] of ['messages', 'comments'].entries()) {
    const [content] = bo.node.account.store.column(
      `SELECT content FROM ${table} WHERE id = ?`,
      notes[index].id,
    )
    expect(decode(content)).toEqual(notes[index].body)
  }
})

test("new kinds and fields in the vault survive an older device's changes", async () => {
  const newer = await world.device(ada, options)
  const rowOf = (member, kind, key) =>
    decode(
      member.node.account.store.column('SELECT value FROM vault WHERE kind = ? AND key = ?', kind, key)[0],
    )
  const writeNewer = async (kind, key, value) => {
    newer.node.account.store.run('REPLACE INTO vault VALUES (?, ?, NULL, ?)', kind, key, encode(value))
    await newer.node.account.publisher.publish()
  }
  await writeNewer('album', 'holiday', { photos: 40 })
  for (const colour of ['red', 'blue']) {
    const self = rowOf(newer, 'self', '')
    await writeNewer('self', '', { ...self, colour, suite: { ...self.suite, strength: 2 } })
    await ada.call('sync', {})
    await ada.call('profile.rename', { name: `Ada ${colour}` })
    await newer.call('sync', {})
  }
  // A field that the newer device clears stays cleared, and the two then leave the vault alone.
  await writeNewer('self', '', { ...rowOf(newer, 'self', ''), pinned: true })
  await ada.call('sync', {})
  const { pinned, ...cleared } = rowOf(newer, 'self', '')
  await writeNewer('self', '', cleared)
  await ada.call('sync', {})
  expect([pinned, rowOf(ada, 'self', '')]).toEqual([true, cleared])
  await newer.stop()
  const upgraded = await world.device(ada, options)
  expect(rowOf(upgraded, 'self', '')).toMatchObject({
    name: 'Ada blue',
    colour: 'blue',
    suite: { strength: 2 },
  })
  const albums = upgraded.node.account.vault.table('album', z.object({ photos: z.int() }), (a) => a)
  expect(albums.get('holiday')).toEqual({ photos: 40 })
})

test('revising changes what is known and nothing else', async () => {
  const known = z.object({ n: z.int(), note: z.string().optional(), inner: z.object({ m: z.int() }) })
  const FORMAT = format('example', 1, known)
  const extra = fc.dictionary(fc.stringMatching(/^x[a-z]{1,5}$/), fc.oneof(fc.integer(), fc.string()))
  const value = fc.record(
    { n: fc.integer(), note: fc.string(), inner: fc.record({ m: fc.integer() }) },
    { requiredKeys: ['n', 'inner'] },
  )
  await fc.assert(
    fc.property(value, value, extra, extra, (before, after, outer, inner) => {
      const withExtras = (each) => ({ ...each, ...outer, inner: { ...each.inner, ...inner } })
      expect(decode(FORMAT.revise(encode(withExtras(before)), FORMAT.decode(encode(after))))).toEqual(
        withExtras(after),
      )
    }),
    { seed: 14 },
  )
})
