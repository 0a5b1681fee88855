import { beforeAll, expect, test } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { befriend, holder, person } from './support/kith.ts'
import { allowLog } from './support/log.ts'

const servers: Record<string, any> = {}
let ada, bo, cy

beforeAll(async () => {
  const [entrance, proxy, mixer, counter] = await Promise.all([holder(), holder(), holder(), holder()])
  Object.assign(servers, { proxy, mixer, counter })
  ;[ada, bo, cy] = await Promise.all(
    ['Ada', 'Bo', 'Cy'].map((name) => person(name, '--peer', entrance.address)),
  )
  for (const friend of [bo, cy]) await befriend(ada, friend)
  await findSgxHelper()
}, 300_000)

function kill(...roles) {
  allowLog(/^passing on a batch: The (mixer|counter) at \S+ cannot be reached/)
  return Promise.all(roles.map((role) => servers[role].stop('SIGKILL')))
}
const revive = (...roles) =>
  Promise.all(
    roles.map(async (role) => {
      const { home, address } = servers[role]
      servers[role] = Object.assign(await home.serve('--listen', address.split('/p2p/')[0]), { home })
    }),
  )
const failure = async (home, ...args) => JSON.parse((await home.run(['--json', ...args])).stdout).error?.code
const pair = () => ['--proxy', servers.proxy.address, '--counter', servers.counter.address]

test('across processes, three servers count a poll rightly though each is killed on the way', async () => {
  const ask = ['poll', 'create', 'Lunch?', '--option', 'Soup', '--option', 'Pie', ...pair()]
  const [{ id }, { id: plain }] = [
    await ada.json(...ask, '--mixer', servers.mixer.address),
    await ada.json(...ask, '--threshold', '2'),
  ]
  await Promise.all([
    bo.json('poll', 'vote', id, 'Soup'),
    cy.json('poll', 'vote', plain, 'Pie'),
    ada.json('poll', 'vote', plain, 'Pie'),
  ])
  await kill('proxy', 'mixer', 'counter')
  expect(await failure(cy, 'poll', 'vote', id, 'Soup')).toBe('pending')
  await revive('proxy')
  const [, held, second] = await Promise.all([
    cy.json('poll', 'vote', id, 'Soup'),
    ada.run(['poll', 'vote', id, 'Pie']),
    failure(bo, 'poll', 'vote', id, 'Pie'),
  ])
  expect([held.status, held.stderr, second]).toEqual([
    0,
    expect.stringContaining('waits at the proxy'),
    'already-voted',
  ])
  expect(await failure(ada, 'poll', 'close', id)).toBe('pending')
  await revive('mixer', 'counter')

  const [three, two] = await Promise.all([bo.json('poll', 'results', id), ada.json('poll', 'close', plain)])
  expect(three).toMatchObject({ closed: true, voters: 3, counts: { Soup: 2, Pie: 1 } })
  expect(two).toMatchObject({ closed: true, voters: 2, counts: { Soup: 0, Pie: 2 } })
}, 300_000)

test('across processes, trends and reports show only what reached the threshold, though servers are killed', async () => {
  await ada.json('group', 'create', 'Choir')
  await ada.json('group', 'add', 'Choir', 'Bo', 'Cy')
  for (const kind of ['trends', 'reports'])
    await ada.json(kind, 'start', 'Choir', '--threshold', '2', ...pair())
  const { id: shared } = await ada.json('group', 'post', 'Choir', 'Buy my #kazoos')
  const { id: rare } = await ada.json('group', 'post', 'Choir', 'Or my #bagpipes')
  const like = async (home, ...posts) => {
    await home.json('group', 'feed', 'Choir')
    for (const post of posts) await home.json('react', post, '👍')
    await home.json('trends', 'join', 'Choir')
  }
  await Promise.all([like(bo, shared, rare), like(cy, shared)])
  for (const post of [shared, rare]) await bo.json('report', post)
  await kill('proxy', 'counter')
  expect(await failure(cy, 'report', shared)).toBe('pending')
  await revive('proxy')
  await cy.json('report', shared)
  await revive('counter')

  await ada.json('trends', 'close', 'Choir')
  expect(await Promise.all([cy.json('trends', 'Choir'), ada.json('reports', 'Choir')])).toEqual([
    [{ key: '#kazoos', count: 2 }],
    [{ post: shared, count: 2, text: 'Buy my #kazoos' }],
  ])
}, 300_000)
