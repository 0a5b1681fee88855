import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import Vips from 'wasm-vips'
import { fromHex, toHex } from '../../base/bytes.ts'
import { World } from '../../sim/world.ts'
import { verifyRecord } from '../record.ts'
import { FORWARD_PROTOCOL } from './wire.ts'

let world

beforeEach(() => (world = new World()))
afterEach(async () => {
  await world.stop()
  expect(world.log).toEqual([])
})

const person = (name, mode = 'manual') => world.person(name, { mode, length: 2 })
const peerOf = (member) => member.node.network.self
const holders = async (count) => {
  for (let made = 0; made < count; made++) await world.holder({ onDisk: false })
}

/** From now on, notes all that each node is asked as a holder, is given as a forwarder, or looks up. */
function listen() {
  const seen = { asked: [], carried: [], lookedUp: [] }
  for (const member of world.members) {
    const { holder, forwarder, routing, self } = member.node.network
    const [answer, forward, lookUp] = [holder.answer, forwarder.answer, routing.lookUp]
    holder.answer = (request, client) => {
      const addresses = request.items.map((item) => item.address ?? addressOf(item.record))
      if (client.peer !== '' && client.peer !== self)
        seen.asked.push({ holder: self, from: client.peer, verb: request.verb, addresses })
      return answer.call(holder, request, client)
    }
    forwarder.answer = async (request, caller) => {
      const reply = await forward.call(forwarder, request, caller)
      const bytes = [FORWARD_PROTOCOL.request.encode(request), FORWARD_PROTOCOL.reply.encode(reply)]
      seen.carried.push({
        node: self,
        from: caller.peer,
        to: request.to,
        sealed: toHex(request.sealed),
        bytes,
      })
      return reply
    }
    routing.lookUp = (key, ...rest) => (seen.lookedUp.push(toHex(key)), lookUp.call(routing, key, ...rest))
  }
  return seen
}
const addressOf = (bytes) => verifyRecord(bytes).address

/** The addresses that only a post's audience knows: its thread's, and those of its files and long texts. */
function secretsOf(author, readers, before = []) {
  const all = [author, ...readers].flatMap(({ node }) => [
    ...node.account.records.ownBlocks('file', 'text', 'channel'),
    ...node.account.store.column('SELECT address FROM sent_entries'),
  ])
  return [...new Set(all)].filter((address) => !before.includes(address))
}
const naming = (asked, secrets) => asked.filter(({ addresses }) => addresses.some((a) => secrets.includes(a)))
/** Offers are left out, because every holder offers all that it has to a node that has just joined. */
const askersOf = ({ asked }, secrets) => [
  ...new Set(naming(asked, secrets).flatMap(({ verb, from }) => (verb === 'offer' ? [] : from))),
]

async function photo() {
  const vips = await Vips({ dynamicLibraries: [] })
  return Buffer.from(vips.Image.gaussnoise(600, 400).cast('uchar').writeToBuffer('.jpg'))
}

