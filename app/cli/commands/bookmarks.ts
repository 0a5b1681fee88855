import type { Commands } from '../cli.ts'
import { withPages, type PageFlags } from '../flags.ts'
import { feedLines } from '../render.ts'

export const bookmarkCommands: Commands = (program, cli) => {
  withPages(program.command('bookmarks'))
    .description('list the posts that you have saved, the latest first')
    .action(async (flags: PageFlags) => {
      cli.list(await cli.call('bookmarks.list', { ...flags, pull: cli.pull }), feedLines, 'No bookmarks yet.')
    })

  program
    .command('bookmark')
    .description('save a post, on all your devices')
    .argument('<POST>', "the post's id")
    .option('--remove', 'take it off your bookmarks')
    .action(async (post: string, { remove = false }: { remove?: boolean }) => {
      cli.published(await cli.call('bookmarks.set', { post, saved: !remove }), remove ? 'Removed.' : 'Saved.')
    })
}
