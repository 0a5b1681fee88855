/** The Linux packages, unpacked far from the checkout, with no Node, compiler or npm on the path. */
import { chromium } from '@playwright/test'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { ROOT } from '../../app/launcher/setup.js'
import manifest from '../../package.json' with { type: 'json' }
import { Internet } from '../homes/bed/internet.ts'
import { befriend } from '../support/kith.ts'
import { eventually, Process, scratch, type Env } from '../support/processes.ts'
import { display } from '../support/windows.ts'
import { InstalledHome, PACKAGE, succeed, unpack } from './installed.ts'

const PHOTO = join(ROOT, 'docs/images/circles.png')
let folder: string
let bare: Env
let ada: InstalledHome
let ben: InstalledHome

beforeAll(async () => {
  folder = await unpack()
  const bin = scratch()
  for (const tool of ['dirname', 'readlink']) symlinkSync(`/usr/bin/${tool}`, join(bin, tool))
  symlinkSync(join(folder, 'kith'), join(bin, 'kith'))
  bare = { PATH: bin, HOME: scratch(), DBUS_SESSION_BUS_ADDRESS: 'disabled:' }
  ada = new InstalledHome('kith', bare)
  ben = new InstalledHome('kith', bare)
})

test('with no display, it makes an identity, posts, reads a friend and runs a group', async () => {
  await ada.json('init', '--name', 'Ada')
  ben.id = (await ben.json('init', '--name', 'Ben')).id
  const serving = await ada.serve()
  await befriend(ada, ben)

  await ada.json('post', 'From the package', '--attach', PHOTO)
  expect(await ben.run(['post', '-'], { input: 'From a pipe' })).toMatchObject({ status: 0, stderr: '' })
  expect(await ben.json('feed', '--from', 'Ada')).toMatchObject([
    { text: 'From the package', attachments: [{ type: expect.stringMatching(/^image/) }] },
  ])
  expect(await ada.feed('--from', 'Ben')).toEqual(['From a pipe'])

  const group = await ada.json('group', 'create', 'Choir')
  expect(group.protection).toBe('software')
  await ada.json('group', 'add', group.id, 'Ben')
  await ada.json('group', 'post', group.id, 'Thursday at eight')
  expect(await ben.json('group', 'feed', group.id)).toMatchObject([{ text: 'Thursday at eight' }])
  expect(await serving.stop()).toMatchObject({ status: 0 })
})

test('it cleans a HEIC and a video, and names the licences of what does that', async () => {
  const samples = ['phone.heic', 'phone.mov'].flatMap((name) => ['--attach', join(ROOT, 'e2e/samples', name)])
  const { id } = await ada.json('post', 'From a phone', ...samples)
  expect((await ada.json('show', id)).attachments).toMatchObject([
    { type: 'image/jpeg' },
    { type: 'video/mp4' },
  ])
  const resources = join(folder, 'resources')
  expect(readFileSync(join(resources, 'THIRD-PARTY.md'), 'utf8')).toMatch(
    /libheif.*LGPL-3.0[^]*Mediabunny.*MPL-2.0/,
  )
  expect(
    readFileSync(join(resources, 'app.asar.unpacked/node_modules/libheif-js/LICENSE'), 'utf8'),
  ).toContain('LESSER')
  expect(readFileSync(join(resources, 'app.asar')).includes('Mozilla Public License Version 2.0')).toBe(true)
})

test('it carries the native code that punches through two routers', async (context) => {
  const internet = new Internet(context)
  const { address } = await (await internet.server('Hub')).serve()
  const [one, other] = [await internet.home('One'), await internet.home('Other')]
  for (const home of [one, other]) {
    home.command = [join(folder, 'kith')]
    await home.serve('--peer', address)
  }
  expect(await one.links(other, 'direct')).toMatchObject({ address: expect.stringMatching(/^\/webrtc/) })
})

test('it decrypts with the native engine', async () => {
  expect(await ben.json('doctor')).toMatchObject({ engine: 'native' })
})

test('the demo town prints its feed', async () => {
  expect((await new InstalledHome('kith', bare).json('demo')).length).toBeGreaterThan(10)
})

