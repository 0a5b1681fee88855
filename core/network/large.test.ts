/** What only shows among hundreds of holders, where no node knows all the others. */
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest'
import { AccountManager } from '../account-manager.ts'
import { randomBytes } from '../base/crypto.ts'
import { signerFrom } from '../base/keys.ts'
import { DAY, HOUR, LIMITS, SECOND } from '../base/limits.ts'
import { LightNetwork } from '../sim/light/light-network.ts'
import { positionOfAddress, positionOfPeer } from './positions.ts'
import { slotAddress, slotOf } from './record.ts'
import { LOOKUP_GOOD_FOR_MS } from './routing.ts'
import { write } from './writing.ts'

const network = new LightNetwork(1)
const { clock, nodes } = network

beforeAll(async () => {
  while (nodes.length < 400) await network.add()
  await network.setLink({ delay: 15 })
  await clock.sleep(HOUR)
})
afterEach(async () => {
  vi.restoreAllMocks()
  expect(await network.log()).toEqual([])
})
afterAll(() => network.stop())

const newSlot = () => slotOf(signerFrom(randomBytes(32)), '', 1, randomBytes(8))
const holding = ({ address, tag }) => nodes.filter(({ place }) => place.held.entry(address)?.tag === tag)
function closestTo({ address }) {
  const distance = ({ place }) => (positionOfPeer(place.self) ^ positionOfAddress(address)) >>> 0
  return nodes.filter(({ running }) => running).sort((a, b) => distance(a) - distance(b))
}
const names = (some) => some.map(({ place }) => place.self)

test('hardly any holder says that it is near an address unless it is among the closest', () => {
  const addresses = Array.from({ length: 200 }, newSlot)
  const claims = addresses.flatMap((slot) =>
    closestTo(slot)
      .slice(LIMITS.holders + 2)
      .filter(({ place }) => place.routing.isNear(slot.address)),
  )
  expect(claims.length / addresses.length).toBeLessThan(0.5)
})

test('a look-up from anywhere finds the closest holders', async () => {
  for (const { place } of nodes.slice(-20)) {
    const slot = newSlot()
    await place.lookUp(slot.address)
    expect(place.closest(slot.address).slice(0, 10)).toEqual(names(closestTo(slot).slice(0, 10)))
  }
})

test('a watched record reaches every holder that a reader may watch, and few strays', async () => {
  let strays = 0
  for (const { place } of nodes.slice(-60, -20)) {
    const slot = newSlot()
    await write(place, [slot], undefined, { watched: true })
    await clock.sleep(5 * SECOND)
    expect(names(holding(slot))).toEqual(expect.arrayContaining(names(closestTo(slot).slice(0, 10))))
    strays += holding(slot).length - LIMITS.holders
  }
  expect(strays / 40).toBeLessThan(5)
})

test('a key file reaches the holders that its writer has not heard of, before a head can send anyone to them', async () => {
  const opened = vi.spyOn(AccountManager.prototype, 'require')
  const writer = nodes[100]
  await writer.settle('Ada', { scheme: 'cgw', length: 2 })
  const [{ records }, { place }] = [opened.mock.results.at(-1).value, writer]
  let reached = 0
  for (let file = 0; file < 12; file++) {
    const signer = signerFrom(randomBytes(32))
    const address = slotAddress(signer.publicKey, '')
    await place.lookUp(address)
    await clock.sleep(LOOKUP_GOOD_FOR_MS + SECOND)
    const unknown = closestTo({ address })
      .filter((node) => node !== writer)
      .slice(0, 2)
    for (const peer of names(unknown)) place.transport.hangUp(peer)
    await clock.sleep(SECOND)
    for (const peer of names(unknown)) place.routing.unreachable(peer)
    const slot = records.putSlot(signer, '', randomBytes(8), 'keys')
    await records.flush()
    if (unknown.every((node) => holding(slot).includes(node))) reached++
  }
  // Now and then the node's own upkeep has just made a look-up nearby, which stands in for a new one.
  expect(reached).toBeGreaterThan(8)
})

test('a holder that missed a version takes it when it repairs', async () => {
  const signer = signerFrom(randomBytes(32))
  const [old, newest] = [1, 2].map((sequence) => slotOf(signer, '', sequence, randomBytes(8)))
  const [writer, { place: stale }] = closestTo(old)
  await write(writer.place, [old])
  await write(writer.place, [newest], (peer) => peer !== stale.self)
  expect(stale.held.entry(old.address).tag).toBe(old.tag)
  await stale.handover.repair()
  expect(stale.held.entry(old.address).tag).toBe(newest.tag)
})

test('a later version of some other record is not taken for a held one', async () => {
  const [held, other] = [newSlot(), newSlot()]
  const [{ place }] = closestTo(held)
  await write(place, [held])
  place.holder.update(held.address, other.bytes)
  place.holder.update(held.address, randomBytes(100))
  expect([place.held.entry(held.address).tag, place.held.entry(other.address)]).toEqual([held.tag, undefined])
})

test('a node hangs up on the holders that it dialled for a while, and keeps the one that watches for it', async () => {
  const { place } = nodes[200]
  const slot = newSlot()
  for (let count = 0; count < 30; count++) await place.lookUp(newSlot().address)
  const [watcher] = names(closestTo(slot)).filter((peer) => peer !== place.self)
  await place.ask(watcher, 'get', [{ address: slot.address, watch: true }])
  expect(place.routing.connectedCount).toBeGreaterThan(3 * LIMITS.idleLinks)
  await clock.sleep(DAY / 12)
  expect(place.routing.connectedCount).toBeLessThan(1.5 * LIMITS.idleLinks)
  expect(place.isConnected(watcher)).toBe(true)
})

test('with half of the nodes asleep, a look-up finds those who are awake without waiting out each dial', async () => {
  await Promise.all(nodes.filter((_, index) => index % 2 === 1).map((node) => node.stop({ asleep: true })))
  await clock.sleep(HOUR)
  const times = []
  for (const { place } of nodes.filter(({ running }) => running).slice(-20)) {
    const [slot, start] = [newSlot(), clock.monotonic()]
    await place.lookUp(slot.address)
    times.push(clock.monotonic() - start)
    expect(place.closest(slot.address)).toEqual(expect.arrayContaining(names(closestTo(slot).slice(0, 3))))
  }
  expect(times.sort((a, b) => a - b)[10]).toBeLessThan(6 * SECOND)
})
