import type { FriendRequestView, FriendView } from '../../../core/people/views.ts'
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

function requestRow({ id, name, time, metIn, introducedBy, words }: FriendRequestView): string[] {
  const place =
    metIn && (metIn.kind === 'thread' ? `met under a post by ${metIn.name}` : `met in ${metIn.name}`)
  return [
    name,
    id,
    when(time),
    joined(
      place,
      introducedBy && `introduced by ${introducedBy.name}`,
      words && `has moved; approve only if they read you: ${words}`,
    ),
  ]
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
      for (const { name } of await cli.call('friends.asked', {}))
        log(`You are waiting for a yes from ${name}.`)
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
    .description('list, approve or decline people who ask to be friends, or have been introduced')
    .action(async () => {
      const waiting = await cli.call('requests.list', { pull: cli.pull })
      cli.list(waiting, (all) => table(all.map(requestRow)), 'Nobody is waiting.')
    })
  withHistory(requests.command('approve <WHO>'))
    .description('become friends')
    .action(async (who: string, { history }: HistoryFlags) => {
      const result = await cli.call('requests.answer', { who, approve: true, history })
      cli.published(
        result,
        `Approved ${who}.${result.friends || result.moved ? '' : ' You are friends once they approve too.'}`,
      )
    })
  requests
    .command('decline <WHO>')
    .description('turn the request down, which only the guest of an invite is told')
    .action(async (who: string) => {
      cli.published(await cli.call('requests.answer', { who, approve: false }), `Declined ${who}.`)
    })
  for (const allowed of [true, false]) {
    const effect = `people whom you have met, or who are introduced, ${allowed ? 'can ask' : 'cannot ask'}`
    requests
      .command(allowed ? 'on' : 'off')
      .description(effect)
      .action(async () =>
        cli.published(await cli.call('requests.allow', { allowed }), `From now on, ${effect}.`),
      )
  }

  withHistory(program.command('befriend <ID>'))
    .description('ask someone whom you have met in a thread, a chat or a group to be friends')
    .option('--withdraw', 'take your request back')
    .action(async (who: string, { history, withdraw }: HistoryFlags & { withdraw?: boolean }) => {
      if (withdraw)
        return cli.published(await cli.call('friends.withdraw', { who }), 'Took your request back.')
      const asked = await cli.call('friends.ask', { who, history })
      const waits = `Asked ${asked.name}. They see it unless they have turned requests off, or run Kith 0.1.0.`
      cli.published(asked, asked.friends ? `${asked.name} is now your friend.` : waits)
    })

  program
    .command('introduce <WHO> <OTHERS...>')
    .description('tell several friends about each other, so that any two who agree become friends')
    .action(async (first: string, others: string[]) => {
      const result = await cli.call('friends.introduce', { who: [first, ...others] })
      cli.published(result, 'Introduced. Each sees the others under "kith requests".')
    })
}