test("flags and exit statuses are the command's own, and nothing makes it run other code", async () => {
  expect(await ada.text('--version')).toBe(`${manifest.version}\n`)
  expect((await ada.run(['--no-such-flag', 'feed'])).status).toBe(2)
  const env = { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '--require=/no/such/file' }
  expect(await ada.run(['--version'], { env })).toMatchObject({ status: 0, stdout: `${manifest.version}\n` })
})

test("its window shows a friend's post, and takes a kith:// link from the command", async (context) => {
  const screen = await display(context)
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const args = [...sandbox, '--disable-gpu', '--remote-debugging-port=0']
  const app = new Process(join(folder, 'kith-desktop'), args, { ...ada.env, ...screen }, folder)
  const [address] = await eventually(() => /ws:\S+(?=\n)/.exec(app.stderr), 'the debugger')
  // Playwright hangs if it attaches while the page is being made.
  const list = `http://${new URL(address).host}/json/list`
  await eventually(async () => /"title": ".*Kith"/.test(await (await fetch(list)).text()), 'the page')
  const [page] = (await chromium.connectOverCDP(address)).contexts()[0].pages()
  page.setDefaultTimeout(90_000)
  await page.getByText('From a pipe').waitFor()
  await page.locator('.post img').first().waitFor()
  await page.screenshot({ path: join(ROOT, 'test-results/packaged.png') })

  const cleo = new InstalledHome('kith', bare)
  await cleo.json('init', '--name', 'Cleo')
  const { invite } = await cleo.json('invite')
  expect(await ada.run([invite], { env: screen })).toMatchObject({ status: 0, stdout: 'Kith is open.\n' })
  await page.getByRole('dialog').getByText('Cleo').first().waitFor()
  expect(await app.stop()).toMatchObject({ status: 0 })
})

test('started in the tray, its page knows that nobody sees it, and --quit ends it', async (context) => {
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const env = { ...ben.env, ...(await display(context)) }
  const start = (...args: string[]) =>
    new Process(join(folder, 'kith-desktop'), [...sandbox, '--disable-gpu', ...args], env, folder)
  const app = start('--hidden', '--remote-debugging-port=0')
  const [address] = await eventually(() => /ws:\S+(?=\n)/.exec(app.stderr), 'the debugger')
  const pages = async () => (await fetch(`http://${new URL(address).host}/json/list`)).json()
  const page = await eventually(async () => (await pages()).find(({ title }) => /^Home/.test(title)), 'Home')
  // Playwright makes every page that it attaches to believe that it is visible.
  const socket = new WebSocket(page.webSocketDebuggerUrl)
  await once(socket, 'open')
  socket.send(
    JSON.stringify({ id: 1, method: 'Runtime.evaluate', params: { expression: 'document.hidden' } }),
  )
  const [{ data }] = await once(socket, 'message')
  expect(JSON.parse(data).result.result.value).toBe(true)
  expect(await start('--quit').ended).toMatchObject({ status: 0 })
  expect(await app.ended).toMatchObject({ status: 0 })
})

test('nothing in the deb needs a C library newer than 2.34, and it says so', async () => {
  expect(await succeed('dpkg-deb', ['--field', `${PACKAGE}.deb`, 'Depends'])).toContain('libc6 (>= 2.34),')
})

test('the deb holds the same app, the command, an icon and a handler for links', async () => {
  const root = scratch()
  await succeed('dpkg-deb', ['--extract', `${PACKAGE}.deb`, root])
  expect(readdirSync(join(root, 'opt/Kith'))).toEqual(readdirSync(folder))
  expect(statSync(join(root, 'opt/Kith/chrome-sandbox')).mode & 0o7777).toBe(0o4755)
  const command = join(root, readlinkSync(join(root, 'usr/bin/kith')))
  expect(await new InstalledHome(command, bare).json('init', '--name', 'Dee')).toMatchObject({ name: 'Dee' })

  const entry = readFileSync(join(root, 'usr/share/applications/kith.desktop'), 'utf8')
  const field = (name: string) => new RegExp(`^${name}=(\\S+)`, 'm').exec(entry)[1]
  expect(field('MimeType')).toBe('x-scheme-handler/kith;')
  for (const path of [field('Exec'), `usr/share/icons/hicolor/512x512/apps/${field('Icon')}.png`])
    expect(existsSync(join(root, path)), path).toBe(true)
})
