import { bridge, quietly } from './node.ts'
import { go } from './router.ts'
import { Store } from './store.ts'

/** An invite from a `kith://` link. It waits here through the first run, or until Kith is unlocked. */
export const arrivedInvite = new Store<string | null>(null)
/** The composer takes the focus when this is set, and clears it. */
export const composeWanted = new Store(false)
/** Set to open the list of shortcuts, which only the shell knows. */
export const shortcutsWanted = new Store(false)

export function currentPage(): HTMLElement | null {
  return document.querySelector('.layer:not([inert]) .page')
}

export function compose(): void {
  go('')
  composeWanted.set(true)
}

export function search(): void {
  go('search')
  currentPage()?.querySelector<HTMLElement>('[type=search]')?.focus()
}

/** Obeys the native menus, the tray, desktop notifications and links. */
export function followCommands(): void {
  quietly(
    bridge.then(({ shell }) =>
      shell.onCommand((command) => {
        if (command.type === 'navigate') location.hash = command.path
        else if (command.type === 'invite') arrivedInvite.set(command.invite)
        else if (command.type === 'compose') compose()
        else search()
      }),
    ),
  )
}
