/** The released Kith and today's, on the same folders and side by side. These run on loopback. */
import { randomBytes } from 'node:crypto'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { World } from '../../core/sim/world.ts'
import { Authority } from '../support/authority.ts'
import { befriend, Home, LAUNCHER } from '../support/kith.ts'
import { addressOf, startNode } from '../support/nodes.ts'
import { scratch } from '../support/processes.ts'
import { released } from './bed/release.ts'

const oldHome = () => Object.assign(new Home(), { launcher: released('0.1.0')[1] })

async function settle(home, name, peer) {
  return Object.assign(home, await home.json('init', '--name', name, '--length', '2', '--peer', peer))
}

async function restore(home, { phrase }, peer) {
  expect(await home.run(['restore', '--peer', peer], { input: phrase })).toMatchObject({ status: 0 })
  return home
}

function file(bytes) {
  const path = join(scratch(), 'file.bin')
  writeFileSync(path, randomBytes(bytes))
  return path
}

async function expectFile(reader, text, path) {
  const { attachments } = (await reader.json('feed')).find((post) => post.text === text)
  const saved = join(scratch(), 'saved.bin')
  await reader.text('save', attachments[0].id, saved)
  expect(readFileSync(saved).equals(readFileSync(path))).toBe(true)
}

async function stop(node) {
  node.child.kill('SIGTERM')
  await node.ended
}

test("a released holder's folder and profile open whole, and released nodes go on using them", async () => {
  const holder = oldHome()
  let node = await holder.serve()
  const listen = node.address.split('/p2p/')[0]
  const [ada, bo] = [
    await settle(oldHome(), 'Ada', node.address),
    await settle(oldHome(), 'Bo', node.address),
  ]
  await befriend(ada, bo)
  const [first, second, third] = [file(700_000), file(700_000), file(6_000_000)]
  await ada.json('post', 'before', '--attach', first)
  await bo.json('message', 'Ada', 'hello')
  const { held } = await holder.json('status')
  await stop(node)

  holder.launcher = LAUNCHER
  node = await holder.serve('--listen', listen)
  expect((await holder.json('status')).held).toEqual(held)
  await expectFile(await restore(new Home(), bo, node.address), 'before', first)
  expect(await bo.json('post', 'from the old', '--attach', second)).toMatchObject({ replicas: 1 })

  ada.launcher = LAUNCHER
  expect(await ada.json('feed', '--offline')).toMatchObject([{ text: 'before', own: { state: 'stored' } }])
  await expectFile(ada, 'from the old', second)
  expect(await ada.json('messages', 'Bo')).toMatchObject([{ text: 'hello' }])
  const { id } = await ada.json('post', 'from the new', '--attach', third)
  await expectFile(bo, 'from the new', third)
  expect((await ada.json('storage')).onlyHere).toEqual([])

  // The released Kith reads a vault that today's has written, and the old folder gives its room back.
  await expectFile(await restore(oldHome(), ada, node.address), 'from the new', third)
  await ada.json('delete', id)
  await stop(node)
  expect(statSync(join(holder.path, 'network.db')).size).toBeLessThan(held.bytes + 1_600_000)
})

test("today's Kith stores with a released holder, and gives a released friend history in bundles", async (context) => {
  const node = await oldHome().serve()
  const ada = await settle(new Home(), 'Ada', node.address)
  const world = new World({ realistic: true })
  context.onTestFinished(() => world.stop())
  const author = await world.holder({ home: ada.path, mode: 'command' })
  const ids = await Promise.all(
    Array.from({ length: 270 }, (_, n) => author.call('posts.create', { text: `${n}` })),
  )
  await author.call('posts.edit', { post: ids[0].id, text: 'edited' })
  await author.stop()

  const path = file(700_000)
  const { id, replicas } = await ada.json('post', 'with a file', '--attach', path)
  expect(replicas).toBe(1)
  const bo = await settle(oldHome(), 'Bo', node.address)
  await befriend(ada, bo)
  expect(await bo.json('feed', '--from', 'Ada', '--limit', '1000')).toHaveLength(271)
  expect(await ada.json('delete', id)).toMatchObject({ replicas: 1 })
  expect(await bo.json('feed', '--from', 'Ada', '--limit', '1000')).toHaveLength(270)
})

