import type * as Playwright from '@playwright/test'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { KithError } from '../../core/base/errors.ts'
import { MINUTE, SECOND } from '../../core/base/limits.ts'
import { toArguments } from '../host/arguments.ts'
import { electronArguments, findElectron, hasDisplay } from '../host/electron.ts'

/** The debugger attaches only after this, so that it does not slow the start that is being timed. */
const ATTACH_AFTER_MS = 2 * SECOND

/** Starts the real app on a profile, and hands its page to `measure`. `started` is in milliseconds since the epoch. */
export async function withWindow<T>(
  home: string,
  measure: (page: Playwright.Page, started: number) => Promise<T>,
): Promise<T> {
  const electron = hasDisplay() && (await findElectron(console.error))
  if (!electron)
    throw new KithError(
      'usage',
      'This benchmark needs Electron and a display. Without a display, run it under xvfb-run.',
    )
  // Playwright finds its files beside itself, so it stays out of the bundle.
  const { chromium } = createRequire(import.meta.url)('@playwright/test') as typeof Playwright

  const started = Date.now()
  const child = spawn(
    electron,
    electronArguments(['--remote-debugging-port=0', ...toArguments({ home, peers: [], demo: false })]),
    {
      stdio: ['ignore', 'ignore', 'pipe'],
      env: { ...process.env, KITH_LOOPBACK: '1', ELECTRON_RUN_AS_NODE: undefined },
      timeout: 3 * MINUTE,
    },
  )
  const ended = once(child, 'close')
  try {
    const address = await new Promise<string>((resolve, reject) => {
      createInterface(child.stderr)
        .on(
          'line',
          (line) => line.startsWith('DevTools listening on ') && resolve(line.slice(line.indexOf('ws:'))),
        )
        .on('close', () =>
          reject(
            new KithError('internal', 'Electron ended before its window opened. Check that `kith` starts.'),
          ),
        )
    })
    await sleep(ATTACH_AFTER_MS)
    const [context] = (await chromium.connectOverCDP(address)).contexts() as [Playwright.BrowserContext]
    const page = context.pages()[0] ?? (await context.waitForEvent('page'))
    await page.waitForSelector('.post')
    return await measure(page, started)
  } finally {
    child.kill()
    await ended
  }
}
