import type { FriendView, RequestView } from '../../../core/people/views.ts'
import type { Commands } from '../cli.ts'
import { withHistory, type HistoryFlags } from '../flags.ts'
import { textOrInput } from '../input.ts'
import { explainReach, explainWait, inviteRow } from '../invites.ts'
import { joined, table, when } from '../render.ts'
import { log, warn } from '../terminal.ts'

const INVITE = 'its id, or the invite itself'

function friendRow({ id, name, circles, pending, muted, formerName }: FriendView): string[] {
  const notes = [pending && 'has not answered yet', muted && 'muted', formerName && `formerly ${formerName}`]
  return [name, id, joined(circles.join(', '), ...notes)]
}

function requestRow({ id, name, time }: RequestView): string[] {
  return [name, id, when(time)]
}

export const friendCommands: Commands = (program, cli) => {
  withHistory(program.command('invite'))
    .description('make an invite for one friend')
    .action(async ({ history }: HistoryFlags) => {
      const made = await cli.call('invite.create', { history })
      cli.print(made, [made.invite])
      if (!cli.json) log(`Send this line to one friend, privately. It works until ${when(made.expires)}.`)
      explainReach(made, cli.json)
    })

  const invites = program
    .command('invites')
    .description('list, change or cancel your invites that nobody has used')
    .action(async () => {
      const open = await cli.call('friends.invites', { pull: cli.pull })
      const rows = open.map((each) => [...inviteRow(each), each.history ? 'shares earlier posts' : ''])
      cli.list(open, () => table(rows), 'No open invites.')
    })
  const changed = (result: { used: boolean; replicas: number }, done: string): void => {
    cli.published(result, done)
    if (result.used) warn('Someone has already used this invite. They stay a friend, with what it gave them.')
  }
  invites
    .command('cancel')
    .description('turn down whoever uses it from now on')
    .argument('<INVITE>', INVITE)
    .action(async (invite: string) => changed(await cli.call('invite.cancel', { invite }), 'Cancelled.'))
  for (const shares of [true, false]) {
    const effect = shares ? 'gets your earlier posts' : 'gets only new posts'
    invites
      .command(shares ? 'share-history' : 'hide-history')
      .description(`whoever uses it ${effect}`)
      .argument('<INVITE>', INVITE)
      .action(async (invite: string) => {
        const result = await cli.call('invite.update', { invite, history: shares ? undefined : false })
        changed(result, `Whoever uses it now ${effect}.`)
      })
  }

  withHistory(program.command('accept'))
    .description('accept an invite')
    .argument('<INVITE...>', 'the invite, even if mail has broken it up; - reads standard input')
    .option('--preview', 'only say whose it is')
    .action(async (pieces: string[], { history, preview }: HistoryFlags & { preview?: boolean }) => {
      const invite = await textOrInput(pieces.join(' '))
      if (preview) {
        const from = await cli.call('invite.preview', { invite })
        return cli.print(from, [`This invite is from ${from.name}, ${from.id}`])
      }
      const friend = await cli.call('invite.accept', { invite, history })
      cli.published(friend, `Accepted the invite from ${friend.name}.`)
      explainWait(friend)
    })

  program
    .command('friends')
    .description('list your friends')
    .action(async () => {
      const friends = await cli.call('friends.list', { pull: cli.pull })
      cli.list(friends, (all) => table(all.map(friendRow)), 'No friends yet. Start with "kith invite".')
      for (const { name } of await cli.call('friends.declined', {}))
        log(`${name} declined, or had cancelled the invite, so you are not friends.`)
    })

  program
    .command('unfriend <WHO>')
    .description('end a friendship; they keep what they have read, and get nothing new')
    .action(async (who: string) => {
      cli.published(await cli.call('friends.remove', { who }), `${who} is no longer a friend.`)
    })

  const requests = program
    .command('requests')
    .description('list, approve or decline people who answered an invite that did not complete')
    .action(async () => {
      const waiting = await cli.call('requests.list', { pull: cli.pull })
      cli.list(waiting, (all) => table(all.map(requestRow)), 'Nobody is waiting.')
    })
  withHistory(requests.command('approve <WHO>'))
    .description('become friends')
    .action(async (who: string, { history }: HistoryFlags) => {
      cli.published(await cli.call('requests.answer', { who, approve: true, history }), `Approved ${who}.`)
    })
  requests
    .command('decline <WHO>')
    .description('turn the request down, which they will see')
    .action(async (who: string) => {
      cli.published(await cli.call('requests.answer', { who, approve: false }), `Declined ${who}.`)
    })
}
