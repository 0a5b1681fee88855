import { afterEach, expect, test } from 'vitest'
import { toHex } from '../../base/bytes.ts'
import { HOUR } from '../../base/limits.ts'
import { keyOf } from '../../identity/id.ts'
import { peerOf } from '../../network/address.ts'
import { SUBMIT } from '../../roles/tally/wire.ts'
import { daily, laptops, onlyOn } from '../../sim/laptops.ts'
import { World } from '../../sim/world.ts'
import { openLetter } from '../helpers/letter.ts'
import { POST } from '../posts/post.ts'

let world
afterEach(() => world.stop())

const LUNCH = { question: 'Lunch?', options: ['Soup', 'Pie'], threshold: 2 }
const vote = (member, poll, option) => member.call('polls.vote', { poll, option })
const look = (member, poll) => member.call('polls.get', { poll, pull: true })
const on = (...members) => onlyOn(world, ...members)

async function five() {
  world = new World()
  return laptops(world, ['Ada', 'Bo', 'Cy', 'Di', 'Eve'])
}

const serversOf = ({ proxies, counters }) =>
  [proxies[0], counters[0]].map(({ address }) =>
    world.members.find(({ node }) => node.roles.self === peerOf(address)),
  )

test('friends count a poll with no set-up, and those who can vote count it only if the author agrees', async () => {
  const [ada, bo, cy, di, eve] = await five()
  const outside = await ada.call('polls.create', { ...LUNCH, to: '@Bo or @Cy', agreed: false })
  expect(new Set(serversOf(outside))).toEqual(new Set([di, eve]))

  await expect(ada.call('polls.create', LUNCH)).rejects.toMatchObject({ code: 'no-helper' })
  const asked = await ada.call('polls.create', { ...LUNCH, agreed: false }).catch((error) => error)
  expect(asked.code).toBe('needs-agreement')
  const poll = await ada.call('polls.create', { ...LUNCH, agreed: true })
  for (const { name } of serversOf(poll)) expect(asked.message).toContain(name)
  for (const [member, option] of [
    [ada, 'Pie'],
    [bo, 'Pie'],
    [cy, 'Soup'],
    [di, 'Pie'],
    [eve, 'Soup'],
  ])
    expect(await vote(member, poll.id, option)).toMatchObject({ held: false, vote: { left: false } })
  expect((await ada.call('polls.close', { poll: poll.id })).counts).toEqual({ Soup: 2, Pie: 3 })
  expect((await look(bo, poll.id)).counts).toEqual({ Soup: 2, Pie: 3 })
})

test('a poll runs with nobody on at the same time as anyone else, and its helpers learn no voter', async () => {
  const [ada, bo, cy, di, eve] = await five()
  const shelf = await world.holder({ mode: 'serve', helps: false })
  const heard = []
  const alone = async (member) => {
    await on(shelf)
    await member.start({ holdUntil: Promise.resolve() })
    member.node.roles.host.received.on((request) => heard.push(request))
    await on(shelf, member)
  }
  await world.clock.sleep(HOUR)
  await alone(ada)
  const poll = await ada.call('polls.create', { ...LUNCH, to: '@Bo or @Cy' })
  const [proxy, counter] = serversOf(poll)
  expect(new Set([proxy, counter])).toEqual(new Set([di, eve]))
  await expect(vote(ada, poll.id, 'Soup')).rejects.toMatchObject({ code: 'pending' })

  await alone(proxy)
  await alone(counter)
  for (const member of [bo, cy]) {
    await alone(member)
    expect(await vote(member, poll.id, 'Pie')).toMatchObject({
      held: true,
      vote: { waiting: false, left: true },
    })
    expect(member.node.status()).toMatchObject({ waiting: 0, failing: [] })
  }
  await alone(ada)
  expect((await look(ada, poll.id)).vote).toMatchObject({ option: 'Soup', left: true })
  expect(await ada.call('polls.close', { poll: poll.id })).toMatchObject({ closed: false, counting: true })

  await alone(proxy)
  await alone(counter)
  for (const member of [bo, ada]) {
    await alone(member)
    expect(await member.call('polls.get', { poll: poll.id })).toMatchObject({
      closed: true,
      counts: { Soup: 1, Pie: 2 },
      vote: { left: false, refusal: null },
    })
  }

  const requests = heard.filter(({ name }) => !name.startsWith('person/'))
  expect(requests.filter(({ name }) => name === 'proxy/submit').length).toBeGreaterThanOrEqual(3)
  const bytes = Buffer.concat(requests.map(({ input }) => input))
  for (const { id, node } of [ada, bo, cy]) {
    expect([id, keyOf(id), 'Lunch'].some((secret) => bytes.includes(secret))).toBe(false)
    expect(requests.map(({ peer }) => peer)).not.toContain(node.roles.self)
  }
})

test('a waiting vote has one size, opens only for the proxy, and does not say whose it is', async () => {
  const [ada, bo, cy] = await five()
  const poll = await ada.call('polls.create', { ...LUNCH, options: ['Soup', 'A long pie'], to: '@Bo or @Cy' })
  const [proxy, counter] = serversOf(poll)
  const keysOf = ({ node }) => ({ peer: node.roles.self, seed: node.roles.host.peerSeed })
  const own = keysOf(proxy)
  await on(ada, bo, cy, counter)
  await vote(ada, poll.id, 'Soup')
  await vote(bo, poll.id, 'A long pie')

  const letters = []
  const { polls, channels } = cy.node.account
  await look(cy, poll.id)
  await channels.pull(polls.serversOf(poll.id)[0].inbox, { receive: (sealed) => void letters.push(sealed) })
  const votes = letters.filter((sealed) => openLetter(own, sealed).name === 'proxy/submit')
  expect(votes.map(({ length }) => length)).toEqual([votes[0].length, votes[0].length])
  for (const sealed of votes) {
    expect(Object.keys(openLetter(own, sealed)).sort()).toEqual(['input', 'name', 'replyTo'])
    for (const other of [ada, cy, counter])
      expect(() => openLetter({ ...keysOf(other), peer: own.peer }, sealed)).toThrow(
        expect.objectContaining({ code: 'bad-seal' }),
      )
  }
})

