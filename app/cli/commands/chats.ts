import type { ChatView } from '../../../core/features/chat/views.ts'
import { uploadFiles, type AttachFlags } from '../attachments.ts'
import type { Commands } from '../cli.ts'
import { limitOption, withAttachments } from '../flags.ts'
import { encodingOption, textOrInput } from '../input.ts'
import { count, joined, messageLines, nameOf, peopleLines, shortId, table, when } from '../render.ts'
import { log, warn } from '../terminal.ts'

const CHAT = "the chat's name or id"

interface ReadFlags {
  limit: number
  before?: string
  around?: string
}

function chatRow({ id, name, members, member, muted, unread, time }: ChatView): string[] {
  const standing = joined(
    member ? count(members.length, 'member') : 'you are out',
    unread > 0 && `${unread} unread`,
    muted && 'muted',
  )
  return [name, shortId(id), time ? when(time) : '', standing]
}

export const chatCommands: Commands = (program, cli) => {
  const chats = program.command('chat').description('talk with up to 50 people, who need not all be friends')
  const command = (name: string, description: string): typeof chats =>
    chats.command(name).description(description).argument('<CHAT>', CHAT)

  chats
    .command('create <NAME> <WHO...>')
    .description('start a chat with some of your friends')
    .action(async (name: string, who: string[]) => {
      const made = await cli.call('chats.create', { name, who })
      cli.published(
        made,
        `Made ${made.name} (${shortId(made.id)}), with ${count(made.members.length, 'member')}.`,
      )
    })

  chats
    .command('list')
    .description('list your chats, the most recent first')
    .option('--search <QUERY>', 'list the messages that match instead, in conversations too')
    .action(async ({ search }: { search?: string }) => {
      if (search !== undefined) {
        const hits = await cli.call('chats.search', { query: search })
        const lines = hits.flatMap(({ chat, message }) => messageLines(message, chat.name))
        return cli.list(hits, () => lines, 'No message matches.')
      }
      const all = (await cli.call('chats.list', { pull: cli.pull })).filter(({ person }) => !person)
      cli.list(
        all,
        () => table(all.map(chatRow)),
        'No chats yet. Start one with "kith chat create NAME WHO...".',
      )
    })

  withAttachments(command('send', 'write to a chat'))
    .argument('<TEXT>', '- reads standard input')
    .addOption(encodingOption('standard input'))
    .option('--reply-to <MESSAGE>', 'answer this message')
    .action(async (chat: string, given: string, flags: AttachFlags & { replyTo?: string }) => {
      const [text, attachments] = [await textOrInput(given, flags), await uploadFiles(cli, flags)]
      const sent = await cli.call('chats.send', { chat, text, attachments, replyTo: flags.replyTo })
      await cli.publishedWithFiles(sent, `Sent ${shortId(sent.id)} to ${chat}.`, attachments)
    })

  command('read', "read a chat's latest messages, oldest first")
    .addOption(limitOption())
    .option('--before <MESSAGE>', 'read the page before this message')
    .option('--around <MESSAGE>', 'read the page that has this message in its middle')
    .action(async (chat: string, flags: ReadFlags) => {
      const { messages, hasEarlier, hasLater } = await cli.call('chats.read', {
        chat,
        ...flags,
        pull: cli.pull,
      })
      if (!hasLater) await cli.call('chats.markRead', { chat })
      cli.list(messages, (all) => all.flatMap((each) => messageLines(each)), 'No messages yet.')
      if (hasEarlier && !cli.json) log(`For earlier ones, add --before ${shortId(messages[0]?.id ?? '')}.`)
      if (!(await cli.call('chats.get', { chat })).member)
        warn('You are no longer in this chat, so you see nothing newer.')
    })

  command('members', 'list who is in a chat').action(async (chat: string) => {
    const { members, outdated } = await cli.call('chats.get', { chat, pull: cli.pull })
    cli.list(members, peopleLines, 'You are no longer in this chat.')
    for (const person of outdated) warn(`${nameOf(person)} sees nothing of this chat until they update Kith.`)
  })

  command('add', 'add friends, who see only what is said from now on')
    .argument('<WHO...>')
    .action(async (chat: string, who: string[]) => {
      cli.published(await cli.call('chats.add', { chat, who }), `Added ${who.join(', ')}.`)
    })

  command('remove', 'remove members, who can then read nothing newer')
    .argument('<WHO...>')
    .action(async (chat: string, who: string[]) => {
      cli.published(await cli.call('chats.remove', { chat, who }), `Removed ${who.join(', ')}.`)
    })

  command('leave', 'leave a chat, and keep what has been said').action(async (chat: string) => {
    cli.published(await cli.call('chats.leave', { chat }), `You have left ${chat}.`)
  })

  command('rename', 'give a chat another name')
    .argument('<NAME>')
    .action(async (chat: string, name: string) => {
      cli.published(await cli.call('chats.rename', { chat, name }), `${chat} is now ${name}.`)
    })

  command('dismiss', 'take a chat that you are out of off your list').action(async (chat: string) => {
    cli.published(await cli.call('chats.dismiss', { chat }), 'Dismissed.')
  })

  for (const muted of [true, false]) {
    chats
      .command(muted ? 'mute' : 'unmute')
      .description(muted ? 'be told of no new messages' : 'be told of new messages again')
      .argument('<CHAT>', `${CHAT}, or a friend's id`)
      .action(async (chat: string) => {
        const view = await cli.call('chats.mute', { chat, muted })
        cli.published({ ...view, outdated: [] }, `${view.name} is ${muted ? 'muted' : 'no longer muted'}.`)
      })
  }

  chats
    .command('forward <MESSAGE>')
    .description('send a copy of a message, without the name of its writer')
    .argument('<CHAT>', `${CHAT}, or a friend's id`)
    .action(async (message: string, chat: string) => {
      cli.published(await cli.call('messages.forward', { message, chat }), `Forwarded to ${chat}.`)
    })
}
