/** Helpers who lose a file, are locked, are unfriended or are sent nonsense. */
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test } from 'vitest'
import { utf8 } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { HOUR, LIMITS } from '../../base/limits.ts'
import { peerOf } from '../../network/address.ts'
import { sealRequest } from '../../network/forwarding/sealing.ts'
import { noticeOf, readBoard } from '../../roles/tally/board.ts'
import { SUBMIT } from '../../roles/tally/wire.ts'
import { daily, laptops, onlyOn } from '../../sim/laptops.ts'
import { World } from '../../sim/world.ts'
import { LETTER } from './letter.ts'

let world
afterEach(() => world.stop())

const LUNCH = { question: 'Lunch?', options: ['Soup', 'Pie'], threshold: 2, to: '@Bo or @Cy' }
const CLUB = { name: 'Club', file: utf8('name,phone\nXerxes,020 7946 0002\n') }
/** It looks like a peer id, and does not parse as one. */
const NO_PEER = `12D3KooW${'z'.repeat(44)}`
const on = (...members) => onlyOn(world, ...members)
const memberAt = ({ address }) => world.members.find(({ node }) => node.roles.self === peerOf(address))

function five() {
  world = new World()
  return laptops(world, ['Ada', 'Bo', 'Cy', 'Di', 'Eve'])
}

/** Bo and Cy have voted while the proxy was away. */
async function withWaitingVotes(more = {}, before = () => undefined) {
  const [ada, bo, cy] = await five()
  const { id, proxies, counters } = await ada.call('polls.create', { ...LUNCH, ...more })
  const [proxy, counter] = [proxies[0], counters[0]].map(memberAt)
  const { self } = proxy.node.roles
  await before(proxy)
  await on(ada, bo, cy, counter)
  await bo.call('polls.vote', { poll: id, option: 'Pie' })
  await cy.call('polls.vote', { poll: id, option: 'Soup' })
  const counts = async () => (await ada.call('polls.get', { poll: id, pull: true })).counts
  return { ada, bo, cy, proxy, counter, self, id, counts }
}

test('a letter from a peer id that does not parse stops no other', async () => {
  const { ada, bo, cy, proxy, counter, self, id, counts } = await withWaitingVotes()
  const { polls, channels, publisher } = bo.node.account
  const from = { peer: NO_PEER, signature: randomBytes(64) }
  const letter = LETTER.encode({ name: SUBMIT.name, input: utf8(''), replyTo: randomBytes(32), from })
  await publisher.change(() =>
    channels.append(polls.serversOf(id)[0].inbox, 'nonsense', sealRequest(self, letter).sealed),
  )
  await on(ada, bo, cy, counter, proxy)
  await ada.call('polls.close', { poll: id })
  expect(await counts()).toEqual({ Soup: 1, Pie: 1 })
})

test('a board whose servers have no real peer ids is merely empty', async () => {
  const [ada] = await five()
  const { polls, tallyBoards } = ada.node.account
  const real = polls.termsOf((await ada.call('polls.create', LUNCH)).id)
  const terms = { ...real, stages: [[`/p2p/${NO_PEER}`], ['/p2p/nobody']] }
  const notices = [
    noticeOf(terms, { type: 'standing', standing: { closed: true, participants: 1 } }, randomBytes(32)),
    noticeOf(terms, { type: 'keys', announcements: tallyBoards.keys(real) }),
  ]
  expect(await readBoard(world.pool, terms, notices)).toEqual({})
})

test('a proxy that is locked does not close a poll over the votes in its inbox', async () => {
  const passphrase = 'correct horse battery staple'
  const { ada, bo, cy, proxy, counter, id, counts } = await withWaitingVotes({}, (proxy) =>
    proxy.call('identity.setPassphrase', { passphrase }),
  )
  await on(ada, bo, cy, counter, proxy)
  expect(proxy.node.status().state).toBe('locked')
  await ada.call('polls.close', { poll: id })
  await proxy.call('identity.unlock', { passphrase })
  await world.eventually(async () => expect(await counts()).toEqual({ Soup: 1, Pie: 1 }))
})

test('a poll does not end over votes that wait because the proxy has answered enough for the day', async () => {
  const { ada, proxy, counter, counts } = await withWaitingVotes({ hours: 1 }, ({ node }) =>
    node.account.store.run(
      "INSERT INTO helper_inbox VALUES ('large', ?, NULL, ?)",
      ...[node.network.time.steady(), LIMITS.helperMail.bytesADay + 1],
    ),
  )
  await on()
  await world.clock.sleep(2 * HOUR)
  await on(ada, counter, proxy)
  await daily(world, 1, ada, counter, proxy)
  expect(await counts()).toEqual({ Soup: 1, Pie: 1 })
})

test('a helper who has lost network.db tells friends of the inbox that it now reads', async () => {
  const [ada, bo, cy, di, eve] = await five()
  await di.stop()
  for (const end of ['', '-wal', '-shm']) rmSync(join(di.home, `network.db${end}`), { force: true })
  await on(ada, bo, cy, di, eve)
  const [proxies, counters] = [di, eve].map(({ node }) => node.status().addresses.slice(0, 1))
  await ada.call('feed.list', { pull: true })
  const { id } = await ada.call('polls.create', { ...LUNCH, proxies, counters })
  await on(ada, bo, cy, eve)
  for (const voter of [bo, cy])
    expect(await voter.call('polls.vote', { poll: id, option: 'Pie' })).toMatchObject({ held: true })
  await on(ada, bo, cy, di, eve)
  expect((await ada.call('polls.close', { poll: id })).counts).toEqual({ Soup: 0, Pie: 2 })
})

test('what a former friend kept moves to someone else, although they still offer to help', async () => {
  const [ada] = await five()
  const box = memberAt((await ada.call('directories.create', { ...CLUB, agreed: true })).box)
  await box.call('helpers.own', { helps: true })
  await ada.call('friends.remove', { who: box.name })
  await world.eventually(async () => {
    const [card] = await ada.call('directories.list', {})
    expect([card.stranded, memberAt(card.box) === box]).toEqual([false, false])
  })
})

test('a proxy whose disk has filled still erases its key after the count', async () => {
  const [ada, bo, cy] = await five()
  const { id, proxies } = await ada.call('polls.create', LUNCH)
  for (const voter of [bo, cy]) await voter.call('polls.vote', { poll: id, option: 'Pie' })
  const { host } = memberAt(proxies[0]).node.roles
  host.services.store.run(
    "INSERT INTO role_usage VALUES ('filler', 'friends', ?)",
    LIMITS.roleBytesForFriends,
  )
  expect((await ada.call('polls.close', { poll: id })).counts).toEqual({ Soup: 0, Pie: 2 })
  expect(host.duties().counts).toBe(0)
})
