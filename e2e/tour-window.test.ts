/** Every screen, mirrored and narrow. With KITH_SCREENSHOTS=folder it goes through both languages, widths and themes, and saves each. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'vitest'
import { holder, Home, person } from './support/kith.ts'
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
/** For each screen, the buttons and menu items that open a dialog or a panel there, as they read in English. */
const DIALOGS = {
  home: [['New event'], ['New poll'], ['Audience:'], ['Post options']],
  messages: [['New chat']],
  friends: [
    ['Invite a friend'],
    ['Use an invite'],
    ['Introduce friends'],
    ['Follow someone'],
    ['Options for {name}', 'Safety number'],
    ['Options for {name}', 'Block'],
  ],
  circles: [['New circle'], ['Add someone']],
  groups: [['New group']],
  archives: [['New collection']],
  matching: [['Import contacts'], ['New directory']],
  settings: [['Show my recovery phrase']],
  'own-account': [['Set a passphrase'], ['Rescue my account'], ['Delete my account']],
  profile: [
    ['Add a detail'],
    ['Profile options', 'Change your picture'],
    ['Post options', 'Edit'],
    ['Post options', 'Who can read this'],
  ],
  'one-groups': [['Members'], ['How it is protected'], ['Group options', 'Notifications']],
}

async function open(context, url, language) {
  const page = await newPage(context, { reducedMotion: 'reduce' })
  await page.addInitScript((language) => localStorage.setItem('language', language), language)
  await page.goto(url)
  const screen = new Screen(page, 'Robin')
  const found = []
  async function look(name) {
    await expect(page.getByRole('heading').first()).toBeAttached()
    await expect(page.locator('.loading:visible')).toHaveCount(0)
    const backwards = await page
      .locator(':placeholder-shown')
      .evaluateAll((all) => all.filter((each) => getComputedStyle(each).direction !== document.dir).length)
    if (backwards > 0) found.push(`${name} has an empty field that runs the wrong way`)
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
  const path = join(import.meta.dirname, `../app/locales/window/${language}.json`)
  const catalogue = language === 'en' ? {} : JSON.parse(readFileSync(path, 'utf8'))
  /** Presses the first button or menu item that begins with the translation of `english`. */
  function press(english, role: 'button' | 'menuitem' = 'button') {
    const name = new RegExp(`^${(catalogue[english] ?? english).replace(/\{\w+\}/g, '.*')}`)
    return page.getByRole(role, { name }).first().click()
  }
  async function lookAround(name) {
    await look(name)
    for (const labels of DIALOGS[name] ?? []) {
      await press(labels[0])
      if (labels[1]) await press(labels[1], 'menuitem')
      await look(`${name}-${labels.at(-1).replace(/\W+/g, '-')}`)
      await page.keyboard.press('Escape')
      await expect(page.getByRole('dialog')).toHaveCount(0)
    }
  }
  return { page, screen, look, lookAround, press, found }
}

test('axe finds nothing on any screen or its dialogs, and nothing sticks out', async (context) => {
  // A smaller town has no group.
  const { url } = await serveScreens(new Home(), ['demo', '--friends', '12'])
  for (const language of LANGUAGES) {
    const { page, screen, lookAround, found } = await open(context, url, language)
    const go = (path) => page.evaluate((path) => (location.hash = `#/${path}`), path)
    for (const path of ROUTES) await go(path).then(() => lookAround(path.replace('/', '-') || 'home'))
    for (const [name, from] of Object.entries(LINKED)) {
      await go(from)
      await screen.main.locator(`a[href^="#/${name}/"]:visible`).first().click()
      await lookAround(`one-${name}`)
    }
    expect([...found, ...screen.faults]).toEqual([])
  }
}, 900_000)

test('nor on the screens of a first run, a lock and a rescue', async (context) => {
  const { address } = await holder()
  const [locked, leaving] = await Promise.all(
    ['Ada', 'Bo'].map((name) => person(name, '--length', '2', '--peer', address)),
  )
  await locked.run(['passphrase'], { input: 'plum' })
  const retired = new Home()
  await retired.run(['restore', '--peer', address], { input: leaving.phrase })
  await leaving.json('rescue')
  await retired.run(['sync'])
  for (const language of LANGUAGES) {
    const visit = async (home, steps) => {
      const { url, server } = await serveScreens(home, ['app', '--no-demo'])
      const opened = await open(context, url, language)
      await steps(opened)
      expect([...opened.found, ...opened.screen.faults]).toEqual([])
      await opened.page.close()
      await server.stop()
    }
    await visit(new Home(), async ({ page, look, press }) => {
      await look('welcome')
      await press('I have a recovery phrase').then(() => look('welcome-restore'))
      await press('Back')
      await page.getByRole('textbox').first().fill('Cy')
      await press('Make my identity')
      await expect(page.locator('.phrase li')).toHaveCount(12)
      await look('phrase')
      await press('I have written them down').then(() => look('phrase-check'))
    })
    await visit(locked, async ({ page, look, press }) => {
      await look('unlock')
      await press('I forgot my passphrase').then(() => look('unlock-restore'))
      await page.locator('a[href="#/help"]').click()
      await expect(page.locator('.manual-contents')).toBeVisible()
      await look('unlock-help')
    })
    // The demo town's account cannot be rescued or deleted.
    await visit(leaving, async ({ page, lookAround }) => {
      await page.evaluate(() => (location.hash = '#/account'))
      await lookAround('own-account')
    })
    await visit(retired, async ({ look, press }) => {
      await look('retired')
      await press('It was me').then(() => look('retired-leave'))
    })
  }
}, 600_000)
