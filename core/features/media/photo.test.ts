import { afterAll, beforeAll, expect, test } from 'vitest'
import Vips from 'wasm-vips'
import { World } from '../../sim/world.ts'

const world = new World()
const vips = await Vips({ dynamicLibraries: [] })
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
  expect(await received('big.jpg', photo('.jpg', 4096, 1024))).toMatchObject({ width: 512, height: 2048 })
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

test('a photo that cannot be cleaned and an oversized file are refused, and nothing is posted', async () => {
  const before = await ada.call('feed.list', {})
  await expect(received('cut.jpg', photo('.jpg').subarray(0, 300))).rejects.toMatchObject({
    code: 'bad-image',
  })
  await expect(received('film.bin', Buffer.alloc(26 * 2 ** 20))).rejects.toMatchObject({ code: 'too-large' })
  expect(await ada.call('feed.list', {})).toEqual(before)
})
