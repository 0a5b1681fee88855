import { afterAll, beforeAll, expect, test } from 'vitest'
import { World } from '../../sim/world.ts'

const world = new World()
const options = { mode: 'command', length: 2 }
let holder, ada, bo

beforeAll(async () => {
  holder = await world.holder()
  ;[ada, bo] = [await world.person('Ada', options), await world.person('Bo', options)]
  await world.befriend(ada, bo)
})
afterAll(() => world.stop())

async function posted(...texts) {
  const ids = []
  for (const text of texts) ids.push((await bo.call('posts.create', { text })).id)
  await ada.call('feed.list', { pull: true })
  return ids
}
const saved = async (device, paging = {}) =>
  (await device.call('bookmarks.list', { pull: true, ...paging })).map(({ text }) => text)

test('bookmarks are on every device, the latest first, and changes made apart are merged', async () => {
  const [soup, pie, cake] = await posted('Soup', 'Pie', 'Cake')
  for (const post of [pie, soup, soup]) await ada.call('bookmarks.set', { post })
  const laptop = await world.device(ada, options)
  expect(await saved(laptop)).toEqual(['Soup', 'Pie'])
  expect(await saved(laptop, { after: soup, limit: 1 })).toEqual(['Pie'])

  world.partition([laptop], [holder])
  expect(await laptop.call('bookmarks.set', { post: cake.slice(0, 8) })).toEqual({ replicas: 0 })
  await ada.call('bookmarks.set', { post: pie, saved: false })
  await world.heal()
  await laptop.call('sync', {})
  expect([await saved(ada), await saved(laptop), await saved(bo)]).toEqual([
    ['Cake', 'Soup'],
    ['Cake', 'Soup'],
    [],
  ])
})

test('a bookmark follows an edit, keeps nothing that was deleted, and needs a post that is here', async () => {
  const [post] = await posted('Draft')
  await ada.call('bookmarks.set', { post })
  await bo.call('posts.edit', { post, text: 'Final' })
  expect(await saved(ada)).toContain('Final')
  await bo.call('posts.delete', { post })
  expect(await saved(ada)).not.toContain('Final')
  await expect(ada.call('bookmarks.set', { post })).rejects.toMatchObject({ code: 'not-found' })
})
