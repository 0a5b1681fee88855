import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest'
import { DAY, HOUR } from '../../base/limits.ts'
import { POST, POST_KIND } from '../posts/post.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { keyOf } from '../../identity/id.ts'
import { World } from '../../sim/world.ts'
import { readRound, termsOf } from './rounds.ts'

const world = new World()
let ahead = 0
const clock = world.clockAhead(() => ahead)
let proxy, counter, ada, bo, cy, di, servers

beforeAll(async () => {
  await findSgxHelper()
  await world.holder({ onDisk: false })
  ;[proxy, counter] = [await world.holder({ clock }), await world.holder({ clock })]
  const person = (name) => world.person(name, { mode: 'command', length: 2, clock })
  ;[ada, bo, cy, di] = [await person('Ada'), await person('Bo'), await person('Cy'), await person('Di')]
  for (const friend of [bo, cy, di]) await world.befriend(ada, friend)
  servers = { proxy: proxy.node.status().addresses[0], counter: counter.node.status().addresses[0] }
}, 300_000)
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

const fails = (call, code) => expect(call).rejects.toMatchObject({ code })
const ask = (draft = {}, by = ada) =>
  by.call('polls.create', {
    question: 'Lunch?',
    options: ['Soup', 'Pie'],
    proxies: [servers.proxy],
    counters: [servers.counter],
    threshold: 2,
    ...draft,
  })
const vote = (member, poll, option) => member.call('polls.vote', { poll, option })
const results = (member, poll) => member.call('polls.get', { poll, pull: true })
async function club(who) {
  const { id } = await ada.call('groups.create', { name: 'Club' })
  await ada.call('groups.add', { group: id, who })
  return id
}

test('each reader votes once, all see the same result at the close, and the servers learn no identity', async () => {
  const got = []
  const stops = [proxy, counter].map(({ node }) =>
    node.roles.host.received.on((request) => got.push(request)),
  )
  const { id: poll } = await ask({ to: '@Bo or @Cy' })
  await vote(bo, poll, 'soup')
  await vote(cy, poll, 'Soup')
  await vote(ada, poll, 'Pie')
  expect((await bo.call('feed.list', {}))[0]).toMatchObject({ id: poll, text: 'Lunch?' })
  await fails(vote(bo, poll, 'Pie'), 'already-voted')
  await fails(vote(await world.device(cy, { mode: 'command' }), poll, 'Pie'), 'already-voted')
  await fails(vote(di, poll, 'Pie'), 'not-found')
  await fails(bo.call('polls.close', { poll }), 'not-yours')
  await fails(ada.call('posts.edit', { post: poll, text: 'Which is worse?' }), 'usage')
  expect(await results(ada, poll)).toMatchObject({ closed: false, voters: 3, counts: null })
  await ada.call('polls.close', { poll })
  for (const member of [ada, bo])
    expect(await results(member, poll)).toMatchObject({
      closed: true,
      voters: 3,
      counts: { Soup: 2, Pie: 1 },
    })

  stops.forEach((stop) => stop())
  const requests = got.filter(({ name }) => name !== 'person/offer')
  const heard = Buffer.concat(requests.map(({ input }) => input))
  expect(heard.includes(servers.counter)).toBe(true)
  for (const secret of ['Lunch', 'Soup', poll, Buffer.from(poll, 'hex')])
    expect(heard.includes(secret)).toBe(false)
  for (const { id, node } of [ada, bo, cy]) {
    expect([id, keyOf(id), node.account.identity.agreer.publicKey].some((key) => heard.includes(key))).toBe(
      false,
    )
    expect(requests.map(({ peer }) => peer)).not.toContain(node.roles.self)
  }
}, 120_000)

test('a poll is refused when it is public, has one node in both roles, or has options that cannot be told apart', async () => {
  await fails(ask({ to: 'public' }), 'bad-audience')
  await fails(ask({ counters: [servers.proxy] }), 'same-helper')
  await fails(ask({ proxies: [servers.proxy, servers.counter] }), 'same-helper')
  for (const options of [['Soup'], ['Soup', 'soup '], ['Soup', ' ']]) await fails(ask({ options }), 'usage')
}, 60_000)

