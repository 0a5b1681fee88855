/** Starting Kith when the person logs in. The system holds the setting, so that a change made there shows here. */
import { app } from 'electron'
import envPaths from 'env-paths'
import type { LoginState } from '../bridge.ts'
import { toArguments, type Launch } from '../host/arguments.ts'
import { entryPath, entryStarts, removeEntry, writeEntry } from './autostart.ts'

export interface LoginItem {
  state(): LoginState
  set(on: boolean): void
}

function onLinux({ home, peers, listen }: Launch): LoginItem {
  const path = entryPath(home)
  const args = [
    ...(app.isPackaged ? [] : [app.getAppPath()]),
    // Chromium refuses to run as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...toArguments({ home, peers, listen, demo: false, hidden: true }),
  ]
  return {
    state: () => (entryStarts(path, process.execPath) ? 'on' : 'off'),
    set: (on) => (on ? writeEntry(path, process.execPath, args) : removeEntry(path)),
  }
}

const WINDOWS_ARGS = ['--no-demo', '--hidden']

const ON_WINDOWS: LoginItem = {
  state() {
    // Task Manager can switch an item off without removing it.
    const { openAtLogin, executableWillLaunchAtLogin } = app.getLoginItemSettings({ args: WINDOWS_ARGS })
    return openAtLogin && executableWillLaunchAtLogin ? 'on' : 'off'
  },
  set: (openAtLogin) => app.setLoginItemSettings({ openAtLogin, args: WINDOWS_ARGS }),
}

const ON_MAC: LoginItem = {
  state() {
    const { status } = app.getLoginItemSettings()
    return status === 'enabled' ? 'on' : status === 'requires-approval' ? 'needs-approval' : 'off'
  },
  set: (openAtLogin) => app.setLoginItemSettings({ openAtLogin }),
}

const UNAVAILABLE: LoginItem = { state: () => 'unavailable', set: () => undefined }

export function loginItem(launch: Launch): LoginItem {
  if (process.platform === 'linux') return onLinux(launch)
  // These systems have one item for an installed app, and that opens the usual profile.
  if (!app.isPackaged || launch.home !== envPaths('kith', { suffix: '' }).data) return UNAVAILABLE
  return process.platform === 'darwin' ? ON_MAC : ON_WINDOWS
}

/** macOS passes no arguments to a login item, so there the system is asked. */
export function startsHidden({ hidden }: Launch): boolean {
  return hidden === true || (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin)
}
