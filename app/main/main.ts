/** Electron's main process: puts the window, the node's process and the desktop's furniture together. */
import { app, dialog, Menu } from 'electron'
import { toKithError } from '../../core/base/errors.ts'
import { SECOND } from '../../core/base/limits.ts'
import { fromArguments } from '../host/arguments.ts'
import { REPORT_PREFIX, type StartReport } from '../host/start-report.ts'
import { claimProfile, onRequest, type Request } from './instance.ts'
import { answerPage } from './ipc.ts'
import { fromNode, inEachLanguage, restoreLanguage, t } from './language.ts'
import { loginItem, startsHidden } from './login.ts'
import { installContextMenu, installMenus } from './menu.ts'
import { NodeProcess } from './node-process.ts'
import { showNotifications } from './notifications.ts'
import { prepareSecurity, secureSession } from './security.ts'
import { installTray } from './tray.ts'
import { MainWindow } from './window.ts'

/** The `appId` of electron-builder.yml, which the installer gives to Kith's shortcut. */
const APP_ID = 'org.kith.Kith'

const launch = fromArguments(process.argv.slice(1))

function report(outcome: StartReport): void {
  if (launch.parent) process.stdout.write(`${REPORT_PREFIX}${JSON.stringify(outcome)}\n`)
}

function fail(thrown: unknown): void {
  const { code, message } = toKithError(thrown)
  report({ error: { code, message } })
  if (!launch.parent) dialog.showErrorBox(t('Kith cannot start'), fromNode(message))
  app.exit(1)
}

/** Closing the window only hides it, so that friends still reach the node. Quitting lets the node finish. */
function manageEnding(window: MainWindow, node: NodeProcess): void {
  let stage: 'running' | 'stopping' | 'stopped' = 'running'
  window.native.on('close', (event) => {
    if (stage === 'stopped') return
    event.preventDefault()
    window.native.hide()
    // Someone who has only looked at the demo has nothing to keep running.
    const state = node.connection.host().then((host) => host.state())
    state.then(({ identity }) => identity || app.quit()).catch(() => app.quit())
  })
  app.on('before-quit', (event) => {
    if (stage !== 'stopped') event.preventDefault()
    if (stage !== 'running') return
    stage = 'stopping'
    window.native.hide()
    void node.stop().finally(() => {
      stage = 'stopped'
      app.quit()
    })
  })
  // Windows ends a session with no signal and no `before-quit`, and waits only for an app that objects.
  window.native.on('query-session-end', (event) => {
    event.preventDefault()
    app.quit()
  })
  if (launch.parent) quitWith(launch.parent)
}

function quitWith(parent: number): void {
  process.stdout.on('error', () => undefined)
  setInterval(() => {
    try {
      process.kill(parent, 0)
    } catch {
      app.quit()
    }
  }, SECOND)
}

/** A Kith that waits for a passphrase or an identity receives nothing, so it must not sit unseen in the tray. */
async function showUnlessOpen(window: MainWindow, node: NodeProcess): Promise<void> {
  const status = await node.connection.kith.call('status', {}).catch(() => undefined)
  if (status?.state !== 'open') window.show()
}

/** Returns what answers later launches and links. */
function open(): (request: Request) => Promise<void> {
  const { promise: ready, resolve: onReady } = Promise.withResolvers<void>()
  void ready.then(() => report({ ready: true }))
  const node = new NodeProcess(launch, { onReady, onFailure: fail })
  secureSession(node.connection.kith)
  const isHidden = startsHidden(launch)
  const window = new MainWindow({ show: !isHidden })
  if (isHidden) void ready.then(() => showUnlessOpen(window, node))
  answerPage(window, {
    kith: node.connection.kith,
    attach: (port) => node.attach(port),
    setUnread: installTray(window),
    login: loginItem(launch),
  })
  inEachLanguage(() => installMenus(window))
  installContextMenu(window)
  showNotifications(node.connection.kith, window)
  manageEnding(window, node)
  if (launch.link) window.send({ type: 'invite', invite: launch.link })

  return async ({ demo, link, hidden, quit }) => {
    if (quit) return app.quit()
    if (hidden) return
    window.show()
    const host = await node.connection.host()
    if (demo !== undefined && demo !== (await host.state()).demo) {
      await host.setDemo(demo)
      window.reload()
    }
    if (link) window.send({ type: 'invite', invite: link })
  }
}

try {
  app.setName('Kith')
  // Windows shows an app's notifications only if this matches its shortcut. A checkout has no shortcut.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath)
  if (claimProfile(launch) && !launch.quit) {
    prepareSecurity()
    // Or Electron builds a menu of its own first.
    Menu.setApplicationMenu(null)
    const opened = app.whenReady().then(restoreLanguage).then(open)
    opened.catch(fail)
    onRequest((request) => {
      opened
        .then((answer) => answer(request))
        .catch((error: unknown) => dialog.showErrorBox('Kith', fromNode(toKithError(error).message)))
    })
  } else {
    report({ ready: true })
    app.exit()
  }
} catch (error) {
  fail(error)
}
