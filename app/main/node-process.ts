import { app, MessageChannelMain, utilityProcess, type MessagePortMain, type UtilityProcess } from 'electron'
import { once } from 'node:events'
import { join } from 'node:path'
import { KithError } from '../../core/base/errors.ts'
import { MINUTE, SECOND } from '../../core/base/limits.ts'
import { toArguments, type Launch } from '../host/arguments.ts'
import { reconnecting, type Connection } from '../host/reconnecting.ts'
import type { StartReport } from '../host/start-report.ts'
import { portChannel } from './ports.ts'

/** More deaths than this within a minute would not be cured by another start. */
const MOST_DEATHS = 5
const STOP_MS = 5 * SECOND

interface Listeners {
  onReady: () => void
  onFailure: (error: KithError) => void
}

/** Runs the node away from the window, and starts it again if it dies. */
export class NodeProcess {
  /** The main process is a front end like any other. */
  readonly connection: Connection
  readonly #launch: Launch
  readonly #listeners: Listeners
  #child: UtilityProcess | undefined
  #deaths: number[] = []
  #stopping = false

  constructor(launch: Launch, listeners: Listeners) {
    this.#launch = { ...launch, link: undefined }
    this.#listeners = listeners
    this.#fork()
    this.connection = reconnecting(() => {
      const { port1, port2 } = new MessageChannelMain()
      this.attach(port2)
      return Promise.resolve(portChannel(port1))
    })
    // A new process must come back on the side that the window shows.
    this.connection.kith.subscribe((event) => {
      if (event.type === 'changed' && event.topic === 'status') this.#noteSide().catch(() => undefined)
    })
  }

  attach(port: MessagePortMain): void {
    if (this.#child) this.#child.postMessage('port', [port])
    else port.close()
  }

  async stop(): Promise<void> {
    this.#stopping = true
    const child = this.#child
    if (!child) return
    const timer = setTimeout(() => child.kill(), STOP_MS)
    child.postMessage('stop')
    await once(child, 'exit')
    clearTimeout(timer)
  }

  async #noteSide(): Promise<void> {
    this.#launch.demo = (await (await this.connection.host()).state()).demo
  }

  #fork(): void {
    const script = join(import.meta.dirname, 'utility.js')
    // Compiling the node's code anew would be a tenth of the wait for the first post.
    const env = { NODE_COMPILE_CACHE: join(app.getPath('sessionData'), 'compiled'), ...process.env }
    this.#child = utilityProcess.fork(script, toArguments(this.#launch), { serviceName: 'Kith node', env })
    this.#child.on('message', (report: StartReport) => {
      if ('ready' in report) this.#listeners.onReady()
      else this.#listeners.onFailure(new KithError(report.error.code, report.error.message))
    })
    this.#child.on('exit', () => {
      this.#child = undefined
      if (this.#stopping) return
      this.#deaths = [...this.#deaths.filter((time) => time > Date.now() - MINUTE), Date.now()]
      if (this.#deaths.length <= MOST_DEATHS) return this.#fork()
      this.#listeners.onFailure(
        new KithError('internal', 'The node keeps stopping. Run "kith serve" to see why.'),
      )
    })
  }
}
