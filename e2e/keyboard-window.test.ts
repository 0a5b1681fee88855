import { join } from 'node:path'
import { test } from 'vitest'
import { person } from './support/kith.ts'
import { startNode } from './support/nodes.ts'
import { openBrowser } from './support/windows.ts'
import { Keyboard } from './window/keyboard.ts'
import { box, button, expect, Screen } from './window/screen.ts'

const PHOTO = join(import.meta.dirname, '../app/ui/public/icon.png')
const SHARE = 'What would you like to share?'

test('a newcomer does every everyday job by keyboard alone', async (context) => {
  const home = await person('Ada')
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  const ada = new Screen(page, 'Ada')
  const { main, dialog, composer } = ada
  const keys = new Keyboard(ada)
  const [bo, cy] = await Promise.all(['Bo', 'Cy'].map((name) => startNode('serve', name)))
  const feed = (node) => node.call('feed.list', { pull: true })

  // Home leads to a first friend, and then to a first post.
  await keys.use(button(main, 'Invite a friend'))
  await keys.reach(box(dialog, 'Invite link'))
  await bo.call('invite.accept', { invite: await box(dialog, 'Invite link').inputValue() })
  await keys.press('Escape')
  await expect(main).not.toContainText('Start with one friend')
  await keys.use(button(main, 'Write your first post'))
  await expect(box(composer, SHARE)).toBeFocused()
  await keys.type(box(composer, SHARE), 'Hello there')
  await keys.press('Control+Enter')
  await expect(main).not.toContainText('First steps')

  await keys.go('Friends')
  await keys.use(button(main, 'Use an invite'))
  await keys.reach(box(dialog, 'Paste the invite or link'))
  await page.keyboard.insertText((await cy.call('invite.create', {})).invite)
  await expect(dialog.getByRole('status')).toContainText('Cy')
  await keys.finish('Become friends')
  await expect(main.getByRole('region', { name: '2 friends' })).toBeVisible()

  await keys.use(main.getByRole('link', { name: 'Circles', exact: true }))
  await keys.use(button(main, 'New circle'))
  await keys.type(box(dialog, 'Name'), 'Family')
  await keys.finish('Create')
  await keys.choose(button(ada.circle('Family'), 'Add someone'), 'Bo')
  await keys.finish('Add')
  await expect(ada.circle('Family').getByRole('list')).toContainText('Bo')

  await keys.go('Home')
  await keys.type(box(composer, SHARE), 'At the lake')
  await keys.attach(button(composer, 'Add photos or videos'), PHOTO)
  await keys.use(button(composer, /^Audience:/))
  await keys.use(composer.getByRole('radiogroup'), 'ArrowRight')
  await keys.use(button(composer, 'Add Family'))
  await keys.use(button(composer, 'Post'))
  await expect.poll(async () => (await feed(bo))[0]).toMatchObject({ text: 'At the lake', attachments: [{}] })
  expect((await feed(cy)).map(({ text }) => text)).not.toContain('At the lake')

  await keys.type(box(composer, SHARE), 'Summer')
  await keys.use(button(composer, 'Make it an album'))
  await keys.attach(button(composer, 'Add photos or videos'), PHOTO)
  await keys.use(button(composer, 'Post'))
  await expect(ada.post('Summer')).toBeVisible()
  await keys.go('Photos')
  await keys.use(main.getByRole('link', { name: /Summer/ }))
  await keys.use(main.locator('.photo-grid button'))
  await expect(button(dialog, 'Save')).toBeVisible()
  await keys.press('Escape')

  await bo.call('events.create', { title: 'Picnic', at: '2037-06-14T12:00:00Z', to: 'friends' })
  await bo.call('openPolls.create', { question: 'Lunch?', options: ['Soup', 'Pie'], to: 'friends' })
  await keys.go('Home')
  await keys.use(button(ada.post('Lunch?'), /^Pie/), 'Space')
  await expect(button(ada.post('Lunch?'), /^Pie/)).toContainText('Ada')
  await keys.use(ada.post('Picnic').getByRole('radiogroup'), 'Space')
  await expect(ada.post('Picnic').getByRole('list', { name: 'Answers' })).toContainText(/Going.*Ada/)
  await keys.use(button(ada.post('Picnic'), 'React'))
  await keys.reach(page.getByRole('menuitem', { name: '🎉' }), 'ArrowDown')
  await keys.press('Enter')
  await expect(button(ada.post('Picnic'), '🎉 from 1 person')).toBeVisible()
  await keys.use(ada.post('Picnic').getByRole('link', { name: /comment/i }))
  await keys.type(box(main, 'Write a comment'), 'I will bring bread\n')
  await expect(ada.comment('bread')).toBeVisible()

  await keys.go('Messages')
  await keys.choose(button(main, 'New message'), 'Bo')
  await keys.type(box(main, 'Write a message'), 'Are you up?\n')
  await expect(main.getByRole('log')).toContainText('Are you up?')
  await keys.use(button(main, 'New chat'))
  await keys.type(box(dialog, 'Name'), 'Cousins')
  for (const name of ['Bo', 'Cy']) await keys.use(dialog.getByRole('checkbox', { name }), 'Space')
  await keys.finish('Start the chat')
  await expect(main.getByRole('log')).not.toContainText('Are you up?')
  await keys.type(box(main, 'Write a message'), 'Hello, both\n')
  await expect(main.getByRole('log')).toContainText('Hello, both')

  await keys.go('Search')
  await keys.type(main.getByRole('searchbox'), 'lake')
  await keys.use(ada.post('At the lake').getByRole('link', { name: /comment/i }))
  await expect(page).toHaveTitle('A post · Kith')

  await keys.go('Settings')
  await keys.use(main.getByRole('checkbox', { name: /^Let people ask/ }), 'Space')
  await expect.poll(() => home.call('requests.allowed')).toBe(false)
  expect(ada.faults).toEqual([])
})