test('a helper who can vote gets no vote with its voter, and no choice with a pseudonym', async () => {
  const [ada, ...friends] = await five()
  const poll = await ada.call('polls.create', { ...LUNCH, agreed: true })
  const helpers = serversOf(poll)
  const [atProxy, atCounter] = helpers.map(({ node }) => {
    const heard = []
    node.roles.host.received.on((request) => heard.push(request))
    return heard
  })
  const voters = [ada, ...friends.filter((each) => !helpers.includes(each))]
  for (const voter of voters) await vote(voter, poll.id, 'Pie')
  expect((await ada.call('polls.close', { poll: poll.id })).counts).toEqual({ Soup: 0, Pie: 3 })

  const submitted = atProxy.filter(({ name }) => name === SUBMIT.name)
  const submissions = submitted.flatMap(({ input }) => SUBMIT.input.decode(input).submissions)
  expect(new Set(submissions.map(({ points }) => toHex(points))).size).toBe(3)
  for (const { node } of voters) expect(submitted.map(({ peer }) => peer)).not.toContain(node.roles.self)
  const counted = Buffer.concat(atCounter.map(({ input }) => input))
  expect(counted.length).toBeGreaterThan(0)
  for (const { pseudonym, points } of submissions)
    expect([pseudonym, points.subarray(0, 32)].some((bytes) => counted.includes(bytes))).toBe(false)
})

test('a reader is not told whose computers count a poll, unless they are their own friends', async () => {
  const [ada, bo, , di, eve] = await five()
  await world.befriend(bo, di)
  const { id, proxies, counters } = await ada.call('polls.create', { ...LUNCH, to: '@Bo or @Cy' })
  const names = (helpers) => helpers.map(({ operator }) => operator?.name ?? null).sort()
  expect(names([...proxies, ...counters])).toEqual(['Di', 'Eve'])
  await world.eventually(async () => {
    const seen = await look(bo, id)
    expect(names([...seen.proxies, ...seen.counters])).toEqual(['Di', null])
  })
  const { content } = bo.node.account.posts.find(id)
  expect(POST.decode(content).poll.stages.flat()).toHaveLength(2)
  for (const secret of [eve.id, keyOf(eve.id), 'Eve'])
    expect(Buffer.from(content).includes(secret)).toBe(false)
})

test('votes that were left in time count, although the proxy slept through the end', async () => {
  const [ada, bo, cy] = await five()
  const poll = await ada.call('polls.create', { ...LUNCH, to: '@Bo or @Cy', hours: 1 })
  const [proxy, counter] = serversOf(poll)
  await on(ada, bo, cy, counter)
  await vote(bo, poll.id, 'Pie')
  await vote(cy, poll.id, 'Soup')
  await on()
  await world.clock.sleep(2 * HOUR)
  await on(ada, counter)
  await expect(vote(ada, poll.id, 'Pie')).rejects.toMatchObject({ code: 'tally-closed' })
  await on(proxy)
  await on(proxy, counter)
  await on(counter, ada)
  expect((await look(ada, poll.id)).counts).toEqual({ Soup: 1, Pie: 1 })
})

test.for([0, 1])(
  'when helper %i vanishes, the author is offered a rerun, which others count',
  async (which) => {
    const [ada, ...friends] = await five()
    const poll = await ada.call('polls.create', { ...LUNCH, agreed: true })
    const gone = serversOf(poll)[which]
    const [one, other] = friends.filter((each) => each !== gone)
    const rest = [ada, ...friends].filter((each) => each !== gone)
    await on(...rest)
    await vote(one, poll.id, 'Pie')
    await daily(world, 2, ...rest)
    expect((await look(ada, poll.id)).stranded).toBe(false)
    await daily(world, 2, ...rest)
    expect((await ada.call('polls.get', { poll: poll.id })).stranded).toBe(true)
    expect((await ada.call('notices.list', {}))[0]).toMatchObject({ kind: 'poll-stranded', post: poll.id })
    expect((await look(one, poll.id)).stranded).toBe(false)

    await expect(one.call('polls.rerun', { poll: poll.id })).rejects.toMatchObject({ code: 'not-yours' })
    const again = await ada.call('polls.rerun', { poll: poll.id, agreed: true })
    expect(again).toMatchObject({ ...LUNCH, eligible: 5 })
    expect(serversOf(again)).not.toContain(gone)
    expect((await ada.call('polls.rerun', { poll: poll.id })).id).toBe(again.id)
    for (const member of [one, other]) await vote(member, again.id, 'Soup')
    expect(await look(other, poll.id)).toMatchObject({ rerun: again.id })
    await expect(vote(other, poll.id, 'Pie')).rejects.toMatchObject({ code: 'tally-closed' })
    await ada.call('polls.close', { poll: again.id })
    await world.eventually(async () =>
      expect((await look(one, again.id)).counts).toEqual({ Soup: 2, Pie: 0 }),
    )
  },
)
