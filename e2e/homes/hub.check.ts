/** Homes that share one Kith node which can be dialled. */
import { globSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { expect, test } from 'vitest'
import { readInvite } from '../../core/mail/invite.ts'
import { scratch } from '../support/processes.ts'
import { needs } from '../support/tools.ts'
import { Internet } from './bed/internet.ts'
import { closeAll, expectFile, randomFile } from './bed/people.ts'
import { released } from './bed/release.ts'

test('a server with no flag gives 20 homes many replicas, and they do without it afterwards', async (context) => {
  const internet = new Internet(context)
  const hub = await internet.server('Hub')
  const { address } = await hub.serve()
  expect(address).toMatch(`/ip4/${hub.ip}/tcp/`)

  const homes = []
  for (let count = 0; count < 20; count++) homes.push(await internet.home(`Home${count}`))
  const [ada, bo, ...others] = homes
  await pLimit(2).map(others, (home) => home.serve('--peer', address))
  for (const home of [ada, bo]) await home.open('--peer', address)
  await ada.invites(bo)
  const { replicas } = await ada.json('post', 'To many holders')
  await context.annotate(`Replicas: ${replicas}`)
  expect(replicas).toBeGreaterThanOrEqual(5)
  expect(await hub.codes()).toEqual(expect.arrayContaining(['reachable', 'public-address']))

  // Nobody is named by an address that only their own household could use.
  const { addresses } = readInvite((await ada.json('invite')).invite)
  const strangers = [...addresses, ...(await ada.json('kit')).kit.match(/(?<=Peer: ).*/g)].filter(
    (each) => !each.endsWith(ada.peer),
  )
  expect(strangers).toContain(address)
  expect(strangers.filter((each) => each.includes('192.168.'))).toEqual([])

  await ada.links(bo, 'direct')
  await hub.close()
  await ada.talksWith(bo, 'with no hub')
})

test('behind a router that cannot be punched, everything goes through a Kith node, however far', async (context) => {
  const internet = new Internet(context)
  const hub = await internet.server('Hub', { delayMs: 300 })
  const { address } = await hub.serve()
  const ada = await internet.home('Ada', { nat: 'random', loss: 0.01 })
  const bo = await internet.home('Bo')
  await ada.open('--peer', address)
  await ada.finds('relayed')
  await bo.open()
  expect(await ada.invites(bo)).toMatchObject({ reachable: true, reach: 'any-time' })
  const file = randomFile(600_000)
  await ada.json('post', '--attach', file, 'Through the hub')
  await expectFile(bo, 'Through the hub', file)
  await ada.talksWith(bo, 'hello')
  expect(await ada.links(bo, 'relayed')).toMatchObject({ textOnly: false })

  await hub.close()
  await ada.finds('unconfirmed')
  expect((await ada.json('doctor')).addresses.join()).not.toContain('p2p-circuit')
  expect(await ada.json('invite')).toMatchObject({ reachable: false, reach: 'nearby' })
})

test('neighbours need nothing, and a friend learns of the always-on node that the other has joined', async (context) => {
  const internet = new Internet(context)
  const [first, second] = [await internet.router(), await internet.router()]
  const [ada, bo] = ['Ada', 'Bo'].map((name) => first.welcome(internet.computer(name)))
  await Promise.all([ada.open(), bo.open()])
  await ada.links(bo, 'local')
  await ada.invites(bo)
  await ada.talksWith(bo, 'at home')

  // A network that comes and goes beside the real one, as Docker's or a VPN's does, costs no connection.
  const sockets = () =>
    ada.space
      .run('ss -Htn state established')
      .match(/\S+:\d+ +\S+:\d+/g)
      .sort()
  const before = sockets()
  ada.space.ip('link add docker0 type veth peer name far', 'address add 172.17.0.1/16 dev docker0')
  ada.space.ip('link set docker0 up', 'link set far up')
  const hasDocker = async () => (await ada.call('status')).addresses.join().includes('172.17.0.1')
  await ada.until('to see the new network', hasDocker)
  await new Promise((resolve) => setTimeout(resolve, 4000))
  ada.space.ip('link delete docker0')
  await new Promise((resolve) => setTimeout(resolve, 4000))
  expect(sockets()).toEqual(expect.arrayContaining(before))

  const hub = await internet.server('Hub')
  await ada.json('connect', (await hub.serve()).address)
  await bo.links(hub, 'direct')
  second.welcome(bo)
  await ada.json('post', 'While Bo was moving')
  await bo.shows('While Bo was moving')
  await bo.links(ada, 'direct')

  await bo.close()
  await ada.json('message', 'Bo', 'Left with the hub')
  await ada.close()
  await bo.open()
  await bo.hears(ada, 'Left with the hub')
})

test('after 25 hours on their own clocks, a newcomer finds as many nodes as at the start', async (context) => {
  needs(context, 'faketime')
  const internet = new Internet(context)
  const offset = join(scratch(), 'offset')
  writeFileSync(offset, '+0')
  const env = {
    LD_PRELOAD: globSync('/usr/lib/*/faketime/libfaketimeMT.so.1')[0],
    FAKETIME_TIMESTAMP_FILE: offset,
    FAKETIME_CACHE_DURATION: '1',
  }
  const hub = Object.assign(await internet.server('Hub'), { env })
  const { address } = await hub.serve()
  const nodes = [await internet.server('Server'), await internet.home('One'), await internet.home('Two')]
  for (const node of nodes) await Object.assign(node, { env }).serve('--peer', address)
  const found = async () => {
    const newcomer = Object.assign(await internet.home('Newcomer'), { env })
    await newcomer.serve('--peer', address)
    await newcomer.until('to find everyone', async () => (await newcomer.call('status')).peers >= 4)
    const { peers } = await newcomer.call('status')
    await newcomer.close()
    return peers
  }
  expect(await found()).toBe(4)
  for (let hours = 1; hours <= 25; hours += 2) {
    writeFileSync(offset, `+${hours}h`)
    await new Promise((resolve) => setTimeout(resolve, 2000))
  }
  for (const home of nodes.slice(1)) await home.finds('relayed')
  expect(await found()).toBe(4)
})

test('a released node and a new one befriend, post and message both ways', async (context) => {
  const internet = new Internet(context)
  const hub = await internet.server('Hub')
  const { address } = await hub.serve()
  const [ada, bo, cy] = [await internet.home('Ada'), await internet.home('Bo'), await internet.home('Cy')]
  bo.command = cy.command = released('0.1.0')
  await ada.open('--peer', address)
  await ada.finds('relayed')
  await bo.open()
  await ada.invites(bo)
  await cy.open('--peer', address)
  await cy.finds('relayed')
  await cy.invites(ada)
  for (const old of [bo, cy]) {
    await ada.talksWith(old, `to ${old.name}`)
    await ada.links(old, 'relayed')
  }

  // The same with a released node in the middle, and on one network with none.
  await closeAll(hub, cy)
  const oldHub = Object.assign(await internet.server('OldHub'), { command: bo.command })
  await oldHub.serve('--listen', '/ip4/0.0.0.0/tcp/4001')
  for (const home of [ada, bo]) await home.json('connect', `/ip4/${oldHub.ip}/tcp/4001/p2p/${oldHub.peer}`)
  await ada.finds('relayed')
  await ada.talksWith(bo, 'through an old hub')
  await oldHub.close()
  ada.router.welcome(bo)
  await ada.links(bo, 'local')
  await ada.talksWith(bo, 'next door')
})
