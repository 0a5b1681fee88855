import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import Vips from 'wasm-vips'
import { folder, root, tarball, zip } from '../../../e2e/support/downloads.ts'
import { World } from '../../sim/world.ts'

const world = new World()
const vips = await Vips({ dynamicLibraries: [] })
const photo = Buffer.from(vips.Image.gaussnoise(64, 48).jpegsaveBuffer())
const person = (name = 'Ada') => world.person(name, { mode: 'command', length: 2, onDisk: false })
const wall = (reader, of = reader) => reader.call('feed.list', { from: of.id, pull: true })

beforeAll(() => world.holder({ onDisk: false }))
afterAll(() => world.stop())

const PUBLIC = 'https://www.w3.org/ns/activitystreams#Public'
const toot = (day, fields) => ({
  type: 'Create',
  object: { id: `toot/${day}`, published: `2020-01-0${day}T12:00:00Z`, to: [PUBLIC], ...fields },
})
const MASTODON = {
  'media_attachments/files/1/original/a.jpg': photo,
  'outbox.json': JSON.stringify({
    totalItems: 1,
    orderedItems: [
      toot(2, {
        content: '<p>Fish &amp; chips<br>at <a href="https://example.org/">the pier</a></p><p>Yum</p>',
        summary: 'Food',
      }),
      toot(1, {
        content: '',
        attachment: [{ url: '/instance/media_attachments/files/1/original/a.jpg', name: 'Gulls' }],
      }),
      toot(3, { content: '<p>Followers only</p>', to: ['https://example.org/users/ada/followers'] }),
      { id: 'boost', type: 'Announce', object: 'https://example.org/1' },
      toot(4, { published: 'never' }),
    ],
  }),
}

test.each([folder, zip, tarball])(
  'a Mastodon archive comes in whole, once, and is never widened: %o',
  async (pack) => {
    const [ada, bo] = [await person(), await person('Bo')]
    await world.befriend(ada, bo)
    const path = await pack(MASTODON)
    expect(await ada.call('import.preview', { path })).toMatchObject({
      source: 'Mastodon',
      posts: 3,
      files: 1,
      limited: 1,
    })
    expect(await ada.call('import.run', { path, to: 'friends' })).toMatchObject({
      imported: 3,
      skipped: [{ item: 'boost' }, { reason: expect.stringContaining('published') }],
    })
    expect(await ada.call('import.run', { path })).toMatchObject({ imported: 0, already: 3 })
    expect(await wall(bo, ada)).toMatchObject([
      {
        time: '2020-01-02T12:00:00.000Z',
        text: 'Fish & chips\nat the pier (https://example.org/)\n\nYum',
        warning: 'Food',
      },
      { attachments: [{ alt: 'Gulls', width: 64 }] },
    ])
    expect(await bo.call('feed.list', {})).toEqual([])
    expect((await ada.call('feed.list', {}))[0]).toMatchObject({
      text: 'Followers only',
      own: { audience: 'me' },
    })
  },
)

test("Twitter's parts are read and never run, with long ids kept apart and short links replaced", async () => {
  const tweet = (id, full_text, entities = {}) => ({
    id_str: id,
    created_at: `Wed Oct 10 20:19:2${id.at(-1)} +0000 2018`,
    full_text,
    entities,
  })
  const first = tweet('9007199254740993', '1 &lt; 2 https://t.co/a https://t.co/ab', {
    urls: [{ url: 'https://t.co/a', expanded_url: 'https://example.org/long' }],
    media: [{ url: 'https://t.co/ab', media_url_https: 'https://example.org/media/x.jpg' }],
  })
  const path = folder({
    'data/tweets.js': `\ufeffwindow.YTD.tweets.part0 = ${JSON.stringify([{ tweet: first }])};\r\n`,
    'data/tweets-part1.js': `window.YTD.tweets.part1 = ${JSON.stringify([tweet('9007199254740992', 'older')])}`,
    'data/tweets_media/9007199254740993-x.jpg': photo,
  })
  const ada = await person()
  await ada.call('import.run', { path })
  expect(await wall(ada)).toMatchObject([
    { text: '1 < 2 https://example.org/long', attachments: [{ width: 64 }], own: { audience: 'me' } },
    { text: 'older', time: '2018-10-10T20:19:22.000Z' },
  ])
})

