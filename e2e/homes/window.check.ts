/** The same journeys in the real app. With KITH_SCREENSHOTS set to a folder, it saves what it sees there. */
import { join } from 'node:path'
import { test } from 'vitest'
import { box, button, expect, type Screen } from '../window/screen.ts'
import { openApp } from './bed/desktop.ts'
import { Internet } from './bed/internet.ts'
import { expectFile, openInPublic, randomFile, randomPhoto } from './bed/people.ts'

async function look(screen: Screen, name: string) {
  await screen.audit()
  const folder = process.env.KITH_SCREENSHOTS
  if (folder) await screen.page.screenshot({ path: join(folder, `${name}.png`) })
}

async function begin(screen: Screen, answer: string) {
  await screen.makeIdentity()
  await button(screen.page, 'I have written them down').click()
  await screen.typeWords()
  await expect(screen.page.getByRole('heading', { name: 'Reach friends in other homes?' })).toBeVisible()
  await look(screen, 'question')
  await button(screen.page, answer).click()
  await expect(screen.composer).toBeVisible()
}

test('two people in two homes do it all from the window', async (context) => {
  const internet = new Internet(context)
  await internet.publicNetwork()
  const homes = [await internet.home('Ada', { delayMs: 25 }), await internet.home('Bo', { delayMs: 25 })]
  const [ada, bo] = [await openApp(context, homes[0]), await openApp(context, homes[1])]
  await button(bo.page, 'I have a recovery phrase').click()
  await expect(bo.page.getByLabel('Use the public network to find friends')).not.toBeChecked()
  await look(bo, 'restore')
  await button(bo.page, 'Back').click()
  await begin(ada, 'No, thanks')
  await begin(bo, 'No, thanks')
  await bo.page.reload()
  await bo.go('Network')
  await expect(bo.main).toContainText('nobody outside your own network can reach this device')
  await look(bo, 'network-alone')

  await ada.makeCircle('Family')
  await ada.go('Friends')
  await button(ada.main, 'Invite a friend').click()
  await expect(ada.dialog).toContainText('works only on your own network')
  await look(ada, 'invite-nearby')
  await button(ada.dialog, 'Use the public network').click()
  await expect(ada.dialog).toContainText('Keep Kith open until it has been used.')
  await look(ada, 'invite-public')
  const invite = await box(ada.dialog, 'Invite link').inputValue()
  await ada.finish('Close')

  await bo.go('Friends')
  await button(bo.main, 'Use an invite').click()
  await box(bo.dialog, 'Paste the invite or link').fill(invite)
  await expect(bo.dialog).toContainText('unless you use the public network too')
  await look(bo, 'accept')
  await bo.dialog.getByText('Use the public network to find friends').click()
  await expect(bo.dialog.getByLabel('Use the public network to find friends')).toBeChecked()
  const file = randomFile(5_000_000)
  const accepted = performance.now()
  await bo.finish('Become friends')
  await ada.go('Circles')
  await ada.addToCircle('Family', bo)
  await ada.draft('Our holiday', ['Family'])
  await ada.attach(button(ada.composer, 'Attach a file'), file)
  await button(ada.composer, 'Post').click()
  await bo.go('Home')
  await expect(bo.post('Our holiday')).toContainText('holiday.bin')
  await expectFile(homes[1], 'Our holiday', file)
  await context.annotate(`From accepting to reading: ${Math.round(performance.now() - accepted)} ms`)

  for (const [from, to] of [
    [ada, bo],
    [bo, ada],
  ]) {
    await from.go('Messages')
    await from.pick(button(from.main, 'New message'), to.name)
    await from.say('Write a message', `Hello from ${from.name}`)
  }
  await expect(ada.main).toContainText('Hello from Bo')
  await expect(bo.main).toContainText('Hello from Ada')
  await ada.go('Network')
  await expect(ada.main).toContainText('0 nearby, 1 directly over the internet, 0 through another')
  await look(ada, 'network-direct')
  await ada.go('Settings')
  await expect(ada.main.getByLabel('Use the public network to find friends')).toBeChecked()
  await look(ada, 'settings')
  expect([...ada.faults, ...bo.faults]).toEqual([])
})

test('the window says why a photo waits, and shows it once a port has been forwarded from there', async (context) => {
  const internet = new Internet(context)
  await internet.publicNetwork()
  const [ada, home] = [await internet.home('Ada', { nat: 'random' }), await internet.home('Bo')]
  await openInPublic(ada)
  const bo = await openApp(context, home)
  await begin(bo, 'Use the public network')
  await bo.accept((await ada.json('invite')).invite, ada as never)
  await ada.until('to befriend Bo', async () => (await ada.call('friends.list')).length === 1)
  await ada.json('post', '--attach', await randomPhoto(), 'The view from here')
  await bo.go('Home')
  await expect(bo.post('The view from here')).toContainText('This photo waits for a better connection.')
  await look(bo, 'photo-waits')

  await bo.page.getByRole('link', { name: 'What helps' }).click()
  await expect(bo.main).toContainText('carries text but no photos or files')
  await look(bo, 'network-text-only')
  await button(bo.main, 'Forward a port').click()
  const [, port, host] = /port (\d+) to this computer, which is ([\d.]+\d)/.exec(await bo.dialog.innerText())
  expect(host).toBe(home.ip)
  await look(bo, 'forward')
  home.router.forward(Number(port), home, Number(port))
  await bo.finish('I have forwarded it')
  await expect(bo.main).toContainText('have reached this one directly')
  await bo.go('Home')
  await expect(bo.post('The view from here').getByRole('img', { name: /photo/ })).toHaveJSProperty(
    'naturalWidth',
    1200,
  )
  expect(bo.faults).toEqual([])
})
