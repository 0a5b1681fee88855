import { app, Menu, nativeImage, Tray } from 'electron'
import { inEachLanguage, t } from './language.ts'
import { ICON, type MainWindow } from './window.ts'

const ICON_PIXELS = process.platform === 'linux' ? 32 : 16

/** Stands for the node while the window is closed. Returns a function that shows the unread count. */
export function installTray(window: MainWindow): (unread: number) => void {
  const tray = new Tray(nativeImage.createFromPath(ICON).resize({ width: ICON_PIXELS, height: ICON_PIXELS }))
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
