import { afterAll, beforeAll, expect, test } from 'vitest'
import { utf8 } from '../../base/bytes.ts'
import { World, type Member } from '../../sim/world.ts'

const world = new World()
const person = (name) => world.person(name, { mode: 'command', length: 2, onDisk: false })
const fails = (work: Promise<unknown>, code: string) => expect(work).rejects.toMatchObject({ code })
let ada: Member, mum: Member, bo: Member

beforeAll(async () => {
  const helper = async () => (await world.holder({ onDisk: false })).node.status().addresses[0]
  const [index, router] = [await helper(), await helper()]
  ;[ada, mum, bo] = [await person('Ada'), await person('Mum'), await person('Bo')]
  for (const friend of [mum, bo]) await world.befriend(ada, friend)
  await ada.call('circles.add', { circle: 'family', who: ['Mum'] })
  const [to, file] = ['not family', utf8('name,gift\nMum,kite\n')]
  await ada.call('directories.create', { name: 'Gifts', file, to, box: index })
  await ada.call('archives.create', { name: 'Plans', to, index, router, files: [{ name: 'a', data: file }] })
  await ada.call('circles.delete', { circle: 'family' })
})
afterAll(() => world.stop())

test('a directory that left out a deleted circle is updated only for an audience that is chosen again', async () => {
  await fails(ada.call('directories.update', { directory: 'Gifts' }), 'unknown-circle')
  expect(await mum.call('directories.list', { pull: true })).toEqual([])
  await ada.call('directories.update', { directory: 'Gifts', to: '@Bo' })
  expect(await bo.call('directories.list', { pull: true })).toMatchObject([{ name: 'Gifts' }])
})

test('an archive that left out a deleted circle stays unknown to its people, and open to the others', async () => {
  const { own } = await ada.call('archives.move', { archive: 'Plans' })
  expect(await mum.call('archives.list', { pull: true })).toEqual([])
  expect(own.people).toMatchObject([{ name: 'Bo', access: 'yes' }])
  expect(await bo.call('archives.search', { archive: 'Plans', query: 'kite', pull: true })).toHaveLength(1)
  await fails(ada.call('archives.grant', { archive: 'Plans', who: 'Mum' }), 'not-member')
})
