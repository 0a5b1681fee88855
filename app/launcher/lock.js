import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { CACHE, isAlive, readIfThere, require } from './setup.js'

const { mkdirSync, rmSync, statSync, utimesSync, writeFileSync } = require('node:fs')

const HEARTBEAT_MS = 2000
/** Process ids are reused, so a living owner must also keep touching its lock. */
const SILENCE_MS = 60_000

function take(path) {
  try {
    writeFileSync(path, String(process.pid), { flag: 'wx' })
    return true
  } catch (error) {
    if (error.code === 'EEXIST') return false
    throw error
  }
}

function isAbandoned(path) {
  const owner = readIfThere(path)
  const touched = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()
  return (owner && !isAlive(Number(owner))) || Date.now() - touched > SILENCE_MS
}

/** Runs `work` unless `isDone()`. Launchers that start together take turns, and only the first has to work. */
export async function once(name, isDone, work) {
  if (isDone()) return
  const path = join(CACHE, `${name}.lock`)
  const clearing = `${path}.clearing`
  mkdirSync(CACHE, { recursive: true })
  while (!take(path)) {
    // Clearing has a lock of its own, or a slow waiter could remove the lock that a quick one has just taken.
    if (take(clearing)) {
      if (isAbandoned(path)) rmSync(path, { force: true })
      rmSync(clearing, { force: true })
    } else if (isAbandoned(clearing)) {
      rmSync(clearing, { force: true })
    }
    await sleep(100)
  }
  const heartbeat = setInterval(() => utimesSync(path, new Date(), new Date()), HEARTBEAT_MS)
  try {
    if (!isDone()) await work()
  } finally {
    clearInterval(heartbeat)
    rmSync(path, { force: true })
  }
}
