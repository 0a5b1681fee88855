import type { GroupView } from '../../../core/features/groups/views.ts'
import { uploadFiles, type AttachFlags } from '../attachments.ts'
import type { Commands } from '../cli.ts'
import { withAttachments, withPages, type PageFlags } from '../flags.ts'
import { encodingOption, textOrInput, wholeNumber } from '../input.ts'
import { explainReach, explainWait, inviteRow } from '../invites.ts'
import { count, feedLines, joined, nameOf, peopleLines, shortId, table } from '../render.ts'
import { log, warn } from '../terminal.ts'
import { addQuotes, attestationOf, protectionLine } from './group-quotes.ts'
import { addSettings } from './group-settings.ts'

const GROUP = "the group's name or id"

interface CreateFlags {
  partitionSize?: number
  history: boolean
  member: boolean
}

function standing({ member, own, problem, unread }: GroupView): string {
  return joined(
    unread > 0 && `${unread} unread`,
    own && 'administrator',
    !member && (own ? 'not a member' : 'removed'),
    own && own.requests > 0 && count(own.requests, 'request'),
    problem === 'forked'
      ? 'waits for an administrator to merge two changes'
      : problem && `refused a ${problem} header`,
  )
}

function groupLines(groups: GroupView[]): string[] {
  const facts = ({ members, epoch, protection, ...rest }: GroupView): string[] => [
    count(members, 'member'),
    `epoch ${epoch}`,
    protection === 'hardware'
      ? `hardware (${attestationOf(rest).verdict === 'verified' ? 'verified' : 'unverified'})`
      : protection,
  ]
  return table(groups.map((group) => [group.name, shortId(group.id), ...facts(group), standing(group)]))
}

