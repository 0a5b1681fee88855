import { KithError } from '../../../core/base/errors.ts'
import { uploadFiles, type AttachFlags } from '../attachments.ts'
import type { Commands } from '../cli.ts'
import { withAttachments } from '../flags.ts'
import { encodingOption, textOrInput, type EncodingFlags } from '../input.ts'
import { count, joined, postLines, shortId, size, table } from '../render.ts'
import { warn } from '../terminal.ts'

const TEXT = 'light Markdown; - reads standard input'
const WARNING = 'a content warning, shown before the text'

export const postCommands: Commands = (program, cli) => {
  const warnOfMentions = async (text: string): Promise<void> => {
    for (const { name } of await cli.call('posts.mentions', { text }))
      warn(
        `This post is public, so its mention gives anyone the id of ${name}, and shows that you are friends.`,
      )
  }
  const pendingFriends = async (): Promise<Set<string>> =>
    new Set((await cli.call('friends.list', {})).flatMap(({ id, pending }) => (pending ? id : [])))

  withAttachments(program.command('post'))
    .description('write a post')
    .argument('<TEXT>', TEXT)
    .addOption(encodingOption('standard input'))
    .option(
      '--to <EXPR>',
      'who may read it: circles, @WHO, friends, public or me, with and, or, not',
      'friends',
    )
    .option('--warning <TEXT>', WARNING)
    .action(async (given: string, flags: AttachFlags & { to: string; warning?: string }) => {
      const { to, warning } = flags
      const [text, attachments] = [await textOrInput(given, flags), await uploadFiles(cli, flags)]
      const audience = await cli.call('audience.preview', { to })
      if (audience.public) await warnOfMentions(text)
      const post = await cli.call('posts.create', { text, to, warning, attachments })
      const pending = audience.people.filter((each) => each.pending).length
      const waiting =
        pending > 0 ? `, including ${pending} who ${pending === 1 ? 'has' : 'have'} not answered yet` : ''
      const readers = post.readers === null ? '' : ` (${count(post.readers, 'reader')}${waiting})`
      await cli.publishedWithFiles(post, `Posted ${shortId(post.id)} to ${to}${readers}.`, attachments)
      if (post.readers === 0)
        warn('That audience holds nobody yet. The post is kept, and only you can read it now.')
    })

  program
    .command('edit <POST>')
    .description('change the text of your post, comment or message')
    .argument('<TEXT>', TEXT)
    .addOption(encodingOption('standard input'))
    .option('--warning <TEXT>', WARNING)
    .option('--no-warning', 'remove the content warning')
    .action(async (post: string, given: string, flags: EncodingFlags & { warning?: string | false }) => {
      const warning = flags.warning === false ? null : flags.warning
      const text = await textOrInput(given, flags)
      const { kind, id } = await cli.call('feed.identify', { id: post, pull: cli.pull })
      if (kind !== 'post') {
        if (warning !== undefined) throw new KithError('usage', `A ${kind} has no content warning.`)
        const changed = await (kind === 'comment'
          ? cli.call('threads.edit', { comment: id, text })
          : cli.call('messages.edit', { message: id, text }))
        return cli.published(changed, `Edited ${shortId(id)}.`)
      }
      const edited = await cli.call('posts.edit', { post, text, warning })
      if ((await cli.call('posts.get', { post: edited.id })).public) await warnOfMentions(text)
      cli.published(edited, `Edited ${shortId(edited.id)}.`)
    })

  program
    .command('delete <POST>')
    .description('delete your post, comment or message, for everyone who could read it')
    .action(async (post: string) => {
      const { kind, id } = await cli.call('feed.identify', { id: post, pull: cli.pull })
      const deleters = {
        post: () => cli.call('posts.delete', { post: id }),
        comment: () => cli.call('threads.delete', { comment: id }),
        message: () => cli.call('messages.delete', { message: id }),
      }
      cli.published(await deleters[kind](), `Deleted ${shortId(id)}.`)
    })

  program
    .command('show <POST>')
    .description('show one post')
    .action(async (post: string) => {
      const view = await cli.call('posts.get', { post, pull: cli.pull })
      cli.print(view, postLines(view))
    })

  program
    .command('readers <POST>')
    .description('show who can read your post today')
    .action(async (post: string) => {
      const readers = await cli.call('posts.readers', { post, pull: cli.pull })
      const pending = await pendingFriends()
      const rows = readers.people.map(({ name, id, current }) => [
        name,
        id,
        joined(
          pending.has(id) && 'has a key, but has not answered yet',
          !current && 'has left the audience, but still has the key',
        ),
      ])
      const who = readers.public ? 'Anyone with your id' : count(readers.people.length, 'person', 'people')
      cli.print(readers, [`${who} can read it.`, ...table(rows)])
    })

  program
    .command('save <ATTACHMENT> <FILE>')
    .description('write an attachment to a file')
    .action(async (id: string, file: string) => {
      const { saveAttachment } = await import('../../host/saving.ts')
      const attachment = await saveAttachment((await cli.profile()).kith, id, file)
      cli.print({ ...attachment, file }, [`Saved ${size(attachment.bytes)} to ${file}.`])
    })
}
