import { afterEach, beforeAll, expect, test } from 'vitest'
import Vips from 'wasm-vips'
import { utf8 } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { slotOf } from '../../network/record.ts'
import { World } from '../../sim/world.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { encodePage, headAddress } from '../../spaces/wall/head.ts'

let world
beforeAll(() => findSgxHelper())
afterEach(() => world.stop())

const COMMAND = { mode: 'command', length: 2 }
const sync = async (...members) => {
  for (const member of members) await member.call('sync', {})
}
const texts = (items) => items.map(({ text }) => text)
const wallOf = async (reader, who) => await reader.call('feed.list', { from: who.id, pull: true })
const talk = async (reader, who) =>
  (await reader.call('messages.list', { who: who.id, pull: true })).map(({ text, author }) => [
    author.id,
    text,
  ])

async function family(options = COMMAND) {
  world = new World()
  for (let holders = 0; holders < 2; holders++) await world.holder()
  const people = []
  for (const name of ['Ada', 'Bo', 'Cy']) people.push(await world.person(name, options))
  for (const friend of people.slice(1)) await world.befriend(people[0], friend)
  return people
}

async function rescue(member, input = {}) {
  const rescued = await member.call('identity.rescue', input)
  await member.stop()
  await member.start()
  Object.assign(member, { id: rescued.id, phrase: rescued.phrase })
  await sync(member)
  return rescued
}

async function confirm(friend, { id, words }) {
  expect(await friend.call('requests.list', { pull: true })).toContainEqual(
    expect.objectContaining({ id, words }),
  )
  await friend.call('requests.answer', { who: id, approve: true })
}

/** A copy of the identity, in software that takes no notice of its retirement. */
async function steal(owner) {
  const thief = await world.device(owner, { mode: 'serve' })
  await sync(thief)
  Object.defineProperty(thief.node.account.retirements, 'own', { value: undefined })
  thief.node.account.ownHead.prepare = () => undefined
  return thief
}

