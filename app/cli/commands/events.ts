import { Argument } from 'commander'
import { KithError } from '../../../core/base/errors.ts'
import type { Answer } from '../../../core/features/posts/views.ts'
import type { Commands } from '../cli.ts'
import { withDestination, type DestinationFlags } from '../flags.ts'
import { saveFile } from '../input.ts'
import { eventLines, shortId } from '../render.ts'

const AT = 'as in "2027-03-14 09:30", in your own zone unless it ends in Z or an offset'

interface PlanFlags {
  place?: string
  details?: string
}

export const eventCommands: Commands = (program, cli) => {
  const events = program.command('event').description('plan something, and see who comes')

  withDestination(events.command('create <TITLE>'), 'who is invited')
    .description('invite people to an event')
    .requiredOption('--at <TIME>', AT)
    .option('--place <TEXT>', 'where it is')
    .option('--details <TEXT>', 'what else guests should know')
    .action(async (title: string, flags: PlanFlags & DestinationFlags & { at: string }) => {
      const made = await cli.call('events.create', { title, ...flags })
      cli.published(made, `Made the event ${shortId(made.id)}.`)
    })

  events
    .command('list')
    .description('list the events to come, the soonest first')
    .action(async () => {
      if (cli.pull) await cli.call('sync', {})
      const coming = await cli.call('events.list', {})
      cli.list(
        coming,
        (all) =>
          all.flatMap((each) => [{ title: each.title, details: shortId(each.id) }, ...eventLines(each), '']),
        'No events to come.',
      )
    })

  events
    .command('show <EVENT>')
    .description('show an event, and who is coming')
    .action(async (event: string) => {
      const view = await cli.call('events.get', { event, pull: cli.pull })
      cli.print(view, [{ title: view.title, details: shortId(view.id) }, ...eventLines(view)])
    })

  events
    .command('answer <EVENT>')
    .description('say whether you are coming, which you can change')
    .addArgument(new Argument('<ANSWER>').choices(['yes', 'no', 'maybe']))
    .action(async (event: string, answer: Answer) => {
      const view = await cli.call('events.answer', { event, answer })
      cli.published(view, `You said ${answer} to ${view.title}.`)
    })

  events
    .command('change <EVENT>')
    .description('change your event, which guests are told if it is the time or the place')
    .option('--title <TEXT>')
    .option('--at <TIME>', AT)
    .option('--place <TEXT>')
    .option('--details <TEXT>')
    .action(async (event: string, flags: PlanFlags & { title?: string; at?: string }) => {
      if (Object.keys(flags).length === 0)
        throw new KithError('usage', 'Say what changes: --title, --at, --place or --details.')
      cli.published(await cli.call('events.update', { event, ...flags }), 'The event is changed.')
    })

  events
    .command('cancel <EVENT>')
    .description('call your event off, and tell its guests')
    .action(async (event: string) => {
      cli.published(await cli.call('events.update', { event, cancelled: true }), 'The event is cancelled.')
    })

  events
    .command('save <EVENT> <FILE>')
    .description('write an event as an .ics file, for a calendar')
    .action(async (event: string, file: string) => {
      const { text } = await cli.call('events.file', { event, pull: cli.pull })
      saveFile(file, text)
      cli.print({ file }, [`Saved the event to ${file}.`])
    })
}
