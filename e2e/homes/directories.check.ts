/** Directories between the released Kith and today's, on loopback. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { befriend, holder, Home, LAUNCHER } from '../support/kith.ts'
import { scratch } from '../support/processes.ts'
import { released } from './bed/release.ts'

/** Two friends on 0.1.0, of whom the owner has made a directory. */
async function oldClub(...flags: string[]) {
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
  const names = async (query) =>
    (await member.json('directory', 'query', 'Club', query)).map(({ name }) => name)
  await owner.json('directory', 'create', 'Club', table, '--box', address, ...flags)
  return { owner, member, names }
}

test('a directory and its signatures outlast 0.1.0, and 0.1.0 reads a directory of today', async () => {
  const { owner, member, names } = await oldClub('--authority', 'me')
  const sign = (query) => owner.json('directory', 'authorise', 'Club', 'Max', query)
  await sign('name=Seán')

  owner.launcher = LAUNCHER
  const own = (query) => owner.json('directory', 'query', 'Club', query)
  expect(await own('name=SEÁN and phone=020 7946 0001')).toMatchObject([{ name: 'Seán' }])
  await owner.json('directory', 'update', 'Club')
  expect(await own('name=Sean')).toMatchObject([{ name: 'Seán' }])
  await expect(sign('phone=020 7946 0002 and name=Zoë')).rejects.toThrow('add --widen')
  await sign('phone=020 7946 0002')
  expect(await names('name=Seán OR phone=020 7946 0002')).toEqual(['Seán', 'Zoë'])

  member.launcher = LAUNCHER
  expect(await names('name=Seán OR phone=(020) 79460002')).toEqual(['Seán', 'Zoë'])
})

test('a member of today reads the directory of an owner who still runs 0.1.0', async () => {
  const { owner, member, names } = await oldClub()
  await owner.serve()
  owner.launcher = member.launcher = LAUNCHER
  expect(await names('name=Seán and phone=020 7946 0001')).toEqual(['Seán'])
  // Today's command, answered by the old node.
  expect(await owner.text('directory', 'list')).not.toContain('audience')
})

test('a member on 0.1.0 gets tokens from an owner of today', async () => {
  const { owner, names } = await oldClub()
  owner.launcher = LAUNCHER
  await owner.serve()
  await owner.json('directory', 'update', 'Club')
  expect(await owner.text('directory', 'list')).toMatch(/audience +friends/)
  expect(await names('name=Seán OR phone=020 7946 0002')).toEqual(['Seán', 'Zoë'])
})
