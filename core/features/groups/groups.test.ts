import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import { writeWithKey } from '../../../e2e/support/groups.ts'
import { signNote } from '../../identity/note.ts'
import { slotOf } from '../../network/record.ts'
import { World } from '../../sim/world.ts'
import { REMARK, threadChannel } from '../threads/remark.ts'
import { boxSecret, HEADER_LABEL, headerAddress, headerWriter } from '../../spaces/group/card.ts'
import { sealHeader, signHeader } from '../../spaces/group/header.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'

const world = new World()
const options = { mode: 'command', length: 2 } as const
let holder, ada, bo, cy, di

beforeAll(async () => {
  await findSgxHelper()
  holder = await world.holder({ onDisk: false })
  ada = await world.person('Ada', options)
  bo = await world.person('Bo', options)
  cy = await world.person('Cy', options)
  di = await world.person('Di', options)
  for (const friend of [bo, cy, di]) await world.befriend(ada, friend)
}, 300_000)
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

async function club(who = ['Bo', 'Cy'], settings = {}) {
  const { id } = await ada.call('groups.create', { name: 'Club', ...settings })
  await ada.call('groups.add', { group: id, who })
  return id
}
const post = async (member, group, text) => (await member.call('groups.post', { group, text })).id
const texts = async (member, group) =>
  (await member.call('groups.feed', { group, pull: true })).map(({ text }) => text).sort()
const view = (member, group) => member.call('groups.get', { group, pull: true })
const comments = async (member, post) =>
  (await member.call('threads.get', { post, pull: true })).comments.map(({ text }) => text)
const fails = (call, code) => expect(call).rejects.toMatchObject({ code })

const writeInto = (member, ...rest) => writeWithKey(member.node.account, ...rest)

test('members who are not friends post, comment, react and attach while the administrator is away', async () => {
  const group = await club()
  await ada.stop()
  const attachments = [{ name: 'plan.txt', data: Buffer.from('dig here') }]
  const { id, replicas } = await bo.call('groups.post', { group, text: 'a quince tree', attachments })
  expect(replicas).toBe(1)
  await cy.call('groups.list', { pull: true })
  const [seen] = await cy.call('feed.search', { query: 'quince' })
  expect(seen).toMatchObject({ id, author: { name: 'Bo', relation: 'stranger' }, group: { name: 'Club' } })
  expect(await cy.call('feed.list', { limit: 1 })).toMatchObject([{ id }])
  expect((await cy.call('media.read', seen.attachments[0])).data).toEqual(attachments[0].data)
  await cy.call('threads.comment', { post: id, text: 'lovely' })
  await cy.call('threads.react', { post: id, emoji: '👍' })
  await bo.call('posts.edit', { post: id, text: 'a medlar tree' })
  await ada.start()
  expect(await ada.call('feed.list', { limit: 1, pull: true })).toMatchObject([
    { text: 'a medlar tree', edited: true, comments: 1, reactions: [{ emoji: '👍', count: 1 }] },
  ])
  expect(await ada.call('feed.list', { from: 'Bo' })).toEqual([])
  await bo.call('posts.delete', { post: id })
  expect(await texts(cy, group)).toEqual([])
})

