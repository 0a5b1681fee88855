import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, test, type TestContext } from 'vitest'
import { refused } from './support/expect.ts'
import { keychain } from './support/keychain.ts'
import { befriend, Home, person } from './support/kith.ts'
import { atEnd, eventually, scratch } from './support/processes.ts'
import { needs } from './support/tools.ts'
import { display, openDesktop } from './support/windows.ts'

let shared: ReturnType<typeof start> | undefined

/** Ada has the app, and Bo a node with no window. */
async function start(context: TestContext) {
  const [ada, bo] = await Promise.all([person('Ada'), person('Bo')])
  await bo.serve()
  await befriend(bo, ada)
  const { app, page } = await openDesktop(context, ada)
  await page.getByRole('navigation').first().waitFor()
  const isVisible = () => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].isVisible())
  const closeWindow = () => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close())
  return { ada, bo, app, page, isVisible, closeWindow }
}

async function desktop(context: TestContext) {
  needs(context, 'electron')
  await display(context)
  return (shared ??= start(context))
}

test('the page is sandboxed, and can neither load from nor leave for anywhere else', async (context) => {
  const { app, page } = await desktop(context)
  let hits = 0
  const server = createServer((_, response) => response.end(String(++hits))).listen(0, '127.0.0.1')
  await once(server, 'listening')
  atEnd(() => server.close())
  const elsewhere = `http://127.0.0.1:${server.address().port}/`

  expect(
    await app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
    ),
  ).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false, webSecurity: true })
  const outcome = await page.evaluate(async (url) => {
    document.head.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }))
    const image = Object.assign(new Image(), { src: url })
    return {
      node: [typeof require, typeof process],
      inlineScript: 'ran' in window,
      fetch: await fetch(url, { mode: 'no-cors' }).then(Boolean, () => false),
      image: await image.decode().then(Boolean, () => false),
      window: window.open(url) !== null,
      permission: await Notification.requestPermission(),
    }
  }, elsewhere)
  expect(outcome).toEqual({
    node: ['undefined', 'undefined'],
    inlineScript: false,
    fetch: false,
    image: false,
    window: false,
    permission: 'denied',
  })

  const prevented = await app.evaluate(({ BrowserWindow }, url) => {
    const contents = BrowserWindow.getAllWindows()[0].webContents
    void contents.executeJavaScript(`location.href = ${JSON.stringify(url)}`)
    return new Promise((resolve) =>
      contents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
    )
  }, elsewhere)
  await page.reload()
  expect([prevented, hits, app.windows().length]).toEqual([true, 0, 1])
})

test('only web and mail links are opened, and only for our own window', async (context) => {
  const { app, page } = await desktop(context)
  await app.evaluate(({ shell }) => {
    globalThis.opened = []
    shell.openExternal = async (url) => void globalThis.opened.push(url)
  })
  for (const url of [
    'https://kith.example/',
    'file:///kith-test',
    'javascript:1',
    'mailto:ada@kith.example',
  ]) {
    await page.evaluate((url) => kithDesktop.openLink(url).catch(() => undefined), url)
  }
  const answer = await app.evaluate(async ({ app, BrowserWindow }) => {
    const other = new BrowserWindow({
      show: false,
      webPreferences: { preload: `${app.getAppPath()}/dist/preload.cjs` },
    })
    await other.loadURL('data:text/html,')
    const asking = `kithDesktop.openLink('https://other.example/').catch((error) => error.message)`
    return other.webContents.executeJavaScript(asking).finally(() => other.destroy())
  })
  expect(answer).toContain("Only Kith's own window")
  expect(await app.evaluate(() => globalThis.opened)).toEqual([
    'https://kith.example/',
    'mailto:ada@kith.example',
  ])
})

test("a friend's file name cannot choose where the file is saved", async (context) => {
  const { app, page } = await desktop(context)
  const filePath = join(scratch(), 'chosen')
  await app.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async (_, { defaultPath }) => ((globalThis.offered = defaultPath), { filePath })
  }, filePath)
  await page.evaluate(() => kithDesktop.saveFile('../.profile', Uint8Array.of(1, 2, 3)))
  expect([...readFileSync(filePath)]).toEqual([1, 2, 3])
  const [offered, downloads] = await app.evaluate(({ app }) => [globalThis.offered, app.getPath('downloads')])
  expect(offered).toBe(join(downloads, '_.profile'))
})

