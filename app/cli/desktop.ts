/** Starting Electron from the command line, where there is one and it has somewhere to draw. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { KithError } from '../../core/base/errors.ts'
import { electronArguments, findElectron, hasDisplay } from '../host/electron.ts'
import { REPORT_PREFIX, type StartReport } from '../host/start-report.ts'
import { stopRequested } from './signals.ts'
import { log } from './terminal.ts'

/** Runs the app until it quits. If it cannot open, resolves to the reason instead. */
export async function runDesktop(args: string[], onReady: () => void): Promise<string | undefined> {
  if (!hasDisplay()) return 'There is no display'
  const electron = await findElectron(log)
  if (!electron) return 'Electron could not be downloaded'

  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined }
  const child = spawn(electron, electronArguments(args), { stdio: ['ignore', 'pipe', 'pipe'], env })
  let report: StartReport | undefined
  let complaint = ''
  let stopping = false
  createInterface(child.stdout).on('line', (line) => {
    if (!line.startsWith(REPORT_PREFIX)) return
    report = JSON.parse(line.slice(REPORT_PREFIX.length)) as StartReport
    if ('ready' in report) onReady()
  })
  // Chromium's own chatter matters only as the reason why it did not start.
  createInterface(child.stderr).on('line', (line) => {
    if (line.startsWith('kith: ')) log(line.slice('kith: '.length))
    else if (/FATAL|display|shared librar/i.test(line)) complaint ||= line.replace(/^\[.*?\] /, '')
  })
  void stopRequested().then(() => {
    stopping = true
    if (process.platform !== 'win32') return void child.kill()
    // Windows has no signal that a program can answer, and `kill` would end the node in the middle of its work.
    spawn(electron, electronArguments(['--quit', ...args]), { stdio: 'ignore', env }).on('error', () =>
      child.kill(),
    )
  })

  const [status] = (await once(child, 'close').catch(() => [1])) as [number | null]
  if (report && 'error' in report) throw new KithError(report.error.code, report.error.message)
  if (status === 0 || stopping) return undefined
  if (report) throw new KithError('internal', 'The window closed unexpectedly. Start Kith again.')
  return complaint ? `Electron could not start (${complaint.slice(0, 200)})` : 'Electron could not start'
}
