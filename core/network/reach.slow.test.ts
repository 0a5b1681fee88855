import { afterAll, expect, test } from 'vitest'
import { randomBytes } from '../base/crypto.ts'
import { signerFrom } from '../base/keys.ts'
import { World } from '../sim/world.ts'
import { Asker } from './asker.ts'
import { Reading } from './reading.ts'
import { slotOf } from './record.ts'
import { write } from './writing.ts'

const world = new World()
afterAll(() => world.stop())

test('a newcomer finds every record in a network larger than what it knows, just after half of it has gone', async () => {
  for (let count = 0; count < 56; count++) await world.holder({ onDisk: false })
  const [door, ...others] = world.members
  const records = Array.from({ length: 60 }, () => slotOf(signerFrom(randomBytes(32)), '', 1, randomBytes(8)))
  await write(door.node.network, records)
  await Promise.all(others.slice(others.length / 2).map((member) => member.stop()))

  const { network } = (await world.holder({ mode: 'command', onDisk: false })).node
  const asker = new Asker(network)
  const found = await Promise.all(
    records.map(({ address }) => new Reading(network, asker, address, {}).confirm()),
  )
  expect(found.map((record) => record?.tag)).toEqual(records.map(({ tag }) => tag))
})
