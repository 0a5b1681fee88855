import { chromium } from '@playwright/test'
import { once } from 'node:events'
import { createServer, type AddressInfo } from 'node:net'
import type { TestContext } from 'vitest'
import { ROOT } from '../../../app/launcher/setup.js'
import { eventually, scratch, type Env } from '../../support/processes.ts'
import { needs } from '../../support/tools.ts'
import { display } from '../../support/windows.ts'
import { Screen } from '../../window/screen.ts'
import type { Host } from './host.ts'

const DEBUGGING_PORT = 9222
const PIPE = `process.stdin.pipe(net.connect(${DEBUGGING_PORT}, '127.0.0.1')).pipe(process.stdout)`

/** Electron's debugging port is inside the namespace, so each connection goes through a process in there. */
async function tunnelTo({ space }: Host) {
  const server = createServer((socket) => {
    const { stdin, stdout } = space.start(process.execPath, ['-e', PIPE]).child
    stdout.setEncoding('latin1').on('data', (text) => socket.write(text, 'latin1'))
    socket.on('error', () => undefined).pipe(stdin)
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return (server.address() as AddressInfo).port
}

/** The real app, on a computer of the test bed. */
export function openApp(context: TestContext, host: Host) {
  return launch(context, host, [needs(context, 'electron'), ROOT, '--no-demo'], {
    XDG_CONFIG_HOME: scratch(),
  })
}

/** The packaged app as its menu entry starts it, for a person whose home is `folder`, with nothing on the path. */
export function openPackagedApp(context: TestContext, host: Host, program: string, folder: string) {
  const unset = Object.keys(process.env).filter((name) => /^(XDG|ELECTRON)_/.test(name))
  const env = {
    ...Object.fromEntries(unset.map((name) => [name, undefined])),
    KITH_HOME: undefined,
    HOME: folder,
  }
  return launch(context, host, ['env', `PATH=${scratch()}`, program], env)
}

async function launch(context: TestContext, host: Host, [program, ...first]: string[], env: Env) {
  const args = [...first, '--disable-gpu', '--no-sandbox', `--remote-debugging-port=${DEBUGGING_PORT}`]
  const app = host.space.start(program, args, host.environment({ ...env, ...(await display(context)) }))
  await eventually(() => app.stderr.includes('DevTools listening'), 'Electron')
  const address = `http://127.0.0.1:${await tunnelTo(host)}`
  // Playwright hangs if it attaches while the page is being made.
  const pages = async () => (await fetch(`${address}/json/list`)).text()
  await eventually(async () => /"title": ".*Kith"/.test(await pages()), 'the page')
  const browser = await chromium.connectOverCDP(address)
  const page = await eventually(
    () =>
      browser
        .contexts()[0]
        .pages()
        .find((each) => each.url().startsWith('kith-app:')),
    'the window',
  )
  page.setDefaultTimeout(90_000)
  return new Screen(page, host.name)
}
