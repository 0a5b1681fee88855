import type { Command } from 'commander'
import { KithError } from '../../../core/base/errors.ts'
import type { HelperView } from '../../../core/features/helpers/views.ts'
import type { Made } from '../../../core/features/polls/polls.ts'
import type { CountView, PollView } from '../../../core/features/polls/views.ts'
import type { Cli, Commands } from '../cli.ts'
import { withAgreement, withDestination } from '../flags.ts'
import { notEmpty, repeated, wholeNumber } from '../input.ts'
import { count, indented, nameOf, shortId, table, when } from '../render.ts'
import { log, warn } from '../terminal.ts'
import { createOpenPoll, isOpenPoll, printOpenPoll, type OpenPollFlags } from './open-polls.ts'

const BAR = 24
const LEFT = 'Your vote has been sent. It waits in the network until the proxy is on, and you need not stay.'

interface PollFlags extends OpenPollFlags {
  open?: boolean
  rating?: boolean
  proxy?: string[]
  mixer?: string[]
  counter?: string[]
  threshold?: number
  hours?: number
}

const runner = ({ operator }: HelperView): string => (operator ? nameOf(operator) : 'unknown operator')

function serverLines({ proxies, mixers, counters, authorIsProxy }: PollView): string[] {
  const rows = (role: string, helpers: HelperView[]): string[][] =>
    helpers.map((helper) => [role, runner(helper), helper.address])
  return [
    ...table([...rows('Proxy', proxies), ...rows('Mixer', mixers), ...rows('Counter', counters)]),
    `Votes are secret unless ${mixers.length > 0 ? 'all of these' : 'the proxy and the counter'} collude, which they must not.`,
    ...(authorIsProxy ? ['The author runs the proxy, and so can tell who votes.'] : []),
  ]
}

function voteLines({ vote, closed }: PollView): string[] {
  if (vote?.refusal === 'tally-closed') return ['Your vote arrived after the close, and was not counted.']
  if (vote?.refusal && vote.refusal !== 'already-voted')
    return [`Your vote was not counted (${vote.refusal}).`]
  if (vote?.left && !closed) return [LEFT]
  if (!vote?.waiting && !vote?.left) return []
  return [closed ? 'The poll closed before the proxy confirmed your vote.' : 'Your vote waits for the proxy.']
}

function resultLines({
  question,
  options,
  closed,
  voters,
  votersKnown,
  threshold,
  counts,
  mean,
  ends,
  counting,
  stranded,
  rerun,
}: PollView): string[] {
  const state = votersKnown
    ? `${closed ? 'Closed' : 'Open'}, with ${count(voters, 'voter')}.`
    : 'The proxy has not said yet how many have voted.'
  if (!counts) {
    const why = closed
      ? `There is no result, because it needed ${threshold}.`
      : `Results come at the close${ends ? ` (${when(ends)})` : ''}, if at least ${threshold} have voted.`
    return [
      ...indented(question),
      ...table(options.map((option) => [' ', '-', option])),
      counting ? 'Closed. The result comes once its helpers have been on.' : `${state} ${why}`,
      ...(stranded ? ['One of its helpers is gone. "kith poll rerun" asks it again.'] : []),
      ...(rerun ? [`It has been asked again, as ${shortId(rerun)}.`] : []),
    ]
  }
  const most = Math.max(...Object.values(counts))
  const rows = options.map((option) => {
    const votes = counts[option] ?? 0
    return [' ', option, String(votes), '█'.repeat(Math.round((BAR * votes) / most))]
  })
  return [
    ...indented(question),
    ...table(rows, [2]),
    state + (mean === null ? '' : ` The mean is ${mean.toFixed(1)}.`),
  ]
}

function describe(view: CountView | null): string {
  if (!view) return ''
  const period = view.ends ? ` This period ends at ${when(view.ends)}.` : ''
  const [proxy, counter] = [view.proxy, view.counter].map((each) => `${runner(each)}, ${each.address}`)
  return `It takes ${count(view.threshold, 'member')}.${period} The proxy (${proxy}) and the counter (${counter}) must not collude.`
}

