/** Every screen, mirrored and narrow. With KITH_SCREENSHOTS=folder it goes through both languages, widths and themes, and saves each. */
import { join } from 'node:path'
import { test } from 'vitest'
import { Home, person } from './support/kith.ts'
import { newPage, serveScreens } from './support/windows.ts'
import { expect, Screen } from './window/screen.ts'

const folder = process.env.KITH_SCREENSHOTS
const [LANGUAGES, WIDTHS] = folder
  ? [
      ['en', 'ar'],
      [1180, 390],
    ]
  : [['ar'], [390]]
const ROUTES = [
  ...[
    '',
    'messages',
    'notices',
    'friends',
    'circles',
    'groups',
    'photos',
    'view-as',
    'search/bread',
    'bookmarks',
  ],
  ...[
    'archives',
    'matching',
    'settings',
    'account',
    'network',
    'storage',
    'moving',
    'help',
    'help/guide',
    'profile',
  ],
]
/** Screens that need an id, each by the screen that links to it. */
const LINKED = { post: '', album: 'photos', messages: 'messages', groups: 'groups', profile: 'friends' }

async function open(context, url, language) {
  const page = await newPage(context, { reducedMotion: 'reduce' })
  await page.addInitScript((language) => localStorage.setItem('language', language), language)
  await page.goto(url)
  const screen = new Screen(page, 'Robin')
  const found = []
  async function look(name) {
    await expect(page.getByRole('heading').first()).toBeAttached()
    await expect(page.locator('.loading:visible')).toHaveCount(0)
    for (const width of WIDTHS) {
      await page.setViewportSize({ width, height: 820 })
      await screen
        .audit({ strictly: true })
        .catch((error) => found.push(`${name} at ${width}: ${error.message}`))
      const spills = await page
        .locator('html, .layer:not([inert]) .page')
        .evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth))
      if (spills.some((spill) => spill > 0)) found.push(`${name} at ${width} sticks out`)
      for (const colorScheme of folder ? (['dark', 'light'] as const) : []) {
        await page.emulateMedia({ colorScheme })
        await page.screenshot({ path: join(folder, `tour-${language}-${width}-${colorScheme}-${name}.png`) })
      }
    }
  }
  return { page, screen, look, found }
}

test('axe finds nothing on any screen, and nothing sticks out', async (context) => {
  // A smaller town has no group.
  const { url } = await serveScreens(new Home(), ['demo', '--friends', '12'])
  for (const language of LANGUAGES) {
    const { page, screen, look, found } = await open(context, url, language)
    const go = (path) => page.evaluate((path) => (location.hash = `#/${path}`), path)
    for (const path of ROUTES) await go(path).then(() => look(path.replace('/', '-') || 'home'))
    for (const [name, from] of Object.entries(LINKED)) {
      await go(from)
      await screen.main.locator(`a[href^="#/${name}/"]:visible`).first().click()
      await look(`one-${name}`)
    }
    expect([...found, ...screen.faults]).toEqual([])
  }
}, 900_000)

test('nor on the screens that come before Kith itself', async (context) => {
  const [empty, locked] = [new Home(), await person('Ada', '--length', '2')]
  await locked.run(['passphrase'], { input: 'plum' })
  for (const [name, home] of Object.entries({ welcome: empty, unlock: locked })) {
    const { url } = await serveScreens(home, ['app', '--no-demo'])
    for (const language of LANGUAGES) {
      const { page, screen, look, found } = await open(context, url, language)
      await look(name)
      await page.locator('.stage-links button').first().click()
      await look(`${name}-restore`)
      expect([...found, ...screen.faults]).toEqual([])
    }
  }
})
