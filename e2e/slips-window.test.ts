/** What the window does when a hand slips: a second click, a used name, wrong text, a folder that cannot be written. */
import { mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test as plain } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { Home, person } from './support/kith.ts'
import { startNode } from './support/nodes.ts'
import { scratch } from './support/processes.ts'
import { openBrowser } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

await findSgxHelper()

const home = await person('Ada')
let shared: Screen | undefined

const test = plain.extend({
  async ada({ skip }, use) {
    shared ??= new Screen((await openBrowser({ skip } as never, home, ['app', '--no-demo'])).page, 'Ada')
    await shared.page.setViewportSize({ width: 1180, height: 820 })
    await shared.page.evaluate(() => (location.hash = '#/'))
    await shared.page.reload()
    await use(shared)
    expect(shared.faults.splice(0)).toEqual([])
  },
})

async function friend(name: string) {
  const node = await startNode('command', name)
  await node.call('invite.accept', await home.call('invite.create'))
  await home.call('friends.list', { pull: true })
  await node.call('sync', {})
  return node
}

test('a circle is not made twice, whatever the case of its name', async ({ ada }) => {
  await ada.makeCircle('Family')
  await button(ada.main, 'New circle').click()
  await box(ada.dialog, 'Name').fill(' family')
  await button(ada.dialog, 'Create').click()
  await expect(ada.dialog.getByRole('alert')).toContainText('already a circle called')
})

test('following takes an id, and says so of any other text', async ({ ada }) => {
  await ada.go('Friends')
  await button(ada.main, /^Follow/).click()
  await box(ada.dialog, 'Their Kith id').fill('my neighbour')
  await button(ada.dialog, 'Follow').click()
  await expect(ada.dialog.getByRole('alert')).toContainText('not a Kith id')
  await box(ada.dialog, 'Their Kith id').fill(' ')
  await expect(button(ada.dialog, 'Follow')).toBeDisabled()
})

test('typing in an editor goes on from the end of the text', async ({ ada }) => {
  await home.call('posts.create', { text: 'Soup', to: 'me' })
  await ada.pick(button(ada.post('Soup'), 'Post options'), 'Edit')
  await expect(box(ada.dialog, 'Your post')).toBeFocused()
  await ada.page.keyboard.type(' at six')
  await expect(box(ada.dialog, 'Your post')).toHaveValue('Soup at six')
  await ada.finish('Cancel')
  await ada.go('Your profile')
  await ada.pick(button(ada.main, 'Profile options'), 'Change your name')
  await expect(box(ada.dialog, 'Your name')).toBeFocused()
  await ada.page.keyboard.type(' King')
  await expect(box(ada.dialog, 'Your name')).toHaveValue('Ada King')
})

test('the writer of a hidden comment is told', async ({ ada }) => {
  const bo = await friend('Bo')
  const { id: post } = await bo.call('posts.create', { text: 'My new hat', to: 'friends' })
  await ada.openPost('My new hat')
  await ada.say('Write a comment', 'Is it a hat?')
  const comments = async () => (await bo.call('threads.get', { post, pull: true })).comments
  await expect.poll(comments).toHaveLength(1)
  await bo.call('threads.hide', { post, comment: (await comments())[0].id })
  await expect(ada.main).toContainText(/has hidden this comment of yours.*Is it a hat\?/)
  await ada.inspect('hidden-comment')
})

test('a double click approves one person once, and a second Enter waits for the first', async ({ ada }) => {
  const { id: group } = await home.call('groups.create', { name: 'Choir' })
  const { invite: link } = await home.call('groups.link', { group })
  for (const name of ['Cy', 'Di']) await (await startNode('command', name)).call('groups.join', { link })
  await ada.go('Groups')
  await ada.main.getByRole('link', { name: /Choir/ }).click()
  const approve = button(ada.main, 'Approve')
  await expect(approve).toHaveCount(2)
  await approve.first().dblclick()
  await expect(ada.main).toContainText('2 members')
  await approve.evaluate((element: HTMLElement) => [element.click(), element.click()])
  await expect(ada.main).toContainText('3 members')
  expect(await ada.page.locator('.toast').allTextContents()).toEqual([])

  await ada.go('Home')
  const album = button(ada.composer, 'Make it an album')
  await album.dblclick()
  await expect(album).toHaveAttribute('aria-pressed', 'true')
  await album.click()
})