test('a removed member reads nothing newer and is not heard, in any epoch or thread', async () => {
  const group = await club()
  const old = await post(bo, group, 'before')
  await texts(cy, group)
  const oldKey = cy.node.account.groupEpochs.key(group, 0)
  await writeInto(cy, group, oldKey, 'in time')
  expect(await ada.call('groups.remove', { group, who: ['Cy'] })).toMatchObject({ epoch: 1, members: 2 })
  await post(bo, group, 'after')
  await bo.call('threads.comment', { post: old, text: 'a later thought' })

  await writeInto(cy, group, oldKey, 'into the old epoch')
  await writeInto(cy, group, bo.node.account.groupEpochs.key(group, 1), 'with a borrowed key')
  const { identity, posts, channels, publisher } = cy.node.account
  const channel = threadChannel(posts.find(old))
  const remark = signNote(identity, channel, REMARK, {
    type: 'comment',
    turn: 1,
    time: 1,
    name: 'Cy',
    text: 'hi',
  })
  await publisher.change(() => channels.append(channel, remark.id, remark.bytes))
  await bo.node.account.spaces.of({ space: group }).reply(bo.node.account.posts.find(old), remark)

  expect(await texts(cy, group)).toEqual(['before', 'in time'])
  expect(await comments(cy, old)).toEqual([])
  await fails(post(cy, group, 'let me in'), 'not-member')
  await fails(cy.call('threads.comment', { post: old, text: 'hi' }), 'not-member')
  await ada.call('groups.add', { group, who: ['Di'] })
  for (const member of [ada, bo, di]) {
    expect(await texts(member, group)).toEqual(['after', 'before', 'in time'])
    expect(await comments(member, old)).toEqual(['a later thought'])
  }
})

test('a post written offline waits for the header, so someone removed meanwhile never gets it', async () => {
  const group = await club()
  await texts(bo, group)
  world.partition([bo], [holder])
  expect(await bo.call('groups.post', { group, text: 'on the train' })).toMatchObject({ replicas: 0 })
  expect(await bo.call('groups.feed', { group })).toMatchObject([{ own: { state: 'waiting' } }])
  await ada.call('groups.remove', { group, who: ['Cy'] })
  await world.heal()
  await bo.call('sync', {})
  expect(await texts(ada, group)).toEqual(['on the train'])
  const { channels, groupEpochs } = (await texts(cy, group), cy.node.account)
  const found = []
  await channels.pull(boxSecret(group, groupEpochs.key(group, 0)), { receive: (each) => found.push(each) })
  expect([found, cy.node.account.store.all('SELECT * FROM group_entries WHERE group_id = ?', group)]).toEqual(
    [[], []],
  )
})

test('a post that missed the cut is sent again by itself', async () => {
  const group = await club()
  world.partition([ada], [holder])
  expect(await ada.call('groups.remove', { group, who: ['Cy'] })).toMatchObject({ replicas: 0 })
  await post(bo, group, 'just too late')
  await world.heal()
  await ada.call('sync', {})
  expect(await texts(ada, group)).toEqual([])
  expect(await texts(bo, group)).toEqual(['just too late'])
  expect(await texts(ada, group)).toEqual(['just too late'])
})

test('where history is hidden, a newcomer sees neither old posts nor their later edits', async () => {
  const group = await club(['Bo'], { sharesHistory: false })
  const old = await post(bo, group, 'old')
  await ada.call('groups.add', { group, who: ['Cy'] })
  await bo.call('posts.edit', { post: old, text: 'old, edited' })
  await ada.call('groups.shareHistory', { group, shares: true })
  await post(bo, group, 'shared')
  await ada.call('groups.add', { group, who: ['Di'] })
  for (const newcomer of [cy, di]) expect(await texts(newcomer, group)).toEqual(['shared'])
  expect(await texts(ada, group)).toEqual(['old, edited', 'shared'])
})

test('an administrator outside the group reads nothing, yet removes posts and members', async () => {
  const group = await club(['Bo', 'Cy'], { member: false })
  await post(bo, group, 'kept')
  const rude = await post(cy, group, 'rude')
  expect(await texts(bo, group)).toEqual(['kept', 'rude'])
  await bo.stop()
  await ada.call('groups.removePost', { group, post: rude })
  await ada.call('groups.remove', { group, who: ['Cy'] })
  await ada.call('groups.add', { group, who: ['Di'] })
  expect(await texts(di, group)).toEqual(['kept'])
  await bo.start()
  expect(await texts(bo, group)).toEqual(['kept'])
  expect(await texts(ada, group)).toEqual([])
  expect(ada.node.account.store.column('SELECT key FROM group_epochs WHERE group_id = ?', group)).toEqual([
    null,
    null,
  ])
  await fails(post(ada, group, 'hello'), 'not-member')
})

