import { test } from 'vitest'
import { holder, person } from './support/kith.ts'
import { openBrowser } from './support/windows.ts'
import { button, expect, Screen } from './window/screen.ts'

async function open(context, home) {
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  return new Screen(page, home.name)
}

test('a post is bookmarked from its menu or by a command, and each shows what the other did', async (context) => {
  const home = await person('Ada')
  await home.json('post', 'Soup for twelve')
  const { id: pie } = await home.json('post', 'Pie for two')
  const ada = await open(context, home)
  await ada.pick(button(ada.post('Soup'), 'Post options'), 'Bookmark')
  await ada.go('Bookmarks')
  await expect(ada.post('Soup')).toBeVisible()
  await home.json('bookmark', pie)
  await expect(ada.post('Pie')).toBeVisible()
  await ada.audit()
  await ada.pick(button(ada.post('Soup'), 'Post options'), 'Remove bookmark')
  await expect(ada.post('Soup')).toHaveCount(0)
  expect(await home.json('bookmarks')).toMatchObject([{ id: pie }])
  await home.json('bookmark', pie, '--remove')
  await expect(ada.main).toContainText('No bookmarks yet')
  expect(ada.faults).toEqual([])
})

test('work that keeps failing is named above the feed and by doctor, until it is no longer wanted', async (context) => {
  const [node, index] = await Promise.all([holder(), holder()])
  const home = await person('Ada', '--peer', node.address)
  const ada = await open(context, home)
  await home.json('archive', 'create', 'Walks', '--to', 'friends', '--no-router', '--index', index.address)
  await index.stop()
  await ada.write('A walk by the lake')
  for (let tries = 0; tries < 2; tries++) await home.json('sync')
  const alert = ada.main.getByRole('alert')
  await expect(alert).toContainText(/Updating the documents of .Walks. keeps failing\. .*cannot be reached/)
  await expect(ada.page.getByRole('region', { name: 'Connection' })).toContainText('Something is stuck')
  expect((await home.json('doctor')).findings.map(({ code }) => code)).toContain('failing')
  await ada.audit()
  await home.json('archive', 'delete', 'Walks')
  await expect(alert).toHaveCount(0)
  expect(ada.faults).toEqual([])
})
