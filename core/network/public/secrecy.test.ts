/** Records what a node of the public network is sent. It is a stock kad-dht server, on the simulated link. */
import { identify } from '@libp2p/identify'
import { kadDHT, passthroughMapper } from '@libp2p/kad-dht'
import { noise } from '@libp2p/noise'
import { ping } from '@libp2p/ping'
import { yamux } from '@libp2p/yamux'
import { createLibp2p } from 'libp2p'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { fromHex, toHex } from '../../base/bytes.ts'
import { keyOf } from '../../identity/id.ts'
import { World } from '../../sim/world.ts'
import { headAddress } from '../../spaces/wall/head.ts'
import { readFrames, writeFrame } from '../frames.ts'
import { RECORD_PROTOCOL } from '../wire.ts'
import { deviceSecret, keyAt, keysAround } from './keys.ts'

const world = new World()
const now = Date.now()
const messages = []
let stranger, ada, bo

beforeAll(async () => {
  const station = world.link.station()
  stranger = await createLibp2p({
    addresses: { listen: [station.address] },
    transports: [world.link.transport(station)],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    services: {
      identify: identify({ runOnConnectionOpen: false }),
      ping: ping(),
      dht: kadDHT({ clientMode: false, peerInfoMapper: passthroughMapper }),
    },
  })
  const { rpc } = stranger.services.dht
  const handle = rpc.handleMessage.bind(rpc)
  rpc.handleMessage = (peer, message) => (messages.push(message), handle(peer, message))

  // The clock stands still, so that no key changes between being announced and being checked.
  const clock = { ...world.clock, now: () => now }
  ada = await world.person('Ada Announcer', { length: 2 })
  bo = await world.person('Bo Absent', { length: 2 })
  await world.befriend(ada, bo)
  await ada.call('invite.create', {})
  await ada.call('posts.create', { text: 'Hello', to: 'public' })
  await ada.call('sync', {})
  await Promise.all([ada.stop(), bo.stop()])
  // A node announces itself only if it has an address beyond its own network. This name leads nowhere.
  const announce = ['/dns4/ada.invalid/tcp/4001']
  await ada.start({ clock, announce, bootstrap: stranger.getMultiaddrs().map(String) })

  // On the simulated link the public network counts as unavailable, though it needs no socket here.
  const { access, meetings } = ada.node.network
  access.available = true
  await access.choose(true)
  await meetings.announce()
  await meetings.search()
})
afterAll(async () => {
  await world.stop()
  await stranger.stop()
})

/** A key travels as a multihash, after two bytes for its kind and its length. */
const keysOf = (type) =>
  new Set(messages.filter((message) => message.type === type).map(({ key }) => toHex(key.subarray(2))))
const bytesIn = (value) =>
  value instanceof Uint8Array
    ? [value]
    : value && typeof value === 'object'
      ? Object.values(value).flatMap(bytesIn)
      : [Buffer.from(String(value))]

test('a public node is sent the keys of the day, and no name, id, record or secret', async () => {
  const { meetings, self } = ada.node.network
  const [announced, absent] = [meetings.secrets.announced(), meetings.secrets.absent()]
  const expected = [deviceSecret(self), ...announced].flatMap((secret) => keysAround(secret, now))
  // An announcement gets no reply, so it may still be on its way.
  await world.eventually(() => expect(keysOf('ADD_PROVIDER')).toEqual(new Set(expected.map(toHex))))
  expect(keysOf('GET_PROVIDERS')).toEqual(new Set(absent.map((secret) => toHex(keyAt(secret, now)))))
  expect(new Set(messages.map(({ type }) => type))).toEqual(
    new Set(['FIND_NODE', 'ADD_PROVIDER', 'GET_PROVIDERS']),
  )

  const heard = Buffer.concat(bytesIn(messages))
  expect(heard.includes(expected[0])).toBe(true)
  const people = [ada, bo].flatMap(({ id, name }) => [id, name, keyOf(id), fromHex(headAddress(id))])
  expect([...people, ...announced, ...absent].filter((secret) => heard.includes(secret))).toEqual([])
})

test('a public node cannot ask for a record over the link that Kith opened to it', async () => {
  const answers = async (connection) => {
    const stream = await connection.newStream(RECORD_PROTOCOL.name)
    const request = RECORD_PROTOCOL.request.encode({
      verb: 'get',
      id: 1,
      items: [{ address: headAddress(ada.id) }],
    })
    writeFrame(stream, request)
    return !(await readFrames(stream).next()).done
  }
  const [dialled] = stranger.getConnections()
  expect(dialled).toMatchObject({ direction: 'inbound', status: 'open' })
  expect(await answers(dialled).catch(() => false)).toBe(false)
  // The same node is answered when it calls by itself, as any Kith node may.
  const [address] = ada.node.network.libp2p.services.internals.components.transportManager.getAddrs()
  expect(await answers(await stranger.dial(address, { force: true }))).toBe(true)
})

test('a connection that is being hung up is not handed to someone who needs that node', async () => {
  const { access } = ada.node.network
  const connect = () => access.connect(String(stranger.peerId), stranger.getMultiaddrs())
  await ada.node.network.libp2p.hangUp(stranger.peerId)
  const idle = await connect()
  await world.clock.sleep(11_000)
  const [, needed] = await Promise.all([access.hangUpIdle(), connect()])
  expect([idle.status === 'open', needed.status]).toEqual([false, 'open'])
})
