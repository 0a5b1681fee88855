/** All that the screens may use of the world around them, the same in Electron and in a browser. */
import type { Kith } from '../core/api.ts'

/** Paths: /, /post/ID, /messages, /messages/ID, /notices, /friends, /circles, /profile/ID, /settings, /help. */
export type ShellCommand =
  | { type: 'navigate'; path: string }
  | { type: 'invite'; invite: string }
  | { type: 'compose' }
  | { type: 'search' }

/** `needs-approval` waits for the person's yes in the system's own settings. */
export type LoginState = 'on' | 'off' | 'needs-approval' | 'unavailable'

export interface Shell {
  /** The operating system and Electron's version, or the word "browser". */
  readonly system: string
  state(): Promise<{ demo: boolean; desktop: boolean }>
  /** The first screen is up. Until it hears so, the node leaves the processor to the window. */
  drawn(): Promise<void>
  /** Resolves once the node has tried the peers that it knows. */
  joined(): Promise<void>
  /** Switches this window to the person's own, possibly empty, profile. The page reloads itself afterwards. */
  leaveDemo(): Promise<void>
  enterDemo(): Promise<void>
  /** Opens an http, https or mailto link outside Kith, and refuses any other. */
  openLink(url: string): Promise<void>
  saveFile(name: string, data: Uint8Array): Promise<void>
  /** Asks for a file, or with several ids for a folder. Resolves to how many were saved, which is 0 if the person cancels. */
  saveAttachments(ids: string[]): Promise<number>
  /** `null` when the person cancels, and always in a browser. */
  choosePath(kind: 'file' | 'folder'): Promise<string | null>
  setUnread(count: number): void
  /** The language for menus, dialogs and notifications. A browser has its own. */
  setLanguage(language: string): void
  /** Changes whether Kith starts at login, if `on` is given. Resolves to what the system then says. */
  startAtLogin(on?: boolean): Promise<LoginState>
  /** Menus, links and notifications speak through this. Returns a function that stops listening. */
  onCommand(listener: (command: ShellCommand) => void): () => void
}

export interface Bridge {
  kith: Kith
  shell: Shell
}
