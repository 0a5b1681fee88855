/** The packaged app on the test bed. Nothing here runs a command or calls a node: all goes through the windows. */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'vitest'
import { openPackagedApp } from '../homes/bed/desktop.ts'
import { Internet } from '../homes/bed/internet.ts'
import { randomPhoto } from '../homes/bed/people.ts'
import { scratch } from '../support/processes.ts'
import { box, button, expect, type Screen } from '../window/screen.ts'
import { unpack } from './installed.ts'

async function firstRun(screen: Screen) {
  await button(screen.page.getByRole('complementary', { name: 'Demo' }), 'Make your own identity').click()
  await screen.makeIdentity()
  await button(screen.page, 'I have written them down').click()
  await screen.typeWords()
  await button(screen.page, 'Use the public network').click()
  await expect(screen.composer).toBeVisible()
}

async function openAlbum(screen: Screen, name: string) {
  await screen.go('Home')
  await screen.post(name).getByRole('link', { name }).first().click()
  await expect(screen.page).toHaveTitle(`${name} · Kith`)
}

test('two new people behind two routers go from first launch to a shared album and a chat', async (context) => {
  const program = join(await unpack(), 'kith-desktop')
  const internet = new Internet(context)
  await internet.publicNetwork()
  const [adaFolder, boFolder] = [scratch(), scratch()]
  const ada = await openPackagedApp(context, await internet.home('Ada', { delayMs: 25 }), program, adaFolder)
  await firstRun(ada)
  const bo = await openPackagedApp(context, await internet.home('Bo', { delayMs: 25 }), program, boFolder)
  await firstRun(bo)

  await button(ada.main, 'Start at login').click()
  await expect(ada.page.getByText('Kith will start when you log in.')).toBeVisible()
  const autostart = join(adaFolder, '.config/autostart')
  expect(readFileSync(join(autostart, readdirSync(autostart)[0]), 'utf8')).toContain(`\nExec="${program}" `)

  await ada.go('Friends')
  await button(ada.main, 'Invite a friend').click()
  await expect(ada.dialog).toContainText('Keep Kith open until it has been used.')
  const invite = await box(ada.dialog, 'Invite link').inputValue()
  await ada.finish('Close')
  await bo.accept(invite, ada)
  await expect(ada.main.getByRole('region', { name: '1 friend' })).toContainText('Bo')

  await ada.go('Home')
  await box(ada.composer, 'What would you like to share?').click()
  await ada.attach(button(ada.composer, 'Add photos or videos'), [await randomPhoto(), await randomPhoto()])
  await box(ada.composer, 'Description of photo 1').fill('The harbour')
  await box(ada.composer, 'Description of photo 2').fill('The lighthouse')
  await button(ada.composer, 'Make it an album').click()
  await box(ada.composer, 'The album’s name').fill('Coast')
  await button(ada.composer, 'Post').click()
  await openAlbum(bo, 'Coast')
  for (const name of ['The harbour', 'The lighthouse']) {
    await button(bo.main, name).click()
    await expect(bo.dialog.getByRole('img', { name })).toHaveJSProperty('naturalWidth', 1200)
    await bo.page.keyboard.press('Escape')
    await expect(bo.dialog).toHaveCount(0)
  }

  await bo.go('Messages')
  await button(bo.main, 'New chat').click()
  await box(bo.dialog, 'Name').fill('Next trip')
  await bo.dialog.getByText('Ada', { exact: true }).click()
  await bo.finish('Start the chat')
  await bo.say('Write a message', 'Where is that lighthouse?')
  await ada.go('Messages')
  await ada.main.getByRole('link', { name: /^Next trip/ }).click()
  await expect(ada.main.getByRole('log')).toContainText('Where is that lighthouse?')
  await ada.say('Write a message', 'Come along and see')
  await expect(bo.main.getByRole('log')).toContainText('Come along and see')

  await bo.page.evaluate(() => (location.hash = '/help/guide'))
  await expect(bo.main.locator('img').first()).not.toHaveJSProperty('naturalWidth', 0)
  expect([...ada.faults, ...bo.faults]).toEqual([])
})