test('a thief who keeps running and also moves gets nothing new, and the owner keeps everything', async () => {
  const [ada, bo, cy] = await family()
  const old = { id: ada.id }
  const photo = { name: 'plan.bin', data: randomBytes(300_000), alt: '' }
  await ada.call('circles.add', { circle: 'family', who: ['Bo'] })
  await bo.call('circles.add', { circle: 'sisters', who: ['Ada'] })
  const { id: post } = await ada.call('posts.create', {
    text: 'Our plan',
    to: 'family',
    attachments: [photo],
  })
  await ada.call('posts.create', { text: 'Hello all' })
  await ada.call('circles.add', { circle: 'family', who: ['Cy'], history: false })
  await ada.call('profile.setField', { label: 'Town', value: 'Cork' })
  await ada.call('bookmarks.set', { post, saved: true })
  await bo.call('posts.create', { text: 'Old news', to: 'sisters' })
  await sync(bo)
  await bo.call('threads.comment', { post, text: 'I like it' })
  await ada.call('messages.send', { who: 'Bo', text: 'Tea?' })
  await sync(bo)
  await bo.call('messages.send', { who: 'Ada', text: 'Yes' })
  const { id: chat } = await ada.call('chats.create', { name: 'Us', who: ['Bo', 'Cy'] })
  await ada.call('chats.send', { chat, text: 'Before' })
  await sync(bo, cy, ada)
  await ada.call('messages.send', { who: 'Bo', text: 'At four' })
  const thief = await steal(ada)

  const rescued = await rescue(ada)
  expect(rescued).toMatchObject({ warnings: [], replicas: expect.any(Number) })
  // The thief cannot take the notice back, even with a head that wins over the owner's.
  const { identity, records } = thief.node.account
  const page = encodePage({ envelopes: [], links: [] })
  for (const sequence of [1000, Number.MAX_SAFE_INTEGER]) {
    records.put(slotOf(identity.signer, 'head', sequence, page), 'heads')
    await records.flush()
  }
  await bo.call('feed.list', { pull: true })
  expect(await bo.call('friends.list', {})).toEqual([])

  await thief.call('messages.send', { who: 'Bo', text: 'Send money' })
  await thief.call('threads.comment', { post, text: 'Send money' })
  await thief.call('chats.send', { chat, text: 'Send money' }).catch(() => undefined)
  const copy = await world.device(thief, COMMAND)
  await bo.call('posts.create', { text: 'Secret for friends' })
  await bo.call('chats.send', { chat, text: 'Secret in the chat' })
  await expect(bo.call('messages.send', { who: old.id, text: 'Secret' })).rejects.toThrow()
  const stolen = await rescue(copy)
  const requests = await bo.call('requests.list', { pull: true })
  expect(requests.map(({ replaces }) => replaces)).toEqual([old.id, old.id])
  expect(requests.map(({ words }) => words).sort()).toEqual([rescued.words, stolen.words].sort())
  expect(rescued.words).not.toBe(stolen.words)

  await confirm(bo, rescued)
  expect(await bo.call('requests.list', { pull: true })).toEqual([])
  await copy.call('messages.send', { who: 'Bo', text: 'Send money' })
  await sync(ada, bo, ada)
  await bo.call('posts.create', { text: 'Secret for sisters', to: 'sisters' })
  await bo.call('messages.send', { who: 'Ada', text: 'Secret welcome' })
  await sync(ada, thief, copy, bo)

  for (const { node } of [thief, copy]) {
    const seen = node.account.store.column('SELECT content FROM posts UNION ALL SELECT content FROM messages')
    expect(Buffer.concat(seen.filter(Boolean)).includes('Secret')).toBe(false)
  }
  const heard = bo.node.account.store.column(
    'SELECT content FROM messages UNION ALL SELECT CAST(text AS BLOB) FROM comments',
  )
  expect(Buffer.concat(heard).includes('Send money')).toBe(false)
  expect(await bo.call('friends.list', {})).toMatchObject([
    { id: ada.id, circles: ['sisters'], pending: false },
  ])
  const conversation = [
    [ada.id, 'Tea?'],
    [bo.id, 'Yes'],
    [ada.id, 'At four'],
    [bo.id, 'Secret welcome'],
  ]
  const [adaAgain, boAgain] = [await world.device(ada, COMMAND), await world.device(bo, COMMAND)]
  await sync(adaAgain, boAgain, adaAgain, boAgain)
  for (const [one, other] of [
    [ada, bo],
    [bo, ada],
    [adaAgain, bo],
    [boAgain, ada],
  ])
    expect(await talk(one, other)).toEqual(conversation)

  for (const reader of [ada, bo, adaAgain]) {
    const posts = await wallOf(reader, ada)
    expect(texts(posts)).toEqual(['Hello all', 'Our plan'])
    const [, { id, attachments }] = posts
    expect(texts((await reader.call('threads.get', { post: id, pull: true })).comments)).toEqual([
      'I like it',
    ])
    expect((await reader.call('media.read', { id: attachments[0].id })).data).toEqual(photo.data)
    expect((await reader.call('profile.get', { who: ada.id })).fields).toMatchObject([{ value: 'Cork' }])
  }
  expect(texts(await ada.call('bookmarks.list', {}))).toEqual(['Our plan'])
  expect(texts(await wallOf(ada, bo))).toEqual(['Secret for sisters', 'Secret for friends', 'Old news'])
  await ada.call('chats.send', { chat, text: 'Back' })
  expect(texts((await ada.call('chats.read', { chat })).messages)).toEqual(['Before', 'Back'])
  expect(texts((await bo.call('chats.read', { chat, pull: true })).messages)).toEqual([
    'Before',
    'Secret in the chat',
    'Back',
  ])

  expect(await ada.call('identity.move', {})).toMatchObject({
    words: rescued.words,
    waiting: [{ name: 'Cy' }],
    left: 0,
  })
  await confirm(cy, rescued)
  expect(texts(await wallOf(cy, ada))).toEqual(['Hello all'])
})

test('a group that the person ran passes to them, and an administrator who is no friend is asked to seat them', async () => {
  const [ada, bo] = await family()
  const di = await world.person('Di', COMMAND)
  await world.befriend(bo, di)
  await ada.call('groups.create', { name: 'Mine' })
  await ada.call('groups.add', { group: 'Mine', who: ['Bo'] })
  await di.call('groups.create', { name: 'Choir' })
  await di.call('groups.add', { group: 'Choir', who: ['Bo'] })
  const { invite: link } = await di.call('groups.link', { group: 'Choir' })
  await ada.call('groups.join', { link })
  await di.call('groups.requests', { group: 'Choir', pull: true })
  await di.call('groups.answer', { group: 'Choir', who: 'Ada', approve: true })
  await sync(ada, bo)
  for (const group of ['Mine', 'Choir']) await ada.call('groups.post', { group, text: 'Before' })
  await sync(bo, di)
  const thief = await steal(ada)
  const read = async (member, group) => texts(await member.call('groups.feed', { group, pull: true }))

  const rescued = await rescue(ada)
  await sync(bo)
  await expect(bo.call('groups.post', { group: 'Choir', text: 'Secret' })).rejects.toMatchObject({
    code: 'retired',
  })
  await confirm(di, rescued)
  expect(await di.call('friends.list', {})).toMatchObject([{ name: 'Bo' }])
  await sync(ada, bo)
  for (const group of ['Mine', 'Choir']) {
    await bo.call('groups.post', { group, text: 'Secret' })
    expect(await read(ada, group)).toEqual(['Secret', 'Before'])
    expect(await read(thief, group)).toEqual(['Before'])
    await ada.call('groups.post', { group, text: 'Back' })
    expect(await read(bo, group)).toEqual(['Back', 'Secret', 'Before'])
  }
  expect((await bo.call('groups.get', { group: 'Mine' })).admins).toMatchObject([{ id: ada.id }])
})

