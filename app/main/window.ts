import { BrowserWindow, nativeTheme } from 'electron'
import { join } from 'node:path'
import type { ShellCommand } from '../bridge.ts'
import { IPC } from '../host/desktop.ts'
import { UI_FOLDER } from '../host/pages.ts'
import { START_PAGE } from './security.ts'

export const ICON = join(UI_FOLDER, 'icon.png')

/** The one window. Commands wait until its page listens for them. */
export class MainWindow {
  readonly native: BrowserWindow
  #waiting: ShellCommand[] = []
  #listening = false

  constructor({ show }: { show: boolean }) {
    this.native = new BrowserWindow({
      show,
      // Otherwise a page that has never been shown takes itself for visible, and marks posts as read.
      paintWhenInitiallyHidden: show,
      title: 'Kith',
      icon: ICON,
      width: 1180,
      height: 820,
      minWidth: 360,
      minHeight: 480,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#131714' : '#f5f1e8',
      webPreferences: {
        preload: join(import.meta.dirname, 'preload.cjs'),
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        spellcheck: process.platform === 'darwin',
      },
    })
    const contents = this.native.webContents
    contents.on('did-navigate', () => this.setListening(false))
    contents.on('render-process-gone', (_, { reason }) => {
      if (reason === 'crashed' || reason === 'oom' || reason === 'killed') this.reload()
    })
    // Quitting while the page loads cancels it, which is no fault.
    this.native.loadURL(START_PAGE).catch(() => undefined)
  }

  show(): void {
    if (this.native.isMinimized()) this.native.restore()
    this.native.show()
  }

  reload(): void {
    this.#listening = false
    this.native.webContents.reload()
  }

  send(command: ShellCommand): void {
    this.show()
    if (this.#listening) this.native.webContents.send(IPC.command, command)
    else this.#waiting.push(command)
  }

  setListening(listening: boolean): void {
    this.#listening = listening
    if (listening) for (const command of this.#waiting.splice(0)) this.send(command)
  }
}