test("Facebook's text is repaired, the photos of one post are joined, and nothing outside the folder is read", async () => {
  const record = (uri) => ({
    timestamp: 1_500_000_000,
    data: [{ post: Buffer.from('Zoë 🌱').toString('latin1') }],
    attachments: [{ data: [{ media: { uri, upload_ip: '192.0.2.1' } }, { place: { name: 'Lund' } }] }],
  })
  const records = ['posts/a/1.jpg', 'posts/b/1.jpg', '../secret.txt', 'link.txt'].map(record)
  const outer = folder({
    'secret.txt': 'secret',
    'in/posts/your_posts_1.json': JSON.stringify(records),
    'in/posts/a/1.jpg': photo,
    'in/posts/b/1.jpg': photo,
  })
  symlinkSync(join(outer, 'secret.txt'), join(outer, 'in/link.txt'))
  const ada = await person()
  const { skipped } = await ada.call('import.run', { path: join(outer, 'in') })
  expect(skipped.map(({ item }) => item)).toEqual(['../secret.txt', 'link.txt'])
  expect(await wall(ada)).toMatchObject([
    { text: 'Zoë 🌱', time: '2017-07-14T02:40:00.000Z', attachments: [{}, {}] },
  ])
})

test.each([
  ['a photo', () => join(folder({ 'a.jpg': photo }), 'a.jpg'), 'bad-archive', 'holds no posts'],
  ["Facebook's HTML", () => zip({ 'posts/your_posts_1.html': '<html>' }), 'bad-archive', 'set to JSON'],
  ['a file cut short', () => folder({ 'outbox.json': '{"orderedItems": [' }), 'bad-archive', 'cut short'],
  ['a path that escapes', () => zip({ ...MASTODON, '../evil': 'x' }), 'bad-archive', 'leads out'],
  ['a bomb', () => zip({ 'outbox.json': Buffer.alloc(210 * 2 ** 20) }), 'too-large', 'expands'],
  ['nothing', () => join(root, 'nowhere'), 'file', 'no file or folder'],
])('%s is refused by name', async (_, make, code, words) => {
  const refusal = { code, message: expect.stringContaining(words) }
  await expect((await person()).call('import.run', { path: make() })).rejects.toMatchObject(refusal)
})

test('an export keeps text as text, and gives a new profile the same posts, dates and photos', async () => {
  const [ada, fresh] = [await person('<b>Ada'), await person()]
  const attachments = [
    { name: 'a.jpg', data: photo, alt: '"><script>' },
    { name: 'page.html', data: Buffer.from('<p>') },
  ]
  await ada.call('posts.create', { text: '<script>alert(1)</script>', warning: 'Code', attachments })
  await ada.call('posts.create', { text: 'second', to: 'me' })
  const path = join(root, 'export')
  expect(await ada.call('export.run', { path })).toMatchObject({ posts: 2, files: 2, skipped: [] })
  expect(readFileSync(join(path, 'index.html'), 'utf8')).not.toMatch(/<script|<b>|\.html"/)
  await expect(ada.call('export.run', { path: root })).rejects.toMatchObject({ code: 'file' })
  expect(await ada.call('import.run', { path })).toMatchObject({ imported: 0, already: 2 })

  await fresh.call('import.run', { path })
  const contents = async (member) => {
    const file = async (attachment) => ({ ...(await member.call('media.read', attachment)), id: '' })
    const post = async ({ time, text, warning, attachments }) => [
      time,
      text,
      warning,
      await Promise.all(attachments.map(file)),
    ]
    return Promise.all((await wall(member)).map(post))
  }
  expect(await contents(fresh)).toEqual(await contents(ada))
})
