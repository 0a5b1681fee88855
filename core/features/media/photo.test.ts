import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import Vips from 'wasm-vips'
import { World } from '../../sim/world.ts'

const world = new World()
const vips = await Vips({ dynamicLibraries: ['vips-jxl.wasm', 'vips-heif.wasm'] })
let ada, bo

beforeAll(async () => {
  ;[ada, bo] = [await world.person('Ada', { length: 2 }), await world.person('Bo', { length: 2 })]
  await world.befriend(ada, bo)
})
afterAll(() => world.stop())

/** Stored with its white half on the left and marked as turned, so that upright the white half is on top. */
function photo(format, width = 200, height = 100) {
  const half = vips.Image.black(width / 2, height, { bands: 3 })
  const image = half.invert().join(half, 'horizontal').copy({ interpretation: 'srgb' })
  image.setInt('orientation', 6)
  image.setString('exif-ifd0-Make', 'SecretCam (SecretCam, ASCII, 10 components, 10 bytes)')
  image.setString('exif-ifd3-GPSLatitude', '59/1 20/1 0/1 (59, 20, 0, Rational, 3 components, 24 bytes)')
  return Buffer.from(image.writeToBuffer(format))
}
const metadata = (data) =>
  [...vips.Image.newFromBuffer(data).getFields()].filter((field) => /exif|xmp|iptc|icc/.test(field))

async function received(name, data) {
  await ada.call('posts.create', { text: '', attachments: [{ name, data, alt: 'a flag' }] })
  const [{ attachments }] = await bo.call('feed.list', { pull: true })
  return bo.call('media.read', attachments[0])
}

test.each(['.jpg', '.png', '.webp'])(
  'a %s photo arrives upright, with no metadata and no name',
  async (format) => {
    expect(metadata(photo(format))).toContain('exif-ifd3-GPSLatitude')
    const { data, ...view } = await received('at home.dat', photo(format))
    expect(view).toMatchObject({ width: 100, height: 200, name: null, alt: 'a flag' })
    expect(metadata(data)).toEqual([])
    expect(Buffer.from(data).includes('SecretCam')).toBe(false)
    const image = vips.Image.newFromBuffer(data)
    expect([image.getpoint(50, 20)[0] > 200, image.getpoint(50, 180)[0] < 50]).toEqual([true, true])
  },
)

test('a large photo is made smaller, and so is a profile picture', async () => {
  expect(await received('big.jpg', photo('.jpg', 4096, 3072))).toMatchObject({ width: 1536, height: 2048 })
  await ada.call('profile.setPicture', { picture: { name: 'me.jpg', data: photo('.jpg', 1024, 512) } })
  const { person } = await bo.call('profile.get', { who: 'Ada', pull: true })
  const picture = await bo.call('media.read', { id: person.avatar })
  expect([picture.height, metadata(picture.data)]).toEqual([256, []])
})

test('a file of several blocks arrives as it was', async () => {
  const data = Buffer.alloc(700_000, 'kith')
  const file = await received('notes.txt', data)
  expect([file.type, file.name, data.equals(file.data)]).toEqual(['text/plain', 'notes.txt', true])
})

test('a photo that cannot be cleaned is refused, and nothing is posted', async () => {
  const before = await ada.call('feed.list', {})
  await expect(received('cut.jpg', photo('.jpg').subarray(0, 300))).rejects.toMatchObject({
    code: 'bad-image',
  })
  expect(await ada.call('feed.list', {})).toEqual(before)
})

const sample = (name) => readFileSync(new URL(`../../../e2e/samples/${name}`, import.meta.url))
async function prepared(data, options = {}) {
  const { upload } = await ada.call('uploads.begin', { name: 'picked', bytes: data.length })
  await ada.call('uploads.write', { upload, at: 0, data })
  const view = await ada.call('uploads.finish', { upload, ...options })
  return { ...view, data: Buffer.from((await ada.call('media.read', view)).data) }
}

test("an iPhone's HEIC arrives as a JPEG, with no metadata", async () => {
  expect(sample('phone.heic').includes('SecretCam')).toBe(true)
  const { data, ...view } = await received('IMG_1.HEIC', sample('phone.heic'))
  expect([view, metadata(data)]).toMatchObject([
    { type: 'image/jpeg', width: 96, height: 64, name: null },
    [],
  ])
  const image = vips.Image.newFromBuffer(data)
  expect([10, 80].map((x) => image.getpoint(x, 30).map((value) => value > 128))).toEqual([
    [true, true, false],
    [false, false, true],
  ])
  await expect(received('cut.heic', sample('phone.heic').subarray(0, 200))).rejects.toMatchObject({
    code: 'bad-image',
  })
})

test.each(['.avif', '.jxl'])('a %s photo arrives as a JPEG, with no metadata', async (format) => {
  const { data, ...view } = await received('a', photo(format, 64, 64))
  expect([view, metadata(data)]).toMatchObject([{ type: 'image/jpeg', width: 64 }, []])
})

test('a long screenshot stays readable, and full quality keeps a photo at its size', async () => {
  const long = vips.Image.black(1170, 9000).pngsaveBuffer()
  const { data, ...view } = await received('chat.png', long)
  expect([view.width, view.height, vips.Image.newFromBuffer(data).width]).toEqual([1080, 8308, 1080])
  expect(await prepared(photo('.jpg', 3000, 2400), { fullQuality: true })).toMatchObject({
    width: 2400,
    height: 3000,
  })
})

test('an animated PNG keeps its frames, and the sender is told of pages that are left out', async () => {
  const { data, notes } = await prepared(sample('frames.png'))
  expect([data.toString('latin1').match(/fcTL/g).length, data.includes('SecretCam'), notes]).toEqual([
    4,
    false,
    [],
  ])
  const pages = vips.Image.black(20, 60).tiffsaveBuffer({ page_height: 20 })
  expect((await prepared(pages)).notes).toEqual([expect.stringContaining('3 pages')])
})

test.each(['II*\0', 'IIRO', 'IIU\0'])(
  'a raw file that starts %j is sent as its largest picture, upright and with no place',
  async (magic) => {
    // One directory, with a maker, an orientation and further directories.
    const header = Buffer.concat([
      Buffer.from(magic, 'latin1'),
      Buffer.of(8, 0, 0, 0, 3, 0),
      Buffer.alloc(40),
    ])
    for (const [n, [tag, value]] of [
      [271, 0],
      [274, 6],
      [330, 0],
    ].entries()) {
      header.writeUInt16LE(tag, 10 + 12 * n)
      header.writeUInt16LE(value, 18 + 12 * n)
    }
    const jpeg = (width) => vips.Image.black(width, width / 2).jpegsaveBuffer({ keep: 'none' })
    const raw = Buffer.concat([header, Buffer.from('SecretCam'), jpeg(40), jpeg(300), Buffer.alloc(5000, 7)])
    const { data, ...view } = await prepared(raw)
    expect(view).toMatchObject({
      name: null,
      width: 150,
      height: 300,
      notes: [expect.stringContaining('raw file')],
    })
    expect(data.includes('SecretCam')).toBe(false)
    await expect(prepared(header)).rejects.toMatchObject({ code: 'bad-image' })
  },
)