test('a poll that someone copies into their own post, or that has an option twice, takes no votes', async () => {
  const { id } = await ask()
  await results(bo, id)
  const { posts, author, publisher, circles } = bo.node.account
  const copy = await author.create(
    POST_KIND,
    circles.rule('friends'),
    POST.encode(POST.decode(posts.find(id).content)),
  )
  await publisher.publish()
  await fails(vote(ada, copy, 'Soup'), 'not-found')
  expect((await results(ada, id)).voters).toBe(0)
  const post = POST.decode(posts.find(id).content)
  const twice = POST.encode({ ...post, poll: { ...post.poll, options: ['Pie', 'pie'] } })
  const muddled = await author.create(POST_KIND, circles.rule('friends'), twice)
  await publisher.publish()
  await fails(vote(ada, muddled, 'Pie'), 'malformed')
}, 60_000)

test('a vote waits while the proxy is away, and a poll closes on time with no result if too few voted', async () => {
  const { id: poll } = await ask({ hours: 1 })
  await proxy.stop()
  await fails(vote(bo, poll, 'Pie'), 'pending')
  expect((await bo.call('polls.get', { poll })).vote).toMatchObject({ option: 'Pie', waiting: true })
  await proxy.start()
  await bo.call('sync', {})
  expect((await vote(bo, poll, 'Pie')).vote).toMatchObject({ waiting: false, refusal: null })
  ahead += 2 * HOUR
  await fails(vote(cy, poll, 'Pie'), 'tally-closed')
  expect(await results(cy, poll)).toMatchObject({ closed: true, voters: 1, counts: null })
}, 120_000)

test('a vote for a proxy that stays away is tried ever more seldom, given up, and can then be cast again', async () => {
  const { id: poll } = await ask({ to: '@Di' })
  await di.call('feed.list', { pull: true })
  await proxy.stop()
  await fails(vote(di, poll, 'Pie'), 'pending')
  const { roles, jobs } = di.node.account
  const tries = vi.spyOn(roles, 'anonymously')
  for (let minute = 0; minute < 60; minute++, ahead += HOUR / 60) await jobs.run()
  expect(tries.mock.calls.length).toBeLessThan(10)
  tries.mockRestore()
  for (let day = 0; day < 31; day++, ahead += DAY) await jobs.run()
  expect((await di.call('polls.get', { poll })).vote).toMatchObject({
    waiting: false,
    refusal: 'unreachable',
  })
  ahead -= 31 * DAY
  await proxy.start()
  await world.heal()
  await di.stop()
  await di.start()
  expect((await vote(di, poll, 'Soup')).vote).toMatchObject({ option: 'Soup', refusal: null })
})

test('a voter is told that the counter is away, also when their vote is sent again', async () => {
  const { id: poll } = await ask()
  await counter.stop()
  const { host } = proxy.node.roles
  const answer = host.answer.bind(host)
  host.answer = async (request, asker) => {
    const reply = await answer(request, asker)
    return request.name === 'proxy/submit' ? { id: request.id, code: 'busy', message: 'lost' } : reply
  }
  await fails(vote(bo, poll, 'Pie'), 'pending')
  delete host.answer
  expect(await vote(bo, poll, 'Pie')).toMatchObject({ held: true })
  await counter.start()
  expect(await vote(cy, poll, 'Pie')).toMatchObject({ held: false })
  expect((await ada.call('polls.close', { poll })).counts).toEqual({ Soup: 0, Pie: 2 })
})

test('an administrator cannot serve their own counts, and voters see when an author serves their own poll', async () => {
  const own = await world.person('Eve', { length: 2 })
  own.node.roles.host.helped = 'everyone'
  await world.befriend(own, bo)
  const [address] = own.node.status().addresses
  const { id: group } = await own.call('groups.create', { name: 'Own' })
  for (const role of ['proxy', 'counter'])
    await fails(
      own.call('counts.start', { group, kind: 'reports', ...servers, [role]: address }),
      'same-helper',
    )
  const { id: poll } = await ask({ proxies: [address] }, own)
  expect(await results(bo, poll)).toMatchObject({ authorIsProxy: true })
  expect(await ask({ proxies: [address] }, bo)).toMatchObject({ authorIsProxy: false })
  const start = { group: await club(['Bo']), kind: 'trends', ...servers, proxy: address }
  await ada.call('counts.start', start)
  expect((await bo.call('counts.get', { group: start.group, pull: true })).trends).toMatchObject({
    proxy: { operator: { name: 'Eve' } },
    counter: { operator: null },
  })
  await ada.call('counts.stop', { group: start.group, kind: 'trends' })
})

test('members who are not friends rate in a group, and one who came later cannot', async () => {
  const group = await club(['Bo', 'Cy'])
  const { id: poll } = await ask({ group, options: [], rating: true }, bo)
  await ada.call('groups.add', { group, who: ['Di'] })
  await vote(cy, poll, '5')
  await vote(ada, poll, '2')
  await fails(vote(di, poll, '1'), 'not-eligible')
  expect(await bo.call('polls.close', { poll })).toMatchObject({ mean: 3.5, counts: { 1: 0, 2: 1, 5: 1 } })
}, 120_000)

