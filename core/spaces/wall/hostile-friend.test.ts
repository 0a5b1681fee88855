/** A friend has real keys, so whatever they send is signed and decrypts. It still must not break the feed. */
import { afterAll, beforeAll, expect, test } from 'vitest'
import { FRIENDS } from '../../audience/rule.ts'
import { DELETED } from '../../audience/subjects.ts'
import { fromHex } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { DAY } from '../../base/limits.ts'
import { POST } from '../../features/posts/post.ts'
import { World } from '../../sim/world.ts'
import { BODY } from './body.ts'
import { BODY_ROOM, envelopeId, sealEnvelope } from './envelope.ts'
import { HEAD_LABEL } from './head.ts'

const world = new World()
let holder, reader, honest, liar

beforeAll(async () => {
  holder = await world.holder({ onDisk: false })
  const options = { mode: 'command', length: 2, onDisk: false } as const
  ;[reader, honest, liar] = await Promise.all(
    ['Reader', 'Honest', 'Liar'].map((name) => world.person(name, options)),
  )
  for (const friend of [honest, liar]) await world.befriend(reader, friend)
})
afterAll(() => world.stop())

const post = (fields) =>
  POST.encode({ time: world.clock.now(), text: 'bad', attachments: [], mentions: [], ...fields })
const texts = async () => (await reader.call('feed.list', { pull: true })).map(({ text }) => text)

async function envelopeWith(packed) {
  const { identity, self, audiences } = liar.node.account
  const attributes = audiences.forNew(FRIENDS).map((id) => ({ id, secret: audiences.attributes.secret(id) }))
  return (await sealEnvelope(world.pool, identity, self.suite, attributes, packed)).bytes
}

function envelopeOf(body) {
  const whole = { kind: 'post', seed: randomBytes(32), revision: 0, ...body }
  return envelopeWith(liar.node.account.blobs.pack(BODY.encode(whole), BODY_ROOM))
}

async function publish(...envelopes) {
  const { identity, ownHead, publisher } = liar.node.account
  await publisher.change(() =>
    envelopes.forEach((bytes) => ownHead.append(envelopeId(identity.signer.publicKey, bytes), bytes)),
  )
}

test('forged, truncated, replayed and malformed envelopes are dropped, and the rest still shows', async () => {
  const { id } = await honest.call('posts.create', { text: 'honest' })
  const { seed } = honest.node.account.audiences.subjects.get(id)
  const [stolen] = (await liar.call('wall.inspect', { who: honest.id })).envelopes
  const good = await envelopeOf({ content: post({ text: 'good' }) })
  const blob = { key: randomBytes(32), root: randomBytes(32), size: 2 ** 26, indexed: true }
  await publish(
    good.slice(0, -1),
    good.map((byte, index) => (index === 400 ? byte ^ 1 : byte)),
    new Uint8Array(),
    fromHex(stolen.hex),
    good,
    await envelopeWith(randomBytes(100)),
    await envelopeWith(Uint8Array.of(1, ...new Uint8Array(900).fill(0x81), 0)),
    await envelopeOf({ content: randomBytes(50) }),
    await envelopeOf({ content: post({ text: 42 }) }),
    await envelopeOf({ content: post({ time: 2 ** 53 - 1 }) }),
    await envelopeOf({ content: post({ text: 'x'.repeat(50_001) }) }),
    await envelopeOf({ content: post({ attachments: [{ blob, alt: '', name: 'huge', type: 'a/b' }] }) }),
    await envelopeOf({ kind: 'unheard-of', content: post({}) }),
    // A reader of a post knows its seed, and tries to delete it.
    await envelopeOf({ seed, revision: DELETED }),
  )
  expect(await texts()).toEqual(['good', 'honest'])
  await publish(good)
  expect(await texts()).toEqual(['good', 'honest'])
})

test("a post that copies another's seed gets none of its comments", async () => {
  const { id } = await honest.call('posts.create', { text: 'original' })
  const { seed } = honest.node.account.audiences.subjects.get(id)
  await publish(await envelopeOf({ seed, content: post({ text: 'copy' }) }))
  await honest.call('threads.comment', { post: id, text: 'I agree' })
  const [copy] = await reader.call('feed.list', { pull: true })
  const comments = async (post) => (await reader.call('threads.get', { post, pull: true })).comments.length
  expect([copy.text, await comments(copy.id), await comments(id)]).toEqual(['copy', 0, 1])
})

test('a post dated in the future does not stay on top', async () => {
  await publish(await envelopeOf({ content: post({ text: 'future', time: world.clock.now() + 365 * DAY }) }))
  await texts()
  await honest.call('posts.create', { text: 'newer' })
  expect((await texts()).slice(0, 2)).toEqual(['newer', 'future'])
})

test('a head or a key file full of rubbish costs only that wall its news', async () => {
  const { identity, records } = liar.node.account
  records.putSlot(identity.signer, HEAD_LABEL, randomBytes(300), 'heads')
  records.putSlot(identity.keyFileWriter(reader.id), '', randomBytes(4096), 'keys')
  await records.flush()
  await honest.call('posts.create', { text: 'still here' })
  expect((await texts()).slice(0, 3)).toEqual(['still here', 'newer', 'future'])
})

test('a holder that replays an old head brings no deleted post back', async () => {
  const { id } = await honest.call('posts.create', { text: 'regretted' })
  expect(await texts()).toContain('regretted')
  const fresh = await world.holder({ onDisk: false })
  holder.misbehave('replay')
  await honest.node.network.joiner.join(fresh.node.status().addresses)
  await reader.node.network.joiner.join(fresh.node.status().addresses)
  await honest.call('posts.delete', { post: id })
  expect(await texts()).not.toContain('regretted')
  await fresh.stop()
  expect(await texts()).not.toContain('regretted')
  expect(await reader.call('feed.search', { query: 'regretted' })).toEqual([])
})
