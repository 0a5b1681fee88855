import type { Input } from '../../../core/api.ts'
import { KithError } from '../../../core/base/errors.ts'
import { quoted } from '../../../core/base/text.ts'
import type { ContactView } from '../../../core/people/views.ts'
import type { Commands } from '../cli.ts'
import { joined, table } from '../render.ts'

type Change = Omit<Input<'people.update'>, 'who'>

const SWITCHES: [name: string, description: string, change: Change, done: string][] = [
  ['follow', "read someone's public posts, by their id", { following: true }, 'Following'],
  ['unfollow', 'stop following', { following: false }, 'No longer following'],
  ['mute', "keep someone's posts out of your feed", { muted: true }, 'Muted'],
  ['unmute', 'show their posts again', { muted: false }, 'Unmuted'],
  ['block', 'unfriend and unfollow someone, and hide what they write', { blocked: true }, 'Blocked'],
  ['unblock', 'lift a block', { blocked: false }, 'Unblocked'],
]

function contactRow(contact: ContactView): string[] {
  const { id, name, ownName, formerName, relation, pending, muted, blocked, verified } = contact
  const notes = [
    pending && 'has not answered yet',
    muted && 'muted',
    blocked && 'blocked',
    verified && 'verified',
    formerName && `formerly ${formerName}`,
  ]
  return [name, id, joined(relation, ...notes, name !== ownName && `calls themselves ${ownName}`)]
}

export const peopleCommands: Commands = (program, cli) => {
  program
    .command('people')
    .description('list friends, and everyone you follow, mute or block')
    .action(async () => {
      const found = await cli.call('people.list', { pull: cli.pull })
      cli.list(found, (all) => table(all.map(contactRow)), 'Nobody yet.')
    })

  for (const [name, description, change, done] of SWITCHES) {
    program
      .command(name)
      .description(description)
      .argument('<WHO>')
      .action(async (who: string) => {
        cli.published(await cli.call('people.update', { who, ...change }), `${done} ${who}.`)
      })
  }

  program
    .command('nickname <WHO>')
    .description('give someone a name that only you see')
    .argument('[NAME]', 'left out, their own name comes back')
    .action(async (who: string, nickname: string | undefined) => {
      const result = await cli.call('people.update', { who, nickname: nickname ?? null })
      cli.published(result, nickname === undefined ? 'Removed the nickname.' : `${who} is now ${nickname}.`)
    })

  program
    .command('safety <WHO>')
    .description('show the safety number to compare with a friend')
    .option('--verified', 'note that the numbers matched')
    .option('--no-verified', 'take that back')
    .action(async (who: string, flags: { verified?: boolean }) => {
      const { person } = await cli.call('profile.get', { who, pull: cli.pull })
      const { id, name, safetyNumber } = person
      if (safetyNumber === null) {
        throw new KithError(
          'unknown-person',
          `${quoted(who)} has no safety number. Name one of your friends.`,
        )
      }
      const { verified = person.verified } = flags
      const saved = flags.verified === undefined ? {} : await cli.call('people.update', { who: id, verified })
      cli.print({ id, name, safetyNumber, verified, ...saved }, [
        safetyNumber,
        verified
          ? `You have compared this with ${name}.`
          : `${name} must see the same number. Ask in person.`,
      ])
    })
}