test('a friend whom the thief added can be left behind, and archives and directories come along', async () => {
  const [ada, bo, cy] = await family()
  await ada.call('posts.create', { text: 'Marmalade' })
  await ada.call('archives.create', { name: 'Notes', to: 'friends' })
  await ada.call('directories.create', { name: 'Club', file: utf8('name,town\nZoë,Cork'), authority: 'me' })
  const rescued = await rescue(ada, { without: ['Cy'] })
  for (const friend of [bo, cy]) await confirm(friend, rescued)
  await sync(ada, ada)
  expect(await wallOf(cy, ada)).toEqual([])
  expect(
    texts(await bo.call('archives.search', { archive: 'Notes', query: 'marmalade', pull: true })),
  ).toEqual(['Marmalade'])
  expect(await ada.call('directories.query', { directory: 'Club', query: 'name=zoe' })).toHaveLength(1)
  expect(ada.node.status().waiting).toBe(0)
})

test('a friend whom the thief has marked as retired can be invited again', async () => {
  const [ada, bo] = await family()
  const thief = await world.device(ada, COMMAND)
  thief.node.account.retirements.note(bo.id, { deleted: false })
  await thief.node.account.publisher.publish()
  await rescue(ada)
  await world.befriend(ada, bo)
  expect(await ada.call('friends.list', {})).toContainEqual(
    expect.objectContaining({ id: bo.id, pending: false }),
  )
})

test('an identity can be rescued twice, and its conversation and comments go through both', async () => {
  const [ada, bo] = await family()
  const { id: post } = await ada.call('posts.create', { text: 'Plan' })
  await sync(bo)
  await bo.call('threads.comment', { post, text: 'Good' })
  for (const text of ['One', 'Two']) {
    await ada.call('messages.send', { who: 'Bo', text })
    await confirm(bo, await rescue(ada))
    await sync(ada, bo)
  }
  const again = await world.device(ada, COMMAND)
  await sync(again, again, again)
  for (const [one, other] of [
    [bo, ada],
    [again, bo],
  ]) {
    expect(await talk(one, other)).toEqual([
      [ada.id, 'One'],
      [ada.id, 'Two'],
    ])
    const [{ id }] = await wallOf(one, ada)
    expect(texts((await one.call('threads.get', { post: id, pull: true })).comments)).toEqual(['Good'])
  }
})

test('a rescue with nobody in reach goes out later, and other devices then only read', async () => {
  const [ada, bo, cy] = await family()
  await ada.call('posts.create', { text: 'Mine' })
  const other = await world.device(ada, COMMAND)
  expect(await ada.call('devices.list', { pull: true })).toMatchObject([{ isThis: true }, { isThis: false }])
  world.partition(
    [ada],
    world.members.filter((each) => each !== ada),
  )
  const rescued = await rescue(ada)
  expect(rescued.replicas).toBe(0)
  await world.heal()
  await sync(ada, other)
  await confirm(bo, rescued)
  expect(texts(await wallOf(bo, ada))).toEqual(['Mine'])
  expect(other.node.status().retired).toBe('retired')
  await expect(other.call('posts.create', { text: 'More' })).rejects.toMatchObject({ code: 'retired' })
  expect(texts(await other.call('feed.list', {}))).toEqual(['Mine'])
  expect(await cy.call('requests.answer', { who: rescued.id, approve: false })).toMatchObject({
    friends: false,
  })
  expect(await cy.call('requests.list', { pull: true })).toEqual([])
})