test('a stranger joins by a link once approved, leaves, and can ask again', async () => {
  const group = await club(['Bo'], { name: 'Choir' })
  await post(bo, group, 'welcome')
  const eve = await world.person('Eve', options)
  const { invite } = await ada.call('groups.link', { group: 'choir' })
  await fails(eve.call('invite.accept', { invite }), 'invite-damaged')
  for (const round of [1, 2]) {
    expect(await eve.call('groups.join', { link: `Come along: ${invite}!` })).toMatchObject({ name: 'Choir' })
    expect(await eve.call('groups.list', { pull: true })).toEqual([])
    expect(await ada.call('groups.requests', { group, pull: true })).toMatchObject([
      { id: eve.id, name: 'Eve' },
    ])
    await ada.call('groups.answer', { group, who: 'Eve', approve: true })
    expect(await texts(eve, 'Choir')).toEqual(['welcome'])
    expect((await eve.call('groups.members', { group })).map(({ name }) => name)).toEqual([
      'Ada',
      'Bo',
      'Eve',
    ])
    await eve.call('groups.leave', { group })
    expect(await eve.call('feed.list', {})).toEqual([])
    expect(await view(ada, group)).toMatchObject({ members: 2, epoch: round })
  }
  await eve.call('groups.join', { link: invite })
  expect(await ada.call('groups.answer', { group, who: eve.id, approve: false })).toMatchObject({
    members: 2,
    own: { requests: 0 },
  })
})

test('a mistake gets a clear error and changes nothing', async () => {
  const group = await club()
  const before = await view(bo, group)
  await fails(ada.call('groups.add', { group, who: ['Di', 'Bo'] }), 'already-member')
  await fails(ada.call('groups.remove', { group, who: ['Bo', 'Di'] }), 'not-member')
  await fails(bo.call('groups.remove', { group, who: [cy.id] }), 'not-yours')
  await fails(ada.call('groups.create', { name: 'Huge', partitionSize: 1025 }), 'usage')
  await fails(ada.call('groups.feed', { group: 'Club' }), 'ambiguous-group')
  await fails(ada.call('groups.feed', { group: 'Nowhere' }), 'not-found')
  const wall = await ada.call('posts.create', { text: 'on my wall' })
  await fails(ada.call('groups.removePost', { group, post: wall.id }), 'not-found')
  await ada.call('groups.removePost', { group, post: (await bo.call('posts.create', { text: 'mine' })).id })
  expect(await view(bo, group)).toEqual(before)
  expect(await bo.call('feed.list', { from: 'me' })).toMatchObject([{ text: 'mine' }])
})

test('a helper killed halfway leaves the group as it was, and the next try works', async () => {
  const group = await club()
  const { groupEnclave } = ada.node.account
  const { helper } = groupEnclave
  helper.extract = (state, members) => {
    delete helper.extract
    const record = (name) => (process.kill(helper.pid, 'SIGKILL'), state.record(name))
    return helper.extract({ ...state, record }, members)
  }
  await fails(ada.call('groups.add', { group, who: ['Di'] }), 'sgx-helper-failed')
  expect(await view(bo, group)).toMatchObject({ members: 3 })
  await ada.call('groups.add', { group, who: ['Di'] })
  expect(await view(di, group)).toMatchObject({ members: 4, member: true })
})

test('after damage to the sealed state, or on a new device, new keys keep the members and the posts', async () => {
  const group = await club(['Bo', 'Cy'], { member: false })
  await post(bo, group, 'first keys')
  ada.node.account.store.run('UPDATE group_sealed SET bytes = substr(bytes, 1, 40) WHERE group_id = ?', group)
  await fails(ada.call('groups.remove', { group, who: ['Cy'] }), 'sealed-damaged')
  await post(cy, group, 'still going')

  const laptop = await world.device(ada, { mode: 'command' })
  expect(await laptop.call('groups.recreateKeys', { group })).toMatchObject({ epoch: 1, members: 2 })
  await laptop.call('groups.add', { group, who: ['Di'] })
  await post(di, group, 'second keys')
  for (const member of [bo, di, await world.device(cy, { mode: 'command' })])
    expect(await texts(member, group)).toEqual(['first keys', 'second keys', 'still going'])
  expect(await ada.call('groups.remove', { group, who: ['Cy'] })).toMatchObject({
    epoch: 2,
    own: { hasKeys: true },
  })
})

