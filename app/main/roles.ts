/** Electron labels its ready-made menu items in English only, so Kith spells them out. */
import { Menu, type MenuItemConstructorOptions as Item } from 'electron'
import { t } from './language.ts'

type Role = NonNullable<Item['role']>

const MAC = process.platform === 'darwin'

const labels = (): Partial<Record<Role, string>> => ({
  about: t('About Kith'),
  close: t('Close Window'),
  copy: t('Copy'),
  cut: t('Cut'),
  delete: t('Delete'),
  editMenu: t('&Edit'),
  front: t('Bring All to Front'),
  hide: t('Hide Kith'),
  hideOthers: t('Hide Others'),
  minimize: t('Minimize'),
  paste: t('Paste'),
  quit: t('Quit Kith'),
  redo: t('Redo'),
  resetZoom: t('Actual Size'),
  selectAll: t('Select All'),
  services: t('Services'),
  togglefullscreen: t('Toggle Full Screen'),
  undo: t('Undo'),
  unhide: t('Show All'),
  windowMenu: t('&Window'),
  zoom: t('Zoom'),
  zoomIn: t('Zoom In'),
  zoomOut: t('Zoom Out'),
})

/** `null` is a separator. */
const SUBMENUS: Partial<Record<Role, (Role | null)[]>> = {
  appMenu: ['about', null, 'services', null, 'hide', 'hideOthers', 'unhide', null, 'quit'],
  editMenu: ['undo', 'redo', null, 'cut', 'copy', 'paste', 'delete', null, 'selectAll'],
  windowMenu: MAC ? ['minimize', 'zoom', null, 'front'] : ['minimize', 'zoom', 'close'],
}

function labelled(item: Item): Item {
  const label = item.label ?? (item.role && labels()[item.role])
  const submenu =
    item.submenu ??
    (item.role && SUBMENUS[item.role]?.map((role): Item => (role ? { role } : { type: 'separator' })))
  return {
    ...item,
    ...(label && { label }),
    ...(Array.isArray(submenu) && { submenu: submenu.map(labelled) }),
  }
}

export function buildMenu(template: Item[]): Menu {
  return Menu.buildFromTemplate(template.map(labelled))
}