test('when 3 of 12 friends open a photo and comment, no holder sees who and no forwarder sees what', async () => {
  const ada = await person('Ada')
  const friends = []
  // A reader who holds a block asks nobody for it, so the last one holds nothing.
  for (let count = 0; count < 12; count++)
    friends.push(await person(`Friend ${count}`, count < 11 ? 'manual' : 'command'))
  for (const friend of friends) await world.befriend(ada, friend)
  const readers = [friends[2], friends[5], friends[11]]
  await ada.call('circles.add', { circle: 'close', who: readers.map(({ id }) => id) })
  for (const member of [ada, ...friends]) await member.call('sync', {})
  const before = secretsOf(ada, readers)

  const seen = listen()
  const { id: post } = await ada.call('posts.create', {
    text: 'A long story. '.repeat(300),
    to: 'close',
    attachments: [{ name: 'us.jpg', data: await photo() }],
  })
  for (const friend of friends) await friend.call('sync', {})
  for (const [index, reader] of readers.entries()) {
    const [{ attachments }] = await reader.call('feed.list', {})
    expect(await reader.call('media.read', attachments[0])).toMatchObject({ width: 600 })
    expect(await reader.call('media.preview', attachments[0])).not.toBeNull()
    await reader.call('threads.comment', { post, text: index ? 'Lovely' : 'So lovely. '.repeat(300) })
    await reader.call('threads.react', { post, emoji: '👍' })
  }
  for (const member of [ada, ...friends]) await member.call('sync', {})
  for (const member of [ada, ...readers])
    expect((await member.call('threads.get', { post, pull: true })).comments).toHaveLength(3)

  const secrets = secretsOf(ada, readers, before)
  const asked = naming(seen.asked, secrets)
  expect(secrets.length).toBeGreaterThanOrEqual(4)
  expect(secrets.filter((address) => naming(asked, [address]).some(({ from }) => from === 'sealed'))).toEqual(
    secrets,
  )
  // The author uploads the photo and the text openly, which shows who wrote them and not who reads them.
  const uploads = ada.node.account.records.ownBlocks('file', 'text')
  const open = asked.filter(({ from }) => from !== 'sealed')
  expect(open.filter(({ from, verb }) => from !== peerOf(ada) || verb === 'get')).toEqual([])
  expect(
    naming(
      open,
      secrets.filter((address) => !uploads.includes(address)),
    ),
  ).toEqual([])
  expect(seen.lookedUp.filter((key) => secrets.includes(key))).toEqual([])

  // Each sealed request came to its holder over a forwarder's connection, so the address it saw was the forwarder's.
  const passed = new Map(seen.carried.filter(({ to }) => to).map((hop) => [hop.sealed, hop]))
  const delivered = seen.carried.filter(({ to }) => !to)
  expect(delivered).toHaveLength(seen.asked.filter(({ from }) => from === 'sealed').length)
  for (const { node: holder, from: forwarder, sealed } of delivered) {
    expect(passed.get(sealed)).toMatchObject({ node: forwarder, to: holder })
    expect(passed.get(sealed).from).not.toBe(holder)
  }
  expect(new Set(delivered.map(({ sealed }) => sealed.slice(0, 64))).size).toBe(delivered.length)
  const carried = Buffer.concat(seen.carried.flatMap(({ bytes }) => bytes))
  expect(
    secrets.filter((address) => carried.includes(address) || carried.includes(fromHex(address))),
  ).toEqual([])
})

test('a running node hears of a comment through its forwarder, again and again', async () => {
  await holders(4)
  const [ada, bo] = [await person('Ada', 'serve'), await person('Bo')]
  await world.befriend(ada, bo)
  const before = secretsOf(ada, [bo])
  const seen = listen()
  const { id: post } = await ada.call('posts.create', { text: 'Anyone there?' })
  await ada.call('threads.get', { post, pull: true })
  await bo.call('feed.list', { pull: true })
  for (const count of [1, 2, 3]) {
    await bo.call('threads.comment', { post, text: `Comment ${count}` })
    await world.eventually(async () =>
      expect((await ada.call('threads.get', { post })).comments.length).toBe(count),
    )
  }
  expect(askersOf(seen, secretsOf(ada, [bo], before))).toEqual(['sealed'])
})

test('two friends alone still comment, and are told that nothing hides it', async () => {
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await world.befriend(ada, bo)
  const { id: post } = await ada.call('posts.create', { text: 'Just us' })
  await bo.call('feed.list', { pull: true })
  await bo.call('threads.comment', { post, text: 'So it is' })
  expect((await ada.call('threads.get', { post, pull: true })).comments).toHaveLength(1)
  const codes = async () => (await bo.call('network.examine', {})).findings.map(({ code }) => code)
  expect(await codes()).toContain('no-forwarder')
  await holders(1)
  await world.eventually(async () => expect(await codes()).not.toContain('no-forwarder'))
})