function printAsked(cli: Cli, made: Made): void {
  cli.published(
    made,
    `Asked ${shortId(made.id)}. ${count(made.eligible, 'person', 'people')} can vote, with you.`,
  )
  for (const line of serverLines(made)) log(line)
  if (made.eligible < made.threshold)
    warn(`It needs ${count(made.threshold, 'voter')}, so it can have no result.`)
}

function pollCommands(poll: Command, cli: Cli): void {
  withDestination(
    withAgreement(poll.command('create <QUESTION>')),
    'who may read it and vote; not public for a secret poll',
  )
    .description('ask a question, with secret votes unless it is open')
    .option('--open', 'show who votes for what, as they do; it needs no helper')
    .option('--several', 'in an open poll, allow more than one choice')
    .option('--option <TEXT...>', 'a choice (repeatable)')
    .option('--rating', 'ask for a score from 1 to 5 instead')
    .option('--proxy <ADDR>', 'the node that blinds votes (repeat to spread the load)', repeated)
    .option('--counter <ADDR>', 'the node that adds them up (repeat to spread the load)', repeated)
    .option('--mixer <ADDR>', 'a further server that would have to collude too (repeatable)', repeated)
    .option('--threshold <N>', 'give no result with fewer voters (default: 3)', wholeNumber(1))
    .option('--hours <N>', 'close by itself after this long', wholeNumber(1))
    .action(async (question: string, { open, ...given }: PollFlags) => {
      if (open) return createOpenPoll(cli, question, given)
      const { option, proxy, mixer, counter, several, chat, ...flags } = given
      if (several ?? chat)
        throw new KithError('usage', `Only an open poll takes --${several ? 'several' : 'chat'}. Add --open.`)
      const servers = { proxies: proxy, mixers: mixer, counters: counter }
      const made = await cli.call('polls.create', { question, options: option, ...servers, ...flags })
      printAsked(cli, made)
    })

  withAgreement(poll.command('rerun <POLL>'))
    .description('ask your secret poll again with other helpers, when one is gone')
    .action(async (id: string, flags: object) =>
      printAsked(cli, await cli.call('polls.rerun', { poll: id, ...flags })),
    )

  poll
    .command('vote <POLL>')
    .description('cast your one vote, or in an open poll change it')
    .argument('<OPTION>', "the option's text, or a score")
    .argument('[MORE...]', 'further options, where an open poll allows several')
    .action(async (id: string, option: string, more: string[]) => {
      if (await isOpenPoll(cli, id)) {
        const voted = await cli.call('openPolls.vote', { poll: id, options: [option, ...more] })
        return cli.published(voted, `You voted for ${voted.mine.join(', ')}.`)
      }
      if (more.length > 0)
        throw new KithError(
          'usage',
          'A secret poll takes one choice. Put quotes around an option of several words.',
        )
      const view = await cli.call('polls.vote', { poll: id, option })
      if (view.vote?.left) return cli.print(view, [LEFT, ...serverLines(view)])
      cli.print(view, ['The proxy has accepted your vote.', ...serverLines(view)])
      if (view.held)
        warn(
          'Another of its servers is away. Your vote waits at the proxy, and is counted when that is back.',
        )
    })

  poll
    .command('unvote <POLL>')
    .description('take back your vote in an open poll')
    .action(async (id: string) =>
      cli.published(await cli.call('openPolls.vote', { poll: id, options: [] }), 'Took your vote back.'),
    )

  poll
    .command('close <POLL>')
    .description('end your poll, and have it counted')
    .action(async (id: string) => {
      if (await isOpenPoll(cli, id))
        return printOpenPoll(cli, await cli.call('openPolls.close', { poll: id }))
      const view = await cli.call('polls.close', { poll: id })
      cli.print(view, resultLines(view))
    })

  poll
    .command('results <POLL>')
    .description('show a poll, its servers and its results')
    .action(async (id: string) => {
      if (await isOpenPoll(cli, id))
        return printOpenPoll(cli, await cli.call('openPolls.get', { poll: id, pull: cli.pull }))
      const view = await cli.call('polls.get', { poll: id, pull: cli.pull })
      cli.print(view, [...resultLines(view), ...voteLines(view), ...serverLines(view)])
    })
}

