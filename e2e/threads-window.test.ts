import { test } from 'vitest'
import { Home, person } from './support/kith.ts'
import { addressOf, startNode } from './support/nodes.ts'
import { openBrowser } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

async function open(context, home) {
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  return new Screen(page, 'Ada')
}

test('in the window, an author keeps strangers out, and a stranger is told why', async (context) => {
  const holder = await startNode('serve')
  const home = await person('Ada', '--peer', addressOf(holder))
  const bo = await startNode('command', 'Bo', [addressOf(holder)])
  const ada = await open(context, home)
  const { id: post } = await home.json('post', 'Open day', '--to', 'public')
  await bo.call('feed.list', { from: home.id, pull: true })
  await bo.call('threads.comment', { post, text: 'Buy my soup' })
  const show = (id) => ada.page.evaluate((hash) => (location.hash = hash), `#/post/${id}`)
  await show(post)
  await expect(ada.comment('Buy my soup')).toBeVisible()
  await button(ada.main, 'Friends only').click()
  await ada.finish('Friends only')
  await expect(ada.main).toContainText('No comments yet')
  await expect(ada.main).toContainText('Your friends will see your comment')
  await ada.audit()
  await home.json('commenters', post, 'anyone')
  await expect(button(ada.main, 'Friends only')).toBeVisible()

  const { id: theirs } = await bo.call('posts.create', { text: 'Soup for sale', to: 'public' })
  await home.json('follow', bo.status().id)
  await home.json('feed')
  await show(theirs)
  await expect(box(ada.main, 'Write a comment')).toBeVisible()
  await bo.call('threads.allowStrangers', { post: theirs, allowed: false })
  await expect(ada.main).toContainText('Only the author’s friends can read the comments')
  expect(ada.faults).toEqual([])
})

test('in the window, a comment that missed the close says so', async (context) => {
  const holder = await startNode('serve')
  const home = await person('Ada', '--peer', addressOf(holder))
  const bo = await startNode('command', 'Bo', [addressOf(holder)])
  const { id: post } = await bo.call('posts.create', { text: 'Any questions?', to: 'public' })
  await home.json('follow', bo.status().id)
  await home.json('feed')
  await home.json('comment', post, 'Just one', '--offline')
  await bo.call('threads.close', { post })
  const ada = await open(context, home)
  await ada.page.evaluate((hash) => (location.hash = hash), `#/post/${post}`)
  await expect(ada.main).toContainText(/did not get into the thread.*Just one/)
  await ada.audit()
})

test('in the window, a result keeps its warning, and a poll gives no number while its proxy is away', async (context) => {
  const helpers = [await startNode('serve'), await startNode('serve')]
  const home = await person('Ada', ...helpers.flatMap((node) => ['--peer', addressOf(node)]))
  const [one, other] = helpers.map(addressOf)
  await home.json('post', 'The butler did it', '--warning', 'spoilers')
  await home.json('archive', 'create', 'Everything', '--to', 'friends', '--index', one, '--router', other)
  const servers = ['--proxy', one, '--counter', other]
  await home.json('poll', 'create', 'Lunch?', '--option', 'Soup', '--option', 'Pie', ...servers)
  const ada = await open(context, home)
  await expect(ada.post('Lunch?')).toContainText('So far: at least 0')
  await ada.go('Search')
  await ada.main.getByRole('searchbox').fill('butler')
  await ada.page.keyboard.press('Enter')
  const found = ada.main.getByRole('region', { name: 'Everything' })
  await expect(found).toContainText('Content warning: spoilers')
  await expect(found).not.toContainText('did it')

  await helpers[0].stop()
  await ada.go('Home')
  await ada.page.reload()
  await expect(ada.post('Lunch?')).toContainText('cannot find out just now how many')
  await expect(ada.post('Lunch?')).not.toContainText('So far')
})

test('Settings gives the phrase and the kit only for the passphrase', async (context) => {
  const home = Object.assign(new Home(), { env: { KITH_PASSPHRASE: 'by the river' } })
  const { phrase } = await home.json('init', '--name', 'Ada')
  const ada = await open(context, home)
  const enter = async (passphrase) => {
    await ada.dialog.getByLabel('Passphrase', { exact: true }).fill(passphrase)
    await button(ada.dialog, 'Continue').click()
  }
  await ada.go('Settings')
  await button(ada.main, 'Show my recovery phrase').click()
  await enter('by the sea')
  await expect(ada.dialog.getByRole('alert')).toContainText('does not open')
  await ada.audit()
  await enter('by the river')
  expect(await ada.readPhrase()).toEqual(phrase.split(' '))
  await ada.finish('Close')
  await button(ada.main, 'Save a recovery kit').click()
  await enter('by the river')
  await expect(ada.dialog).toContainText('names no other device')
})