test('deleting an account tells friends, frees its files, passes its group on, and cannot be restored', async () => {
  const [ada, bo] = await family()
  const [holder] = world.members
  await ada.call('posts.create', {
    text: 'Mine',
    attachments: [{ name: 'a.bin', data: randomBytes(2_000_000), alt: '' }],
  })
  await ada.call('messages.send', { who: 'Bo', text: 'Bye' })
  await ada.call('groups.create', { name: 'Choir' })
  await ada.call('groups.add', { group: 'Choir', who: ['Bo'] })
  await sync(bo)
  const held = holder.node.status().held.bytes
  world.partition(
    [ada],
    world.members.filter((each) => each !== ada),
  )
  await expect(ada.call('identity.delete', {})).rejects.toMatchObject({ code: 'unreachable' })
  await world.heal()
  await ada.call('identity.delete', {})
  await ada.stop()
  await ada.start()
  expect(ada.node.status().state).toBe('empty')
  expect(holder.node.status().held.bytes).toBeLessThan(held - 1_500_000)

  await sync(bo, bo)
  expect(await bo.call('notices.list', {})).toContainEqual(
    expect.objectContaining({ kind: 'account-deleted' }),
  )
  expect([
    await bo.call('friends.list', {}),
    await wallOf(bo, ada),
    await bo.call('requests.list', {}),
  ]).toEqual([[], [], []])
  expect(await talk(bo, ada)).toEqual([[ada.id, 'Bye']])
  expect(await bo.call('groups.get', { group: 'Choir' })).toMatchObject({
    members: 1,
    admins: [{ id: bo.id }],
  })
  await expect(world.device(ada)).rejects.toMatchObject({ code: 'retired' })
})

test('what a thief does between the last head and the restart does not come along', async () => {
  const [ada, bo] = await family()
  await ada.call('circles.add', { circle: 'family', who: ['Bo'] })
  const thief = await steal(ada)
  const { publisher } = ada.node.account
  const retire = publisher.retire.bind(publisher)
  publisher.retire = async (how) => {
    const replicas = await retire(how)
    await thief.call('circles.add', { circle: 'family', who: ['Cy'] })
    await thief.call('messages.send', { who: 'Bo', text: 'Send money' })
    await sync(ada)
    return replicas
  }
  await confirm(bo, await rescue(ada))
  await sync(ada, bo, bo)
  expect([(await ada.call('friends.list', {})).map(({ circles }) => circles), await talk(bo, ada)]).toEqual([
    [['family'], []],
    [],
  ])
})

test('a last head that says "deleted" hides no rescue, and opens no group to the thief', async () => {
  const [ada, bo, cy] = await family()
  await cy.call('groups.create', { name: 'Choir' })
  await world.befriend(cy, bo)
  await cy.call('groups.add', { group: 'Choir', who: ['Ada', 'Bo'] })
  await sync(ada, bo)
  const thief = await steal(ada)
  await thief.node.account.publisher.retire({ deleted: true })
  await sync(bo)
  const rescued = await rescue(ada)
  expect(await bo.call('requests.list', { pull: true })).toMatchObject([{ words: rescued.words }])
  await expect(bo.call('groups.post', { group: 'Choir', text: 'Secret' })).rejects.toMatchObject({
    code: 'retired',
  })
})

test('a chat to which someone adds the retired identity loses it before the next message', async () => {
  const [ada, bo, cy] = await family()
  await world.befriend(cy, bo)
  const { id: chat } = await cy.call('chats.create', { name: 'Us', who: ['Bo'] })
  const thief = await steal(ada)
  await rescue(ada)
  await sync(bo)
  await cy.call('chats.add', { chat, who: ['Ada'] })
  await bo.call('chats.send', { chat, text: 'Secret' })
  await sync(thief)
  const read = async (member) => texts((await member.call('chats.read', { chat, pull: true })).messages)
  expect([await read(thief), await read(cy)]).toEqual([[], ['Secret']])
})

test('a group post that was written with nobody in reach waits until the retired identity is out', async () => {
  const [ada, bo, cy] = await family()
  await world.befriend(cy, bo)
  await cy.call('groups.create', { name: 'Choir' })
  await cy.call('groups.add', { group: 'Choir', who: ['Ada', 'Bo'] })
  await sync(ada, bo)
  const thief = await steal(ada)
  world.partition(
    [bo],
    world.members.filter((each) => each !== bo),
  )
  await bo.call('groups.post', { group: 'Choir', text: 'Secret' })
  bo.node.account.retirements.note(ada.id, { deleted: false })
  await world.heal()
  await rescue(ada)
  const read = async (member) => texts(await member.call('groups.feed', { group: 'Choir', pull: true }))
  await sync(bo)
  expect(await read(thief)).toEqual([])
  await sync(cy, cy, bo)
  expect([await read(thief), await read(cy)]).toEqual([[], ['Secret']])
})

