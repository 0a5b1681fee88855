import type { Shell, ShellCommand } from '../bridge.ts'
import type { Channel } from './wire.ts'

/** What the preload puts in the page, as `kithDesktop`. */
export interface Desktop {
  /** A new channel to the node's process. */
  open: () => Promise<Channel>
  system: Shell['system']
  openLink: Shell['openLink']
  saveFile: Shell['saveFile']
  saveAttachments: Shell['saveAttachments']
  choosePath: Shell['choosePath']
  setUnread: Shell['setUnread']
  setLanguage: Shell['setLanguage']
  startAtLogin: Shell['startAtLogin']
  onCommand: (listener: (command: ShellCommand) => void) => () => void
}

/** Every message between the preload and the main process. */
export const IPC = {
  port: 'kith:port',
  command: 'kith:command',
  listening: 'kith:listening',
  openLink: 'kith:open-link',
  saveFile: 'kith:save-file',
  saveAttachments: 'kith:save-attachments',
  choosePath: 'kith:choose-path',
  setLanguage: 'kith:set-language',
  setUnread: 'kith:set-unread',
  startAtLogin: 'kith:start-at-login',
} as const
