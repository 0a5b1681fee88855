/** Archives and directories that are kept on friends' laptops. */
import { afterEach, expect, test } from 'vitest'
import { utf8 } from '../../base/bytes.ts'
import { HOUR } from '../../base/limits.ts'
import { keyOf } from '../../identity/id.ts'
import { peerOf } from '../../network/address.ts'
import { OPEN } from '../../roles/directory/server.ts'
import { OFFER } from '../../roles/procedure.ts'
import { daily, laptops, onlyOn } from '../../sim/laptops.ts'
import { World } from '../../sim/world.ts'
import { Home } from '../../store/home.ts'

let world
afterEach(() => world.stop())

const CLUB = { name: 'Club', file: utf8('name,phone\nWilhelmina,020 7946 0001\nXerxes,020 7946 0002\n') }
const NOTES = { name: 'Notes', to: 'friends' }
const on = (...members) => onlyOn(world, ...members)
const memberAt = ({ address }) => world.members.find(({ node }) => node.roles.self === peerOf(address))
const search = async (member, query = 'marmalade') =>
  (await member.call('archives.search', { archive: 'Notes', query, pull: true })).map(({ text }) => text)
const lookUp = (member, more) =>
  member.call('directories.query', { directory: 'Club', query: 'name=xerxes', pull: true, ...more })
const XERXES = [{ name: 'Xerxes', phone: '020 7946 0002' }]
const waits = (work) =>
  expect(work).rejects.toMatchObject({ code: 'pending', message: expect.not.stringContaining('/p2p/') })

async function five() {
  world = new World()
  const people = await laptops(world, ['Ada', 'Bo', 'Cy', 'Di', 'Eve'])
  await people[0].call('posts.create', { text: 'Marmalade needs patience' })
  return people
}

test('what is for all friends is kept by some of them, once the owner has agreed to who they are', async () => {
  const [ada, ...friends] = await five()
  for (const [route, plan, helpersOf] of [
    ['archives.create', NOTES, ({ index, router }) => [index, router]],
    ['directories.create', CLUB, ({ box }) => [box]],
  ]) {
    await expect(ada.call(route, plan)).rejects.toMatchObject({ code: 'no-helper' })
    const asked = await ada.call(route, { ...plan, agreed: false }).catch((error) => error)
    expect(asked.code).toBe('needs-agreement')
    expect(friends.every(({ node }) => node.roles.host.quota.used === 0)).toBe(plan === NOTES)
    for (const helper of helpersOf(await ada.call(route, { ...plan, agreed: true })))
      expect(asked.message).toContain(memberAt(helper).name)
  }
  for (const friend of friends) {
    expect(await search(friend)).toEqual(['Marmalade needs patience'])
    expect(await lookUp(friend)).toEqual(XERXES)
  }
})

test('a friend outside the audience is preferred, and widening the audience to them asks again', async () => {
  const [ada, , , , eve] = await five()
  expect(memberAt((await ada.call('directories.create', { ...CLUB, to: 'not @Eve' })).box).name).toBe(
    eve.name,
  )
  await expect(
    ada.call('directories.update', { directory: 'Club', to: 'friends', agreed: false }),
  ).rejects.toMatchObject({ code: 'needs-agreement' })
})

test('the friend who is usually on is chosen', async () => {
  const [ada, ...friends] = await five()
  await on(ada, friends[2])
  await world.clock.sleep(HOUR)
  await on(ada, ...friends)
  expect(memberAt((await ada.call('directories.create', { ...CLUB, agreed: true })).box).name).toBe('Di')
})

test.for(['index', 'router', 'box'])(
  'when the %s vanishes for good, all works again with no action from anyone',
  async (role) => {
    const [ada, ...friends] = await five()
    const helpers = {
      ...(await ada.call('archives.create', { ...NOTES, agreed: true })),
      ...(await ada.call('directories.create', { ...CLUB, agreed: true })),
    }
    const rest = friends.filter((each) => each !== memberAt(helpers[role]))
    await daily(world, 5, ada, ...rest)
    for (const friend of rest) {
      expect(await search(friend)).toEqual(['Marmalade needs patience'])
      expect(await lookUp(friend)).toEqual(XERXES)
    }
    expect(ada.node.status()).toMatchObject({ waiting: 0, failing: [] })
  },
)

