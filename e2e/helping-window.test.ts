import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'vitest'
import { befriend, holder, person } from './support/kith.ts'
import { eventually, scratch } from './support/processes.ts'
import { openBrowser } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

const JARGON = /proxy|collude|helper|router|kith1|\/p2p\//i

test('in the window, friends count a poll and keep an archive, and their loss is told in plain words', async (context) => {
  const node = await holder('--no-roles')
  const [home, ...friends] = await Promise.all(
    ['Ada', 'Bo', 'Cy', 'Di'].map((name) => person(name, '--length', '2', '--peer', node.address)),
  )
  const running = new Map()
  for (const friend of friends) {
    await befriend(home, friend)
    await friend.json('helping', 'friends')
    running.set(friend, await friend.serve())
  }
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  const ada = new Screen(page, 'Ada')
  await eventually(async () => (await home.json('helpers')).length === 3, 'three helpers')
  const friendAt = ({ operator }) => friends.find(({ id }) => id === operator.id)
  const look = async (name) => {
    await expect(ada.main).not.toContainText(JARGON, { useInnerText: true })
    await ada.inspect(`helping-${name}`)
  }

  await button(ada.composer, 'New poll').click()
  await ada.dialog.getByText('Secret', { exact: true }).click()
  await box(ada.dialog, 'Question').fill('Lunch?')
  await box(ada.dialog, 'Options, one on each line').fill('Soup\nPie')
  await button(ada.dialog, 'Ask').click()
  await expect(ada.dialog.getByRole('alert')).toContainText('together they could work out how people voted')
  await look('agree')
  await ada.finish('Agree and go on')
  const [{ id }] = await home.json('feed')
  const proxy = friendAt((await home.json('poll', 'results', id)).proxies[0])
  await running.get(proxy).stop()
  const poll = ada.post('Lunch?')
  await poll.getByText('Pie', { exact: true }).click()
  await button(poll, 'Vote').click()
  await expect(poll).toContainText('You can close Kith')
  await look('left')

  running.set(proxy, await proxy.serve())
  await expect(poll).toContainText('Your vote is in')
  expect((await proxy.json('helping', 'nobody')).duties.counts).toBe(1)
  await expect(poll).toContainText('Without it there is no result')
  await look('stranded')
  await button(poll, 'Ask again').click()
  await button(ada.dialog, 'Ask again').click()
  await ada.finish('Agree and go on')
  await expect(poll).toHaveCount(2)
  await expect(poll.last()).toContainText('has been asked again')
  await button(poll.first(), 'Close the poll').click()
  await ada.finish('Close the poll')
  await expect(poll.first()).toContainText('Nobody voted')
  await look('rerun')
  await poll.first().getByText('How it stays secret').click()
  await ada.inspect('helping-details')

  await ada.go('Archives')
  await button(ada.main, 'New collection').click()
  await box(ada.dialog, 'Name').fill('Notes')
  await button(ada.dialog, 'Create').click()
  await expect(ada.dialog.getByRole('alert')).toContainText('who searches for what')
  await ada.finish('Agree and go on')
  await expect(ada.circle('Notes')).toContainText('’s computer')
  await look('archive')
  const router = friendAt((await home.json('archive', 'list'))[0].router)
  await running.get(router).stop()
  await ada.go('Search')
  await ada.main.getByRole('searchbox').fill('lunch')
  await page.keyboard.press('Enter')
  await expect(ada.circle('Notes')).toContainText('Your search waits')
  await look('search')
  await router.serve()
  await expect(ada.circle('Notes').locator('mark').first()).toHaveText('Lunch')

  const table = join(scratch(), 'club.csv')
  writeFileSync(table, 'Name,Phone\nZoë,020 7946 0002')
  await proxy.json('directory', 'create', 'Club', table, '--yes')
  await router.json('helping', 'nobody')
  await ada.go('Archives')
  await expect(ada.circle('Notes')).toContainText('A computer that kept it has stopped')
  await look('homeless')
  await ada.go('Network')
  await ada.main.getByText('Help my friends').click()
  await expect(ada.dialog).toContainText('keeps a collection or directory')
  await ada.inspect('helping-stop')
  await ada.finish('Stop helping')
  await expect(ada.main.getByRole('checkbox', { name: /^Help my friends/ })).not.toBeChecked()
  expect(ada.faults).toEqual([])
}, 300_000)
