import { createInterface } from 'node:readline/promises'
import { KithError } from '../../../core/base/errors.ts'
import type { MoveView } from '../../../core/features/account/views.ts'
import type { Commands } from '../cli.ts'
import { repeated } from '../input.ts'
import { askPassphrase, hasTerminal } from '../passphrase.ts'
import { count, phraseLines, table, when } from '../render.ts'
import { warn } from '../terminal.ts'

const RESCUE_HELP = `
It protects the future only: a thief keeps all that they could read until now.
Use it on a device that you trust, after "kith restore" if the only one is gone.
Check "kith friends" first, since a thief may have added someone.`

const DELETE_HELP = `
Friends are told, and their Kith removes your posts. Your files are released.
This cannot be taken back: your messages, comments and group posts stay with
those who have them, and so does any copy that someone has made.`

function moveLines({ words, waiting, left }: MoveView): string[] {
  return [
    'Call each friend, and read them these eight words, but never your phrase. Their Kith asks them to compare.',
    '',
    `  ${words}`,
    '',
    waiting.length > 0
      ? `Not confirmed yet: ${waiting.map(({ name }) => name).join(', ')}. Send an invite to any who still run Kith 0.1.0.`
      : 'No friend has yet to confirm.',
    ...(left > 0 ? [`${count(left, 'thing')} of yours will move as Kith runs.`] : []),
  ]
}

async function confirm(question: string): Promise<void> {
  const lines = createInterface({ input: process.stdin, output: process.stderr })
  const answer = await lines.question(`${question} Type "yes" to go on: `).finally(() => lines.close())
  if (answer.trim().toLowerCase() !== 'yes') throw new KithError('stopped', 'Cancelled. Nothing was changed.')
}

export const accountCommands: Commands = (program, cli) => {
  program
    .command('rescue')
    .description('after a theft, retire this identity for good and move to a new one')
    .option('--without <WHO>', 'a friend who is not to come along (repeatable)', repeated)
    .addHelpText('after', RESCUE_HELP)
    .action(async ({ without }: { without?: string[] }) => {
      await askPassphrase(await cli.profile())
      if (hasTerminal()) await confirm('Your identity and its phrase will never work again.')
      const rescued = await cli.call('identity.rescue', { without })
      // The new phrase must be shown, whatever becomes of this.
      await cli.call('sync', {}).catch((error: unknown) => warn((error as Error).message))
      const move = (await cli.call('identity.move', {})) as MoveView
      cli.print(rescued, [
        `Your new id is ${rescued.id}`,
        '',
        ...phraseLines(rescued.phrase),
        '',
        ...moveLines(move),
      ])
      rescued.warnings.forEach(warn)
      if (rescued.replicas === 0)
        warn(
          'No peer has heard of it yet. Friends are safe only once their Kith has, so leave yours running.',
        )
    })

  program
    .command('devices')
    .description('list the devices that use your identity')
    .action(async () => {
      const devices = await cli.call('devices.list', { pull: cli.pull })
      cli.print(
        devices,
        table(
          devices.map(({ name, system, seen, isThis }) => [
            name,
            system,
            isThis ? 'this device' : when(seen),
          ]),
        ),
      )
    })

  program
    .command('lock')
    .description('close the account in a running Kith until its passphrase is given')
    .action(async () => {
      await cli.call('identity.lock', {})
      cli.print({ state: 'locked' }, ['Locked.'])
    })

  const account = program.command('account').description('follow a rescue, or delete your account')
  account
    .command('words')
    .description('after a rescue, show the words that friends compare, and who has not')
    .action(async () => {
      const move = await cli.call('identity.move', { pull: cli.pull })
      cli.print(move, move ? moveLines(move) : ['This identity has not been rescued.'])
    })
  account
    .command('leave')
    .description('empty a home whose identity was retired or deleted on another device')
    .action(async () => {
      await cli.call('identity.leave', {})
      cli.print({ state: 'empty' }, ['This home is free. "kith restore" brings a new identity here.'])
    })
  account
    .command('delete')
    .description('tell friends, release your records, and erase this profile')
    .requiredOption('--yes', 'it cannot be undone')
    .addHelpText('after', DELETE_HELP)
    .action(async () => {
      await askPassphrase(await cli.profile())
      cli.print(await cli.call('identity.delete', {}), [
        'Your account is deleted.',
        ...DELETE_HELP.split('\n'),
      ])
    })
}