test('nothing moves to people in the audience unless the owner has agreed, who is told that it waits', async () => {
  const [ada, bo, cy, di, eve] = await five()
  await ada.call('directories.create', { ...CLUB, to: 'not @Eve' })
  await daily(world, 5, ada, bo, cy, di)
  const [card] = await ada.call('directories.list', {})
  expect([card.stranded, memberAt(card.box).name]).toEqual([true, eve.name])
  await ada.call('directories.update', { directory: 'Club', agreed: true })
  expect(await lookUp(bo)).toEqual(XERXES)
})

test('a helper sees what stopping would cost others, and what it kept moves at once and is cleared', async () => {
  const [ada, ...friends] = await five()
  const box = memberAt((await ada.call('directories.create', { ...CLUB, agreed: true })).box)
  expect(await box.call('helpers.own', {})).toMatchObject({
    helps: false,
    friends: true,
    duties: { directories: 1 },
  })
  await box.call('helpers.own', { friends: false })
  await world.eventually(async () => {
    expect(await lookUp(friends.find((each) => each !== box))).toEqual(XERXES)
    expect(await box.call('helpers.own', {})).toMatchObject({ friends: false, bytes: 0 })
  })
})

test('a stranger or a former friend gets no room, and is not told whose computer it is', async () => {
  const [ada, bo] = await five()
  const stranger = await world.person('Sam', { length: 2 })
  const [address] = bo.node.status().addresses
  const ask = ({ node }, procedure, input) => node.roles.line.call(address, procedure, input)
  const open = (member) => ask(member, OPEN, { secret: crypto.getRandomValues(new Uint8Array(32)), bits: 1 })
  expect(await ask(stranger, OFFER, null)).toEqual({ roles: [] })
  await expect(open(stranger)).rejects.toMatchObject({ code: 'refused' })

  expect(await ask(ada, OFFER, null)).toEqual({ roles: expect.arrayContaining(['box']) })
  await open(ada)
  await bo.call('friends.remove', { who: 'Ada' })
  await expect(open(ada)).rejects.toMatchObject({ code: 'refused' })
})

test('a search and a look-up wait for helpers who are away, and no holder or helper reads them', async () => {
  const [ada, bo] = await five()
  const shelf = await world.holder({ mode: 'serve', helps: false })
  await ada.call('posts.create', { text: 'Marmalade needs patience', to: '@Bo' })
  const { index, router } = await ada.call('archives.create', { ...NOTES, to: '@Bo' })
  const { box } = await ada.call('directories.create', { ...CLUB, to: '@Bo' })
  const heard = []
  const alone = async (member) => {
    await on(shelf)
    await member.start({ holdUntil: Promise.resolve() })
    member.node.roles.host.received.on((request) => heard.push({ ...request, by: member }))
    await on(shelf, member)
  }
  await on(shelf, ada, bo)
  await waits(search(bo))
  await waits(lookUp(bo, { remember: true }))
  expect(await bo.call('directories.outcome', { directory: 'Club' })).toMatchObject({
    state: 'waiting',
    waitsFor: 'box',
  })

  for (const helper of [router, index, router, box]) await alone(memberAt(helper))
  await alone(bo)
  expect(await search(bo)).toEqual(['Marmalade needs patience'])
  expect(await bo.call('directories.outcome', { directory: 'Club' })).toMatchObject({ found: XERXES })

  const searches = heard.filter(({ name }) => name === 'index/search')
  expect(new Set(searches.map(({ peer }) => peer))).toEqual(new Set([peerOf(router.address)]))
  await shelf.stop()
  const { network } = new Home(shelf.home)
  const held = network.column('SELECT bytes FROM held')
  network.close()
  expect(held.length).toBeGreaterThan(0)
  const [stored, sent] = [Buffer.concat(held), Buffer.concat(heard.map(({ input }) => input))]
  for (const secret of ['armalade', 'erxes', '7946 0', keyOf(bo.id)])
    expect(sent.includes(secret)).toBe(false)
  for (const secret of ['armalade', 'erxes', bo.node.roles.self, 'router/ask', 'box/look-up'])
    expect(stored.includes(secret)).toBe(false)
})