test('a period’s trends are the likes of enough members who opted in', async () => {
  const group = await club(['Bo', 'Cy', 'Di'])
  await ada.call('counts.start', { group, kind: 'trends', threshold: 2, hours: 24, ...servers })
  const likes = { '#Leeks https://example.org/soup': [bo, cy], '#rare': [bo, di], 'More #rare': [bo] }
  for (const [text, members] of Object.entries(likes)) {
    const { id: post } = await ada.call('groups.post', { group, text })
    for (const member of members) {
      await member.call('groups.list', { pull: true })
      await member.call('threads.react', { post, emoji: '👍' })
    }
  }
  for (const member of [bo, cy]) await member.call('trends.share', { group, shares: true })
  const trends = async (member) =>
    (await member.call('trends.list', { group, pull: true }))
      .map(({ key, count }) => `${count} ${key}`)
      .sort()
  expect(await trends(di)).toEqual([])
  ahead += 25 * HOUR
  for (const member of [di, ada, bo])
    expect(await trends(member)).toEqual(['2 #leeks', '2 https://example.org/soup'])
  await ada.call('trends.close', { group })
  expect(await trends(bo)).toEqual([])
}, 120_000)

test('a period goes on when the next cannot start, and likes after its end count in the next', async () => {
  const group = await club(['Bo', 'Cy'])
  const { trends } = await ada.call('counts.start', {
    group,
    kind: 'trends',
    threshold: 2,
    hours: 24,
    ...servers,
  })
  const like = async (text) => {
    const { id: post } = await bo.call('groups.post', { group, text })
    for (const member of [bo, cy]) {
      await member.call('groups.list', { pull: true })
      await member.call('threads.react', { post, emoji: '👍' })
      await member.call('trends.share', { group, shares: true })
    }
  }
  const keys = async (member) =>
    (await member.call('trends.list', { group, pull: true })).map(({ key }) => key)
  await fails(bo.call('trends.close', { group }), 'not-yours')
  await counter.stop()
  await fails(ada.call('trends.close', { group }), 'unreachable')
  await counter.start()
  await like('#early')
  ahead += 25 * HOUR
  await like('#between')
  expect(await keys(bo)).toEqual(['#early'])
  expect(await bo.call('counts.get', { group })).toMatchObject({ trends })
  ahead += HOUR
  expect(await keys(ada)).toEqual(['#early'])
  for (const member of [bo, cy]) await keys(member)
  await ada.call('trends.close', { group })
  expect(await keys(cy)).toEqual(['#between'])
})

test('the administrator alone learns of a post, once enough different members have reported it', async () => {
  const group = await club(['Bo', 'Cy'])
  await ada.call('counts.start', { group, kind: 'reports', threshold: 2, ...servers })
  const [{ id: post }, { id: fine }] = [
    await ada.call('groups.post', { group, text: 'Kazoos' }),
    await ada.call('groups.post', { group, text: 'Hello' }),
  ]
  const report = (member, post) =>
    member.call('groups.list', { pull: true }).then(() => member.call('reports.send', { post }))
  const reports = () => ada.call('reports.list', { group, pull: true })
  await report(bo, post)
  await report(await world.device(bo, { mode: 'command', clock }), post)
  await report(cy, fine)
  expect(await reports()).toEqual([])
  await ada.call('groups.add', { group, who: ['Di'] })
  await report(di, post)
  ahead += HOUR
  expect(await reports()).toEqual([{ post, count: 2, text: 'Kazoos' }])
  await fails(ada.call('reports.dismiss', { group, post: fine }), 'not-found')
  await ada.call('reports.dismiss', { group, post })
  expect(await reports()).toEqual([])
  await report(cy, post)
  ahead += HOUR
  expect(await reports()).toEqual([{ post, count: 3, text: 'Kazoos' }])
  await fails(bo.call('reports.list', { group, pull: true }), 'not-yours')
  const { tallies } = bo.node.account
  const terms = termsOf(
    group,
    bo.node.account.memberships.card(group),
    'reports',
    readRound(bo.node.account.groups.header(group), 'reports'),
  )
  await fails(tallies.pull(terms), 'bad-signature')
  await ada.call('groups.removePost', { group, post })
  expect(await reports()).toEqual([])
}, 120_000)
