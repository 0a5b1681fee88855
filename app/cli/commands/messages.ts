import type { ConversationView } from '../../../core/features/chat/views.ts'
import type { NoticeView } from '../../../core/people/notice-views.ts'
import { noticeWords } from '../../host/notices.ts'
import { uploadFiles, type AttachFlags } from '../attachments.ts'
import type { Commands } from '../cli.ts'
import { limitOption, withAttachments } from '../flags.ts'
import { encodingOption, textOrInput } from '../input.ts'
import { indented, joined, messageLines, nameOf, shortId, table, when } from '../render.ts'
import type { Line } from '../terminal.ts'

function conversationLines(all: (Omit<ConversationView, 'unread'> & { unread?: number })[]): Line[] {
  return all.flatMap(({ person, last, unread = 0 }) => [
    { title: nameOf(person), details: joined(when(last.time), unread > 0 && `${unread} unread`, last.state) },
    ...indented(`${last.author.name}: ${last.text || '(an attachment)'}`),
    '',
  ])
}

function noticeLines({ kind, person, time, post, excerpt, unread }: NoticeView): Line[] {
  const { title, body } = noticeWords(kind, nameOf(person))
  const details = joined(when(time), post && `post ${shortId(post)}`, unread && 'new')
  return [
    {
      title: `${title} ${body}`.trim(),
      details,
    },
    ...indented(excerpt),
  ]
}

export const messageCommands: Commands = (program, cli) => {
  withAttachments(program.command('message <WHO>'))
    .description('send a friend a message')
    .argument('<TEXT>', '- reads standard input')
    .addOption(encodingOption('standard input'))
    .option('--reply-to <MESSAGE>', 'answer this message')
    .action(async (who: string, given: string, flags: AttachFlags & { replyTo?: string }) => {
      const [text, attachments] = [await textOrInput(given, flags), await uploadFiles(cli, flags)]
      const sent = await cli.call('messages.send', { who, text, attachments, replyTo: flags.replyTo })
      await cli.publishedWithFiles(sent, `Sent to ${who}.`, attachments)
    })

  program
    .command('messages <WHO>')
    .description('read your messages with a friend, oldest first')
    .action(async (who: string) => {
      const messages = await cli.call('messages.list', { who, pull: cli.pull })
      await cli.call('messages.markRead', { who })
      cli.list(messages, (all) => all.flatMap((each) => messageLines(each)), 'No messages yet.')
    })

  program
    .command('conversations')
    .description('list your conversations, the most recent first')
    .option('--search <QUERY>', 'list the messages that match instead')
    .action(async ({ search }: { search?: string }) => {
      if (search !== undefined) {
        const found = await cli.call('messages.search', { query: search })
        return cli.list(found, conversationLines, 'No message matches.')
      }
      const all = await cli.call('messages.conversations', { pull: cli.pull })
      cli.list(all, conversationLines, 'No conversations yet.')
    })

  program
    .command('notifications')
    .description('show what has happened, newest first')
    .addOption(limitOption())
    .action(async ({ limit }: { limit: number }) => {
      if (cli.pull) await cli.call('sync', {})
      const notices = await cli.call('notices.list', { limit })
      await cli.call('notices.markRead', {})
      cli.list(notices, (all) => all.flatMap(noticeLines), 'Nothing yet.')
    })

  program
    .command('unread')
    .description('count what you have not seen')
    .option('--clear', 'first mark every post and notification as seen')
    .action(async ({ clear }: { clear?: boolean }) => {
      if (cli.pull) await cli.call('sync', {})
      if (clear) await Promise.all([cli.call('feed.markRead', {}), cli.call('notices.markRead', {})])
      const unread = await cli.call('unread', {})
      const { feed, messages, notices, requests } = unread
      const counts = { Posts: feed, Messages: messages, Notifications: notices, Requests: requests }
      cli.print(unread, table(Object.entries(counts).map(([what, n]) => [what, String(n)])))
    })
}
