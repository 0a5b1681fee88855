import type { Command } from 'commander'
import { KithError } from '../../../core/base/errors.ts'
import type { BuiltDirectoryView, DirectoryView } from '../../../core/features/matching/views.ts'
import type { Commands } from '../cli.ts'
import { hasCode } from '../errors.ts'
import { withAgreement } from '../flags.ts'
import { encodingOption, readUpload, repeated, wholeNumber } from '../input.ts'
import { count, joined, table } from '../render.ts'
import { log, warn } from '../terminal.ts'
import { explainReading, waitOption, type WaitFlags } from './matching.ts'

interface EditionFlags extends WaitFlags {
  to?: string
  box?: string
  and?: string[]
  encoding?: string
}

type Edition = Omit<EditionFlags, 'and'> & { combinations: string[][] | undefined }

const PROGRESS_STEP = 10

function withEdition(command: Command): Command {
  return withAgreement(command)
    .option('--to <EXPR>', 'who may ask (at first: friends)')
    .option('--box <ADDR>', 'the node that holds the encrypted table')
    .option(
      '--and <COLUMNS>',
      'make AND on these columns one look-up, such as city,year (repeatable)',
      repeated,
    )
    .addOption(encodingOption())
    .addOption(waitOption())
}

const editionOf = ({ and, ...flags }: EditionFlags): Edition => ({
  ...flags,
  combinations: and?.map((columns) => columns.split(',')),
})

function directoryLines({
  id,
  name,
  owner,
  records,
  columns,
  combinations,
  box,
  authority,
  authorised,
  audience,
  stranded,
}: DirectoryView): string[] {
  return table([
    [name, joined(id, count(records, 'row'), `by ${owner.name}`)],
    // A node that still runs 0.1.0 sends no such field.
    ...(audience ? [['  audience', audience]] : []),
    ['  columns', columns.join(', ')],
    ...combinations.map((each) => ['  AND joins', each.join(', ')]),
    ['  box', joined(box.address, `run by ${box.operator?.name ?? 'someone unknown'}`)],
    ...(stranded ? [['', 'The box is gone. It moves by itself as soon as another is free.']] : []),
    authority ? ['  authority', authority.name] : ['  queries', "need the owner's Kith to run, now or later"],
    ...authorised.map((query) => ['  you may ask', query]),
  ])
}

export const directoryCommands: Commands = (program, cli) => {
  async function build(
    source: { file?: Uint8Array | undefined; encoding?: string },
    work: () => Promise<BuiltDirectoryView>,
  ): Promise<void> {
    let shown = ''
    const stop = (await cli.profile()).kith.subscribe((event) => {
      if (event.type !== 'directory') return
      const step = `${event.phase}: ${event.percent - (event.percent % PROGRESS_STEP)}%`
      if (step !== shown) log((shown = step))
    })
    const built = await work().finally(stop)
    await explainReading(cli, built, source)
    cli.print(built, directoryLines(built))
    if (built.replicas === 0)
      warn('No peer has the announcement yet. It goes out when Kith next reaches one.')
  }

  const directory = program
    .command('directory')
    .description('tables in which friends can look rows up, unseen')

  withEdition(directory.command('create <NAME> <FILE.csv>'))
    .description('encrypt a CSV table into a box')
    .option('--authority <WHO>', 'members can ask only what this person, or "me", has signed for them')
    .action(async (name: string, path: string, flags: EditionFlags & { authority?: string }) => {
      const input = { name, file: (await readUpload(path)).data, ...editionOf(flags) }
      await build(input, () => cli.call('directories.create', input))
    })

  withEdition(directory.command('update <DIRECTORY> [FILE.csv]'))
    .description('encrypt it again under new keys, with a new table if you give one')
    .action(async (directory: string, path: string | undefined, flags: EditionFlags) => {
      const file = path === undefined ? undefined : (await readUpload(path)).data
      const input = { directory, file, ...editionOf(flags) }
      await build(input, () => cli.call('directories.update', input))
    })

  directory
    .command('list')
    .description('the directories that you own or may ask')
    .action(async () => {
      const all = await cli.call('directories.list', { pull: cli.pull })
      cli.list(all, (views) => views.flatMap(directoryLines), 'No directories yet.')
    })

  directory
    .command('query')
    .description('show the rows that match')
    .argument('<DIRECTORY>', 'an id or a name')
    .argument('<QUERY>', 'column=value, joined by OR or AND')
    .option('--limit <N>', 'fetch at most this many rows', wholeNumber(1))
    .option(
      '--spacing <MS>',
      'fetch rows one by one, this far apart on average, to hide their number',
      wholeNumber(0),
    )
    .addOption(waitOption())
    .action(
      async (directory: string, query: string, flags: WaitFlags & { limit?: number; spacing?: number }) => {
        const rows = await cli.call('directories.query', { directory, query, pull: cli.pull, ...flags })
        cli.list(
          rows,
          (all) => table([Object.keys(all[0] ?? {}), ...all.map((row) => Object.values(row))]),
          'No row matches.',
        )
      },
    )

  directory
    .command('authorise <DIRECTORY> <WHO> <QUERY>')
    .alias('authorize')
    .description("as a directory's authority, let a friend ask this query")
    .option('--widen', 'where AND joins columns that were not declared together, sign for the narrowest part')
    .action(async (directory: string, who: string, query: string, flags: { widen?: boolean }) => {
      const result = await cli
        .call('directories.authorise', { directory, who, query, ...flags })
        .catch((error: unknown) => {
          if (!hasCode(error, 'too-wide')) throw error
          throw new KithError(error.code, `${error.message} To allow it as it is, add --widen.`)
        })
      cli.published(result, 'Signed. This cannot be taken back.')
    })

  directory
    .command('delete <DIRECTORY>')
    .description('take your directory out of its box')
    .action(async (directory: string) =>
      cli.published(await cli.call('directories.delete', { directory }), 'Deleted.'),
    )
}
