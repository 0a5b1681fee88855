// Builds wasm/blst, the native curve, into dist/native. Kith works without it, so no failure here stops anything.
import { delimiter, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { once } from './lock.js'
import { attempt, CACHE, DIST, readIfThere, require, ROOT, say, writeWhole } from './setup.js'

const { hash } = require('node:crypto')
const { existsSync, openSync, readFileSync, rmSync, statSync } = require('node:fs')
const { homedir, setPriority } = require('node:os')

const CRATE = join(ROOT, 'wasm/blst')
const SOURCES = ['.cargo/config.toml', 'Cargo.toml', 'Cargo.lock', 'NOTICE', 'src/lib.rs', 'src/curve.rs']
const FOLDER = join(DIST, 'native')
/** wasm/addon.ts loads this file. */
const ADDON = join(FOLDER, `blst-${process.platform}-${process.arch}.node`)
const STAMP = join(FOLDER, '.built')
const TARGET = join(CACHE, 'cargo')
const LIBRARY =
  { darwin: 'libkith_blst.dylib', win32: 'kith_blst.dll' }[process.platform] ?? 'libkith_blst.so'
const LOG = join(CACHE, 'native.log')
/** A build in the background that failed, perhaps for want of a connection, is tried again after this long. */
const RETRY_MS = 60 * 60 * 1000

const isWanted = () => process.env.KITH_NATIVE !== '0' && existsSync(CRATE)
const fingerprint = () =>
  hash('sha256', Buffer.concat(SOURCES.map((name) => readFileSync(join(CRATE, name)))))
const isBuilt = () => existsSync(ADDON) && readIfThere(STAMP) === fingerprint()

function findCargo() {
  return [...process.env.PATH.split(delimiter), join(homedir(), '.cargo/bin')]
    .map((folder) => join(folder, process.platform === 'win32' ? 'cargo.exe' : 'cargo'))
    .find(existsSync)
}

async function compile() {
  // One that was built from other sources may not fit today's callers.
  rmSync(ADDON, { force: true })
  const cargo = findCargo()
  if (!cargo) return say('There is no cargo here, so Kith will decrypt with WebAssembly, which is slower.')
  say('Building the native curve.')
  const before = fingerprint()
  if (!(await attempt(cargo, ['build', '--quiet', '--release', '--locked', '--target-dir', TARGET], CRATE)))
    return say('The native curve did not build, so Kith will decrypt with WebAssembly, which is slower.')
  writeWhole(join(FOLDER, 'NOTICE'), readFileSync(join(CRATE, 'NOTICE')))
  writeWhole(join(FOLDER, 'LICENSE'), readFileSync(join(ROOT, 'LICENSE')))
  writeWhole(ADDON, readFileSync(join(TARGET, 'release', LIBRARY)))
  writeWhole(STAMP, before)
}

/** Resolves to whether dist/ now has it. */
export async function buildNative() {
  if (!isWanted()) return false
  await once('build-native', isBuilt, compile)
  return isBuilt()
}

/** Leaves the build to a process of its own, which may outlive this one. A running node starts to use the result. */
export async function buildNativeInBackground() {
  if (!isWanted() || isBuilt()) return
  const lastTry = statSync(LOG, { throwIfNoEntry: false })?.mtimeMs ?? 0
  if (!existsSync(ADDON) && Date.now() - lastTry < RETRY_MS) return
  rmSync(ADDON, { force: true })
  if (!findCargo()) return
  const { spawn } = await import('node:child_process')
  const log = openSync(LOG, 'w')
  const options = { detached: true, windowsHide: true, stdio: ['ignore', log, log] }
  spawn(process.execPath, [fileURLToPath(import.meta.url)], options)
    .on('error', () => undefined)
    .unref()
}

if (resolve(process.argv[1] ?? '') === fileURLToPath(import.meta.url)) {
  // The lowest priority, which the compilers inherit, leaves the processor to the Kith that is starting.
  setPriority(19)
  await buildNative()
}
