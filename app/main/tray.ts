import { app, Menu, nativeImage, Tray, type NativeImage } from 'electron'
import { join } from 'node:path'
import { UI_FOLDER } from '../host/pages.ts'
import { inEachLanguage, t } from './language.ts'
import { ICON, type MainWindow } from './window.ts'

const ICON_PIXELS = process.platform === 'linux' ? 32 : 16

function trayIcon(): NativeImage {
  // macOS colours an image whose name ends in "Template" to suit the menu bar, and finds its @2x by itself.
  if (process.platform === 'darwin') return nativeImage.createFromPath(join(UI_FOLDER, 'trayTemplate.png'))
  return nativeImage.createFromPath(ICON).resize({ width: ICON_PIXELS, height: ICON_PIXELS })
}

/** Stands for the node while the window is closed. Returns a function that shows the unread count. */
export function installTray(window: MainWindow): (unread: number) => void {
  const tray = new Tray(trayIcon())
  tray.setToolTip('Kith')
  tray.on('click', () => window.show())
  inEachLanguage(() =>
    tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: t('Open Kith'), click: () => window.show() },
        { label: t('New Post'), click: () => window.send({ type: 'compose' }) },
        { type: 'separator' },
        { label: t('Quit Kith'), role: 'quit' },
      ]),
    ),
  )
  return (unread) => {
    tray.setToolTip(unread > 0 ? t('Kith: {unread, number} unread', { unread }) : 'Kith')
    app.setBadgeCount(unread)
  }
}