function switches(parent: Command, kind: 'trends' | 'reports', cli: Cli): void {
  const start = withAgreement(parent.command('start <GROUP>'))
    .description(`as administrator, start counting ${kind} afresh`)
    .option('--proxy <ADDR>', 'the node that blinds submissions', notEmpty)
    .option('--counter <ADDR>', 'the node that adds them up', notEmpty)
    .option('--threshold <N>', 'how many different members it takes (default: 3)', wholeNumber(2))
    .action(async (group: string, flags: object) => {
      const view = await cli.call('counts.start', { group, kind, ...flags })
      cli.published(view, `The group now counts ${kind}. ${describe(view[kind])}`)
    })
  if (kind === 'trends')
    start.option('--hours <N>', 'the length of a period (default: a week)', wholeNumber(1))
  parent
    .command('stop <GROUP>')
    .description(`as administrator, stop counting ${kind}`)
    .action(async (group: string) =>
      cli.published(await cli.call('counts.stop', { group, kind }), `The group no longer counts ${kind}.`),
    )
}

function trendCommands(trends: Command, cli: Cli): void {
  trends
    .command('show <GROUP>', { isDefault: true })
    .description('list the trends of the last period that ended')
    .action(async (group: string) => {
      const found = await cli.call('trends.list', { group, pull: cli.pull })
      const view = (await cli.call('counts.get', { group })).trends
      const none = view ? `No trends yet. ${describe(view)}` : 'This group does not count trends.'
      cli.list(
        found,
        (all) =>
          table(
            all.map(({ key, count }) => [String(count), key]),
            [0],
          ),
        none,
      )
    })
  for (const shares of [true, false]) {
    trends
      .command(shares ? 'join' : 'leave')
      .description(shares ? 'submit the hashtags and links of the posts that you react to' : 'submit no more')
      .argument('<GROUP>')
      .action(async (group: string) => {
        const view = await cli.call('trends.share', { group, shares })
        cli.published(
          view,
          shares ? `Your likes now count. ${describe(view.trends)}` : 'Your likes are no longer submitted.',
        )
      })
  }
  trends
    .command('close <GROUP>')
    .description('as administrator, end this period early and start the next')
    .action(async (group: string) =>
      cli.published(await cli.call('trends.close', { group }), 'A new period has begun.'),
    )
  switches(trends, 'trends', cli)
}

export const tallyCommands: Commands = (program, cli) => {
  pollCommands(program.command('poll').description('secret ballots, and open polls'), cli)
  trendCommands(program.command('trends').description("a group's popular hashtags and links"), cli)
  program
    .command('report <POST>')
    .description("report a group's post, without the administrator learning who did")
    .action(async (post: string) => {
      await cli.call('reports.send', { post })
      cli.print({ post }, ['Reported. The administrator learns of it only if enough members do the same.'])
    })
  const reports = program
    .command('reports')
    .description('the posts that enough members of your group have reported')
  reports
    .command('show <GROUP>', { isDefault: true })
    .description('list them')
    .action(async (group: string) => {
      const found = await cli.call('reports.list', { group, pull: cli.pull })
      cli.list(
        found,
        (all) =>
          all.flatMap((each) => [
            `${each.post} · ${count(each.count, 'member')}`,
            ...indented(each.text ?? ''),
          ]),
        'No post has been reported by enough members.',
      )
    })
  reports
    .command('dismiss <GROUP> <POST>')
    .description('keep a post, and take it off the list until another member reports it')
    .action(async (group: string, post: string) => {
      await cli.call('reports.dismiss', { group, post })
      cli.print({ post }, ['The post stays, and is off the list.'])
    })
  switches(reports, 'reports', cli)
}
