/** What the `poll` commands do for an open poll. */
import { KithError } from '../../../core/base/errors.ts'
import type { OpenPollView } from '../../../core/features/posts/views.ts'
import type { Cli } from '../cli.ts'
import type { DestinationFlags } from '../flags.ts'
import { indented, openPollLines, shortId } from '../render.ts'

export interface OpenPollFlags extends DestinationFlags {
  option?: string[]
  several?: boolean
}

export async function createOpenPoll(
  cli: Cli,
  question: string,
  { option: options = [], several, to, group, chat, ...others }: OpenPollFlags,
): Promise<void> {
  const [stray] = Object.keys(others)
  if (stray) throw new KithError('usage', `An open poll takes no --${stray}. Leave out one or the other.`)
  const made = await cli.call('openPolls.create', { question, options, several, to, group, chat })
  cli.published(made, `Asked ${shortId(made.id)}. Everyone who can read it sees who votes for what.`)
}

export async function isOpenPoll(cli: Cli, id: string): Promise<boolean> {
  const thing = await cli.call('feed.identify', { id, pull: cli.pull })
  return thing.kind === 'post' && (await cli.call('posts.get', { post: thing.id })).openPoll !== undefined
}

export function printOpenPoll(cli: Cli, view: OpenPollView): void {
  cli.print(view, [...indented(view.question), ...openPollLines(view)])
}
