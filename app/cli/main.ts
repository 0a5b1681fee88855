import { Command, CommanderError } from 'commander'
import { toKithError, type KithError } from '../../core/base/errors.ts'
import manifest from '../../package.json' with { type: 'json' }
import { isInviteLink } from '../host/links.ts'
import { Cli, type Commands, type Prepare } from './cli.ts'
import { accountCommands } from './commands/account.ts'
import { albumCommands } from './commands/albums.ts'
import { appCommands } from './commands/app.ts'
import { archiveCommands } from './commands/archives.ts'
import { benchCommands } from './commands/bench.ts'
import { bookmarkCommands } from './commands/bookmarks.ts'
import { chatCommands } from './commands/chats.ts'
import { circleCommands } from './commands/circles.ts'
import { directoryCommands } from './commands/directories.ts'
import { eventCommands } from './commands/events.ts'
import { feedCommands } from './commands/feed.ts'
import { friendCommands } from './commands/friends.ts'
import { groupCommands } from './commands/groups.ts'
import { identityCommands } from './commands/identity.ts'
import { matchingCommands } from './commands/matching.ts'
import { messageCommands } from './commands/messages.ts'
import { movingCommands } from './commands/moving.ts'
import { networkCommands } from './commands/network.ts'
import { nodeCommands } from './commands/node.ts'
import { peopleCommands } from './commands/people.ts'
import { postCommands } from './commands/posts.ts'
import { profileCommands } from './commands/profile.ts'
import { simCommands } from './commands/sim.ts'
import { storageCommands } from './commands/storage.ts'
import { tallyCommands } from './commands/tallies.ts'
import { threadCommands } from './commands/threads.ts'
import { usageError } from './errors.ts'
import { notEmpty, repeated } from './input.ts'
import { flush, log, printJson } from './terminal.ts'

/** In the order of --help. */
const GROUPS: Record<string, Commands[]> = {
  'The app:': [appCommands],
  'Identity and node:': [
    identityCommands,
    accountCommands,
    nodeCommands,
    networkCommands,
    storageCommands,
    movingCommands,
  ],
  'Friends and circles:': [friendCommands, peopleCommands, circleCommands, profileCommands],
  'Posts:': [postCommands, feedCommands, threadCommands, albumCommands, eventCommands, bookmarkCommands],
  'Groups:': [groupCommands],
  'Private matching:': [matchingCommands, directoryCommands],
  'Messages and notifications:': [messageCommands, chatCommands],
  'Private search:': [archiveCommands],
  'Polls and private tallies:': [tallyCommands],
  'Measuring:': [simCommands, benchCommands],
}

/** What scripts run again and again. */
const POLLED = [feedCommands, messageCommands, postCommands]

function bareProgram(): Command {
  return new Command('kith')
    .description('A social network with no server. With no command, opens the app.')
    .option('--home <DIR>', 'the profile to use (default: KITH_HOME, or your data folder)', notEmpty)
    .option('--json', 'print JSON on standard output')
    .option('--offline', 'show what is on this device, without asking the network first')
    .option('--peer <ADDR>', 'join the network through this node (repeatable)', repeated)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeErr: () => undefined })
    .exitOverride()
}

/** The line to parse, and the command that it names. Nothing but flags, or a kith:// link, means the app. */
function withCommand(args: string[]): { line: string[]; name: string | undefined } {
  const { operands, unknown } = bareProgram().parseOptions(args)
  const asksUs = unknown.some((flag) => ['-h', '--help', '--version'].includes(flag))
  const opensApp = operands[0] === undefined ? !asksUs : isInviteLink(operands[0])
  return opensApp ? { line: ['app', ...args], name: 'app' } : { line: args, name: operands[0] }
}

type Program = { program: Command; cli: Cli }

function emptyProgram(prepare: Prepare): Program {
  const program = bareProgram().version(manifest.version, '--version')
  return { program, cli: new Cli(program, prepare) }
}

/** Every command with its flags, ready to parse. */
export function fullProgram(prepare: Prepare): Program {
  const { program, cli } = emptyProgram(prepare)
  for (const [heading, groups] of Object.entries(GROUPS)) {
    program.commandsGroup(heading)
    for (const add of groups) add(program, cli)
  }
  return { program, cli }
}

/** Defining every command takes longer than running one, so this stops once it has the one that is named. */
function programWith(name: string | undefined, prepare: Prepare): Program {
  const { program, cli } = emptyProgram(prepare)
  for (const add of name === undefined ? [] : new Set([...POLLED, ...Object.values(GROUPS).flat()])) {
    add(program, cli)
    if (program.commands.some((command) => command.name() === name)) return { program, cli }
  }
  return fullProgram(prepare)
}

async function run(args: string[], prepare: Prepare): Promise<KithError | undefined> {
  let reached = 'kith'
  let used: Cli | undefined
  try {
    const { line, name } = withCommand(args)
    const { program, cli } = programWith(name, prepare)
    used = cli
    for (const parent of [program, ...program.commands]) {
      parent.hook('preSubcommand', (_, command) => void (reached += ` ${command.name()}`))
    }
    await program.parseAsync(line, { from: 'user' })
    return undefined
  } catch (error) {
    if (!(error instanceof CommanderError)) return toKithError(error)
    return error.exitCode === 0 ? undefined : usageError(error, reached)
  } finally {
    // The answer is already out, and whatever it reported is on disk.
    await used?.close().catch((error: unknown) => log(toKithError(error).message))
  }
}

/** Runs one command and ends the process. */
export async function main(args: string[], prepare: Prepare): Promise<never> {
  async function end(error: KithError | undefined): Promise<never> {
    if (error) {
      const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
      if (flags.includes('--json')) printJson({ error: { code: error.code, message: error.message } })
      log(error.message)
    }
    await flush()
    process.exit(error ? (error.code === 'usage' ? 2 : 1) : process.exitCode)
  }

  // A reader such as `head` has seen enough, which is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') log(toKithError(error).message)
    process.exit(error.code === 'EPIPE' ? 0 : 1)
  })
  process.stderr.on('error', () => undefined)
  // A stray rejection deep in a library, such as a peer's broken stream, must not end a node that serves.
  process.on('unhandledRejection', (error) => log(toKithError(error).message))
  process.on('uncaughtException', (error) => void end(toKithError(error)))
  return end(await run(args, prepare))
}
