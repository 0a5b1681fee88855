import { test } from 'vitest'
import { befriend, holder, Home, person } from './support/kith.ts'
import { openBrowser } from './support/windows.ts'
import { button, expect, Screen } from './window/screen.ts'

async function open(context, home, name) {
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  return new Screen(page, name)
}

test('in the window, an account is locked, rescued, confirmed by a friend, and deleted', async (context) => {
  const { address } = await holder()
  const [home, friend] = await Promise.all(
    ['Ada', 'Bo'].map((name) => person(name, '--length', '2', '--peer', address)),
  )
  await befriend(home, friend)
  await home.json('post', 'Our plan')
  const thief = new Home()
  await thief.run(['restore', '--peer', address], { input: home.phrase })
  const [ada, bo] = [await open(context, home, 'Ada'), await open(context, friend, 'Bo')]
  const { page } = ada
  const unlock = async (action) => {
    await page.getByLabel('Passphrase', { exact: true }).fill('plum')
    await button(page, action).click()
  }

  await home.call('identity.setPassphrase', { passphrase: 'plum' })
  await page.clock.install()
  await page.evaluate(() => (location.hash = '#/account'))
  await expect(ada.circle('Your devices').getByRole('listitem')).toHaveCount(2)
  await ada.inspect('account')
  await button(ada.main, 'Lock now').click()
  await expect(page.getByRole('heading', { name: 'Kith is locked' })).toBeVisible()
  await expect(home.json('feed')).rejects.toThrow('has a passphrase')
  await unlock('Unlock')
  await ada.main.getByText('15 min', { exact: true }).click()
  await expect(ada.main.getByRole('radio', { name: '15 min' })).toBeChecked()
  await page.clock.fastForward('16:00')
  await unlock('Unlock')

  await button(ada.main, 'Rescue my account').click()
  await unlock('Continue')
  await expect(ada.dialog).toContainText('protects the future only')
  await ada.inspect('rescue')
  await button(ada.dialog, 'Continue').click()
  await expect(ada.dialog.getByRole('checkbox', { name: /Bo/ })).toBeChecked()
  await ada.inspect('rescue-friends')
  await button(ada.dialog, 'Retire and move').click()
  expect((await ada.readPhrase()).join(' ')).not.toBe(home.phrase)
  await button(page, 'I have written them down').click()
  await ada.typeWords()
  await expect(ada.circle('Call your friends')).toContainText('Has not confirmed yet')
  const words = await ada.main.locator('.spoken-words').textContent()
  await ada.inspect('rescue-words')

  expect((await thief.json('rescue')).words).not.toBe(words)
  await bo.go('Friends')
  await expect(bo.main).toContainText('More than one person claims')
  await bo.inspect('rescue-request')
  await button(bo.main.getByRole('group', { name: words }), 'These are their words').click()
  await bo.dialog.getByText('say exactly these words').click()
  await bo.finish('Confirm')
  await expect(ada.circle('Call your friends')).toContainText('All of your friends have confirmed')
  const { id } = await home.json('status')
  expect(await friend.json('friends')).toMatchObject([{ id, pending: false }])
  expect(await friend.json('feed', '--from', 'Ada')).toMatchObject([{ text: 'Our plan' }])

  await button(ada.main, 'Delete my account').click()
  await unlock('Continue')
  await ada.dialog.getByText('I understand').click()
  await ada.inspect('account-delete')
  await button(ada.dialog, 'Delete my account').click()
  await expect(button(page, 'Make my identity')).toBeVisible()
  await bo.go('Notifications')
  await expect(bo.main).toContainText('has deleted their account')
  expect([...ada.faults, ...bo.faults]).toEqual([])
}, 300_000)

test('the commands rescue and delete an account, and another device is told to move on', async (context) => {
  const { address } = await holder()
  const [ada, bo] = await Promise.all(
    ['Ada', 'Bo'].map((name) => person(name, '--length', '2', '--peer', address)),
  )
  await befriend(ada, bo)
  const other = new Home()
  await other.run(['restore', '--peer', address], { input: ada.phrase })
  const { id, phrase, words } = await ada.json('rescue')
  expect(await bo.json('requests')).toMatchObject([{ id, replaces: ada.id, words }])
  await bo.json('requests', 'approve', 'Ada')
  expect(await ada.json('account', 'words')).toMatchObject({ words, waiting: [] })

  const { page } = await open(context, other, 'Ada')
  await expect(page.getByRole('heading', { name: 'This identity has been retired' })).toBeVisible()
  await other.json('account', 'leave')
  expect((await other.run(['restore'], { input: phrase })).stdout).toContain(id)
  await expect(ada.json('account', 'delete')).rejects.toThrow('--yes')
  await ada.json('account', 'delete', '--yes')
  expect(await ada.json('status')).toMatchObject({ state: 'empty' })
})
