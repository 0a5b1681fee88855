import type { Command } from 'commander'
import { KithError } from '../../../core/base/errors.ts'
import { quoted } from '../../../core/base/text.ts'
import type { HostOptions } from '../../host/host.ts'
import { isInviteLink } from '../../host/links.ts'
import type { Cli, Commands } from '../cli.ts'
import { repeated, wholeNumber } from '../input.ts'
import { feedLines } from '../render.ts'
import { stopRequested } from '../signals.ts'
import { log, printLines } from '../terminal.ts'

const MOST_FRIENDS = 300

interface Flags {
  browser?: boolean
  port?: number
  listen?: string[]
  friends?: number
  demo?: boolean
}

function withBrowser(command: Command): Command {
  return command
    .option('--browser', 'serve the screens to a browser on this machine, in place of a window')
    .option('--port <N>', 'the port for the browser (default: any free one)', wholeNumber(1, 65535))
}

async function serveBrowser(cli: Cli, options: HostOptions, port: number): Promise<void> {
  const [{ Host, attachWindow }, { serveLoopback }] = await Promise.all([
    import('../../host/host.ts'),
    import('../../host/loopback.ts'),
  ])
  const starting = Host.start(options)
  const host = await starting
  try {
    const { url, close } = await serveLoopback(port, host, (channel) => attachWindow(channel, starting))
    const posts = await host.townFeed()
    if (posts && !cli.json) {
      printLines(['The demo town. Its people are fiction; the encryption and the network are real.', ''])
      printLines(feedLines(posts))
    }
    const stopped = stopRequested()
    cli.print({ ready: true, demo: posts !== undefined, url }, [`Open Kith in a browser: ${url}`])
    await stopped
    close()
  } finally {
    await host.stop()
  }
}

/** `demo` is left out to let the profile decide. */
async function openApp(cli: Cli, flags: Flags, demo?: boolean, link?: string): Promise<void> {
  const options = { ...cli.options, listen: flags.listen, friends: flags.friends, demo }
  await cli.prepare('ui')
  if (!flags.browser) {
    const [{ runDesktop }, { toArguments }] = await Promise.all([
      import('../desktop.ts'),
      import('../../host/arguments.ts'),
    ])
    const ready = (): void => cli.print({ ready: true }, ['Kith is open.'])
    const obstacle = await runDesktop(toArguments({ ...options, link }), ready)
    if (!obstacle) return
    log(`${obstacle}, so Kith is served to a browser on this machine instead.`)
  }
  if (link) log('Paste the invite under Friends, or give it to "kith accept".')
  await serveBrowser(cli, options, flags.port ?? 0)
}

export const appCommands: Commands = (program, cli) => {
  withBrowser(program.command('app'))
    .description('open Kith; with no identity yet, in the demo town')
    .argument('[LINK]', 'a kith:// invite to open')
    .option('--listen <ADDR>', 'where the node listens (repeatable)', repeated)
    .option('--no-demo', 'go straight to making or restoring an identity')
    .action((link: string | undefined, flags: Flags) => {
      if (link === undefined) return openApp(cli, flags, flags.demo ? undefined : false)
      if (isInviteLink(link)) return openApp(cli, flags, false, link)
      throw new KithError('usage', `${quoted(link)} is not a kith:// link. See "kith --help".`)
    })

  withBrowser(program.command('demo'))
    .description('open a simulated town; with --json, print its feed and exit')
    .option('--friends <N>', 'how many people live there', wholeNumber(1, MOST_FRIENDS))
    .action(async (flags: Flags) => {
      if (flags.browser || !cli.json) return openApp(cli, flags, true)
      const { startTown } = await import('../../demo/town.ts')
      const town = await startTown({ friends: flags.friends })
      try {
        cli.print(await town.visitor.call('feed.list', {}), [])
      } finally {
        await town.stop()
      }
    })
}
