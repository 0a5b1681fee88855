/** The screens' way to the node: through the preload in Electron, and through a WebSocket in a browser. */
import type { Bridge } from '../bridge.ts'
import { browserPlatform } from './browser-platform.ts'
import type { Desktop } from './desktop.ts'
import { checkLink } from './links.ts'
import { reconnecting } from './reconnecting.ts'

export async function connect(): Promise<Bridge> {
  const desktop = (globalThis as { kithDesktop?: Desktop }).kithDesktop
  const platform = desktop ?? browserPlatform()
  const { kith, host } = reconnecting(platform.open)
  await host()
  return {
    kith,
    shell: {
      system: platform.system,
      state: async () => ({ demo: (await (await host()).state()).demo, desktop: desktop !== undefined }),
      drawn: async () => (await host()).drawn(),
      joined: async () => (await host()).joined(),
      leaveDemo: async () => (await host()).setDemo(false),
      enterDemo: async () => (await host()).setDemo(true),
      openLink: async (url) => platform.openLink(checkLink(url)),
      saveFile: platform.saveFile,
      saveAttachments: platform.saveAttachments,
      choosePath: platform.choosePath,
      setUnread: platform.setUnread,
      setLanguage: platform.setLanguage,
      startAtLogin: platform.startAtLogin,
      onCommand: platform.onCommand,
    },
  }
}
