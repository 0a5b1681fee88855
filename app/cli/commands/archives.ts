import { Option } from 'commander'
import type { ArchiveView, FoundView } from '../../../core/features/archives/views.ts'
import type { HelperView } from '../../../core/features/helpers/views.ts'
import { PRESET_NAMES, type Preset } from '../../../core/roles/archive/presets.ts'
import type { Settings } from '../../../core/roles/archive/settings.ts'
import type { Cli, Commands } from '../cli.ts'
import { withAgreement } from '../flags.ts'
import { readPaths } from '../folders.ts'
import { notEmpty, wholeNumber } from '../input.ts'
import { count, indented, joined, nameOf, shortId, when } from '../render.ts'
import { log, warn, type Line } from '../terminal.ts'

interface CreateFlags {
  to?: string
  group?: string
  index?: string
  router?: string | false
  preset: Preset
  hashes?: Settings['hashes']
  privateRetrieval?: boolean
  dummyKeys?: boolean
  encoding?: string
  header?: boolean
}

const PRESETS_HELP = `
Presets, and what each party learns besides sizes and times:
  standard  The router: who asks. The index server: which sealed documents
            match, and which are alike. The owner: nothing, and may be away.
  strict    As standard, but likeness is hidden, and each document has its own
            key. The owner must be online, and learns who asks for how many.
  simple    One helper, which learns both who asks and which documents match.
No helper learns a word or a text, unless it colludes.`

const helperName = ({ address, operator }: HelperView): string =>
  `${address} (run by ${operator ? nameOf(operator) : 'someone unknown'})`

function helperLines({ index, router }: ArchiveView): string[] {
  return [`Index server: ${helperName(index)}`, `Query router: ${router ? helperName(router) : 'none'}`]
}

function cautions({ own }: ArchiveView): string[] {
  if (!own) return []
  const without = own.people.filter(({ access }) => access === 'no-history').map(({ name }) => name)
  const waiting = own.waiting.access
    ? 'A change of access is not in force yet.'
    : own.waiting.documents && 'The newest documents are not there yet.'
  return [
    waiting && `${waiting} Kith keeps trying. ${own.problem ?? ''}`.trim(),
    own.stranded && 'One of its helpers is gone. It moves by itself as soon as others are free.',
    without.length > 0 &&
      `Without history, these cannot search until "kith archive grant": ${without.join(', ')}.`,
    ...own.insiders.map(
      (each) =>
        `${helperName(each)} could work out what others search for. If an outsider is free, choose them with "kith archive move".`,
    ),
  ].filter((line) => line !== false)
}

function archiveLines(archive: ArchiveView): Line[] {
  const { id, name, owner, holds, preset, own } = archive
  const details = joined(
    shortId(id),
    `${holds} of ${nameOf(owner)}`,
    preset ?? 'own switches',
    own && `for ${own.audience}`,
    own && count(own.documents, 'document'),
  )
  return [
    { title: name, details },
    ...[...helperLines(archive), ...cautions(archive)].flatMap((line) => indented(line)),
    '',
  ]
}

function foundLines(found: FoundView[]): Line[] {
  return found.flatMap(({ id, title, text, time }) => [
    { title, details: joined(time && when(time), shortId(id)) },
    ...indented(text),
    '',
  ])
}

/** Reports every tenth, which suits a log as well as a terminal. */
async function showProgress(cli: Cli): Promise<void> {
  let shown = 0
  ;(await cli.profile()).kith.subscribe((event) => {
    if (event.type !== 'indexing' || event.done === 0) return
    const tenth = Math.floor((10 * event.done) / event.total)
    if (tenth !== shown)
      log(`indexed ${event.done.toLocaleString('en')} of ${count(event.total, 'document')}`)
    shown = tenth
  })
}

