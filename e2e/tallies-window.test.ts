import { test } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { person } from './support/kith.ts'
import { startNode } from './support/nodes.ts'
import { openBrowser } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

await findSgxHelper()

test('in the window, a poll becomes a chart, and a group counts its trends and reports', async (context) => {
  const helpers = [await startNode('serve'), await startNode('serve')]
  const home = await person('Ada', ...helpers.flatMap((node) => ['--peer', node.status().addresses[0]]))
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  const [ada, bo] = [new Screen(page, 'Ada'), await startNode('command', 'Bo')]
  await bo.call('invite.accept', await home.call('invite.create'))
  await home.call('friends.list', { pull: true })

  await button(ada.composer, 'New poll').click()
  await ada.dialog.getByText('Secret', { exact: true }).click()
  await box(ada.dialog, 'Question').fill('Lunch?')
  await box(ada.dialog, 'Options, one on each line').fill('Soup\nPie')
  await expect(ada.dialog.getByText('Public', { exact: true })).toHaveCount(0)
  await ada.dialog.getByLabel('Fewest voters for a result').fill('0')
  await button(ada.dialog, 'Ask').click()
  await expect(ada.dialog).toContainText('takes a whole number from 1')
  await ada.dialog.getByLabel('Fewest voters for a result').fill('2')
  await ada.audit()
  await ada.finish('Ask')
  const poll = ada.post('Lunch?')
  await expect(poll).toContainText('How it stays secret')
  await poll.getByText('Pie', { exact: true }).click()
  await button(poll, 'Vote').click()
  await expect(poll).toContainText('Your vote is in.')
  const [{ id }] = await bo.call('feed.list', { pull: true })
  await bo.call('polls.vote', { poll: id, option: 'Pie' })
  await button(poll, 'Close the poll').click()
  await ada.finish('Close the poll')
  await expect(poll.getByRole('listitem')).toHaveText(['Soup0', 'Pie2'])
  await ada.audit()

  await ada.go('Groups')
  await button(ada.main, 'New group').click()
  await box(ada.dialog, 'Name').fill('Choir')
  await ada.finish('Create')
  await ada.pick(button(ada.main, 'Add a friend'), 'Bo')
  await ada.finish('Add')
  await ada.main.getByText('More for this group').click()
  for (const name of ['Count trends', 'Take reports']) {
    await button(ada.main, name).click()
    await ada.dialog.getByLabel('How many different members it takes').fill('2')
    await ada.finish('Start')
  }
  const { id: post } = await bo.call('groups.post', { group: 'Choir', text: 'Buy my #kazoos' })
  await expect(ada.post('kazoos')).toBeVisible()
  await Promise.all([bo.call('threads.react', { post, emoji: '👍' }), home.json('react', post, '👍')])
  await bo.call('trends.share', { group: 'Choir', shares: true })
  await home.json('trends', 'join', 'Choir')
  await bo.call('reports.send', { post })
  await home.json('report', post)
  await button(ada.main, 'End this period now').click()
  await expect(ada.main.getByRole('region', { name: 'Trends' }).getByRole('listitem')).toHaveText([
    '#kazoos2',
  ])
  expect(await home.json('trends', 'Choir')).toEqual([{ key: '#kazoos', count: 2 }])
  expect(await home.json('reports', 'Choir')).toMatchObject([{ post, count: 2 }])
  await expect(ada.main.getByRole('region', { name: 'Reports' })).toContainText('Reported by 2 members')
  await ada.audit()
  await button(ada.main, 'Keep').click()
  await expect(ada.main.getByRole('region', { name: 'Reports' })).toContainText('Nothing to look at')
  expect(ada.faults).toEqual([])
}, 240_000)