export const groupCommands: Commands = (program, cli) => {
  const groups = program.command('group').description('make, join, read and administer groups')
  const command = (name: string, description: string): typeof groups =>
    groups.command(name).description(description).argument('<GROUP>', GROUP)
  const changed = (view: GroupView & { replicas: number }, done: string): void =>
    cli.published(view, `${done} ${view.name} has ${count(view.members, 'member')}.`)

  groups
    .command('create <NAME>')
    .description('make a group, which you administer')
    .option('--partition-size <N>', 'members in each partition, 1 to 1024 (default: 256)', wholeNumber(1))
    .option('--no-history', 'newcomers see only what is posted after they join')
    .option('--no-member', 'administer it without being able to read it')
    .action(async (name: string, { partitionSize, history, member }: CreateFlags) => {
      const view = await cli.call('groups.create', { name, partitionSize, sharesHistory: history, member })
      cli.published(view, `Made ${view.name} (${shortId(view.id)}). ${protectionLine(view)}`)
    })

  groups
    .command('list')
    .description('list your groups')
    .action(async () => {
      const all = await cli.call('groups.list', { pull: cli.pull })
      cli.list(all, groupLines, 'No groups yet. Make one with "kith group create NAME".')
      for (const { name } of await cli.call('groups.asked', {})) log(`You have asked to join ${name}.`)
      for (const { name } of await cli.call('groups.declined', {}))
        log(`Your request to join ${name} was turned down.`)
    })

  command('dismiss', 'stop being reminded of your request to join').action(async (request: string) => {
    cli.published(await cli.call('groups.dismiss', { request }), 'Dismissed.')
  })

  groups
    .command('join')
    .description('ask to join a group')
    .argument('<LINK...>', '- reads standard input')
    .action(async (words: string[]) => {
      const asked = await cli.call('groups.join', { link: await textOrInput(words.join(' ')) })
      cli.published(
        asked,
        `Asked to join ${asked.name}. It shows in "kith group list" once you are approved.`,
      )
      explainWait(asked)
    })

  withAttachments(command('post', 'write a post to a group'))
    .argument('<TEXT>', 'light Markdown; - reads standard input')
    .addOption(encodingOption('standard input'))
    .option('--warning <TEXT>', 'a content warning, shown before the text')
    .action(async (group: string, given: string, flags: AttachFlags & { warning?: string }) => {
      const [text, attachments] = [await textOrInput(given, flags), await uploadFiles(cli, flags)]
      const post = await cli.call('groups.post', { group, text, warning: flags.warning, attachments })
      await cli.publishedWithFiles(post, `Posted ${shortId(post.id)} to ${group}.`, attachments)
    })

  withPages(command('feed', "read a group's posts, newest first")).action(
    async (group: string, flags: PageFlags) => {
      const found = await cli.call('groups.feed', { group, ...flags, pull: cli.pull })
      cli.list(found, feedLines, 'No posts to read.')
      const { member, problem } = await cli.call('groups.get', { group })
      if (!member) warn('You are not a member of this group, so you see no new posts.')
      if (problem === 'forked')
        warn('The group was changed in two places at once. It goes on when an administrator next runs Kith.')
      else if (problem)
        warn(`The group's newest header is ${problem}, and was refused. Ask the administrator.`)
    },
  )

  command('members', 'list who is in a group, and how it is protected').action(async (group: string) => {
    const members = await cli.call('groups.members', { group, pull: cli.pull })
    const view = await cli.call('groups.get', { group })
    const { admins } = view
    cli.print(members, [
      `${admins.map(nameOf).join(', ')} ${admins.length > 1 ? 'administer' : 'administers'} it. ${protectionLine(view)}`,
      ...peopleLines(members),
    ])
  })

  command('leave', 'leave a group').action(async (group: string) => {
    cli.published(await cli.call('groups.leave', { group }), `You have left ${group}.`)
  })

  command('add', 'add friends, or "me"')
    .argument('<WHO...>')
    .action(async (group: string, who: string[]) => {
      changed(await cli.call('groups.add', { group, who }), `Added ${who.join(', ')}.`)
    })

  command('remove', 'remove members, who can then read nothing newer')
    .argument('<WHO...>')
    .action(async (group: string, who: string[]) => {
      changed(await cli.call('groups.remove', { group, who }), `Removed ${who.join(', ')}.`)
    })

  command('invite', 'make a link with which anyone can ask to join').action(async (group: string) => {
    const link = await cli.call('groups.link', { group })
    cli.print(link, [link.invite])
    explainReach(link, cli.json)
  })

  command('invites', 'list the links that can still be used').action(async (group: string) => {
    const open = await cli.call('groups.invites', { group, pull: cli.pull })
    cli.list(open, (all) => table(all.map(inviteRow)), 'No open links.')
  })

  command('cancel-invite', 'turn down whoever uses a link from now on')
    .argument('<LINK>', 'its id, or the link itself')
    .action(async (group: string, link: string) => {
      cli.published(await cli.call('groups.cancelLink', { group, link }), 'Cancelled.')
    })

  command('requests', 'list who has asked to join').action(async (group: string) => {
    cli.list(await cli.call('groups.requests', { group, pull: cli.pull }), peopleLines, 'Nobody is waiting.')
  })

  for (const approve of [true, false]) {
    command(approve ? 'approve' : 'decline', approve ? 'add someone who has asked' : 'turn a request down')
      .argument('<WHO>')
      .action(async (group: string, who: string) => {
        const view = await cli.call('groups.answer', { group, who, approve })
        changed(view, `${approve ? 'Added' : 'Declined'} ${who}.`)
      })
  }

  for (const shares of [true, false]) {
    const effect = shares ? 'see what is posted from now on' : 'see only what is posted after they join'
    command(shares ? 'share-history' : 'hide-history', `newcomers ${effect}`).action(
      async (group: string) => {
        cli.published(await cli.call('groups.shareHistory', { group, shares }), `Newcomers will ${effect}.`)
      },
    )
  }

  command('rename', 'give a group another name')
    .argument('<NAME>')
    .action(async (group: string, name: string) => {
      cli.published(await cli.call('groups.rename', { group, name }), `${group} is now ${name}.`)
    })

  command('remove-post', "remove anyone's post")
    .argument('<POST>', 'its whole id, if you cannot read the group')
    .action(async (group: string, post: string) => {
      cli.published(await cli.call('groups.removePost', { group, post }), 'The post is removed.')
    })

  addSettings(groups, command, cli)
  addQuotes(groups, command, cli)

  command('recreate-keys', 'make new keys, after the sealed state is lost or the enclave changes').action(
    async (group: string) => changed(await cli.call('groups.recreateKeys', { group }), 'The keys are new.'),
  )
}
