import * as fc from 'fast-check'
import { afterEach, expect, test } from 'vitest'
import { toHex } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { FORWARD_PROTOCOL } from '../../network/forwarding/wire.ts'
import { RECORD_PROTOCOL } from '../../network/wire.ts'
import { World } from '../world.ts'
import { COSTS, encodedBytes, framedBytes } from './costs.ts'

let world: World | undefined
afterEach(() => world?.stop())

test('a message is counted at the length that it has when encoded', async () => {
  const hex = (length) => fc.uint8Array({ minLength: length, maxLength: length }).map(toHex)
  const maybe = (value) => fc.option(value, { nil: undefined })
  const [id, record] = [fc.nat(2 ** 40), fc.nat(70_000).map((length) => new Uint8Array(length))]
  const message = (verb, item) =>
    fc.record({ verb: fc.constant(verb), id, items: fc.array(fc.record(item), { maxLength: 30 }) })
  const life = fc.nat(3e10)
  const cases = fc.oneof(
    ...[
      [
        RECORD_PROTOCOL.request,
        message('get', { address: hex(32), have: maybe(hex(16)), watch: maybe(fc.boolean()) }),
      ],
      [RECORD_PROTOCOL.request, message('put', { record, life })],
      [
        RECORD_PROTOCOL.request,
        message('offer', { address: hex(32), tag: maybe(hex(16)), life, size: fc.nat() }),
      ],
      [
        RECORD_PROTOCOL.reply,
        message('get', { near: fc.boolean(), found: fc.oneof(record, fc.constant('same')) }),
      ],
      [FORWARD_PROTOCOL.request, fc.record({ id, to: maybe(fc.string()), sealed: record })],
    ].map(([format, values]) => values.map((value) => [format, value])),
  )
  await fc.assert(
    fc.property(
      cases,
      ([format, value]) => void expect(encodedBytes(value)).toBe(format.encode(value).length),
    ),
    { seed: 17, numRuns: 100 },
  )
})

test('a dial, a stream, a request and a look-up are counted within a tenth of what the full stack sends', async () => {
  world = new World({ fullStack: true })
  const [a, b] = [
    await world.holder({ onDisk: false, peers: [] }),
    await world.holder({ onDisk: false, peers: [] }),
  ]
  const [ours, theirs] = [a.node.network, b.node.network]
  const ratio = async (counted, work) => {
    const before = world.link.bytes
    await work()
    await world.clock.sleep(1000)
    return counted / (world.link.bytes - before)
  }
  const items = [{ address: toHex(randomBytes(32)) }]
  const answers = [{ near: true, found: 'missing' }]
  const request =
    framedBytes(encodedBytes({ verb: 'get', id: 0, items })) +
    framedBytes(encodedBytes({ verb: 'get', id: 0, items: answers, minute: 3e7 }))
  const ask = () => ours.ask(theirs.self, 'get', items)
  const lookUp = (peers) =>
    2 * COSTS.findNode.stream +
    framedBytes(COSTS.findNode.question) +
    framedBytes(4 + peers * COSTS.findNode.peer)
  const ratios = {
    dial: await ratio(2 * COSTS.dial, () => ours.dialer.connect(theirs.self, 0, theirs.addresses())),
    stream: await ratio(2 * COSTS.stream + request, ask),
    request: await ratio(request, ask),
    alone: await ratio(lookUp(0), () => ours.routing.walk(randomBytes(32))),
  }
  for (let count = 0; count < 4; count++) await world.holder({ onDisk: false })
  await world.clock.sleep(2000)
  ratios.lookUp = await ratio(5 * lookUp(4), () => ours.routing.walk(randomBytes(32)))
  for (const [name, value] of Object.entries(ratios)) expect(Math.abs(value - 1), name).toBeLessThan(0.1)
})
