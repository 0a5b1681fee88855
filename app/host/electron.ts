/** Finding Electron, and the arguments that start Kith in it. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { MINUTE, SECOND } from '../../core/base/limits.ts'

const DOWNLOAD_LIMIT_MS = 10 * MINUTE
/** A download that cannot work fails sooner than this, and then is not worth announcing. */
const ANNOUNCE_AFTER_MS = 3 * SECOND

/** In the packaged app the command itself runs in Electron, whose executable knows where its app lies. */
export const IS_PACKAGED = process.versions.electron !== undefined

export function hasDisplay(): boolean {
  if (process.platform === 'darwin' || process.platform === 'win32') return true
  return Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}

function installedElectron(folder: string): string | undefined {
  const pointer = join(folder, 'path.txt')
  const name = existsSync(pointer) ? readFileSync(pointer, 'utf8') : 'electron'
  const path = join(process.env.ELECTRON_OVERRIDE_DIST_PATH || join(folder, 'dist'), name)
  return existsSync(path) ? path : undefined
}

/** It is a peer dependency, which an installer may leave out. */
function electronPackage(): string | undefined {
  try {
    return dirname(fileURLToPath(import.meta.resolve('electron')))
  } catch {
    return undefined
  }
}

/** The `electron` package would download by itself, but onto our standard output and with a stack trace. */
export async function findElectron(log: (message: string) => void): Promise<string | undefined> {
  if (IS_PACKAGED) return process.execPath
  const folder = electronPackage()
  if (!folder) return undefined
  if (!installedElectron(folder) && !process.env.ELECTRON_OVERRIDE_DIST_PATH) {
    const announce = setTimeout(() => log('Downloading Electron (once only).'), ANNOUNCE_AFTER_MS)
    const script = join(folder, 'install.js')
    await once(spawn(process.execPath, [script], { stdio: 'ignore', timeout: DOWNLOAD_LIMIT_MS }), 'exit')
    clearTimeout(announce)
  }
  return installedElectron(folder)
}

export function electronArguments(args: string[]): string[] {
  // Chromium refuses to run as root with its sandbox on. Everyone else keeps it.
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const app = IS_PACKAGED ? [] : [dirname(import.meta.dirname)]
  return [...app, ...sandbox, `--parent=${process.pid}`, ...args]
}
