import module from 'node:module'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { CACHE, IS_CHECKOUT, NODE_MAJOR } from './setup.js'

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

/** Runs `work` on a Node that is new enough, with the packages installed. `script` is the caller's own URL. */
export async function launch(script, work) {
  const args = process.argv.slice(2)
  endWithParent()
  try {
    if (parseInt(process.versions.node) < NODE_MAJOR) {
      const { newerNode } = await import('./node.js')
      return await handOver(await newerNode(), [fileURLToPath(script), ...args])
    }
    // npm leaves out optional packages that its own Node is too old for, and tests start `node` by name.
    process.env.PATH = dirname(process.execPath) + delimiter + process.env.PATH
    module.enableCompileCache(join(CACHE, 'compiled'))
    if (IS_CHECKOUT) await (await import('./packages.js')).installPackages()
    await work(args)
  } catch (error) {
    const message = String(error.message).split('\n')[0]
    const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
    if (flags.includes('--json')) console.log(JSON.stringify({ error: { code: 'setup', message } }))
    console.error(`kith: ${message}`)
    process.exitCode = 1
  }
}

/** Lets another program stand in for this one: same streams, same signals, same ending. */
async function handOver(program, args) {
  const { spawn } = await import('node:child_process')
  const child = spawn(program, args, { stdio: ['inherit', 'inherit', 'inherit', 'ipc'] })
  // A Windows console tells the child too, and there `kill` would end it before it has stopped its node.
  for (const signal of SIGNALS) process.on(signal, () => process.platform === 'win32' || child.kill(signal))
  const [status, signal] = await new Promise((resolve, reject) => {
    child.on('error', reject).on('exit', (...ending) => resolve(ending))
  })
  for (const signal of SIGNALS) process.removeAllListeners(signal)
  process.exitCode = status ?? 1
  if (signal) process.kill(process.pid, signal)
}

/** A parent that is killed outright can pass no signal on, but its channel to us still closes. */
function endWithParent() {
  if (!process.send) return
  const end = () => process.kill(process.pid, 'SIGTERM')
  if (!process.connected) return end()
  process.on('disconnect', end)
  process.channel.unref()
}