test('a forwarder that passes nothing on, or changes it, costs a try and shows nobody', async () => {
  await holders(5)
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await world.befriend(ada, bo)
  const { id: post } = await ada.call('posts.create', { text: 'Hello' })
  await bo.call('feed.list', { pull: true })
  const before = secretsOf(ada, [bo])
  const seen = listen()
  await bo.call('threads.get', { post, pull: true })
  const usual = seen.carried.find(({ from, to }) => to && from === peerOf(bo)).node
  const { forwarder } = world.members.find((member) => peerOf(member) === usual).node.network
  const honest = forwarder.answer
  let count = 0
  vi.spyOn(forwarder, 'answer').mockImplementation(async (request, caller) => {
    if (!request.to) return honest(request, caller)
    return count++ % 2
      ? { id: request.id, failed: 'unreachable' }
      : { id: request.id, sealed: request.sealed }
  })
  expect(await bo.call('threads.comment', { post, text: 'Through another' })).toMatchObject({ replicas: 6 })
  expect(count).toBeGreaterThan(1)
  expect((await ada.call('threads.get', { post, pull: true })).comments).toHaveLength(1)
  expect(askersOf(seen, secretsOf(ada, [bo], before))).toEqual(['sealed'])
})

test('holders that cannot take a sealed request are handed the comment by those who can', async () => {
  const old = await world.holder()
  await old.node.network.libp2p.unhandle(FORWARD_PROTOCOL.name)
  await holders(3)
  const [ada, bo] = [await person('Ada'), await person('Bo')]
  await world.befriend(ada, bo)
  const before = secretsOf(ada, [bo])
  const { id: post } = await ada.call('posts.create', { text: 'Hello' })
  await bo.call('feed.list', { pull: true })
  await bo.call('threads.comment', { post, text: 'For everyone' })
  const [thread] = secretsOf(ada, [bo], before)
  await world.eventually(() => expect(old.node.network.held.entry(thread)).toBeDefined())
})

/** Bo runs Kith and follows a thread, and then loses every connection. */
async function cutOff() {
  await holders(4)
  const [ada, bo] = [await person('Ada', 'command'), await person('Bo', 'serve')]
  await world.befriend(ada, bo)
  const before = secretsOf(ada, [bo])
  const { id: post } = await ada.call('posts.create', { text: 'Hello' })
  await ada.call('threads.comment', { post, text: 'First' })
  await bo.call('feed.list', { pull: true })
  await bo.call('threads.get', { post, pull: true })
  const others = world.members.filter((member) => member !== bo)
  world.partition([bo], others)
  await world.eventually(() => expect(bo.node.status().peers).toBe(0))
  const seen = listen()
  return { ada, bo, post, askers: () => askersOf(seen, secretsOf(ada, [bo], before)) }
}

test('a comment that was written offline is not handed over under its writer’s key', async () => {
  const { ada, bo, post, askers } = await cutOff()
  await bo.call('threads.comment', { post, text: 'From the train' })
  const { handover } = bo.node.network
  world.link.heal()
  // A holder offers what it has to whoever it meets, which can be before the comment has gone out.
  for (const member of world.members.slice(0, 4)) handover.expect(peerOf(member))
  await handover.welcome()
  await world.heal()
  await bo.call('sync', {})
  expect((await ada.call('threads.get', { post, pull: true })).comments).toHaveLength(2)
  expect(askers()).toEqual(['sealed'])
})

test('a node that wakes asks nobody for a thread until those whom it is dialling have had time to answer', async () => {
  const { bo, post, askers } = await cutOff()
  const { dialer, joiner } = bo.node.network
  const [dial, others] = [dialer.dial.bind(dialer), Promise.withResolvers()]
  vi.spyOn(dialer, 'dial').mockImplementation(async (peer, ...rest) => {
    if (peer !== peerOf(world.members[0])) await others.promise
    return dial(peer, ...rest)
  })
  world.link.heal()
  await bo.call('threads.get', { post, pull: true })
  const rejoining = joiner.rejoin()
  await world.eventually(() => expect(bo.node.status().peers).toBeGreaterThan(0))
  const reading = bo.node.account.threads.pullActive({ onlyNew: false })
  await bo.node.network.ask(peerOf(world.members[0]), 'get', [])
  others.resolve()
  await Promise.all([rejoining, reading])
  expect(askers()).toEqual(['sealed'])
})
