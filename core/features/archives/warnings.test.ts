import { afterAll, expect, test } from 'vitest'
import { World } from '../../sim/world.ts'

const world = new World()
afterAll(() => world.stop())

test('a result from an archive gives no excerpt of a post with a content warning', async () => {
  const [index, router] = [await world.holder(), await world.holder()].map(
    ({ node }) => node.status().addresses[0],
  )
  const ada = await world.person('Ada', { mode: 'command', length: 2 })
  await ada.call('posts.create', { text: 'The butler did it', warning: 'spoilers' })
  await ada.call('posts.create', { text: 'A butler came by' })
  await ada.call('archives.create', { name: 'All', to: 'friends', index, router })
  const [plain, warned] = await ada.call('archives.search', {
    archive: 'All',
    query: 'butler',
    excerpts: true,
  })
  expect(warned).toMatchObject({ warning: 'spoilers', excerpt: [], text: 'The butler did it' })
  expect(plain).toMatchObject({
    warning: null,
    excerpt: expect.arrayContaining([{ text: 'butler', hit: true }]),
  })
})
