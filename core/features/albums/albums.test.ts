import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import Vips from 'wasm-vips'
import { World } from '../../sim/world.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { POST } from '../posts/post.ts'

const world = new World()
const vips = await Vips({ dynamicLibraries: [] })
const options = { mode: 'command', length: 2, onDisk: false } as const
const photo = (alt, width = 16) => ({
  name: 'a.jpg',
  alt,
  data: vips.Image.gaussnoise(width, width, { mean: 128 }).jpegsaveBuffer(),
})
const captions = async (member, album) =>
  (await member.call('albums.get', { album, pull: true })).attachments.map(({ alt }) => alt)
const fails = (call, code) => expect(call).rejects.toMatchObject({ code })
let ada, bo, cy

beforeAll(async () => {
  await findSgxHelper()
  await world.holder({ onDisk: false })
  ;[ada, bo, cy] = [
    await world.person('Ada', options),
    await world.person('Bo', options),
    await world.person('Cy', options),
  ]
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
}, 300_000)
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

test('forty photos are one post, and what is added later reaches only those who are still in its audience', async () => {
  const forty = Array.from({ length: 40 }, (_, n) => String(n))
  await ada.call('circles.add', { circle: 'family', who: ['Bo', 'Cy'] })
  const { id: album } = await ada.call('albums.create', {
    name: 'Coast',
    to: 'family',
    attachments: forty.map((alt) => photo(alt)),
  })
  expect(await bo.call('feed.list', { pull: true })).toMatchObject([
    { text: 'Coast', album: { id: album }, attachments: { length: 40 } },
  ])
  await ada.call('circles.remove', { circle: 'family', who: ['Cy'] })
  await (
    await world.device(ada, options)
  ).call('albums.add', { album: 'coast', attachments: [photo('later')] })
  expect([await captions(bo, 'Coast'), await captions(cy, 'Coast')]).toEqual([[...forty, 'later'], forty])
  await fails(bo.call('albums.add', { album, attachments: [photo('mine')] }), 'not-yours')

  const { attachments } = await ada.call('albums.get', { album, pull: true })
  await ada.call('albums.caption', { album, picture: attachments[20].id, caption: 'The lighthouse' })
  await ada.call('albums.remove', { album, picture: attachments[0].id })
  const seen = (await bo.call('albums.get', { album, pull: true })).attachments
  expect([seen.length, seen[0].alt, await bo.call('media.read', seen[19])]).toMatchObject([
    40,
    '1',
    { alt: 'The lighthouse' },
  ])
  await fails(bo.call('media.read', attachments[0]), 'not-found')
  expect(await bo.call('feed.search', { query: 'lighthouse' })).toHaveLength(1)
  await ada.call('posts.delete', { post: album })
  expect([await bo.call('feed.list', { pull: true }), await bo.call('albums.list', {})]).toEqual([[], []])
})

test.each(['group', 'chat'])(
  "an album in a %s takes every member's photos, and none from elsewhere",
  async (kind) => {
    const { id } = await ada.call(`${kind}s.create`, { name: 'Walkers', who: ['Bo', 'Cy'] })
    if (kind === 'group') await ada.call('groups.add', { group: id, who: ['Bo', 'Cy'] })
    const { id: album } = await ada.call('albums.create', {
      name: kind,
      [kind]: id,
      attachments: [photo('ada')],
    })
    for (const member of [bo, cy])
      await member.call('albums.add', { album, attachments: [photo(member.name)] })
    const { composer, spaces } = ada.node.account
    await composer.post(
      spaces.of({ space: await ada.node.account.chats.find(bo.id) }),
      { text: 'x', attachments: [photo('stray')] },
      { album: { of: album } },
    )
    expect(await captions(ada, album)).toEqual(['ada', 'Bo', 'Cy'])
    const { attachments } = await bo.call('albums.get', { album, pull: true })
    await fails(bo.call('albums.remove', { album, picture: attachments[0].id }), 'not-yours')
  },
)

test('a large photo has a small preview, and the list of pictures goes by date and person', async () => {
  await bo.call('posts.create', {
    text: '',
    attachments: [photo('large', 900), { name: 'a.txt', data: Buffer.from('a') }],
  })
  await bo.call('messages.send', { who: 'Ada', text: '', attachments: [photo('in a message')] })
  await ada.call('sync', {})
  const first = await ada.call('pictures.list', { by: 'Bo', limit: 1 })
  const [large] = (await ada.call('pictures.list', { by: 'Bo', limit: 1, after: first.next })).pictures
  expect([first.pictures, large]).toMatchObject([
    [{ alt: 'in a message' }],
    { alt: 'large', author: { name: 'Bo' } },
  ])
  const preview = await ada.call('media.preview', large)
  expect([
    large.bytes > 100_000,
    preview.length < 16_384,
    vips.Image.newFromBuffer(preview).width >= 240,
  ]).toEqual([true, true, true])
})

test('an export brings an album to a new profile', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'kith-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const { id: album } = await cy.call('albums.create', { name: 'Garden', attachments: [photo('one')] })
  await cy.call('albums.add', { album, attachments: [photo('two')] })
  await cy.call('export.run', { path: folder })
  const fresh = await world.person('Di', options)
  await fresh.call('import.run', { path: folder })
  expect(await captions(fresh, 'Garden')).toEqual(['one', 'two'])
})

test('an edit by a device that runs 0.1.0 does not take photos out of an album', async () => {
  const { id: album } = await ada.call('albums.create', {
    name: 'Lake',
    attachments: [...'abcdefghijkl'].map((alt) => photo(alt)),
  })
  await bo.call('albums.get', { album, pull: true })
  const { posts, spaces } = ada.node.account
  const { time, attachments } = POST.decode(posts.find(album).content)
  await spaces
    .of(posts.find(album))
    .revise(
      posts.find(album),
      POST.encode({ time, text: 'Loch', mentions: [], attachments: attachments.slice(0, 10) }),
    )
  expect(await bo.call('albums.get', { album, pull: true })).toMatchObject({ name: 'Loch', count: 12 })
})