test('a group is offered only the friends who are not in it', async ({ ada }) => {
  await Promise.all(['Eve', 'Flo'].map(friend))
  const { id: group } = await home.call('groups.create', { name: 'Band' })
  await home.call('groups.add', { group, who: ['Eve'] })
  await ada.go('Groups')
  await ada.main.getByRole('link', { name: /Band/ }).click()
  await button(ada.main, 'Add a friend').click()
  await expect(ada.page.getByRole('menuitem', { name: 'Flo' })).toBeVisible()
  await expect(ada.page.getByRole('menuitem', { name: 'Eve' })).toHaveCount(0)
})

test('an export shows marks as the window does, and a failed one claims no success', async ({ ada }) => {
  await home.call('posts.create', { text: 'A **bold** plan', to: 'me' })
  const folder = join(scratch(), 'out')
  await ada.go('Settings')
  await ada.main.locator('a[href="#/moving"]').click()
  await box(ada.main, 'An empty folder').fill(folder)
  await button(ada.main, 'Export').click()
  await expect(ada.main).toContainText('Exported')
  const page = join(folder, 'index.html')
  expect(readFileSync(page, 'utf8')).toContain('A <strong>bold</strong> plan')
  rmSync(page)
  mkdirSync(page)
  await button(ada.main, 'Export').click()
  await expect(ada.main.getByRole('alert')).toBeVisible()
  await expect(ada.main).not.toContainText('Exported')
})

test('a toast leaves the status line free, at any width', async ({ ada }) => {
  await ada.go('Friends')
  await button(ada.main, 'Invite a friend').click()
  await button(ada.dialog, 'Copy').click()
  await ada.finish('Close')
  const [toast, status] = [ada.page.locator('.toast').first(), ada.page.locator('.status')]
  for (const width of [320, 390, 770]) {
    await ada.page.setViewportSize({ width, height: 640 })
    await toast.hover()
    await expect(async () => {
      const [a, b] = [await toast.boundingBox(), await status.boundingBox()]
      expect(a.y + a.height <= b.y || a.x >= b.x + b.width, `at ${width} px`).toBe(true)
    }).toPass({ timeout: 3000 })
  }
})

plain('someone who has an identity is offered a way back from the demo town', async (context) => {
  const { page } = await openBrowser(context, await person('Gus'), ['demo', '--friends', '3'])
  await button(page.getByRole('complementary', { name: 'Demo' }), 'I have one already').click()
  await expect(page.getByRole('link', { name: 'Your profile' })).toContainText('Gus')
})

plain(
  'someone whose identity is on another device goes from the demo town to restoring it',
  async (context) => {
    const { page } = await openBrowser(context, new Home(), ['demo', '--friends', '3'])
    await button(page.getByRole('complementary', { name: 'Demo' }), 'I have one already').click()
    await expect(page.getByRole('heading', { level: 1, name: /^Welcome/ })).toHaveText('Welcome back')
  },
)

plain(
  'someone who is locked out can read Help and make a report, and keeps what they typed',
  async (context) => {
    const home = await person('Gus')
    await home.run(['passphrase'], { input: 'plum' })
    const { page } = await openBrowser(context, home, ['app', '--no-demo'])
    await page.getByLabel('Passphrase').fill('plum')
    await page.getByRole('link', { name: 'Help' }).click()
    await button(page, 'Make a report').click()
    await expect(page.locator('.report')).toContainText('locked')
    await page.getByRole('link', { name: 'Devices and safety' }).click()
    await expect(page.getByRole('article')).toContainText('It protects the future only')
    await page.getByRole('link', { name: 'Back', exact: true }).click()
    await button(page, 'Unlock').click()
    await expect(page.getByRole('link', { name: 'Your profile' })).toContainText('Gus')
  },
)
