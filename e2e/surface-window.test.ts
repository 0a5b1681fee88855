import { test } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { person } from './support/kith.ts'
import { addressOf, startNode } from './support/nodes.ts'
import { openBrowser } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

await findSgxHelper()

/** An id or its start, a device's address or name, and the words of the machinery. */
const MACHINERY =
  /kith1\w+|\/(ip[46]|p2p)\/|12D3Koo|\b[0-9a-f]{16,}\b|\b(ids?|prox(y|ies)|envelopes?|helpers?|holders?|peers?|enclaves?|hardware|SGX|tokens?)\b/gi

test('six places lead everywhere, and no everyday screen shows the machinery', async (context) => {
  const helpers = [await startNode('serve'), await startNode('serve')]
  const home = await person('Ada', ...helpers.flatMap((node) => ['--peer', addressOf(node)]))
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  const ada = new Screen(page, 'Ada')
  async function isPlain(name: string, shows: string) {
    await expect(page.locator('body')).toContainText(shows, { useInnerText: true })
    await expect(page.locator('.loading')).toHaveCount(0)
    const text = (await page.locator('body').innerText()).replace('Your Kith id', '')
    expect({ name, found: text.match(MACHINERY) }).toEqual({ name, found: null })
    if (process.env.KITH_SCREENSHOTS) await ada.inspect(`surface-${name}`)
  }

  await isPlain('first-steps', 'Write your first post')
  await expect(page.getByRole('navigation', { name: 'Main' }).getByRole('link')).toHaveCount(6)

  // Bo is a friend and a member. Cy has asked to be both.
  const [bo, cy] = await Promise.all(['Bo', 'Cy'].map((name) => startNode('command', name)))
  const invite = await home.call('invite.create')
  for (const guest of [bo, cy]) {
    await guest.call('invite.accept', invite)
    await home.call('friends.list', { pull: true })
  }
  const { id: group } = await home.call('groups.create', { name: 'Choir' })
  await home.call('groups.add', { group, who: ['Bo'] })
  await cy.call('groups.join', { link: (await home.call('groups.link', { group })).invite })
  await home.call('polls.create', { question: 'Lunch?', options: ['Soup', 'Pie'], to: 'friends' })
  await home.call('counts.start', { group, kind: 'trends', threshold: 2 })
  await home.json('archive', 'create', 'Walks', '--to', 'friends')

  await button(ada.composer, /^Audience:/).click()
  await ada.choose(ada.composer, 'Public')
  await isPlain('home', 'How it stays secret')
  await ada.composer.getByRole('link', { name: 'View as' }).click()
  await expect(page).toHaveTitle('View as · Kith')
  await ada.go('Friends')
  await isPlain('friends', 'Check who this is')
  await ada.main.getByText('Check who this is').click()
  await expect(ada.main.getByText(cy.status().id)).toBeVisible()
  await ada.audit()
  await ada.main.getByRole('link', { name: 'Bo', exact: true }).click()
  await isPlain('friend', 'In common')

  await ada.go('Groups')
  await button(ada.main, 'New group').click()
  await isPlain('new-group', 'Be a member myself')
  await ada.finish('Cancel')
  await ada.main.getByRole('link', { name: /Choir/ }).click()
  await isPlain('group', 'Check who this is')
  await ada.main.getByText('More for this group').click()
  await isPlain('group-more', 'Let members report a post')
  await button(ada.main, 'New directory').click()
  await box(ada.dialog, 'Name').fill('Voices')
  const table = { name: 'voices.csv', mimeType: 'text/csv', buffer: Buffer.from('Name,Voice\nBo,bass') }
  await ada.attach(button(ada.dialog, 'Choose a file'), table)
  await isPlain('group-new-directory', 'members who are your friends today')
  await ada.finish('Create')
  await ada.main.getByText('1 directory from').click()
  await ada.circle('Voices').scrollIntoViewIfNeeded()
  await isPlain('group-directory', 'Your directory of 1 row')
  await ada.audit()
  expect(await bo.call('directories.list', { pull: true })).toMatchObject([{ name: 'Voices' }])

  for (const [name, shows] of Object.entries({
    Messages: 'No messages yet',
    Notifications: 'is now your friend',
    Photos: 'No photos yet',
    Circles: 'your own list of friends',
    Matching: 'Voices',
    Search: 'Find anything',
    Archives: 'Walks',
    Bookmarks: 'No bookmarks yet',
    'Your profile': 'Add a detail',
    Settings: 'Your identity',
  })) {
    await ada.go(name)
    await isPlain(name.toLowerCase().replace(' ', '-'), shows)
  }
  await ada.audit()

  // The routes and shortcuts of 0.1.0 still open, and light the place that they are under.
  for (const [key, path, title, under] of [
    ['c', 'circles', 'Circles', 'Friends'],
    ['d', 'matching', 'Contacts and directories', 'Friends'],
    ['a', 'archives', 'Collections', 'Search'],
    ['w', 'network', 'Network', 'Settings'],
    ['o', 'storage', 'Storage', 'Settings'],
  ]) {
    for (const each of ['g', key]) await page.keyboard.press(each)
    await expect(page).toHaveTitle(`${title} · Kith`)
    expect(new URL(page.url()).hash).toBe(`#/${path}`)
    await expect(page.locator('.sidebar [aria-current]')).toContainText(under)
  }
  await ada.inspect('surface-storage')
  expect(ada.faults).toEqual([])
})
