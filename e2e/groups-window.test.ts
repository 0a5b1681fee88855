import { test } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { readWithEveryKey, writeWithEveryKey } from './support/groups.ts'
import { person } from './support/kith.ts'
import { startNode } from './support/nodes.ts'
import { openBrowser } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

await findSgxHelper()

test('in the window, a group gains a friend and a stranger, and whoever is removed sees no more', async (context) => {
  const home = await person('Ada')
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  const ada = new Screen(page, 'Ada')
  const { invite } = await home.call('invite.create')
  const [bo, cy] = await Promise.all(['Bo', 'Cy'].map((name) => startNode('command', name)))
  await bo.call('invite.accept', { invite })
  const group = 'Choir'
  const texts = async (node) =>
    (await node.call('groups.feed', { group, pull: true })).map(({ text }) => text)
  const write = async (text) => {
    await box(ada.composer, 'What would you like to share?').fill(text)
    await button(ada.composer, 'Post').click()
    await expect(ada.post(text)).toContainText(group)
  }

  await ada.go('Groups')
  await button(ada.main, 'New group').click()
  await box(ada.dialog, 'Name').fill(group)
  await ada.finish('Create')
  await button(ada.main, 'How it is protected').click()
  await expect(ada.dialog).toContainText('without secure hardware')
  await ada.finish('Close')
  await expect(ada.main).not.toContainText('secure hardware')
  await ada.pick(button(ada.main, 'Add a friend'), 'Bo')
  await ada.finish('Add')
  await button(ada.main, 'Invite by link').click()
  await cy.call('groups.join', { link: await box(ada.dialog, 'Group link').inputValue() })
  await ada.finish('Close')
  await expect(ada.main.getByRole('region', { name: 'Requests' })).toContainText('Cy')
  await write('Rehearsal is on Tuesday')
  await ada.audit()
  await button(ada.main, 'Approve').click()
  await expect(ada.main).toContainText('3 members')

  // The first post lies below the fold. Whoever scrolls down to it is still at the start of the list.
  const scrolled = await ada.main
    .locator('.page')
    .evaluate((page) => ((page.scrollTop = page.scrollHeight), page.scrollTop))
  expect(scrolled).toBeGreaterThan(60)
  await cy.call('groups.post', { group, text: 'Buy my kazoos' })
  await ada.pick(button(ada.post('kazoos'), 'Post options'), 'Remove from the group')
  await ada.finish('Remove')
  await expect(ada.post('kazoos')).toHaveCount(0)
  await button(ada.main, 'Members').click()
  await button(ada.dialog, 'Remove Cy').click()
  await ada.finish('Remove')
  await expect(ada.main).toContainText('2 members')
  await write('Now it is on Friday')

  await expect.poll(() => texts(bo)).toEqual(['Now it is on Friday', 'Rehearsal is on Tuesday'])
  const { id } = await cy.call('groups.get', { group })
  expect(await readWithEveryKey(cy.account, id)).toEqual(['Buy my kazoos', 'Rehearsal is on Tuesday'])
  await writeWithEveryKey(cy.account, id, 'More kazoos')
  await bo.call('groups.post', { group, text: 'Friday suits me' })
  await ada.go('Home')
  await expect(ada.post('Friday suits me')).toContainText(group)
  await expect(ada.post('kazoos')).toHaveCount(0)
  expect(ada.faults).toEqual([])
}, 240_000)
