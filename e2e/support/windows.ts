/** The real app under Playwright: in Electron, or served to a browser. */
import { _electron, chromium, type Browser, type BrowserContextOptions } from '@playwright/test'
import type { TestContext } from 'vitest'
import { build } from '../../app/launcher/build.js'
import { ROOT } from '../../app/launcher/setup.js'
import { environment, type Home } from './kith.ts'
import { watchLog } from './log.ts'
import { atEnd, Process, scratch, type Env } from './processes.ts'
import { findTool, needs } from './tools.ts'

/** As generous as Vitest's own limit: it only stops a hang. */
const TIMEOUT_MS = 90_000

if (process.env.KITH_NO_BUILD !== '1') await build('ui')

let virtualDisplay: Promise<Env> | undefined
let browser: Promise<Browser> | undefined

/** A display of our own where there is Xvfb, so that no window takes the keyboard from a person. */
export async function display(context: TestContext): Promise<Env> {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env
  if (process.platform !== 'linux') return {}
  if (!findTool('xvfb') && (DISPLAY || WAYLAND_DISPLAY)) return { DISPLAY, WAYLAND_DISPLAY }
  const args = ['-displayfd', '1', '-screen', '0', '1600x1200x24', '-nolisten', 'tcp', '-noreset']
  virtualDisplay ??= new Process(needs(context, 'xvfb'), args, process.env)
    .output(/^(\d+)\n/)
    .then(([, number]) => ({ DISPLAY: `:${number}`, XDG_SESSION_TYPE: 'x11' }))
  return virtualDisplay
}

/** `args` are the app's own: `--no-demo`, `--demo`, `--friends=N`, `--peer=ADDR`, or a kith:// link. */
export async function openDesktop(context: TestContext, home: Home, args: string[] = [], env: Env = {}) {
  const executablePath = needs(context, 'electron')
  // What starts at login is kept in the configuration folder, which must not be the real one.
  const own = { KITH_HOME: home.path, XDG_CONFIG_HOME: scratch() }
  const all = environment({ ...(await display(context)), ...own, ...home.env, ...env })
  const app = await _electron.launch({
    executablePath,
    args: [ROOT, '--disable-gpu', ...args],
    // Playwright turns the sandbox off unless told otherwise. Only root cannot have it.
    chromiumSandbox: process.getuid?.() !== 0,
    env: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)) as Record<
      string,
      string
    >,
    timeout: TIMEOUT_MS,
  })
  watchLog(`${home.name} (the app)`, app.process().stderr)
  atEnd(() => app.close().catch(() => undefined))
  const page = await app.firstWindow({ timeout: TIMEOUT_MS })
  page.setDefaultTimeout(TIMEOUT_MS)
  await page.waitForURL(/^kith-app:/)
  return { app, page }
}

/** `args` is the command: `['app', '--no-demo']`, `['demo', '--friends', '3']`. */
export async function serveScreens(home: Home, args: string[] = ['app']) {
  const server = home.start([...args, '--browser', '--json'])
  const { url } = JSON.parse((await server.output(/^\{"ready".*\n/))[0])
  return { server, url: url as string }
}

export async function newPage(context: TestContext, options: BrowserContextOptions = {}) {
  const executablePath = needs(context, 'chromium')
  if (!browser) {
    const launched = (browser = chromium.launch({
      executablePath,
      args: ['--disable-gpu', '--disable-quic'],
    }))
    atEnd(async () => (await launched).close())
  }
  const page = await (await (await browser).newContext(options)).newPage()
  page.setDefaultTimeout(TIMEOUT_MS)
  return page
}

export async function openBrowser(
  context: TestContext,
  home: Home,
  args?: string[],
  options?: BrowserContextOptions,
) {
  const page = await newPage(context, options)
  const { server, url } = await serveScreens(home, args)
  await page.goto(url)
  return { page, server, url }
}
