import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import Vips from 'wasm-vips'
import { folder, zip } from '../../../e2e/support/downloads.ts'
import { utf8 } from '../../base/bytes.ts'
import { derive } from '../../base/crypto.ts'
import { World } from '../../sim/world.ts'
import { POST, POST_KIND } from '../posts/post.ts'

const world = new World()
const vips = await Vips({ dynamicLibraries: [] })
const photo = (width = 32) => Buffer.from(vips.Image.black(width, 32).jpegsaveBuffer())
const json = JSON.stringify
let ada

beforeAll(() => world.holder({ onDisk: false }))
beforeEach(async () => void (ada = await world.person('Ada', { mode: 'command', length: 2, onDisk: false })))
afterAll(() => world.stop())

const run = (path, to = 'public') => ada.call('import.run', { path, to })
const wall = async () => (await ada.call('feed.list', { from: 'me' })).reverse()
const shown = async () => (await wall()).map(({ text, own }) => `${own.audience}: ${text}`)

const AT = Date.UTC(2023, 2, 1)
const tweet = (id, full_text, more = {}) => ({
  tweet: { id_str: String(id), created_at: new Date(AT).toUTCString(), full_text, ...more },
})
const LONG = `Plums need time. ${'Wait a little. '.repeat(30)}Then https://t.co/p`
const edits = { initial: { editTweetIds: ['8', '9'] } }
const TWITTER = {
  'data/tweets.js': `window.YTD.tweets.part0 = ${json([
    tweet(13, 'RT @someone: their words'),
    tweet(12, 'close friends only'),
    tweet(11, `@al ${LONG.slice(0, 270)}… https://t.co/self`),
    tweet(10, 'second'),
    tweet(9, 'first, corrected', { edit_info: { edit: { editControlInitial: edits.initial } } }),
    tweet(8, 'first, with my address', { edit_info: edits }),
  ])}`,
  'data/twitter-circle-tweet.js': `window.YTD.twitter_circle_tweet.part0 = ${json([tweet(12, 'close friends only')])}`,
  'data/note-tweet.js': `window.YTD.note_tweet.part0 = ${json([{ noteTweet: { createdAt: new Date(AT - 1000).toISOString(), core: { text: LONG, urls: [{ shortUrl: 'https://t.co/p', expandedUrl: 'https://example.org/p' }] } } }])}`,
  'data/deleted-tweets.js': `window.YTD.deleted_tweets.part0 = ${json([tweet(7, 'regretted')])}`,
  'data/direct-messages.js': 'window.YTD.direct_messages.part0 = []',
}
const RIGHT = [
  'public: first, corrected',
  'public: second',
  `public: @al ${LONG.replace('t.co', 'example.org')}`,
  'me: close friends only',
]

test.each(['', 'data/tweets.js'])(
  "Twitter's posts come in whole, in order, in their last version and no wider than they were: %j",
  async (part) => {
    const { limited, warnings, skipped } = await run(join(folder(TWITTER), part))
    expect([await shown(), limited, warnings]).toEqual([
      RIGHT,
      1,
      [expect.stringContaining('Twitter Circle')],
    ])
    expect(skipped.map(({ item }) => item)).toEqual([
      '8',
      '13',
      ...(part ? [] : ['data/deleted-tweets.js', 'data/direct-messages.js']),
    ])
  },
)

/** As 0.1.0 saved it. */
async function importedBefore(key, text, time = AT, attachments = []) {
  const { identity, author, circles } = ada.node.account
  const content = POST.encode({ time, text, attachments, mentions: [], imported: true })
  return author.create(POST_KIND, circles.rule('public'), content, {
    seed: derive(identity.vaultKey, 'import-seed', utf8(key)),
  })
}

test('importing again corrects what 0.1.0 brought, but not what its author has since changed or deleted', async () => {
  const ids = {}
  for (const { tweet: each } of JSON.parse(TWITTER['data/tweets.js'].split(' = ')[1]))
    ids[each.id_str] = await importedBefore(`Twitter ${each.id_str}`, each.full_text)
  const path = folder(TWITTER)
  expect(await run(path)).toMatchObject({ imported: 0, removed: 2, limited: 1 })
  expect(await shown()).toEqual(RIGHT)
  expect((await wall()).map(({ edited, imported }) => [edited, imported])).toEqual(
    RIGHT.map(() => [false, true]),
  )
  await ada.call('posts.edit', { post: ids[11], text: 'my own words' })
  await ada.call('posts.delete', { post: ids[10] })
  expect(await run(path)).toMatchObject({ imported: 0, corrected: 0, removed: 0 })
  expect(await shown()).toEqual([RIGHT[0], 'public: my own words', RIGHT[3]])
})

const media = (name, description) => ({
  uri: `posts/media/Trip/${name}`,
  creation_timestamp: 1_600_000_000,
  description,
})
const posting = (text, ...names) => ({
  timestamp: 1_600_000_000,
  data: [{ post: text }],
  attachments: [{ data: names.map((name) => ({ media: media(name) })) }],
})
const PARTS = [
  {
    'posts/your_posts_1.json': json([
      posting('With @[42:2048:Al Berg]', 'a.jpg', 'b.jpg'),
      { ...posting('', 'c.mov'), timestamp: 1_600_000_001 },
    ]),
    'posts/media/Trip/a.jpg': photo(10),
  },
  {
    'posts/media/Trip/b.jpg': photo(20),
    'posts/media/Trip/c.mov': readFileSync(new URL('../../../e2e/samples/phone.mov', import.meta.url)),
  },
]
const WHOLE = [
  { text: 'With Al Berg', attachments: [{ width: 10 }, { width: 20 }] },
  { attachments: [{ type: 'video/mp4' }], public: true },
]

test('a download in parts gives the same posts from its folder, or from one part after the other, once', async () => {
  const [first, second] = PARTS.map(zip)
  await expect(run(second)).rejects.toThrow('several parts')
  expect((await run(first)).skipped).toMatchObject([{ reason: expect.stringContaining('other parts') }, {}])
  expect(await run(second, 'me')).toMatchObject({ imported: 1, corrected: 1, skipped: [] })
  const both = folder({ '1.zip': readFileSync(first), '2.zip': readFileSync(second) })
  expect(await run(both)).toMatchObject({ imported: 0, corrected: 0, already: 2 })
  expect(await wall()).toMatchObject(WHOLE)
  ada = await world.person('Bo', { mode: 'command', length: 2, onDisk: false })
  await run(both)
  expect(await wall()).toMatchObject(WHOLE)
})

test('a post that 0.1.0 brought without its photos gets them', async () => {
  await importedBefore(
    'Facebook 1600000000000 With @[42:2048:Al Berg]',
    'With @[42:2048:Al Berg]',
    1_600_000_000_000,
  )
  for (const part of PARTS) await run(zip(part))
  expect(await wall()).toMatchObject(WHOLE)
})

test("Facebook's albums, loose photos and archive come in, and every other file is listed", async () => {
  const { skipped } = await run(
    zip({
      'posts/album/3.json': json({ name: 'Trip', photos: [media('a.jpg', 'The pier')] }),
      'posts/your_uncategorized_photos.json': json({
        other_photos_v2: [media('a.jpg'), media('b.jpg', 'Loose')],
      }),
      'posts/archive.json': json({ archive_v2: [{ ...posting('put away'), timestamp: 1_700_000_000 }] }),
      'posts/trash.json': json({ trash_v2: [posting('binned')] }),
      'messages/inbox/al/message_1.json': '{}',
      ...Object.fromEntries(['a', 'b', 'spare'].map((name) => [`posts/media/Trip/${name}.jpg`, photo()])),
    }),
  )
  expect(await shown()).toEqual(['public: Trip', 'public: Loose', 'me: put away'])
  expect(await ada.call('albums.get', { album: 'Trip' })).toMatchObject({
    attachments: [{ alt: 'The pier' }],
  })
  expect(skipped.map(({ item }) => item)).toEqual([
    'posts/trash.json',
    'messages/inbox/al/message_1.json',
    'posts/media/Trip/spare.jpg',
  ])
})

test("Instagram's posts come in with all their photos, and stories stay with their author", async () => {
  const one = (name, time, title = '') => ({ uri: `media/${name}.jpg`, creation_timestamp: time, title })
  const path = zip({
    'content/posts_1.json': json([
      { media: [one('a', 100, Buffer.from('Piña').toString('latin1'))] },
      { title: 'Two', creation_timestamp: 200, media: [one('b', 199), one('c', 199)] },
    ]),
    'content/stories.json': json({ ig_stories: [one('d', 300, 'Gone in a day')] }),
    ...Object.fromEntries([...'abcd'].map((name) => [`media/${name}.jpg`, photo()])),
  })
  expect(await run(`"~/${relative(homedir(), path)}"`)).toMatchObject({ source: 'Instagram', skipped: [] })
  expect(await shown()).toEqual(['public: Piña', 'public: Two', 'me: Gone in a day'])
  expect((await wall()).map(({ attachments }) => attachments.length)).toEqual([1, 2, 1])
})

test("Mastodon's mentions keep their server, its lists their numbers, and sensitive photos their cover", async () => {
  const content =
    '<p><a class="u-url mention" href="https://far.example/@al">@<span>al</span></a> <a class="mention hashtag" href="https://near.example/tags/x">#<span>x</span></a></p><ol start="4"><li>four</li></ol>'
  const object = {
    id: '1',
    published: '2024-01-01T00:00:00Z',
    content,
    sensitive: true,
    attachment: [{ url: '/files/a.jpg' }],
  }
  await run(
    folder({ 'outbox.json': json({ orderedItems: [{ type: 'Create', object }] }), 'files/a.jpg': photo() }),
  )
  expect(await wall()).toMatchObject([
    { text: expect.stringMatching(/^@al@far\.example #x\s+4\. four$/), warning: 'Sensitive content' },
  ])
})

test('a poorer download does not shorten what a whole one brought', async () => {
  await run(folder(TWITTER))
  expect(await run(folder({ 'tweets.js': TWITTER['data/tweets.js'] }))).toMatchObject({ corrected: 0 })
  expect(await shown()).toEqual(RIGHT)
})

/** As 0.1.0 saved a post with one photo. */
async function importedWithPhoto(key, text, time, data) {
  const { uploads } = ada.node.account
  const { upload } = await uploads.take('a.jpg', data.length, [data], 'standard')
  return importedBefore(key, text, time, [uploads.get(upload).attachment])
}

test('a post that is narrowed keeps its photo, although the download lacks it', async () => {
  await importedWithPhoto('Twitter 5', '', AT, photo(12))
  const record = tweet(5, '', { entities: { media: [{ media_url: 'https://example.org/a.jpg' }] } })
  await run(folder({ 'twitter-circle-tweet.js': json([record]) }))
  const [post, other] = await wall()
  expect([post.own.audience, await ada.call('media.read', post.attachments[0]), other]).toMatchObject([
    'me',
    { width: 12 },
    undefined,
  ])
})

test('a download that is split differently neither loses nor doubles a photo that 0.1.0 brought', async () => {
  const noise = (width) => Buffer.from(vips.Image.gaussnoise(width, 32, { seed: 1 }).jpegsaveBuffer())
  await importedWithPhoto('Facebook 1600000000000 Two', 'Two', 1_600_000_000_000, noise(40))
  await run(
    zip({
      'your_posts_1.json': json([posting('Two', 'a.jpg', 'b.jpg')]),
      'posts/media/Trip/b.jpg': noise(80),
    }),
  )
  await run(zip({ 'posts/media/Trip/a.jpg': noise(40) }))
  expect(await wall()).toMatchObject([{ attachments: [{ width: 40 }, { width: 80 }] }])
})

test('an album does not show the photo of a post that was taken off the profile', async () => {
  const files = {
    'posts/archive.json': json({ archive_v2: [posting('put away', 'a.jpg')] }),
    'posts/media/Trip/a.jpg': photo(),
  }
  await run(zip({ ...files, 'posts/album/0.json': json({ name: 'Timeline', photos: [media('a.jpg')] }) }))
  expect((await ada.call('albums.get', { album: 'Timeline' })).attachments).toEqual([])
})
