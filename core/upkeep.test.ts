/** What a long-running node asks of the network when nobody is asking it for anything. */
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest'
import { HOUR, LIMITS, MINUTE } from './base/limits.ts'
import { LightNetwork } from './sim/light/light-network.ts'
import { headAddress } from './spaces/wall/head.ts'

const network = new LightNetwork(1)
const { clock, nodes } = network
let hub, friends

async function person(name) {
  const node = await network.add()
  return { name, node, place: node.place, kith: await node.settle(name, { scheme: 'cgw', length: 2 }) }
}

async function befriend(inviter, guests) {
  for (const { kith } of guests)
    await kith.call('invite.accept', { invite: (await inviter.kith.call('invite.create', {})).invite })
  await clock.sleep(MINUTE)
}

const feedOf = async ({ kith }) => (await kith.call('feed.list', {})).map(({ text }) => text)
const lettersOf = async ({ kith }, who) => (await kith.call('messages.list', { who })).map(({ text }) => text)

/** The addresses that `place` asks other nodes for, directly, while `work` runs. */
async function readsOf({ place }, work) {
  const ask = vi.spyOn(place, 'ask')
  await work()
  const gets = ask.mock.calls.filter(([peer, verb]) => verb === 'get' && peer !== place.self)
  ask.mockRestore()
  return gets.flatMap(([peer, , items]) => items.map((item) => ({ ...item, peer })))
}

/** Makes every holder of a head keep quiet about changes to it. */
function silenceWatches() {
  for (const { place } of nodes) {
    const emit = place.changed.emit.bind(place.changed)
    vi.spyOn(place.changed, 'emit').mockImplementation((news) => news.holder === place.self && emit(news))
  }
}

beforeAll(async () => {
  while (nodes.length < 80) await network.add()
  hub = await person('Hub')
  friends = []
  while (friends.length <= LIMITS.watchedConversations) friends.push(await person(`Friend ${friends.length}`))
  await befriend(hub, friends)
  await network.setLink({ delay: 15 })
  // The watches on conversations, from before the friends were asked to knock, end with the next day's sync.
  await clock.sleep(25 * HOUR)
})
afterEach(async () => {
  vi.restoreAllMocks()
  expect(await network.log()).toEqual([])
})
afterAll(() => network.stop())

test('in three hours an idle node makes fewer than ten reads for each friend', async () => {
  const reads = await readsOf(hub, () => clock.sleep(3 * HOUR))
  expect(reads.length / friends.length).toBeGreaterThan(0.5)
  // Most of these follow the friends' cover envelopes.
  expect(reads.length / friends.length).toBeLessThan(10)
})

test('when a holder leaves, only what it watched is read again', async () => {
  const people = new Set([hub, ...friends].map(({ node }) => node))
  const leaver = nodes.find((node) => !people.has(node) && hub.place.isConnected(node.place.self))
  const reads = await readsOf(hub, () => leaver.stop().then(() => clock.sleep(MINUTE)))
  expect(reads.length).toBeLessThan(friends.length)
  await leaver.start()
})

test('a friend who is connected tells of a post, though no holder does', async () => {
  silenceWatches()
  const author = friends.find(({ kith }) => !hub.place.closest(headAddress(kith.id)).includes(hub.place.self))
  await author.place.meet(hub.place.reach.ownAddresses())
  await author.kith.call('posts.create', { text: 'told directly' })
  await clock.sleep(5000)
  expect(await feedOf(hub)).toContain('told directly')
})

test('a post that nobody tells of is found within five hours', async () => {
  vi.spyOn(hub.place.changed, 'emit').mockImplementation(() => undefined)
  await friends[1].kith.call('posts.create', { text: 'untold' })
  await clock.sleep(5000)
  expect(await feedOf(hub)).not.toContain('untold')
  await clock.sleep(5.5 * HOUR)
  expect(await feedOf(hub)).toContain('untold')
})

test('someone with many friends watches no quiet conversation, and still gets each message at once', async () => {
  const reads = await readsOf(hub, () => hub.kith.call('sync', {}))
  const watched = new Set(reads.filter(({ watch }) => watch).map(({ address }) => address))
  expect(watched.size).toBeLessThan(friends.length + 10)

  const { kith, name } = friends[2]
  for (const text of ['knock knock', 'no second knock']) {
    await kith.call('messages.send', { who: 'Hub', text })
    await clock.sleep(10_000)
    expect(await lettersOf(hub, name)).toContain(text)
  }
})

test('a message that was sent while its reader slept is there soon after waking', async () => {
  const { kith, name } = friends[3]
  await hub.node.stop({ asleep: true })
  await kith.call('messages.send', { who: 'Hub', text: 'while you slept' })
  await friends[4].kith.call('posts.create', { text: 'in the night' })
  await clock.sleep(HOUR)
  await hub.node.start()
  await clock.sleep(MINUTE)
  expect(await lettersOf(hub, name)).toEqual(['while you slept'])
  expect(await feedOf(hub)).toContain('in the night')
})

test('a holder with no room is not relied on to watch', async () => {
  const [author, reader] = [await person('Author'), await person('Reader')]
  const closest = () => reader.place.closest(headAddress(author.kith.id))
  await reader.place.lookUp(headAddress(author.kith.id))
  const full = nodes.slice(0, -2).filter(({ place }) => closest().slice(0, 6).includes(place.self))
  for (const { place } of full) place.budget.bytes = 1
  await befriend(author, [reader])
  await clock.sleep(15 * MINUTE)
  // Neither the author's own word nor a copy at the reader may bring the news.
  vi.spyOn(reader.place.holder.received, 'emit').mockImplementation(() => undefined)
  await author.kith.call('posts.create', { text: 'past the full ones' })
  await clock.sleep(5000)
  expect(await feedOf(reader)).toContain('past the full ones')
})

test('a message gets through at once, also when its writer has yet to learn that the door has changed', async () => {
  const { kith, name, place } = friends[5]
  const deaf = vi.spyOn(place.changed, 'emit').mockImplementation(() => undefined)
  await hub.kith.call('friends.remove', { who: friends[6].name })
  await befriend(hub, [await person('Newcomer')])
  await clock.sleep(2 * HOUR)
  await hub.kith.call('sync', {})
  await kith.call('messages.send', { who: 'Hub', text: 'at the old door' })
  await clock.sleep(10_000)
  deaf.mockRestore()
  expect(await lettersOf(hub, name)).toContain('at the old door')
})

test('a friend can say that their own head has changed, and nothing else', async () => {
  const { place, kith } = friends[7]
  const heard = vi.spyOn(hub.place.holder.received, 'emit')
  const addresses = [kith.id, friends[8].kith.id].map(headAddress)
  await place.ask(
    hub.place.self,
    'offer',
    addresses.map((address) => ({ address, life: 0, news: true })),
  )
  const told = heard.mock.calls.filter(([{ from }]) => from.peer === place.self)
  expect(told.map(([{ address }]) => address)).toEqual(addresses.slice(0, 1))
})
