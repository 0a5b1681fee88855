/** Homes that can be dialled, with no third node. */
import { expect, test } from 'vitest'
import { Internet } from './bed/internet.ts'

const WAYS = ['public-address', 'ipv6', 'mapped', 'forwarded', 'relayed', 'public-relay']
const waysOf = async (host) => (await host.codes()).filter((code) => WAYS.includes(code))

test('a router with UPnP lets a friend in, also after the provider has changed its address', async (context) => {
  const internet = new Internet(context)
  const ada = await internet.home('Ada', { upnp: true })
  const [bo, cy] = [
    await internet.home('Bo', { nat: 'random' }),
    await internet.home('Cy', { nat: 'random' }),
  ]
  await Promise.all([ada.open(), bo.open(), cy.open()])
  expect(await ada.invites(bo)).toMatchObject({ reachable: true })
  await ada.talksWith(bo, 'hello')
  expect(await waysOf(ada)).toEqual(['mapped'])
  expect(await ada.codes()).toContain('reachable')
  expect(await bo.linkTo(ada)).toMatchObject({ kind: 'direct' })

  await bo.close()
  ada.router.renumber()
  await ada.until('to know its new address', async () =>
    (await ada.call('network.examine')).addresses[0].startsWith(`/ip4/${ada.router.ip}/`),
  )
  expect(await ada.codes()).not.toContain('reachable')
  await ada.invites(cy)
  await ada.talksWith(cy, 'again')
  expect(await ada.codes()).toEqual(expect.arrayContaining(['mapped', 'reachable']))
})

test('two homes that share only IPv6 link directly, and a closed router is not called reachable', async (context) => {
  const internet = new Internet(context)
  const ada = await internet.home('Ada', { ipv4: false, ipv6: true, openIpv6: true })
  const bo = await internet.home('Bo', { ipv4: false, ipv6: true })
  await Promise.all([ada.open(), bo.open()])
  expect(await bo.json('invite')).toMatchObject({ reachable: false, reach: 'unproven' })
  await ada.invites(bo)
  await ada.talksWith(bo, 'hello')
  expect(await bo.linkTo(ada)).toMatchObject({ kind: 'direct', address: expect.stringMatching(/^\/ip6\//) })
  expect(await waysOf(ada)).toEqual(['ipv6'])
  expect(await ada.codes()).toContain('reachable')
  expect(await bo.codes()).not.toContain('reachable')
  expect(await ada.json('invite')).toMatchObject({ reachable: true })
})

test('a forwarded port is announced from a running node, and again after a restart', async (context) => {
  const internet = new Internet(context)
  const [ada, bo] = [await internet.home('Ada'), await internet.home('Bo', { nat: 'random' })]
  await Promise.all([ada.open(), bo.open()])
  expect(await ada.json('invite')).toMatchObject({ reachable: false })
  const { port } = (await ada.json('doctor')).forwarding
  ada.router.forward(4444, ada, port)
  await ada.json('network', 'forward', `${ada.router.ip}:4444`)
  await ada.close()
  await ada.open()
  expect(await waysOf(ada)).toEqual(['forwarded'])
  expect(await ada.codes()).not.toContain('reachable')
  await ada.invites(bo)
  await ada.talksWith(bo, 'hello')
  expect(await ada.codes()).toEqual(expect.arrayContaining(['forwarded', 'reachable']))

  await ada.json('network', 'forward', 'off')
  expect(await waysOf(ada)).toEqual([])
})

test('a peer on a VPN does not make a node reachable', async (context) => {
  const internet = new Internet(context)
  const [ada, bo] = [await internet.home('Ada'), await internet.home('Bo')]
  ada.space.ip(`link add vpn type veth peer name vpn netns ${bo.space.name}`)
  for (const [host, own, other] of [
    [ada, 1, 2],
    [bo, 2, 1],
  ] as const) {
    host.space.ip(`address add 100.64.0.${own}/32 dev vpn`, 'link set vpn up')
    host.space.ip(`route add 100.64.0.${other}/32 dev vpn`)
  }
  await Promise.all([ada.open(), bo.open()])
  await ada.invites(bo)
  await ada.talksWith(bo, 'hello')
  for (const host of [ada, bo]) {
    expect(await host.codes()).not.toContain('reachable')
    expect(await host.json('invite')).toMatchObject({ reachable: false })
  }
})

test('a server whose provider translates addresses learns its own from a caller, and forgets it elsewhere', async (context) => {
  const internet = new Internet(context)
  const [hub, ada] = [await internet.home('Hub'), await internet.home('Ada')]
  await Promise.all([hub.serve('--listen', '/ip4/0.0.0.0/tcp/4001'), ada.open()])
  hub.router.forward(4001, hub, 4001)
  const address = `/ip4/${hub.router.ip}/tcp/4001/p2p/${hub.peer}`
  await ada.json('connect', address)
  // Ada tells the hub of her new address on its relay, which must not disturb what the hub has learned.
  await ada.finds('relayed')
  await new Promise((resolve) => setTimeout(resolve, 3000))
  expect((await hub.json('doctor')).addresses[0]).toBe(address)

  ;(await internet.router()).welcome(hub)
  await hub.finds('unconfirmed')
  expect((await hub.json('doctor')).addresses).not.toContain(address)
})
