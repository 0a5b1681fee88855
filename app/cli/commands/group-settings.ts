/** The `group` commands for what a group says of itself, who runs it, and how loud it is. */
import { Argument, type Command } from 'commander'
import type { AlertLevel } from '../../../core/people/notice-views.ts'
import type { Cli } from '../cli.ts'
import { readUpload } from '../input.ts'
import { count, indented, joined, nameOf, peopleLines, postLines, shortId } from '../render.ts'
import { attestationOf, protectionLine, quoteLines } from './group-quotes.ts'

export function addSettings(
  groups: Command,
  command: (name: string, description: string) => Command,
  cli: Cli,
): void {
  command('show', "show a group's description, protection and pinned posts").action(async (group: string) => {
    const view = await cli.call('groups.get', { group, pull: cli.pull })
    const pinned = await Promise.all(view.pinned.map((post) => cli.call('posts.get', { post })))
    const details = joined(
      shortId(view.id),
      count(view.members, 'member'),
      `run by ${view.admins.map(nameOf).join(', ')}`,
    )
    cli.print(view, [
      { title: view.name, details },
      ...indented(view.description),
      protectionLine(view),
      ...quoteLines(attestationOf(view).quote),
      '',
      ...pinned.flatMap(postLines),
    ])
  })

  command('describe', 'give a group a description or a picture')
    .argument('[TEXT]', 'left out, the description stays')
    .option('--picture <FILE>', 'a photo')
    .option('--no-picture', 'take the picture away')
    .action(async (group: string, description: string | undefined, flags: { picture?: string | false }) => {
      const picture =
        flags.picture === false ? null : flags.picture ? await readUpload(flags.picture) : undefined
      cli.published(await cli.call('groups.describe', { group, description, picture }), 'Saved.')
    })

  for (const pinned of [true, false]) {
    command(
      pinned ? 'pin' : 'unpin',
      pinned ? "keep a post at the top of the group's page" : 'take it off the top',
    )
      .argument('<POST>')
      .action(async (group: string, post: string) => {
        cli.published(await cli.call('groups.pin', { group, post, pinned }), pinned ? 'Pinned.' : 'Unpinned.')
      })
  }

  command('notify', 'choose what a group tells you of')
    .addArgument(new Argument('<LEVEL>').choices(['all', 'mentions', 'off']))
    .action(async (group: string, level: AlertLevel) => {
      cli.published(await cli.call('groups.setAlerts', { group, level }), 'Saved.')
    })

  command('delete', 'delete a group and its posts, for everyone')
    .requiredOption('--yes', 'it cannot be undone')
    .action(async (group: string) =>
      cli.published(await cli.call('groups.delete', { group }), `Deleted ${group}.`),
    )

  const admin = groups.command('admin').description("list, appoint and remove a group's administrators")
  admin
    .command('list <GROUP>')
    .description('the longest serving first')
    .action(async (group: string) => {
      const { admins } = await cli.call('groups.get', { group, pull: cli.pull })
      cli.print(admins, peopleLines(admins))
    })
  admin
    .command('add <GROUP> <WHO>')
    .description('make a member an administrator')
    .option('--anyway', "even if some members' Kith is too old to follow them")
    .action(async (group: string, who: string, { anyway }: { anyway?: boolean }) => {
      cli.published(
        await cli.call('groups.addAdmin', { group, who, anyway }),
        `${who} is now an administrator.`,
      )
    })
  admin
    .command('remove <GROUP> <WHO>')
    .description('make an administrator an ordinary member; "me" hands the group over')
    .action(async (group: string, who: string) => {
      cli.published(
        await cli.call('groups.removeAdmin', { group, who }),
        `Removed ${who} as an administrator.`,
      )
    })
}
