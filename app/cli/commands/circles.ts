import type { Commands } from '../cli.ts'
import { withHistory, type HistoryFlags } from '../flags.ts'
import { count, peopleLines, table } from '../render.ts'

export const circleCommands: Commands = (program, cli) => {
  const circles = program.command('circle').description('add to, remove from, list, rename or delete circles')

  withHistory(circles.command('add <CIRCLE> [WHO...]'))
    .description('put friends in a circle, which is made if it is new')
    .action(async (circle: string, who: string[], { history }: HistoryFlags) => {
      const result = await cli.call('circles.add', { circle, who, history })
      cli.published(result, who.length > 0 ? `Added ${who.join(', ')} to ${circle}.` : `${circle} is ready.`)
    })

  circles
    .command('remove <CIRCLE> <WHO...>')
    .description('take friends out of a circle')
    .action(async (circle: string, who: string[]) => {
      const result = await cli.call('circles.remove', { circle, who })
      cli.published(result, `Took ${who.join(', ')} out of ${circle}.`)
    })

  circles
    .command('list')
    .description('list your circles and who is in them')
    .action(async () => {
      const all = await cli.call('circles.list', { pull: cli.pull })
      const names = new Map((await cli.call('friends.list', {})).map(({ id, name }) => [id, name]))
      const rows = all.map(({ name, members }) => [name, members.map((id) => names.get(id) ?? id).join(', ')])
      cli.list(all, () => table(rows), 'No circles yet. Make one with "kith circle add CIRCLE WHO".')
    })

  circles
    .command('rename <CIRCLE> <NAME>')
    .description('give a circle another name')
    .action(async (circle: string, name: string) => {
      cli.published(await cli.call('circles.rename', { circle, name }), `${circle} is now ${name}.`)
    })

  circles
    .command('delete <CIRCLE>')
    .description('delete a circle; its members stay friends')
    .action(async (circle: string) => {
      cli.published(await cli.call('circles.delete', { circle }), `Deleted ${circle}.`)
    })

  program
    .command('audience')
    .description('show who would read a post')
    .argument('<EXPR...>', 'such as: family or (work and not @Ada)')
    .action(async (words: string[]) => {
      const audience = await cli.call('audience.preview', { to: words.join(' '), pull: cli.pull })
      const { reading = [], pending = [] } = Object.groupBy(audience.people, (each) =>
        each.pending ? 'pending' : 'reading',
      )
      const readers = audience.public ? 'Anyone with your id' : count(audience.people.length, 'friend')
      cli.print(audience.people, [
        `${readers} would read it.`,
        ...peopleLines(reading),
        ...(pending.length > 0
          ? ['Among them, these get a key but have not answered yet:', ...peopleLines(pending)]
          : []),
      ])
    })
}
