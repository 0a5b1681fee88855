import { resolve } from 'node:path'
import { typedPath } from '../../../core/base/files/path.ts'
import type { Skipped } from '../../../core/features/moving/source.ts'
import type { ImportPreview, ImportResult } from '../../../core/features/moving/views.ts'
import type { Cli, Commands } from '../cli.ts'
import { encodingOption, type EncodingFlags } from '../input.ts'
import { count } from '../render.ts'
import { log, warn } from '../terminal.ts'

const skippedLines = (skipped: Skipped[]): string[] =>
  skipped.map(({ item, reason }) => `Skipped ${item}: ${reason}`)

function notes({
  limited,
  already,
  corrected,
  removed,
  audienceNotes,
}: ImportPreview | ImportResult): string[] {
  return [
    ...(limited > 0 ? [`For you alone, because they were not public: ${count(limited, 'post')}.`] : []),
    ...(already > 0 ? [`Already here: ${count(already, 'post')}.`] : []),
    ...(corrected > 0 ? [`Completed or corrected: ${corrected} of those.`] : []),
    ...(removed > 0
      ? [`Deleted, because an earlier import should not have brought them: ${count(removed, 'post')}.`]
      : []),
    ...audienceNotes,
  ]
}

async function preview(cli: Cli, path: string, encoding?: string): Promise<void> {
  const found = await cli.call('import.preview', { path, encoding })
  for (const warning of found.warnings) warn(warning)
  const summary = `${found.source}: ${count(found.posts, 'new post')} and ${count(found.files, 'file')}.`
  cli.print(found, [summary, ...notes(found), ...skippedLines(found.skipped)])
}

export const movingCommands: Commands = (program, cli) => {
  program
    .command('import')
    .description('bring in your posts from Mastodon, Twitter/X, Facebook, Instagram or a Kith export')
    .argument('<PATH>', 'the file that was downloaded, or its folder')
    .option('--to <EXPR>', 'who may read those that were public (default: me)')
    .addOption(encodingOption('the files of posts'))
    .option('--preview', 'only say what it holds')
    .action(async (path: string, flags: EncodingFlags & { to?: string; preview?: boolean }) => {
      if (flags.preview) return preview(cli, resolve(typedPath(path)), flags.encoding)
      const { kith } = await cli.profile()
      kith.subscribe((event) => {
        if (event.type === 'importing' && event.done % 100 === 0)
          log(`imported ${event.done} of ${event.total}`)
      })
      const result = await cli.call('import.run', {
        path: resolve(typedPath(path)),
        to: flags.to,
        encoding: flags.encoding,
      })
      for (const warning of result.warnings) warn(warning)
      const summary = `Imported ${count(result.imported, 'post')} from ${result.source}.`
      cli.print(result, [summary, ...notes(result), ...skippedLines(result.skipped)])
    })

  program
    .command('export')
    .description('write everything of yours, unencrypted, as JSON, files and a page')
    .argument('<DIR>', 'an empty or new folder')
    .action(async (folder: string) => {
      if (cli.pull) await cli.call('sync', {})
      const result = await cli.call('export.run', { path: resolve(typedPath(folder)) })
      const what = `${count(result.posts, 'post')}, ${count(result.messages, 'message')} and ${count(result.files, 'file')}`
      cli.print(result, [
        `Exported ${what}. Open ${resolve(typedPath(folder), 'index.html')}`,
        ...skippedLines(result.skipped),
      ])
    })
}
