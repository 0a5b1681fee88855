import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test, type TestContext } from 'vitest'
import { ROOT } from '../app/launcher/setup.js'
import { befriend, environment, Home, person } from './support/kith.ts'
import { Process, scratch } from './support/processes.ts'
import { needs } from './support/tools.ts'
import { display, openDesktop } from './support/windows.ts'
import { button, expect, Screen } from './window/screen.ts'

const config = scratch()
const entries = () => readdirSync(join(config, 'autostart')).map((name) => join(config, 'autostart', name))
const isVisible = (app) => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].isVisible())

let shared: ReturnType<typeof start> | undefined

async function start(context: TestContext) {
  const [ada, bo] = await Promise.all([person('Adalind'), person('Bonifacy')])
  await bo.serve()
  await befriend(bo, ada)
  const { app, page } = await openDesktop(context, ada, [], { XDG_CONFIG_HOME: config })
  await page.setViewportSize({ width: 1180, height: 820 })
  return { ada, bo, app, screen: new Screen(page, 'Adalind') }
}

async function desktop(context: TestContext) {
  needs(context, 'electron')
  await display(context)
  return (shared ??= start(context))
}

test('the menu opens Help, whose manual has its pictures and leads from page to page', async (context) => {
  const { app, screen } = await desktop(context)
  await app.evaluate(({ Menu }) => Menu.getApplicationMenu().items.at(-1).submenu.items[0].click())
  await screen.main.getByRole('link', { name: 'Using Kith' }).click()
  await expect(screen.page).toHaveTitle('Using Kith · Kith')
  await expect(screen.main.locator('img').first()).not.toHaveJSProperty('naturalWidth', 0)
  await screen.inspect('manual')
  await screen.main.locator('a[href$="network%23the-public-network"]').first().click()
  await expect(screen.main.getByRole('heading', { name: 'The public network', exact: true })).toBeInViewport()
  await screen.inspect('manual-heading')
  await button(screen.main, 'All of Help').click()
  await expect(screen.page).toHaveTitle('Help · Kith')
  for (const link of await screen.main.getByRole('listitem').getByRole('link').all())
    expect(readdirSync(join(ROOT, 'docs'))).toContain(`${(await link.getAttribute('href')).slice(7)}.md`)
  expect(screen.faults).toEqual([])
})

test('the reports of the window and of the command have nothing of the person in them', async (context) => {
  const { ada, bo, screen } = await desktop(context)
  await ada.call('posts.create', { text: 'Quinces', to: 'friends' })
  await ada.call('messages.send', { who: bo.id, text: 'Medlars' })
  await screen.go('Settings')
  await screen.main.getByRole('link', { name: /diagnostic report/ }).click()
  await button(screen.main, 'Make a report').click()
  const reports = [await screen.main.locator('pre').innerText(), await ada.text('doctor', '--report')]
  await screen.inspect('help')
  const { addresses, links } = await ada.call('network.examine')
  const parts = [...addresses, links[0].address].flatMap((address) => address.split('/'))
  const planted = [
    ada.name,
    ada.id,
    ada.path,
    ada.phrase,
    bo.name,
    bo.id,
    links[0].peer,
    'Quinces',
    'Medlars',
  ]
  for (const report of reports) {
    expect(report).toMatch(/System: \w+ \w+, (Electron|Node) \d[^]*Links: 1 local/)
    const found = [...planted, ...parts.filter((part) => part.length > 4)].filter((it) => report.includes(it))
    expect(found).toEqual([])
  }
})

test('a click on a notification shows what it was about', async (context) => {
  const { ada, bo, app, screen } = await desktop(context)
  await app.evaluate(({ Notification, BrowserWindow }) => {
    globalThis.shown = []
    BrowserWindow.getAllWindows()[0].isFocused = () => false
    Notification.isSupported = () => true
    Notification.prototype.show = function () {
      globalThis.shown.push(this)
    }
  })
  const click = async (body: string) => {
    const clicking = (_, body) => globalThis.shown.find((each) => each.body === body)?.emit('click')
    await expect.poll(() => app.evaluate(clicking, body)).toBe(true)
  }
  const { id: chat } = await bo.call('chats.create', { name: 'Cousins', who: [ada.id] })
  await click('added you to a chat')
  await expect(screen.main.getByRole('region', { name: 'Conversation' })).toContainText('Cousins')

  const { id: event } = await bo.call('events.create', { title: 'Picnic', at: '2037-06-14T12:00:00Z', chat })
  await expect(screen.main.getByRole('region', { name: 'Event' })).toBeVisible()
  await screen.go('Home')
  await bo.call('events.update', { event, place: 'The weir' })
  await click('changed the time or place of an event')
  await expect(screen.page).not.toHaveTitle('Home · Kith')
  await expect(screen.main.getByRole('region', { name: 'Event' })).toContainText('The weir')
})

test('Home offers once to start at login, and Kith then starts in the tray', async (context) => {
  context.skip(process.platform !== 'linux', 'only a package has a login item here')
  const { ada, app, screen } = await desktop(context)
  await screen.go('Home')
  await expect(button(screen.main, 'Start at login')).toBeVisible()
  await screen.inspect('login-offer')
  await button(screen.main, 'Start at login').click()
  await expect(button(screen.main, 'Start at login')).toHaveCount(0)
  const [, exec] = /^Exec=(.*)$/m.exec(readFileSync(entries()[0], 'utf8'))

  await screen.go('Settings')
  await expect(screen.main.getByLabel('Start Kith when I log in')).toBeChecked()
  await screen.main.getByText('Start Kith when I log in').scrollIntoViewIfNeeded()
  await screen.inspect('login-setting')
  await screen.main.getByText('Start Kith when I log in').click()
  await expect.poll(entries).toEqual([])
  await screen.go('Home')
  await expect(screen.composer).toBeVisible()
  await expect(button(screen.main, 'Start at login')).toHaveCount(0)
  await app.close()

  const [program, ...args] = [...exec.matchAll(/"(.*?)"/g)].map(([, argument]) => argument)
  const flags = args.filter((argument) => argument.startsWith('--'))
  const later = await openDesktop(context, new Home(), flags)
  await expect(later.page.getByRole('region', { name: 'New post' })).toBeAttached()
  expect(await ada.call('status')).toMatchObject({ state: 'open' })
  expect(await isVisible(later.app)).toBe(false)

  const ending = new Promise((resolve) => later.app.process().once('exit', resolve))
  const env = environment({ ...(await display(context)), XDG_CONFIG_HOME: config })
  expect(await new Process(program, [...args, '--disable-gpu', '--quit'], env).ended).toMatchObject({
    status: 0,
  })
  expect(await ending).toBe(0)
})

test('at login, a Kith that needs its passphrase opens its window to ask', async (context) => {
  const home = new Home()
  await home.run(['init', '--name', 'Cy'], { env: { KITH_PASSPHRASE: 'a long passphrase' } })
  const { app, page } = await openDesktop(context, home, ['--no-demo', '--hidden'])
  await expect(page.getByLabel('Passphrase')).toBeVisible()
  await expect.poll(() => isVisible(app)).toBe(true)

  // This is how Windows says that the person is logging out.
  const ending = new Promise((resolve) => app.process().once('exit', resolve))
  await app.evaluate(({ BrowserWindow }) => {
    setTimeout(() => BrowserWindow.getAllWindows()[0].emit('query-session-end', { preventDefault() {} }))
  })
  expect(await ending).toBe(0)
})
