import { Argument } from 'commander'
import { quoted } from '../../../core/base/text.ts'
import { uploadFiles, type AttachFlags } from '../attachments.ts'
import type { Commands } from '../cli.ts'
import { withAttachments } from '../flags.ts'
import { encodingOption, textOrInput } from '../input.ts'
import { commentLines } from '../render.ts'
import { log } from '../terminal.ts'

const TEXT = '- reads standard input'

export const threadCommands: Commands = (program, cli) => {
  async function comment(post: string, given: string, flags: AttachFlags, parent?: string): Promise<void> {
    const [text, attachments] = [await textOrInput(given, flags), await uploadFiles(cli, flags)]
    const made = await cli.call('threads.comment', { post, text, parent, attachments })
    await cli.publishedWithFiles(
      made,
      `Commented (${made.id}). Everyone who can read the thread will see it.`,
      attachments,
    )
  }

  withAttachments(program.command('comment <POST>'))
    .description('comment on a post, for all of its readers to see')
    .argument('<TEXT>', TEXT)
    .addOption(encodingOption('standard input'))
    .action((post: string, text: string, flags: AttachFlags) => comment(post, text, flags))

  withAttachments(program.command('reply <POST> <COMMENT>'))
    .description('answer a comment')
    .argument('<TEXT>', TEXT)
    .addOption(encodingOption('standard input'))
    .action((post: string, parent: string, text: string, flags: AttachFlags) =>
      comment(post, text, flags, parent),
    )

  program
    .command('comments <POST>')
    .description("read a post's comments, oldest first")
    .action(async (post: string) => {
      const { comments, closed, friendsOnly, missed, hiddenByAuthor } = await cli.call('threads.get', {
        post,
        pull: cli.pull,
      })
      cli.list(comments, commentLines, 'No comments yet.')
      if (friendsOnly) log("Only the author's friends can read this thread and comment.")
      else if (closed) log('The author has closed this thread.')
      if (friendsOnly && closed) log('It takes no comments from you.')
      for (const { text } of missed) log(`Your comment ${quoted(text)} did not get into the thread.`)
      for (const { text } of hiddenByAuthor) log(`The author has hidden your comment ${quoted(text)}.`)
    })

  program
    .command('react <POST>')
    .description('react to a post, a comment or a message')
    .argument('[EMOJI]', 'left out, your reaction is taken back')
    .option('--comment <COMMENT>', 'react to this comment')
    .action(async (post: string, emoji: string | undefined, { comment }: { comment?: string }) => {
      const thing = await cli.call('feed.identify', { id: post, pull: cli.pull })
      const result = await (thing.kind === 'message'
        ? cli.call('messages.react', { message: thing.id, emoji: emoji ?? null })
        : cli.call('threads.react', {
            post: thing.post,
            comment: thing.kind === 'comment' ? thing.id : comment,
            emoji: emoji ?? null,
          }))
      cli.published(result, emoji === undefined ? 'Took your reaction back.' : `Reacted with ${emoji}.`)
    })

  for (const hidden of [true, false]) {
    program
      .command(hidden ? 'hide' : 'unhide')
      .description(hidden ? 'hide a comment on your post' : 'show it again')
      .argument('<POST>')
      .argument('<COMMENT>')
      .action(async (post: string, comment: string) => {
        const result = await cli.call('threads.hide', { post, comment, hidden })
        cli.published(result, hidden ? 'The comment is hidden.' : 'The comment shows again.')
      })
  }

  program
    .command('commenters <POST>')
    .description("choose who can comment on your public post; with friends, strangers' comments are dropped")
    .addArgument(new Argument('<WHO>').choices(['anyone', 'friends']))
    .action(async (post: string, who: string) => {
      const allowed = who === 'anyone'
      const result = await cli.call('threads.allowStrangers', { post, allowed })
      cli.published(result, `${allowed ? 'Anyone' : 'Only friends'} can read the thread and comment.`)
    })

  for (const closed of [true, false]) {
    program
      .command(closed ? 'close' : 'reopen')
      .description(closed ? 'take no more comments on your post' : 'take comments again')
      .argument('<POST>')
      .action(async (post: string) => {
        const result = await cli.call('threads.close', { post, closed })
        cli.published(result, `The thread is ${closed ? 'closed' : 'open'}.`)
      })
  }
}