test("large files and photos pass through Electron's own cryptography, both ways", async (context) => {
  const { ada, bo } = await desktop(context)
  const [file, copy] = ['file', 'copy'].map((name) => join(scratch(), name))
  const photo = join(import.meta.dirname, '../app/ui/public/icon.png')
  for (const [author, reader] of [
    [ada, bo],
    [bo, ada],
  ]) {
    writeFileSync(file, randomBytes(2_000_000))
    expect(await author.json('post', '--attach', file, '--attach', photo, 'Big')).toMatchObject({
      replicas: 1,
    })
    const [{ attachments }] = await reader.json('feed', '--from', author.id)
    await reader.json('save', attachments[0].id, copy)
    expect(readFileSync(copy).equals(readFileSync(file))).toBe(true)
    expect(attachments[1].width).toBeGreaterThan(0)
  }
})

test('the node runs on with the window closed, and a notification leads back to the message', async (context) => {
  const { app, page, bo, isVisible, closeWindow } = await desktop(context)
  await app.evaluate(({ Notification }) => {
    Notification.isSupported = () => true
    Notification.prototype.show = function () {
      globalThis.notification = this
    }
  })
  await closeWindow()
  expect(await isVisible()).toBe(false)
  await bo.json('message', 'Ada', 'Are you there?')
  const shown = await eventually(() => app.evaluate(() => globalThis.notification?.body), 'a notification')
  expect(shown).toBe('sent you a message')
  await app.evaluate(() => globalThis.notification.emit('click'))
  await page.waitForURL(new RegExp(`/messages/${bo.id}`))
  expect(await isVisible()).toBe(true)
})

test('a second launch hands its kith:// link to the first, and ends', async (context) => {
  const { ada, page, isVisible, closeWindow } = await desktop(context)
  const { invite } = await (await person('Cy Newcomer')).json('invite')
  await closeWindow()
  expect(await ada.run([invite], { env: await display(context) })).toMatchObject({ status: 0, stderr: '' })
  await page.getByText('Cy Newcomer').first().waitFor()
  expect(await isVisible()).toBe(true)
  await page.keyboard.press('Escape')
})

test('a node that dies is started again, and the window carries on', async (context) => {
  const { app, page, bo } = await desktop(context)
  await app.evaluate(({ Menu }) => {
    const go = Menu.getApplicationMenu().items.find(({ label }) => label === '&Go')
    go.submenu.items.find(({ label }) => label === 'Messages').click()
  })
  await page.waitForURL(/\/messages$/)
  const pid = await app.evaluate(
    ({ app }) => app.getAppMetrics().find(({ name }) => name === 'Kith node').pid,
  )
  process.kill(pid, 'SIGKILL')
  await bo.json('message', 'Ada', 'After the crash')
  await page.getByText('After the crash').first().waitFor()
})

test('the app refuses a profile that another node has', async (context) => {
  const { bo } = await desktop(context)
  await refused(bo, ['app'], 'profile-in-use', { env: await display(context) })
})

test('the app opens a profile under the keychain, and ends with the command that started it', async (context) => {
  needs(context, 'electron')
  const home = new Home()
  home.env = { ...(await keychain(context)), ...(await display(context)) }
  await home.json('init', '--name', 'Kept', '--keychain')
  const command = home.start([])
  await command.output(/Kith is open/)
  const isListening = async () => (await home.run(['status', '--json'])).stdout.includes('/tcp/')
  expect(await home.json('status')).toMatchObject({ name: 'Kept', addresses: [expect.any(String)] })
  await command.stop('SIGKILL')
  await eventually(async () => !(await isListening()), 'the app to end')
})

test('a newcomer starts in the demo town, and can leave it while it is still filling', async (context) => {
  const { page } = await openDesktop(context, new Home())
  const banner = page.getByRole('complementary', { name: 'Demo' })
  await banner.getByRole('button', { name: 'Make your own identity' }).click()
  await page.getByRole('button', { name: 'I have a recovery phrase' }).waitFor()
  expect(await banner.count()).toBe(0)
})
