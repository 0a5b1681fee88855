/** What the page may ask of the main process. Only the top frame of our own window is heard. */
import {
  app,
  dialog,
  ipcMain,
  shell,
  type IpcMainEvent,
  type IpcMainInvokeEvent,
  type MessagePortMain,
} from 'electron'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Kith } from '../../core/api.ts'
import { KithError, toKithError } from '../../core/base/errors.ts'
import { IPC } from '../host/desktop.ts'
import { fileNameOf, saveAll, saveAttachment } from '../host/saving.ts'
import { checkLink } from '../host/links.ts'
import { setLanguage } from './language.ts'
import type { LoginItem } from './login.ts'
import { isOurs } from './security.ts'
import type { MainWindow } from './window.ts'

interface Handlers {
  kith: Kith
  attach: (port: MessagePortMain) => void
  setUnread: (count: number) => void
  login: LoginItem
}

/** A friend chose this name, so it may not pick a folder, hide itself or disguise its ending. */
function plainName(name: string): string {
  return name.replace(/[\p{Cc}\p{Bidi_Control}/\\:*?"<>|]/gu, '_').replace(/^\.+/, '') || 'file'
}

export function answerPage(window: MainWindow, { kith, attach, setUnread, login }: Handlers): void {
  const contents = window.native.webContents
  const isTrusted = ({ sender, senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean =>
    sender === contents && senderFrame === contents.mainFrame && isOurs(senderFrame.url)

  function on(name: string, act: (value: unknown, ports: MessagePortMain[]) => void): void {
    ipcMain.on(name, (event, value: unknown) => {
      if (isTrusted(event)) act(value, event.ports)
    })
  }

  function handle(name: string, act: (...values: unknown[]) => unknown): void {
    ipcMain.handle(name, (event, ...values: unknown[]) => {
      if (!isTrusted(event)) throw new KithError('not-yours', "Only Kith's own window may ask for that.")
      return act(...values)
    })
  }

  on(IPC.port, (_, [port]) => port && attach(port))
  on(IPC.listening, (listening) => window.setListening(listening === true))
  on(IPC.setLanguage, (language) => void setLanguage(language))
  on(IPC.setUnread, (count) => {
    if (typeof count === 'number' && count >= 0 && count < 2 ** 31) setUnread(Math.floor(count))
  })

  handle(IPC.openLink, (url) => shell.openExternal(checkLink(String(url))))
  async function choosePath(kind: unknown): Promise<string | null> {
    const { filePaths } = await dialog.showOpenDialog(window.native, {
      properties: kind === 'folder' ? ['openDirectory', 'createDirectory'] : ['openFile'],
    })
    return filePaths[0] ?? null
  }

  async function chooseTarget(name: unknown): Promise<string | null> {
    const { canceled, filePath } = await dialog.showSaveDialog(window.native, {
      defaultPath: join(app.getPath('downloads'), plainName(String(name))),
      properties: ['showOverwriteConfirmation', 'createDirectory'],
    })
    return canceled ? null : filePath
  }

  async function saveAttachments(ids: string[]): Promise<number> {
    const [id = ''] = ids
    const path = await (ids.length > 1
      ? choosePath('folder')
      : chooseTarget(fileNameOf(await kith.call('media.get', { id }))))
    if (path !== null) await (ids.length > 1 ? saveAll(kith, ids, path) : saveAttachment(kith, id, path))
    return path === null ? 0 : ids.length
  }

  handle(IPC.choosePath, choosePath)
  handle(IPC.saveFile, async (name, data) => {
    if (!(data instanceof Uint8Array)) throw new KithError('malformed', 'There is nothing to save.')
    const path = await chooseTarget(name)
    if (path !== null) await writeFile(path, data)
  })
  // Electron would put words of its own before a thrown message.
  handle(IPC.saveAttachments, (ids) =>
    saveAttachments([ids].flat().map(String)).catch((error: unknown) => toKithError(error).message),
  )
  handle(IPC.startAtLogin, (on) => {
    try {
      if (typeof on === 'boolean') login.set(on)
      return login.state()
    } catch {
      return { failure: 'Kith may not read or change the list of programs that start at login.' }
    }
  })
}