test('members refuse a forged, a rolled-back and a forked header, and read on once the administrator has merged what they saw', async () => {
  const group = await club()
  const { identity, memberships, groupHeaders, records, blobs, publisher } = ada.node.account
  const card = memberships.card(group)
  const old = groupHeaders.get(group)
  await ada.call('groups.remove', { group, who: ['Cy'] })
  await post(bo, group, 'sound')
  const newest = groupHeaders.get(group)
  const offer = (signed) => {
    const sequence = records.slot(headerAddress(card)).sequence + 1
    const slot = slotOf(headerWriter(identity, card.secret), HEADER_LABEL, sequence, sealHeader(card, signed))
    return publisher.change(() => records.put(slot, 'heads'))
  }
  const after = ({ header, bytes }) => ({
    ...header,
    sequence: header.sequence + 1,
    links: [{ sequence: header.sequence, header: blobs.put(bytes) }],
  })
  const sibling = signHeader(identity, card, after(old))
  for (const [problem, signed] of [
    ['forged', signHeader(cy.node.account.identity, card, after(newest))],
    ['rolled-back', old],
    ['forked', sibling],
    ['forked', signHeader(identity, card, after(sibling))],
  ]) {
    await offer(signed)
    expect(await view(bo, group)).toMatchObject({ problem, epoch: 1, members: 2 })
    await fails(post(bo, group, 'unsafe'), 'group-header')
    expect(await texts(bo, group)).toEqual(['sound'])
  }
  await offer(newest)
  for (let n = 0; n < 9; n++) await ada.call('groups.rename', { group, name: `Club ${n}` })
  await view(bo, group)
  await view(ada, group)
  expect(await view(bo, group)).toMatchObject({ problem: null, name: 'Club 8', members: 2 })
})

test('a running node hears of a welcome, a post and its removal without asking', async () => {
  const fay = await world.person('Fay', { length: 2, mode: 'serve' })
  await world.befriend(ada, fay)
  await fay.call('sync', {})
  const group = await club(['Fay'])
  const shown = async () =>
    (await fay.call('feed.list', {})).filter((each) => each.group).map(({ text }) => text)
  await world.eventually(async () =>
    expect(await fay.call('groups.list', {})).toMatchObject([{ member: true }]),
  )
  await post(ada, group, 'live')
  await world.eventually(async () => expect(await shown()).toEqual(['live']))
  await ada.call('groups.remove', { group, who: ['Fay'] })
  await world.eventually(async () =>
    expect(await fay.call('groups.list', {})).toMatchObject([{ member: false }]),
  )
})

test.each(['administrator', 'member'])(
  'two people with no third node need only the %s running',
  async (running) => {
    const pair = new World({ pool: world.pool })
    onTestFinished(() => pair.stop())
    const host = await pair.person('Host', { length: 2, onDisk: false })
    const guest = await pair.person('Guest', { ...options, onDisk: false })
    await pair.befriend(host, guest)
    const [admin, member] = running === 'member' ? [guest, host] : [host, guest]
    const { id: group } = await admin.call('groups.create', { name: 'Pair' })
    await admin.call('groups.add', { group, who: [member.id] })
    for (const each of [admin, member]) await post(each, group, each.name)
    for (const each of [admin, member]) expect(await texts(each, group)).toEqual(['Guest', 'Host'])
    await admin.call('groups.remove', { group, who: [member.id] })
    await post(admin, group, 'Later')
    expect(await texts(member, group)).toEqual(['Guest', 'Host'])
  },
)
