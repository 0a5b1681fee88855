/** Five friends with laptops, the app's default settings, and no node that stays on. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { befriend, holder, Home, person } from '../support/kith.ts'
import { eventually, scratch } from '../support/processes.ts'
import type { Host } from './bed/host.ts'
import { Internet } from './bed/internet.ts'
import { closeAll } from './bed/people.ts'
import { released } from './bed/release.ts'

test('five friends search, look up, and run a secret poll in which no two voters are on together', async (context) => {
  const internet = new Internet(context)
  await internet.publicNetwork()
  const all: Host[] = []
  for (const name of ['Ada', 'Bo', 'Cy', 'Di', 'Eve']) all.push(await internet.home(name))
  await Promise.all(
    all.map(async (host) => {
      await host.init()
      await host.json('network', 'public', 'on')
      await host.openApp()
      host.peer = (await host.call('network.examine')).addresses[0].split('/').at(-1)
    }),
  )
  const [ada, bo, ...others] = all
  const friends = [bo, ...others]
  for (const friend of friends) await ada.invites(friend)
  for (const friend of others) await bo.invites(friend)
  await ada.until('to find four helpers', async () => (await ada.call('helpers.list')).length === 4)

  const table = join(scratch(), 'club.csv')
  writeFileSync(table, 'Name,Phone\nSeán Daly,020 7946 0001\nZoë Berg,020 7946 0002')
  await ada.json('post', 'Marmalade needs patience')
  await expect(ada.json('archive', 'create', 'Notes', '--to', 'friends')).rejects.toThrow(
    'who searches for what',
  )
  await ada.json('archive', 'create', 'Notes', '--to', 'friends', '--yes')
  await ada.json('directory', 'create', 'Club', table, '--yes')
  // A friend who has no link to a helper is told that the request waits, and finds the answer later.
  const answer = (host: Host, method: string, input: object) =>
    host.until(`to have an answer to ${method}`, () =>
      host.call(method, { ...input, pull: true }).catch((error) => {
        if (error.code !== 'pending') throw error
      }),
    )
  for (const friend of friends) {
    expect(await answer(friend, 'archives.search', { archive: 'Notes', query: 'marmalade' })).toMatchObject([
      { text: 'Marmalade needs patience' },
    ])
    expect(await answer(friend, 'directories.query', { directory: 'Club', query: 'name=sean daly' })).toEqual(
      [{ Name: 'Seán Daly', Phone: '020 7946 0001' }],
    )
  }

  // From here on Bo, who does not vote, has one visitor at a time.
  await closeAll(...others)
  const made = await ada.json(...['poll', 'create', 'Lunch?', '--option', 'Soup', '--option', 'Pie', '--yes'])
  const { id: poll, proxies, counters } = made
  expect(counters[0].operator.id).toBe(bo.id)
  const proxy = others.find(({ id }) => id === proxies[0].operator.id)
  expect(proxy).toBeDefined()
  const voters = others.filter((each) => each !== proxy)
  const sees = (host: Host, what: string, check: (view: any) => boolean) =>
    host.until(`to see that ${what}`, async () => check(await host.call('polls.get', { poll })))
  const visit = async (host: Host, work: () => Promise<unknown>) => {
    await host.openApp()
    await host.links(bo, 'direct')
    await work()
    await host.close()
  }
  const vote = async (host: Host, option: string) => {
    await host.shows('Lunch?')
    expect((await host.json('poll', 'vote', poll, option)).vote).toMatchObject({ left: true })
  }
  await vote(ada, 'Soup')
  await ada.close()
  for (const voter of voters) await visit(voter, () => vote(voter, 'Pie'))
  await visit(ada, async () =>
    expect(await ada.json('poll', 'close', poll)).toMatchObject({ counting: true }),
  )
  await visit(proxy, () =>
    bo.until('to count', async () => (await bo.call('polls.get', { poll, pull: true })).closed),
  )
  for (const host of [ada, voters[0]]) {
    await visit(host, async () => {
      await sees(host, 'it is counted', ({ closed }) => closed)
      expect((await host.json('poll', 'results', poll)).counts).toEqual({ Soup: 1, Pie: 2 })
    })
  }
})

test('a friend on 0.1.0 votes and searches where friends of today help, on loopback', async () => {
  const { address } = await holder('--no-roles')
  const [ada, ...helpers] = await Promise.all(
    ['Ada', 'Bo', 'Cy'].map((name) => person(name, '--length', '2', '--peer', address)),
  )
  const old = Object.assign(new Home(), { launcher: released('0.1.0')[1] })
  Object.assign(old, await old.json('init', '--name', 'Max', '--length', '2', '--peer', address))
  for (const friend of [old, ...helpers]) await befriend(ada, friend)
  for (const helper of helpers) await helper.json('helping', 'friends').then(() => helper.serve())
  await ada.serve('--no-roles')
  await eventually(async () => (await ada.json('helpers')).length === 2, 'two helpers')

  const question = ['Lunch?', '--option', 'Soup', '--option', 'Pie', '--threshold', '2', '--yes']
  const { id } = await ada.json('poll', 'create', ...question)
  for (const voter of [old, ada]) await voter.json('poll', 'vote', id, 'Pie')
  await ada.json('poll', 'close', id)
  expect((await old.json('poll', 'results', id)).counts).toEqual({ Soup: 0, Pie: 2 })
  await ada.json('archive', 'create', 'Notes', '--to', 'friends', '--yes')
  expect(await old.json('archive', 'search', 'Notes', 'lunch')).toMatchObject([{ id }])
})