test('a released friend is not harmed by chats, edits, events and polls, the sender is told, and an update shows them all', async () => {
  const node = await oldHome().serve()
  const [ada, bo] = [
    await settle(new Home(), 'Ada', node.address),
    await settle(oldHome(), 'Bo', node.address),
  ]
  await befriend(ada, bo)
  await bo.json('message', 'Ada', 'from the old')
  await ada.json('feed')
  const outdated = [{ name: 'Bo' }]
  expect(await ada.json('chat', 'create', 'Family', 'Bo')).toMatchObject({ outdated })
  await ada.json('chat', 'send', 'Family', 'in the chat')
  const [{ id: theirs }] = await ada.json('messages', 'Bo')
  const { id: message } = await ada.json('message', 'Bo', 'helo', '--reply-to', theirs)
  expect((await ada.run(['edit', message, 'hello'])).stderr).toContain('The Kith of Bo is too old')
  const { id: event, ...made } = await ada.json('event', 'create', 'Picnic', '--at', '2037-06-14 12:00')
  expect(made).toMatchObject({ outdated })
  await ada.json('event', 'answer', event, 'yes')
  await ada.json('edit', (await ada.json('comment', event, 'a rug')).id, 'two rugs')

  await ada.json('group', 'create', 'Club')
  await ada.json('group', 'add', 'Club', 'Bo')
  await ada.json('group', 'describe', 'Club', 'We walk.')
  await ada.json('poll', 'create', 'Day?', '--open', '--option', 'Sat', 'Sun', '--group', 'Club')
  expect((await ada.run(['group', 'admin', 'add', 'Club', 'Bo'])).stderr).toContain('"Bo" is too old')

  const texts = async (...args) => (await bo.json(...args)).map(({ text }) => text)
  expect(await texts('messages', 'Ada')).toEqual(['from the old', 'helo'])
  expect(await texts('group', 'feed', 'Club')).toEqual(['Day?'])
  expect(await texts('feed')).toEqual(['Day?', 'Picnic'])
  expect(await texts('comments', event)).toEqual(['a rug'])
  await bo.json('group', 'post', 'Club', 'still here')

  bo.launcher = LAUNCHER
  await bo.json('sync')
  expect(await texts('chat', 'read', 'Family')).toEqual(['in the chat'])
  expect(await texts('messages', 'Ada')).toEqual(['from the old', 'hello'])
  expect(await texts('comments', event)).toEqual(['two rugs'])
  expect(await bo.json('event', 'show', event)).toMatchObject({ yes: [{ name: 'Ada' }] })
  await bo.json('edit', theirs, 'from the new')
  await ada.json('feed')
  expect(await ada.json('messages', 'Bo')).toMatchObject([{ text: 'from the new' }, { text: 'hello' }])
  expect(await ada.json('group', 'admin', 'add', 'Club', 'Bo')).toMatchObject({
    admins: [{ name: 'Ada' }, { name: 'Bo' }],
  })
})

test('a released friend sees the start of an album, a long picture and a note for a large file, and all of them after an update', async () => {
  const node = await oldHome().serve()
  const [ada, bo] = [
    await settle(new Home(), 'Ada', node.address),
    await settle(oldHome(), 'Bo', node.address),
  ]
  await befriend(ada, bo)
  const vips = await (await import('wasm-vips')).default({ dynamicLibraries: [] })
  const [long, large] = [join(ada.path, '../long.png'), join(ada.path, '../large.bin')]
  writeFileSync(long, vips.Image.black(100, 5000).pngsaveBuffer())
  writeFileSync(large, randomBytes(26 * 2 ** 20))
  await ada.json('album', 'create', 'Coast', ...Array(12).fill(long))
  await ada.json(
    'post',
    'large',
    '--attach',
    large,
    '--attach',
    join(import.meta.dirname, '../samples/phone.mov'),
  )
  expect(await bo.json('feed')).toMatchObject([
    { attachments: [{ name: 'Update Kith to get this file.txt' }, { name: 'video.mp4' }] },
    { text: 'Coast', attachments: Array(10).fill({ height: 2048 }) },
  ])
  bo.launcher = LAUNCHER
  expect((await bo.json('album', 'show', 'Coast')).attachments).toMatchObject(
    Array(12).fill({ height: 5000 }),
  )
  await expectFile(bo, 'large', large)
})

test('a released member goes on reading a group whose headers carry a quote', async () => {
  const ada = await startNode('serve', 'Ada')
  new Authority().equip(ada.account)
  const bo = await settle(oldHome(), 'Bo', addressOf(ada))
  await bo.json('accept', (await ada.call('invite.create', {})).invite)
  await ada.call('friends.list', { pull: true })
  const { id: group } = await ada.call('groups.create', { name: 'Choir', sharesHistory: false })
  await ada.call('groups.add', { group, who: ['Bo'] })
  expect(await bo.json('group', 'list')).toMatchObject([{ protection: 'hardware', member: true }])
  await ada.call('groups.attest', { group })
  await ada.call('groups.post', { group, text: 'after a renewal' })
  expect(ada.account.groups.header(group).attestation).toBeDefined()
  expect(await bo.json('group', 'feed', group)).toMatchObject([{ text: 'after a renewal' }])
})
