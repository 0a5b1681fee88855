// What every step of the set-up shares. Standard output belongs to the command, so nothing here writes to it.
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** To import `node:fs` or `node:crypto` is to load all that they can export, which every command would wait for. */
export const require = createRequire(import.meta.url)
const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require('node:fs')

export const NODE_MAJOR = 24
export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
/** npm never packs the lock. An installed copy comes built, and its folder may not be ours to write in. */
export const IS_CHECKOUT = existsSync(join(ROOT, 'package-lock.json'))
export const CACHE = IS_CHECKOUT
  ? join(ROOT, '.cache')
  : (await import('env-paths')).default('kith', { suffix: '' }).cache
export const DIST = join(ROOT, 'dist')

const NPM_FLAGS = /^npm_config_(global|location|dry_run)$/i

export function say(message) {
  console.error(`kith: ${message}`)
}

export function readIfThere(path) {
  try {
    return readFileSync(path, 'utf8')
  } catch (error) {
    if (error.code === 'ENOENT') return undefined
    throw error
  }
}

/** A reader sees the old file or the new one, never a part. */
export function writeWhole(path, contents) {
  const draft = `${path}.${process.pid}.draft`
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(draft, contents)
  renameSync(draft, path)
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return error.code === 'EPERM'
  }
}

/** Resolves to whether the program ran and succeeded. */
export async function attempt(program, args, cwd = ROOT) {
  const { spawn } = await import('node:child_process')
  // On Windows npm is a batch file, which only a shell can run. Its arguments here are all constants.
  const shell = program === 'npm' && process.platform === 'win32'
  // An npm that runs us hands down its own flags, which are not meant for the npm that we run.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NPM_FLAGS.test(name)))
  const options = { cwd, env, shell, stdio: ['ignore', 2, 2] }
  const child = shell ? spawn([program, ...args].join(' '), options) : spawn(program, args, options)
  return new Promise((resolve) => {
    child.on('error', () => resolve(false)).on('exit', (status) => resolve(status === 0))
  })
}
