import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { randomBytes } from '../base/crypto.ts'
import { signerFrom } from '../base/keys.ts'
import { World } from '../sim/world.ts'
import { Asker } from './asker.ts'
import { Reading } from './reading.ts'
import { slotOf } from './record.ts'
import { write } from './writing.ts'

const world = new World()
const signer = signerFrom(randomBytes(32))
const [old, newest] = [1, 2].map((sequence) => slotOf(signer, '', sequence, randomBytes(8)))
const memberOf = (peer) => world.members.find(({ node }) => node.network.self === peer)
let network, closest

beforeAll(async () => {
  for (let count = 0; count < 20; count++) await world.holder({ onDisk: false })
  network = (await world.holder({ mode: 'command', onDisk: false })).node.network
  await write(network, [old])
  closest = network.closest(old.address).filter((peer) => peer !== network.self)
  // The stale holders take no new version from anyone, so nothing repairs them between reads.
  for (const peer of closest.slice(0, 5)) memberOf(peer).misbehave('replay')
  await write(network, [newest], (peer) => peer !== network.self)
})
afterAll(() => world.stop())

/** Each read is by a reader that has just started: it has no copy, and draws its own lots. */
async function newestIn(reads, options = {}) {
  let count = 0
  for (let read = 0; read < reads; read++) {
    const found = await new Reading(network, new Asker(network), old.address, options).confirm()
    count += Number(found?.tag === newest.tag)
  }
  return count
}

test('with the five closest holders stale and in one address range, every one of 1,000 reads is the newest', async () => {
  const stale = closest.slice(0, 5)
  expect(stale.map((peer) => memberOf(peer).node.network.held.entry(old.address).tag)).toEqual(
    Array(5).fill(old.tag),
  )
  vi.spyOn(network, 'rangeOf').mockImplementation((peer) => (stale.includes(peer) ? '203.0.113' : peer))
  expect(await newestIn(1000)).toBe(1000)
})

test('a vault or a header is read from all holders, so one honest one is enough', async () => {
  const last = slotOf(signer, '', 3, randomBytes(8))
  const farthest = network.closest(old.address).findLast((peer) => peer !== network.self)
  for (const peer of closest) if (peer !== farthest) memberOf(peer).misbehave('replay')
  await write(network, [last], (peer) => peer === farthest)
  for (let read = 0; read < 20; read++) {
    const found = await new Reading(network, new Asker(network), old.address, { thorough: true }).confirm()
    expect(found.tag).toBe(last.tag)
  }
})
