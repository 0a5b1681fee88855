/** Directories between the released Kith and today's, on loopback. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { befriend, holder, Home, LAUNCHER } from '../support/kith.ts'
import { scratch } from '../support/processes.ts'
import { released } from './bed/release.ts'

test('a directory and its signatures outlast 0.1.0, and 0.1.0 reads a directory of today', async () => {
  const { address } = await holder()
  const OLD = released('0.1.0')[1]
  const [owner, member] = await Promise.all(
    ['Olga', 'Max'].map(async (name) => {
      const home = Object.assign(new Home(), { launcher: OLD })
      return Object.assign(home, await home.json('init', '--name', name, '--length', '2', '--peer', address))
    }),
  )
  await befriend(owner, member)
  const table = join(scratch(), 'club.csv')
  writeFileSync(table, 'name,phone\nSeán,020 7946 0001\nZoë,020 7946 0002')
  const sign = (query) => owner.json('directory', 'authorise', 'Club', 'Max', query)
  const names = async (query) =>
    (await member.json('directory', 'query', 'Club', query)).map(({ name }) => name)
  await owner.json('directory', 'create', 'Club', table, '--box', address, '--authority', 'me')
  await sign('name=Seán')

  owner.launcher = LAUNCHER
  const own = (query) => owner.json('directory', 'query', 'Club', query)
  expect(await own('name=SEÁN and phone=020 7946 0001')).toMatchObject([{ name: 'Seán' }])
  await owner.json('directory', 'update', 'Club')
  expect(await own('name=Sean')).toMatchObject([{ name: 'Seán' }])
  await sign('phone=020 7946 0002')
  expect(await names('name=Seán OR phone=020 7946 0002')).toEqual(['Seán', 'Zoë'])

  member.launcher = LAUNCHER
  expect(await names('name=Seán OR phone=(020) 79460002')).toEqual(['Seán', 'Zoë'])
})
