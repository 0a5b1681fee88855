/** One app for each profile. Starting another, or opening a kith:// link, brings the first one forward. */
import { app } from 'electron'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { fromArguments, type Launch } from '../host/arguments.ts'

export type Request = Pick<Launch, 'demo' | 'link' | 'hidden' | 'quit'>

/** False when another app has the profile, and has been handed this launch. */
export function claimProfile({ home, demo, link, hidden, quit }: Launch): boolean {
  // Electron's lock belongs to its data folder, so that folder lies inside the profile.
  const data = join(home, 'window')
  // An installer asks Kith to quit under an administrator's account, which must not get a profile by that.
  if (quit && !existsSync(data)) return false
  mkdirSync(data, { recursive: true, mode: 0o700 })
  app.setPath('userData', data)
  return app.requestSingleInstanceLock({ demo, link, hidden, quit } satisfies Request)
}

/** Must be called at once: macOS delivers the link that started the app before the app is ready. */
export function onRequest(listener: (request: Request) => void): void {
  app.on('second-instance', (_event, _argv, _folder, request) => listener(request as Request))
  app.on('activate', () => listener({}))
  app.on('open-url', (event, url) => {
    event.preventDefault()
    listener(fromArguments(['--', url]))
  })
  // Run from a checkout, the executable is plain Electron, which must not become the system's handler.
  if (app.isPackaged) app.setAsDefaultProtocolClient('kith', process.execPath, ['--'])
}
