import { Argument } from 'commander'
import type { Kith } from '../../../core/api.ts'
import type { Finding, NetworkView, NextStep } from '../../../core/network/views.ts'
import type { DoctorView } from '../../../core/views.ts'
import { describeSystem, diagnosticReport } from '../../host/diagnostics.ts'
import { openProfile } from '../../host/profile.ts'
import type { Commands } from '../cli.ts'
import { count, indented, nameOf, size, table } from '../render.ts'
import { warn } from '../terminal.ts'

const MARKS: Record<Finding['level'], string> = { good: 'ok', warning: 'note', problem: 'PROBLEM' }

const STEPS: Record<NextStep, (view: NetworkView) => string> = {
  public: () => 'Let Kith find friends through the public network: kith network public on',
  forward: ({ forwarding: to }) =>
    `In your router, forward TCP port ${to?.port} to ${to?.host ?? 'this computer'}, then run: ` +
    `kith network forward ${to?.publicIp ? '' : 'PUBLIC-IP:'}${to?.port}`,
  invite: () => 'Invite a friend: kith invite',
  connect: () => 'Ask a friend who is online for a fresh invite, then run: kith connect INVITE',
}

const PUBLIC_ON =
  'Kith may use the public network to find friends. Its nodes see IP addresses, and nothing that you write.'

const ENGINES: Record<DoctorView['engine'], string> = {
  native: 'Decrypting with native code (blst).',
  wasm: 'Decrypting with WebAssembly (mcl-wasm). Native code is faster: see "The native engine" in docs/install.md.',
}

const ADDED_TO_STATUS = { textOnly: 0, failing: [], needsNewer: 0, clockErrorMs: 0, outOfRoom: false }

function doctorLines(view: DoctorView): string[] {
  const { findings, next, addresses, links, budget } = view
  const linkRows = links.map(({ kind, textOnly, address }) => [textOnly ? 'text only' : kind, address])
  return [
    ...table(
      findings.flatMap(({ level, text, advice }) => [
        [MARKS[level], text],
        ...(advice ? [['', advice]] : []),
      ]),
    ),
    ...(next ? ['', `Next: ${STEPS[next](view)}`] : []),
    '',
    `Holding ${size(budget.held)} for others, within a disk budget of ${size(budget.bytes)}.`,
    ENGINES[view.engine],
    ...(addresses.length > 0 ? ['', 'Addresses:', ...indented(addresses.join('\n'))] : []),
    ...(links.length > 0 ? ['', 'Links:', ...indented(table(linkRows).join('\n'))] : []),
  ]
}

export const networkCommands: Commands = (program, cli) => {
  program
    .command('doctor')
    .description('say what is wrong with the connection, and what to do')
    .option('--report', 'print a report with nothing private in it, to give to whoever helps you')
    .action(async (flags: { report?: boolean }) => {
      const found: NetworkView & Partial<DoctorView> = await cli.call('network.examine', {})
      // A node that is still running an earlier version names no engine, and has only this one.
      const view = { ...found, engine: found.engine ?? 'wasm' }
      if (!flags.report) return cli.print(view, doctorLines(view))
      // An earlier version's status lacks the fields that have been added since.
      const status = { ...ADDED_TO_STATUS, ...(await cli.call('status', {})) }
      const report = diagnosticReport({ system: describeSystem(process), demo: false, status, doctor: view })
      cli.print({ report }, report.split('\n'))
    })

  const network = program.command('network').description('choose how others reach this computer')
  // These only change a setting, so a node that is started for them dials nobody first, and needs no passphrase.
  const withNode = async <T>(work: (kith: Kith) => Promise<T>): Promise<T> => {
    const profile = await openProfile({ ...cli.options, peers: [], offline: true }, 'command')
    return work(profile.kith).finally(() => profile.close())
  }
  network
    .command('public')
    .description('allow or forbid the public libp2p network, through which two homes find each other')
    .addArgument(new Argument('[STATE]', 'leave it out to see the present one').choices(['on', 'off']))
    .action(async (state?: 'on' | 'off') => {
      const view = await withNode((kith) => kith.call('network.public', { on: state && state === 'on' }))
      cli.print({ public: view.public }, [view.public ? PUBLIC_ON : 'Kith does not use the public network.'])
      if (state === 'on' && !view.available) warn('It stays off for as long as KITH_LOOPBACK is set.')
    })
  network
    .command('forward')
    .description('tell others of a port that you have forwarded in your router')
    .argument('<ADDRESS>', 'PORT, HOST:PORT, or "off"')
    .action(async (given: string) => {
      const address = given.toLowerCase() === 'off' ? null : given
      await withNode((kith) => kith.call('network.forward', { address }))
      cli.print({ forwarded: address }, [
        address === null
          ? 'Kith no longer tells others of a forwarded port.'
          : 'Kith tells others of that port. "kith doctor" says when someone has come through it.',
      ])
    })

  program
    .command('helpers')
    .description('list the known nodes that offer to help with searches, directories and polls')
    .action(async () => {
      const rows = (all: Awaited<typeof helpers>): string[] =>
        table(all.map(({ address, operator }) => [operator ? nameOf(operator) : 'unknown', address]))
      const helpers = cli.call('helpers.list', {})
      cli.list(await helpers, rows, 'No known node offers to help. Friends do while their Kith runs.')
    })

  program
    .command('helping')
    .description('show or choose whom this device helps with searches, directories and polls')
    .addArgument(new Argument('[WHOM]').choices(['everyone', 'friends', 'nobody']))
    .action(async (whom: string | undefined) => {
      const own = await cli.call(
        'helpers.own',
        whom ? { helps: whom === 'everyone', friends: whom !== 'nobody' } : {},
      )
      const { counts, archives, directories } = own.duties
      const kept = [
        count(counts, 'open count'),
        count(archives, 'archive'),
        count(directories, 'directory', 'directories'),
      ]
      cli.print(own, [
        own.chosen
          ? `While Kith runs here, it helps ${own.helps ? 'everyone' : own.friends ? 'your friends' : 'nobody'}.`
          : 'You have not chosen, so the app helps your friends, and "kith serve" everyone.',
        `It has a part in ${new Intl.ListFormat('en').format(kept)}.`,
      ])
      if (whom === 'nobody' && counts + archives + directories > 0)
        warn('Archives and directories move elsewhere, but polls that are open have to be asked again.')
    })
}
