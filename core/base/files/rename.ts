import { renameSync } from 'node:fs'

/** What Windows answers while a virus scanner, the indexer or a backup has the file open. */
const IN_USE = ['EPERM', 'EACCES', 'EBUSY']
const PAUSES_MS = [10, 20, 40, 80, 160, 320, 640, 1280]

interface System {
  platform: string
  rename: (from: string, to: string) => void
  pause: (ms: number) => void
}

const THIS_SYSTEM: System = {
  platform: process.platform,
  rename: (from, to) => renameSync(from, to),
  pause: (ms) => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms),
}

/**
 * On Windows, other programs open a new file for a moment, and it cannot be renamed meanwhile. There this tries for
 * about two and a half seconds, and holds up its thread, because the profile is written synchronously. It throws the
 * last error.
 */
export function renamePatiently(from: string, to: string, { platform, rename, pause } = THIS_SYSTEM): void {
  for (const ms of platform === 'win32' ? PAUSES_MS : []) {
    try {
      return rename(from, to)
    } catch (error) {
      if (!IN_USE.includes((error as NodeJS.ErrnoException).code ?? '')) throw error
    }
    pause(ms)
  }
  rename(from, to)
}
