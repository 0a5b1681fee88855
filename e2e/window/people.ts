import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startNode } from '../support/nodes.ts'
import { test } from './cast.ts'
import { box, button, expect } from './screen.ts'

test('two friends see the same safety number, and can mark it as compared', async ({ ada, bo }) => {
  const numbers = []
  for (const [me, friend] of [
    [bo, ada],
    [ada, bo],
  ]) {
    await me.go('Friends')
    await me.pick(button(me.main, `Options for ${friend.name}`), 'Safety number')
    numbers.push(await me.dialog.getByText(/^(\d{5} ?){12}$/).textContent())
    await me.dialog.getByText('We compared it').click()
    await me.finish('Close')
    await expect(me.main).toContainText('Verified')
  }
  expect(numbers[0]).toBe(numbers[1])
})

test('a nickname replaces a name here, and never leaves in a mention', async ({ ada, bo }) => {
  await ada.publish('Hot off the press')
  await bo.go('Friends')
  await bo.pick(button(bo.main, 'Options for Ada'), 'Nickname')
  await box(bo.dialog, 'Nickname').fill('Queen Bee')
  await bo.finish('Save')
  await bo.draft('@Que')
  await bo.page.getByRole('option', { name: 'Queen Bee' }).click()
  await expect(box(bo.composer, 'What would you like to share?')).toHaveValue('@Ada ')
  await expect(bo.post('Hot off the press')).toContainText('Queen Bee')
})

test("muting takes someone's posts out of the feed until it is undone", async ({ ada, bo }) => {
  await ada.publish('Hot off the press')
  await bo.pick(button(bo.post('Hot off the press'), 'Post options'), 'Mute')
  await expect(bo.post('')).toHaveCount(0)
  await bo.go('Friends')
  await bo.pick(button(bo.main, 'Options for Ada'), 'Unmute')
  await bo.go('Home')
  await expect(bo.post('Hot off the press')).toBeVisible()
})

test('following by id brings public posts, and only those', async ({ bo, cy }) => {
  await cy.publish('For friends')
  await cy.go('Settings')
  await cy.main.getByText('Your Kith id').click()
  const id = await cy.main.getByText(/^kith1/).textContent()
  await bo.go('Friends')
  await button(bo.main, 'Follow someone').click()
  await box(bo.dialog, 'Their Kith id').fill(id)
  await bo.finish('Follow')
  await expect(bo.main.getByRole('region', { name: 'Following' })).toBeVisible()
  await cy.write('For the whole world', 'Public')
  await bo.go('Home')
  await bo.post('For the whole world').getByRole('link', { name: cy.name }).click()
  await expect(bo.page).toHaveTitle('Profile · Kith')
  await expect(bo.post('')).toHaveText([/For the whole world/])
})

test('blocking ends a friendship, and hides what that person wrote', async ({ ada }) => {
  const ed = await startNode('command', 'Ed')
  await ada.befriend(ed)
  await ed.call('posts.create', { text: 'Buy my kazoos' })
  await ada.publish('Hot off the press')
  await expect(ada.post('kazoos')).toBeVisible()
  await ada.go('Friends')
  await ada.pick(button(ada.main, 'Options for Ed'), 'Block')
  await ada.audit()
  await ada.finish('Block')
  await expect(ada.main.getByRole('region', { name: '2 friends' })).toBeVisible()
  await ada.go('Home')
  await expect(ada.post('Hot off the press')).toBeVisible()
  await expect(ada.post('kazoos')).toHaveCount(0)
})

test('settings change the theme for good, and show the phrase', async ({ newcomer }) => {
  const ada = await (await newcomer('Ada')).settleIn()
  await ada.go('Settings')
  await ada.audit()
  await ada.main.getByText('Dark', { exact: true }).click()
  await ada.page.reload()
  await expect(ada.page.locator('html')).toHaveCSS('color-scheme', 'dark')
  await ada.main.getByText('Automatic').click()
  const kept = ada.phrase
  await button(ada.main, 'Show my recovery phrase').click()
  expect(await ada.readPhrase()).toEqual(kept)
  await ada.finish('Close')
  await button(ada.main, 'Set a passphrase').click()
  await ada.dialog.getByLabel('New passphrase').fill('by the river')
  await ada.dialog.getByLabel('Passphrase again').fill('by the river')
  await ada.finish('Save')
  await expect(ada.main).toContainText('Your passphrase protects')
  await ada.go('Network')
  await box(ada.main, 'An invite or an address').fill('nowhere')
  await button(ada.main, 'Connect').click()
  await expect(ada.main.getByRole('alert')).toContainText('address')
})

test('a download is previewed, imported once, and comes out again in an export', async ({ ada }) => {
  const [download, out] = [join(ada.home.path, 'tweets.js'), join(ada.home.path, 'out')]
  const tweet = { id_str: '7', created_at: 'Wed Oct 10 20:19:24 +0000 2018', full_text: 'Fish &amp; chips' }
  writeFileSync(download, `window.YTD.tweets.part0 = ${JSON.stringify([{ tweet }])}`)
  await ada.go('Settings')
  await ada.main.getByRole('link', { name: /^Move in or out/ }).click()
  await box(ada.main, 'The download, or its folder').fill(download)
  await button(ada.main, 'Look inside').click()
  await expect(ada.main).toContainText('Fish & chips')
  await ada.audit()
  await button(ada.main, 'Import').click()
  await expect(ada.main).toContainText('Imported 1 post.')
  await button(ada.main, 'Look inside').click()
  await expect(ada.main).toContainText('1 is already here.')
  await box(ada.main, 'An empty folder').fill(out)
  await button(ada.main, 'Export').click()
  await expect(ada.main).toContainText('Open index.html')
  expect(readFileSync(join(out, 'index.html'), 'utf8')).toContain('Fish &amp; chips')
})

test("the phrase and a friend's invite bring everything back on a new device", async ({ bo, newcomer }) => {
  const lost = await startNode('command', 'Flo')
  await bo.befriend(lost)
  await lost.call('circles.add', { circle: 'Family', who: ['Bo'] })
  await lost.call('posts.create', { text: 'Hot off the press' })
  const phrase = await lost.call('identity.phrase', {})
  await lost.stop()

  const fresh = await newcomer('Flo')
  await button(fresh.page, 'I have a recovery phrase').click()
  await box(fresh.page, 'Recovery phrase').fill(phrase)
  await box(fresh.page, 'An invite or an address').fill(await bo.invite())
  await fresh.audit()
  await button(fresh.page, 'Restore').click()
  await expect(fresh.post('Hot off the press')).toBeVisible()
  await fresh.go('Circles')
  await expect(fresh.circle('Family').getByRole('listitem')).toHaveText(['Bo'])

  await fresh.go('Friends')
  await fresh.pick(button(fresh.main, 'Options for Bo'), 'Unfriend')
  await fresh.finish('Unfriend')
  await expect(fresh.main.getByRole('region', { name: '1 friend' })).toHaveCount(0)
})
