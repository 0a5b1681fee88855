import { Menu, type MenuItemConstructorOptions as Item } from 'electron'
import type { ShellCommand } from '../bridge.ts'
import { t } from './language.ts'
import { buildMenu } from './roles.ts'
import type { MainWindow } from './window.ts'

const MAC = process.platform === 'darwin'
const SEPARATOR: Item = { type: 'separator' }

export function installMenus(window: MainWindow): void {
  const item = (label: string, key: string, command: ShellCommand): Item => ({
    label,
    accelerator: `CmdOrCtrl+${key}`,
    click: () => window.send(command),
  })
  const go = (label: string, key: string, path: string): Item => item(label, key, { type: 'navigate', path })

  const template: Item[] = [
    {
      label: t('&File'),
      submenu: [
        item(t('New Post'), 'N', { type: 'compose' }),
        item(t('Search'), 'F', { type: 'search' }),
        go(t('Settings'), ',', '/settings'),
        SEPARATOR,
        { role: 'close' },
        { role: 'quit', visible: !MAC },
      ],
    },
    { role: 'editMenu' },
    {
      label: t('&Go'),
      submenu: [
        go(t('Feed'), '1', '/'),
        go(t('Messages'), '2', '/messages'),
        go(t('Notifications'), '3', '/notices'),
        go(t('Friends'), '4', '/friends'),
        go(t('Circles'), '5', '/circles'),
      ],
    },
    {
      label: t('&View'),
      submenu: [
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        SEPARATOR,
        { role: 'togglefullscreen' },
      ],
    },
    { role: 'windowMenu' },
    {
      label: t('&Help'),
      role: 'help',
      submenu: [
        {
          label: t('Kith Help'),
          accelerator: MAC ? undefined : 'F1',
          click: () => window.send({ type: 'navigate', path: '/help' }),
        },
        { role: 'about', visible: !MAC },
      ],
    },
  ]
  const first: Item[] = MAC ? [{ role: 'appMenu' }] : []
  Menu.setApplicationMenu(buildMenu([...first, ...template]))
}

export function installContextMenu(window: MainWindow): void {
  window.native.webContents.on('context-menu', (_, { isEditable, selectionText }) => {
    const editing: Item[] = [{ role: 'cut' }, { role: 'copy' }, { role: 'paste' }, { role: 'selectAll' }]
    if (isEditable || selectionText) buildMenu(isEditable ? editing : [{ role: 'copy' }]).popup()
  })
}
