import { Option, type Command } from 'commander'
import { KithError } from '../../../core/base/errors.ts'
import { SECOND } from '../../../core/base/limits.ts'
import { PLAIN_PROTOCOLS, PROTOCOLS } from '../../../core/features/matching/toolkit/protocols.ts'
import type { AddressView, Comparable, Skipped } from '../../../core/features/matching/views.ts'
import type { Cli, Commands } from '../cli.ts'
import { encodingOption, readUpload, wholeNumber } from '../input.ts'
import { count, peopleLines, table } from '../render.ts'
import { log, warn } from '../terminal.ts'

export interface WaitFlags {
  wait: number
}

/** Given in seconds, and passed on in ms. */
export function waitOption(): Option {
  return new Option('--wait <SECONDS>', 'how long to wait for an answer through a box')
    .argParser((text) => wholeNumber(0, 600)(text) * SECOND)
    .default(8 * SECOND, '8')
}

/** Tells what was left out of a file or guessed about it. */
export async function explainReading(
  cli: Cli,
  { skipped, warnings }: { skipped: Skipped[]; warnings: string[] },
  source: { file?: Uint8Array | undefined; encoding?: string | undefined },
): Promise<void> {
  for (const { item, reason } of skipped) warn(`Skipped ${item}: ${reason}`)
  for (const warning of warnings) warn(warning)
  if (!source.file || !warnings.some((warning) => warning.includes('UTF-8'))) return
  const { sample } = await cli.call('match.preview', { file: source.file, encoding: source.encoding })
  log('It reads as follows. If that is wrong, run this again with --encoding.')
  for (const line of sample) log(`  ${line}`)
}

const contactLines = (contacts: AddressView[]): string[] =>
  table(contacts.map(({ name, emails, phones }) => [name || '(no name)', [...emails, ...phones].join(', ')]))

function addConsent(parent: Command, cli: Cli, what: Comparable): void {
  parent
    .command('requests')
    .description(`friends who would like to compare ${what}`)
    .action(async () => {
      const requests = await cli.call('match.requests', { pull: cli.pull })
      const people = requests.filter((request) => request.what === what).map(({ person }) => person)
      cli.list(people, peopleLines, 'Nobody is waiting.')
    })
  parent
    .command('decline <WHO>')
    .description('turn down a request, or take back your consent')
    .action(async (who: string) =>
      cli.published(await cli.call('match.decline', { what, who }), `They cannot compare ${what} with you.`),
    )
}

function addContacts(program: Command, cli: Cli): void {
  const contacts = program
    .command('contacts')
    .description('your address book, and what it shares with a friend’s')
  contacts
    .command('import <FILE>')
    .description('add a vCard file, or a CSV from Google, Outlook or Thunderbird')
    .option('--region <CC>', 'the country of numbers that name none, such as GB (default: this computer’s)')
    .addOption(encodingOption())
    .action(async (path: string, flags: { region?: string; encoding?: string }) => {
      const source = { file: (await readUpload(path)).data, ...flags }
      const result = await cli.call('contacts.import', source)
      await explainReading(cli, result, source)
      cli.print(result, [
        `Imported ${count(result.imported, 'contact')}, and skipped ${result.skipped.length}.`,
        ...result.columns.map(({ name, as }) => `  ${name}: ${as.replace('-', ' ')}`),
      ])
    })
  contacts
    .command('list')
    .description('show the address book')
    .action(async () =>
      cli.list(await cli.call('contacts.list', {}), contactLines, 'No contacts yet. Import some.'),
    )
  contacts
    .command('clear')
    .description('empty the address book')
    .action(async () => {
      await cli.call('contacts.clear', {})
      cli.print({}, ['The address book is empty.'])
    })
  contacts
    .command('match <WHO>')
    .description('agree to compare with a friend, and show the contacts that you both hold')
    .addOption(waitOption())
    .action(async (who: string, { wait }: WaitFlags) => {
      cli.list(await cli.call('contacts.match', { who, wait }), contactLines, 'You share no contacts.')
      log(
        'Addresses and numbers can be guessed. For 14 days, this friend can test a limited number against your book.',
      )
    })
  addConsent(contacts, cli, 'contacts')
}

function addInterests(program: Command, cli: Cli): void {
  const interests = program.command('interests').description('your interests, and which a friend shares')
  const lines = (all: string[]): string[] => table(all.map((interest) => [interest]))
  interests
    .command('set [INTEREST...]')
    .description('replace your interests')
    .action(async (all: string[]) =>
      cli.published(await cli.call('interests.set', { interests: all }), 'Saved.'),
    )
  interests
    .command('list')
    .description('show your interests')
    .action(async () => cli.list(await cli.call('interests.list', {}), lines, 'No interests yet. Set some.'))
  interests
    .command('match <WHO>')
    .description('agree to compare with a friend, and show the interests that you share')
    .addOption(waitOption())
    .action(async (who: string, { wait }: WaitFlags) => {
      cli.list(await cli.call('interests.match', { who, wait }), lines, 'You share no interests.')
      log('Interests can be guessed. For 14 days, this friend can test a limited number against yours.')
    })
  addConsent(interests, cli, 'interests')
}

export const matchingCommands: Commands = (program, cli) => {
  program
    .command('mutual')
    .description('the friends whom you and another person share, without either showing a list')
    .argument('<WHO>', 'a friend, or someone who has asked to be one')
    .option('--protocol <NAME>', PLAIN_PROTOCOLS.join(', '), (name) => name.toLowerCase(), 'jl10')
    .addOption(waitOption())
    .action(async (who: string, flags: WaitFlags & { protocol: string }) => {
      const protocol = PLAIN_PROTOCOLS.find((name) => name === flags.protocol)
      if (!protocol) {
        const why = PROTOCOLS.some((name) => name === flags.protocol)
          ? 'needs an authority, and friendships have none'
          : 'is not one that Kith has'
        throw new KithError('usage', `That protocol ${why}. Choose from ${PLAIN_PROTOCOLS.join(', ')}.`)
      }
      const found = cli.pull
        ? await cli.call('mutual.find', { who, protocol, wait: flags.wait })
        : await cli.call('mutual.last', { who })
      if (!found) throw new KithError('not-found', 'You have not asked them yet. Run this without --offline.')
      cli.list(
        found.people.map(({ id, name }) => ({ id, name })),
        peopleLines,
        'You have no friends in common.',
      )
    })

  program
    .command('matching')
    .description('show or change how you take part in finding mutual friends')
    .option('--answers', 'answer friends who ask')
    .option('--no-answers', 'refuse them')
    .option('--listed', "appear in other people's results")
    .option('--no-listed', 'stay out of them')
    .action(async (flags: { answers?: boolean; listed?: boolean }) => {
      const published = Object.keys(flags).length > 0 ? await cli.call('mutual.configure', flags) : {}
      const settings = await cli.call('mutual.settings', {})
      cli.print({ ...settings, ...published }, [
        settings.answers
          ? 'You answer friends who ask for mutual friends.'
          : 'You refuse to find mutual friends.',
        settings.listed ? "You appear in other people's results." : "You stay out of other people's results.",
      ])
    })

  addContacts(program, cli)
  addInterests(program, cli)
}
