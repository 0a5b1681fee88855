import { join } from 'node:path'
import { once } from './lock.js'
import { attempt, readIfThere, require, ROOT, say, writeWhole } from './setup.js'

const { hash } = require('node:crypto')
const { existsSync, readFileSync } = require('node:fs')

const STAMP = join(ROOT, 'node_modules/.kith-lock-hash')

/** True after someone's own `npm install`, whose work must not be thrown away. */
function isInstalled(lock) {
  // npm writes this file last, so an interrupted install lacks it.
  if (!existsSync(join(ROOT, 'node_modules/.package-lock.json'))) return false
  return Object.entries(JSON.parse(lock).packages).every(([folder, wanted]) => {
    const manifest = readIfThere(join(ROOT, folder, 'package.json'))
    return manifest ? folder === '' || JSON.parse(manifest).version === wanted.version : wanted.optional
  })
}

export async function installPackages() {
  const lock = readFileSync(join(ROOT, 'package-lock.json'))
  const stamp = hash('sha256', lock)
  const install = async () => {
    if (!isInstalled(lock)) {
      say('Installing packages.')
      const flags = ['--ignore-scripts', '--include=dev', '--include=optional', '--no-audit', '--no-fund']
      if (!(await attempt('npm', ['ci', ...flags, '--loglevel=error']))) {
        throw new Error('npm could not install the packages. Check the connection and try again.')
      }
    }
    writeWhole(STAMP, stamp)
  }
  await once('packages', () => readIfThere(STAMP) === stamp, install)
}
