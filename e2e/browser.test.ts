import { test } from 'vitest'
import { Home, person } from './support/kith.ts'
import { openBrowser } from './support/windows.ts'
import { tryMatching } from './window/matching.ts'
import { box, button, expect, Screen } from './window/screen.ts'

test('in a browser, a visitor tries the demo town, makes an identity and posts to a circle', async (context) => {
  const { page } = await openBrowser(context, new Home(), ['demo', '--friends', '3'])
  const ada = new Screen(page, 'Ada')
  const banner = page.getByRole('complementary', { name: 'Demo' })
  await expect(banner).toContainText('fiction')
  await ada.write('Is anyone home?')
  await expect(ada.post('Is anyone home?')).toContainText(/\d comment/)
  await ada.inspect('demo')
  await tryMatching(ada)

  // Nothing may stick out of a narrow window, and every page stays in reach.
  await page.setViewportSize({ width: 360, height: 640 })
  const more = (name) => () => ada.pick(button(page, 'More pages'), name)
  const link = (name) => () => ada.main.getByRole('link', { name }).first().click()
  for (const [name, open] of Object.entries({
    Friends: () => ada.link('Friends').click(),
    Circles: link('Circles'),
    Contacts: link('Contacts and directories'),
    Settings: more('Settings'),
    Network: link('Network'),
    Profile: more('Your profile'),
    'View as': link('View as'),
    Photos: more('Photos'),
    Search: more('Search'),
    Collections: link('Collections'),
  })) {
    await open()
    await expect(page).toHaveTitle(new RegExp(name))
    await expect(ada.main.locator('.loading')).toHaveCount(0)
    const spill = await ada.main.locator('.page').evaluate((page) => page.scrollWidth - page.clientWidth)
    expect({ name, spill }).toEqual({ name, spill: 0 })
  }
  await ada.audit()
  await page.setViewportSize({ width: 1180, height: 820 })

  await button(banner, 'Make your own identity').click()
  await ada.makeIdentity()
  await ada.keepPhrase()
  await expect(banner).toHaveCount(0)

  const bo = await person('Bo')
  await bo.serve()
  await ada.accept((await bo.json('invite')).invite, bo)
  await ada.makeCircle('Family')
  await ada.addToCircle('Family', bo)
  await ada.write('From a browser', ['Family'])
  await expect.poll(() => bo.feed()).toContain('From a browser')
  await bo.json('post', 'And back again')
  await expect(ada.post('And back again')).toBeVisible()
  await expect(box(ada.composer, 'What would you like to share?')).toBeEmpty()
  expect(ada.faults).toEqual([])
}, 360_000)
