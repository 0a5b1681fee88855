/** The node's own process. Each port that the main process hands over is one front end. */
import { toKithError } from '../../core/base/errors.ts'
import { fromArguments } from '../host/arguments.ts'
import { attachWindow, Host } from '../host/host.ts'
import type { StartReport } from '../host/start-report.ts'
import { portChannel } from './ports.ts'

const { parentPort } = process
const log = (message: string): void => console.error(`kith: ${message}`)
const report = (outcome: StartReport): void => parentPort.postMessage(outcome)

process.on('unhandledRejection', (error) => log(toKithError(error).message))

const starting = Host.start({ ...fromArguments(process.argv.slice(2)), log })
starting.then(
  () => report({ ready: true }),
  (thrown: unknown) => {
    const { code, message } = toKithError(thrown)
    report({ error: { code, message } })
  },
)

parentPort.on('message', ({ data, ports: [port] }) => {
  if (port) attachWindow(portChannel(port), starting)
  if (data !== 'stop') return
  starting
    .then((host) => host.stop())
    .catch(() => undefined)
    .finally(() => process.exit())
})
