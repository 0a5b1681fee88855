/** Five friends with laptops, the app's default settings, and no node that stays on. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratch } from '../support/processes.ts'
import type { Host } from './bed/host.ts'
import { Internet } from './bed/internet.ts'
import { closeAll } from './bed/people.ts'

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
  const { id: poll, proxies } = await ada.json(
    ...['poll', 'create', 'Lunch?', '--option', 'Soup', '--option', 'Pie', '--yes'],
  )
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
