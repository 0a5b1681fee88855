/** The page gets these few functions, and never `ipcRenderer` or an event of its own. */
import { contextBridge, ipcRenderer } from 'electron'
import type { LoginState, ShellCommand } from '../bridge.ts'
import { IPC, type Desktop } from '../host/desktop.ts'
import { describeSystem } from '../host/diagnostics.ts'
import type { Channel } from '../host/wire.ts'

const listeners = new Set<(command: ShellCommand) => void>()
ipcRenderer.on(IPC.command, (_, command: ShellCommand) => listeners.forEach((listener) => listener(command)))

function portChannel(port: MessagePort): Channel {
  return {
    send: (frame) => port.postMessage(frame),
    onFrame(listener) {
      port.onmessage = ({ data }: MessageEvent<Uint8Array>) => listener(data)
    },
    onClose: (listener) => port.addEventListener('close', () => listener()),
    close: () => port.close(),
  }
}

const desktop: Desktop = {
  open() {
    const { port1, port2 } = new MessageChannel()
    ipcRenderer.postMessage(IPC.port, null, [port2])
    return Promise.resolve(portChannel(port1))
  },
  system: describeSystem(process),
  openLink: (url) => ipcRenderer.invoke(IPC.openLink, url) as Promise<void>,
  saveFile: (name, data) => ipcRenderer.invoke(IPC.saveFile, name, data) as Promise<void>,
  async saveAttachments(ids) {
    const outcome = (await ipcRenderer.invoke(IPC.saveAttachments, ids)) as number | string
    if (typeof outcome === 'string') throw new Error(outcome)
    return outcome
  },
  choosePath: (kind) => ipcRenderer.invoke(IPC.choosePath, kind) as Promise<string | null>,
  setUnread: (count) => ipcRenderer.send(IPC.setUnread, count),
  setLanguage: (language) => ipcRenderer.send(IPC.setLanguage, language),
  async startAtLogin(on) {
    const outcome = (await ipcRenderer.invoke(IPC.startAtLogin, on)) as LoginState | { failure: string }
    if (typeof outcome !== 'string') throw new Error(outcome.failure)
    return outcome
  },
  onCommand(listener) {
    listeners.add(listener)
    ipcRenderer.send(IPC.listening, true)
    return () => {
      listeners.delete(listener)
      ipcRenderer.send(IPC.listening, listeners.size > 0)
    }
  },
}

contextBridge.exposeInMainWorld('kithDesktop', desktop)
