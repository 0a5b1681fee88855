import pLimit from 'p-limit'
import type { PostView } from '../../../core/features/posts/views.ts'
import { openProfile } from '../../host/profile.ts'
import { stoppedError } from '../../host/wire.ts'
import type { Cli, Commands } from '../cli.ts'
import { hasCode } from '../errors.ts'
import { withPages, type PageFlags } from '../flags.ts'
import { feedLines, postLines } from '../render.ts'
import { stopRequested } from '../signals.ts'
import { profileLines } from './profile.ts'

interface FeedFlags extends PageFlags {
  from?: string
  follow?: boolean
}

/** The feed so far, oldest first, and then each post as it arrives. */
async function follow(cli: Cli, { limit, from }: FeedFlags): Promise<void> {
  // Only a node that stays hears of new posts. If none runs, this one also answers other commands meanwhile.
  const { kith, gone } = await cli.profile((options) => openProfile(options, 'serve'))
  await kith.call('feed.list', { limit: 1, from, pull: cli.pull })
  const wall = from === undefined ? undefined : (await kith.call('profile.get', { who: from })).person.id
  const inTurn = pLimit(1)
  const shown = new Set<string>()

  function show(post: PostView): void {
    if (!shown.has(post.id)) cli.print(post, postLines(post))
    shown.add(post.id)
  }

  async function showArrival(id: string, author: string, history: boolean): Promise<void> {
    const isMuted = async (): Promise<boolean> =>
      (await kith.call('profile.get', { who: author })).person.muted
    if (wall ? author !== wall : history || (await isMuted())) return
    await kith.call('posts.get', { post: id }).then(show, (error: unknown) => {
      // It was deleted as soon as it came.
      if (!hasCode(error, 'not-found')) throw error
    })
  }

  await new Promise<void>((resolve, reject) => {
    kith.subscribe((event) => {
      if (event.type === 'post') inTurn(showArrival, event.id, event.author, event.history).catch(reject)
    })
    inTurn(async () => (await kith.call('feed.list', { limit, from })).reverse().forEach(show)).catch(reject)
    void gone?.then(() => reject(stoppedError()))
    void stopRequested().then(resolve)
  })
}

export const feedCommands: Commands = (program, cli) => {
  withPages(program.command('feed'))
    .description('read posts, newest first')
    .option('--from <WHO>', "that person's whole wall, history included")
    .option('--follow', 'keep running, and print each new post')
    .action(async (flags: FeedFlags) => {
      if (flags.follow) return follow(cli, flags)
      const { limit, after, from } = flags
      const found = await cli.call('feed.list', { limit, after, from, pull: cli.pull })
      cli.list(found, feedLines, 'No posts yet.')
    })

  withPages(program.command('search'))
    .description('search the posts and comments on this device')
    .argument('<QUERY...>', 'words, joined by AND (the default) and OR, with parentheses')
    .action(async (words: string[], flags: PageFlags) => {
      const found = await cli.call('feed.search', { query: words.join(' '), ...flags })
      cli.list(found, feedLines, 'No post matches.')
    })

  withPages(program.command('view-as'))
    .description('see your profile and wall as someone else does')
    .argument('[WHO]', 'a friend or a former friend; left out, a stranger')
    .action(async (friend: string | undefined, flags: PageFlags) => {
      const who = friend ?? null
      const profile = await cli.call('profile.viewAs', { who })
      const posts = await cli.call('feed.viewAs', { who, ...flags })
      const wall = posts.length > 0 ? feedLines(posts) : ['They can read none of your posts.']
      cli.print({ profile, posts }, [...profileLines(profile), '', ...wall])
    })
}
