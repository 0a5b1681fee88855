/** The programs that some tests need. A test whose program is missing is skipped, with the way to get it. */
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import type { TestContext } from 'vitest'
import { readIfThere, ROOT } from '../../app/launcher/setup.js'

function onPath(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path))
}

function electron() {
  const folder = join(ROOT, 'node_modules/electron')
  const dist = process.env.ELECTRON_OVERRIDE_DIST_PATH || join(folder, 'dist')
  const path = join(dist, readIfThere(join(folder, 'path.txt')) ?? 'electron')
  return existsSync(path) ? path : undefined
}

const TOOLS = {
  electron: { find: electron, get: 'npx install-electron' },
  chromium: {
    find: () => process.env.KITH_TEST_BROWSER || onPath('chromium', 'chromium-browser', 'google-chrome'),
    get: 'sudo apt-get install chromium',
  },
  xvfb: { find: () => onPath('Xvfb'), get: 'sudo apt-get install xvfb' },
  dbus: { find: () => onPath('dbus-run-session'), get: 'sudo apt-get install dbus' },
  keyring: { find: () => onPath('gnome-keyring-daemon'), get: 'sudo apt-get install gnome-keyring' },
  ip: { find: () => onPath('ip'), get: 'sudo apt-get install iproute2' },
  nft: { find: () => onPath('nft'), get: 'sudo apt-get install nftables' },
  miniupnpd: { find: () => onPath('miniupnpd'), get: 'sudo apt-get install miniupnpd-nftables' },
  wirefilter: { find: () => onPath('wirefilter'), get: 'sudo apt-get install vde-switch vde-wirefilter' },
  faketime: { find: () => onPath('faketime'), get: 'sudo apt-get install faketime' },
  kubo: { find: () => process.env.KITH_TEST_KUBO, get: 'export KITH_TEST_KUBO=$(bash .ci/kubo)' },
  root: { find: () => process.getuid?.() === 0 && 'root', get: 'sudo npm run test:homes' },
  script: {
    find: () => process.platform === 'linux' && onPath('script'),
    get: 'sudo apt-get install bsdutils',
  },
}

export type Tool = keyof typeof TOOLS

export function findTool(name: Tool) {
  return TOOLS[name].find() || undefined
}

/** The program's path. Without one, the test ends here as skipped. */
export function needs(context: TestContext, name: Tool): string {
  return findTool(name) ?? context.skip(`needs ${name}: ${TOOLS[name].get}`)
}
