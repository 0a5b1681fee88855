import type { StatusView } from '../../../core/views.ts'
import { serveProfile } from '../../host/profile.ts'
import type { Commands } from '../cli.ts'
import { logHealth } from '../health-log.ts'
import { repeated } from '../input.ts'
import { count, indented, size, table, when } from '../render.ts'
import { stopRequested } from '../signals.ts'

const PREVIEW_DIGITS = 48

function statusLines(status: StatusView): string[] {
  const { id, name, protection, peers, held, waiting, lastSync, addresses } = status
  return table([
    ['Identity', id ? `${name}  ${id}` : 'none yet: make one with "kith init --name NAME"'],
    ...(protection ? [['Protection', protection]] : []),
    ['Peers', String(peers)],
    ['Held for others', `${count(held.records, 'record')}, ${size(held.bytes)}`],
    ['Waiting to go out', count(waiting, 'record')],
    ['Last sync', lastSync ? when(lastSync) : 'never'],
    ...addresses.map((address) => ['Address', address]),
  ])
}

export const nodeCommands: Commands = (program, cli) => {
  program
    .command('serve')
    .description('keep a node running, with no window')
    .option('--listen <ADDR>', 'where to listen, such as /ip4/0.0.0.0/tcp/4001 (repeatable)', repeated)
    .option(
      '--announce <ADDR>',
      'a further address to tell others, such as that of a forwarded port',
      repeated,
    )
    .option('--no-roles', "hold and relay, but play no role in other people's searches and polls")
    .action(
      async ({ listen, announce, roles }: { listen?: string[]; announce?: string[]; roles: boolean }) => {
        const { kith } = await cli.profile((options) =>
          serveProfile({ ...options, listen, announce, helps: roles, alwaysOn: roles }),
        )
        const { id, name, addresses } = await cli.call('status', {})
        const stopped = stopRequested()
        cli.print({ ready: true, id, addresses }, [
          `Serving ${name === null ? 'with no identity' : `as ${name}`}. Others can join with --peer and one of:`,
          ...indented(addresses.join('\n')),
        ])
        const stopLogging = logHealth(kith)
        await stopped
        stopLogging()
      },
    )

  program
    .command('status')
    .description('show who you are and how the node is doing')
    .action(async () => {
      const status = await cli.call('status', {})
      cli.print(status, statusLines(status))
    })

  program
    .command('connect')
    .description('join the network through a node, and remember it')
    .argument('<PEER>', "a node's address, or anyone's invite")
    .action(async (peer: string) => {
      await cli.call('network.connect', { peer })
      const { peers } = await cli.call('status', {})
      cli.print({ peers }, [`Connected to ${count(peers, 'peer')}.`])
    })

  program
    .command('sync')
    .description('pull everything, and publish what is waiting')
    .action(async () => {
      await cli.call('sync', {})
      const status = await cli.call('status', {})
      cli.print(status, statusLines(status))
    })

  program
    .command('inspect <WHO>')
    .description("show what a stranger can fetch of someone's wall")
    .action(async (who: string) => {
      const wall = await cli.call('wall.inspect', { who })
      const rows = wall.envelopes.map(({ bytes, hex }) => [size(bytes), `${hex.slice(0, PREVIEW_DIGITS)}…`])
      cli.print(wall, [`A stranger sees ${count(rows.length, 'envelope')}.`, ...table(rows)])
    })
}
