import * as fc from 'fast-check'
import { ALL_FORMATS, BufferSource, Input } from 'mediabunny'
import { createHash, randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest'
import { LIMITS } from '../../base/limits.ts'
import { World } from '../../sim/world.ts'
import { Spool } from './spool.ts'

const world = new World()
const sample = (name) => readFileSync(new URL(`../../../e2e/samples/${name}`, import.meta.url))
const fails = (call, code) => expect(call).rejects.toMatchObject({ code })
let holder, ada, bo

beforeAll(async () => {
  holder = await world.holder({ onDisk: false })
  ada = await world.person('Ada', { mode: 'command', length: 2 })
  bo = await world.person('Bo', { mode: 'command', length: 2, onDisk: false })
  await world.befriend(ada, bo)
})
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

async function pick(name, data, options = {}) {
  const { upload } = await ada.call('uploads.begin', { name, bytes: data.length })
  for (let at = 0; at < data.length; at += 1_000_003)
    await ada.call('uploads.write', { upload, at, data: data.subarray(at, at + 1_000_003) })
  return ada.call('uploads.finish', { upload, ...options })
}
async function send(attachment) {
  const { id } = await ada.call('posts.create', { text: '', attachments: [attachment] })
  return { ...(await bo.call('posts.get', { post: id, pull: true })).attachments[0], post: id }
}
const held = async () => (await holder.call('status', {})).held.bytes

test.each([
  ['phone.mov', 'video/mp4', { width: 64, height: 96 }],
  ['camcorder.m2t', 'video/mp4', { width: 96, height: 64 }],
  ['web.webm', 'video/webm', { width: 96, height: 64 }],
  ['memo.m4a', 'audio/mp4', { width: 0, height: 0 }],
])('%s arrives with every frame, and without its name, place or maker', async (name, type, clip) => {
  const original = sample(name)
  const { data, ...view } = await bo.call(
    'media.read',
    await send({ name: `SecretCam ${name}`, data: original }),
  )
  expect(view).toMatchObject({
    type,
    clip: { ...clip, ms: expect.toSatisfy((ms) => ms >= 900 && ms < 2300) },
  })
  expect([original, Buffer.from(data), view.name].map((each) => each.includes('SecretCam'))).toEqual([
    true,
    false,
    false,
  ])
  expect(Buffer.from(data).toString('latin1')).not.toMatch(/loci|\xa9xyz|\+59\.33/)
  const packets = async (bytes) => {
    const tracks = await new Input({ source: new BufferSource(bytes), formats: ALL_FORMATS }).getTracks()
    return Promise.all(tracks.map(async (track) => (await track.computePacketStats()).packetCount))
  }
  expect(await packets(data)).toEqual(await packets(original))
})

test('a video that cannot be cleaned is refused when it is picked, and so is a file past the limit', async () => {
  await fails(pick('cut.mov', sample('phone.mov').subarray(0, 900)), 'bad-video')
  await fails(pick('old.avi', Buffer.from('RIFF\0\0\0\0AVI LIST')), 'bad-video')
  await fails(ada.call('uploads.begin', { name: 'film', bytes: LIMITS.largeFileBytes + 1 }), 'too-large')
})

test('a picked file reaches no peer until it is sent, and lasts through a restart and a failure', async () => {
  const before = await held()
  const { upload, notes } = await pick('layers.psd', Buffer.alloc(900_000, 'kith'), { keep: true })
  expect(notes).toEqual([expect.stringContaining('with its name')])
  await ada.stop()
  await ada.start()
  await ada.call('sync', {})
  expect([(await held()) - before < 100_000, (await ada.call('status', {})).waiting]).toEqual([true, 0])
  await fails(
    ada.call('posts.create', { text: '', to: 'nobody', attachments: [{ upload }] }),
    'unknown-circle',
  )
  expect((await bo.call('media.read', await send({ upload }))).data).toHaveLength(900_000)
  await fails(ada.call('posts.create', { text: '', attachments: [{ upload }] }), 'not-found')

  const dropped = await pick('other.txt', Buffer.from('no'))
  await ada.call('uploads.discard', dropped)
  await fails(ada.call('media.read', dropped), 'not-found')
})

test('a file beyond what 0.1.0 takes is read in pieces, and deleting it gives the room back', async () => {
  const [data, before] = [randomBytes(34 * 2 ** 20), await held()]
  const file = await send(await pick('scans.bin', data))
  expect([file, (await ada.call('posts.get', file)).own.state]).toMatchObject([
    { name: 'scans.bin', bytes: data.length },
    'stored',
  ])
  const { pieceBytes } = await bo.call('media.get', file)
  const last = Math.floor(data.length / pieceBytes)
  expect(
    data.subarray(last * pieceBytes).equals(await bo.call('media.piece', { ...file, index: last })),
  ).toBe(true)
  expect((await bo.call('storage.get', {})).bytes.cached).toBeLessThan(3_000_000)
  const sum = createHash('sha256')
  for (let index = 0; index <= last; index++) sum.update(await bo.call('media.piece', { ...file, index }))
  expect(sum.digest('hex')).toBe(createHash('sha256').update(data).digest('hex'))
  await ada.call('posts.delete', file)
  expect((await held()) - before).toBeLessThan(200_000)
}, 120_000)

test('a spool gives back whatever was last written at each place', async () => {
  const writes = fc.array(fc.tuple(fc.nat(200), fc.uint8Array({ minLength: 1, maxLength: 60 })))
  const property = fc.property(writes, fc.nat(299), (all, start) => {
    const [spool, plain] = [Spool.open(tmpdir()), Buffer.alloc(300)]
    spool.write(0, plain)
    for (const [at, data] of all) {
      spool.write(at, data)
      plain.set(data, at)
    }
    expect(Buffer.from(spool.read(start, 400))).toEqual(plain.subarray(start))
    spool.close()
  })
  await fc.assert(property, { seed: 19 })
})

test('what a trim hides stays behind, and a clip that is spliced from parts is refused', async () => {
  const [trimmed, spliced] = [sample('phone.mov'), sample('phone.mov')]
  for (let at = 0; (at = trimmed.indexOf('elst', at + 1)) > 0;) trimmed.writeUInt32BE(500, at + 12)
  spliced.writeUInt32BE(2, spliced.indexOf('elst') + 8)
  const { data, clip } = await ada.call('media.read', await pick('a.mov', trimmed))
  const seconds = await new Input({ source: new BufferSource(data), formats: ALL_FORMATS }).computeDuration()
  expect([clip.ms, seconds > 0.2 && seconds < 0.7]).toEqual([500, true])
  await fails(pick('b.mov', spliced), 'bad-video')
})

test('a writer whom a holder tells to slow down still gets a file stored', async () => {
  const { network } = holder.node
  const answer = network.responder.answer
  let puts = 0
  const spy = vi
    .spyOn(network.responder, 'answer')
    .mockImplementation((request, caller) =>
      request.verb === 'put' && request.items[0].media && puts++ < 1
        ? { verb: 'busy', id: request.id }
        : answer(request, caller),
    )
  const sent = await ada.call('posts.create', {
    text: '',
    attachments: [{ name: 'a', data: Buffer.alloc(9) }],
  })
  spy.mockRestore()
  expect([sent.replicas, puts]).toEqual([1, 2])
})