export const archiveCommands: Commands = (program, cli) => {
  const archive = program
    .command('archive')
    .description('share and search archives, also called collections, without showing the query')

  withAgreement(archive.command('create <NAME>'))
    .description('make your posts, or some files, searchable by an audience or a group')
    .argument(
      '[PATH...]',
      'text, Markdown, mbox or CSV files, or folders; left out, the posts to that audience',
    )
    .option('--to <EXPR>', 'who may search it', notEmpty)
    .option('--group <GROUP>', 'in place of --to, a group that you administer', notEmpty)
    .option('--index <ADDR>', 'the index server (default: one that Kith knows)', notEmpty)
    .option('--router <ADDR>', 'the query router (default: one that Kith knows)', notEmpty)
    .addOption(new Option('--preset <NAME>', 'see below').choices(PRESET_NAMES).default('standard'))
    .optionsGroup('Advanced:')
    .option('--private-retrieval', 'seal each document under its own key, which you give out while online')
    .option('--no-private-retrieval', 'return matches without asking you')
    .addOption(
      new Option('--hashes <KIND>', 'one set for all documents, or one for each').choices(['shared', 'each']),
    )
    .option('--no-router', 'let searchers ask the index server directly')
    .option('--no-dummy-keys', 'with private retrieval, ask you for no more keys than are needed')
    .option('--encoding <NAME>', 'of the files, where Kith guesses wrong')
    .option('--header', "a table's first row names its columns")
    .option('--no-header', "a table's first row is data")
    .addHelpText('after', PRESETS_HELP)
    .action(async (name: string, paths: string[], flags: CreateFlags) => {
      const { router, hashes, privateRetrieval, dummyKeys, ...rest } = flags
      const read = paths.length > 0 ? readPaths(paths) : undefined
      await showProgress(cli)
      const switches = {
        hashes,
        privateRetrieval,
        dummyKeys,
        router: router === undefined ? undefined : router !== false,
      }
      const made = await cli.call('archives.create', {
        ...rest,
        name,
        router: router || undefined,
        switches,
        files: read?.files,
      })
      const result = { ...made, skipped: [...(read?.skipped ?? []), ...made.skipped] }
      helperLines(made).forEach(log)
      for (const { item, reason } of result.skipped) warn(`skipped ${item}: ${reason}`)
      for (const { item, reason } of made.warnings) warn(`${item}: ${reason}`)
      cautions(made).forEach(warn)
      if (made.settings.privateRetrieval)
        log('Searchers get their results only while the app or "kith serve" runs here.')
      cli.published(
        result,
        `Made ${made.name} (${shortId(made.id)}), with ${count(made.documents, 'document')}.`,
      )
    })

  archive
    .command('search')
    .description('search an archive')
    .argument('<ARCHIVE>', 'its name or id')
    .argument('<QUERY...>', 'words or column=value, joined by AND (the default) and OR, with parentheses')
    .option('--limit <N>', 'at most this many matches (default: all)', wholeNumber(1))
    .option('--defer', 'with private retrieval, ask for the keys only together with those of a later search')
    .action(async (name: string, words: string[], flags: { limit?: number; defer?: boolean }) => {
      const found = await cli.call('archives.search', {
        archive: name,
        query: words.join(' '),
        ...flags,
        pull: cli.pull,
      })
      cli.list(found, foundLines, 'No document matches.')
    })

  archive
    .command('list')
    .description('list your archives, and those shared with you')
    .action(async () => {
      const found = await cli.call('archives.list', { pull: cli.pull })
      cli.list(found, (all) => all.flatMap(archiveLines), 'No archives yet.')
    })

  for (const verb of ['revoke', 'grant'] as const) {
    archive
      .command(verb)
      .description(
        verb === 'revoke'
          ? "end one person's access"
          : 'let in someone who was revoked, or who joined without history',
      )
      .argument('<ARCHIVE>')
      .argument('<WHO>')
      .action(async (name: string, who: string) => {
        const changed = await cli.call(`archives.${verb}`, { archive: name, who })
        const done = `${who} can ${verb === 'revoke' ? 'no longer' : 'now'} search ${changed.name}.`
        cli.published(
          changed,
          changed.own?.waiting.access ? 'Saved, but not in force until the helper is reached.' : done,
        )
      })
  }

  withAgreement(archive.command('move <ARCHIVE>'))
    .description('build an archive again under new keys, at other helpers or the same')
    .option('--index <ADDR>', 'the new index server', notEmpty)
    .option('--router <ADDR>', 'the new query router', notEmpty)
    .action(async (name: string, flags: { index?: string; router?: string }) => {
      await showProgress(cli)
      const moved = await cli.call('archives.move', { archive: name, ...flags })
      helperLines(moved).forEach(log)
      cautions(moved).forEach(warn)
      cli.published(moved, `Moved ${moved.name}.`)
    })

  archive
    .command('delete <ARCHIVE>')
    .description('take an archive off its helpers; your posts and files stay')
    .action(async (name: string) =>
      cli.published(await cli.call('archives.delete', { archive: name }), 'Deleted the archive.'),
    )
}