test('a rescue with nobody in reach keeps unsent posts, and forgets nobody who has retired', async () => {
  const [ada, bo, cy] = await family()
  const old = { id: cy.id }
  await rescue(cy)
  await sync(ada)
  // A device that learnt of it through the vault has no copy of the last head.
  ada.node.account.records.forget([headAddress(old.id)], { own: false })
  world.partition(
    [ada],
    world.members.filter((each) => each !== ada),
  )
  await ada.call('posts.create', { text: 'Unsent' })
  const rescued = await rescue(ada)
  await world.heal()
  await sync(ada)
  await confirm(bo, rescued)
  expect(texts(await wallOf(bo, ada))).toEqual(['Unsent'])
  expect(ada.node.account.retirements.of(old.id)).toBeDefined()
})

test('albums, events, polls, moderation, a picture and a large file come along, although the move is cut off', async () => {
  const [ada, bo] = await family({ mode: 'serve', helps: false, length: 2 })
  const vips = await Vips({ dynamicLibraries: [] })
  const photo = (alt) => ({ name: 'a.jpg', data: vips.Image.gaussnoise(16, 16).jpegsaveBuffer(), alt })
  const large = { name: 'film.bin', data: randomBytes(LIMITS.fileBytes + 1), alt: '' }
  await ada.call('profile.setPicture', { picture: photo('') })
  await ada.call('posts.create', { text: 'Film', to: 'public', attachments: [large] })
  const { id: album } = await ada.call('albums.create', { name: 'Trip', attachments: [photo('one')] })
  await ada.call('albums.add', { album, attachments: [photo('two')] })
  const { id: event } = await ada.call('events.create', { title: 'Hike', at: '2099-05-01T10:00Z' })
  const { id: poll } = await ada.call('openPolls.create', { question: 'Day?', options: ['Sat', 'Sun'] })
  const { id: post } = await ada.call('posts.create', { text: 'Quarrel' })
  await sync(bo)
  await bo.call('events.answer', { event, answer: 'yes' })
  await bo.call('openPolls.vote', { poll, options: ['Sun'] })
  await bo.call('threads.comment', { post, text: 'Kind' })
  const { id: comment } = await bo.call('threads.comment', { post, text: 'Rude' })
  await ada.call('openPolls.close', { poll })
  await ada.call('threads.get', { post, pull: true })
  await ada.call('threads.hide', { post, comment, hidden: true })
  await ada.call('threads.close', { post, closed: true })
  for (const reader of [ada, bo]) await reader.call('bookmarks.set', { post, saved: true })
  const feed = async () => (await bo.call('feed.list', { pull: true })).map(({ text }) => text)
  const before = await feed()

  const rescued = await ada.call('identity.rescue', {})
  await ada.stop()
  ada.id = rescued.id
  const held = Promise.withResolvers()
  const starting = ada.start({ holdUntil: held.promise })
  await world.until(() => ada.running)
  const moved = new Promise((resolve) => ada.node.account.posts.changed.on(resolve))
  held.resolve()
  await moved
  expect((await ada.call('identity.move', {})).left).toBeGreaterThan(0)
  await ada.stop()
  await starting
  await ada.start()
  await world.until(async () => (await ada.call('identity.move', {})).left === 0)
  await confirm(bo, rescued)

  const posts = await wallOf(bo, ada)
  const idOf = (text) => posts.findLast((each) => each.text === text).id
  expect(texts(posts).filter((text) => text !== 'Trip' && text !== '')).toEqual([
    'Quarrel',
    'Day?',
    'Hike',
    'Film',
  ])
  expect(await feed()).toEqual(before)
  for (const reader of [ada, bo]) {
    expect(await reader.call('bookmarks.list', {})).toMatchObject([{ id: idOf('Quarrel') }])
    const get = (method, input) => reader.call(method, { ...input, pull: true })
    const [trip, other] = await reader.call('albums.list', {})
    expect(other).toBeUndefined()
    expect((await get('albums.get', { album: trip.id })).attachments.map(({ alt }) => alt)).toEqual([
      'one',
      'two',
    ])
    expect((await get('events.get', { event: idOf('Hike') })).yes).toContainEqual(
      expect.objectContaining({ id: bo.id }),
    )
    expect(await get('openPolls.get', { poll: idOf('Day?') })).toMatchObject({
      closed: true,
      counts: { Sun: 1 },
    })
    const { closed, comments } = await get('threads.get', { post: idOf('Quarrel') })
    expect([closed, texts(comments.filter(({ hidden }) => !hidden))]).toEqual([true, ['Kind']])
    expect((await get('profile.get', { who: ada.id })).person.avatar).not.toBeNull()
  }
  const [{ id }] = posts.find(({ text }) => text === 'Film').attachments
  expect(Buffer.from((await bo.call('media.read', { id })).data).equals(large.data)).toBe(true)
})
