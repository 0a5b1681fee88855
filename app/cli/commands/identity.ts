import { Option, type Command } from 'commander'
import type { Kith } from '../../../core/api.ts'
import { KithError } from '../../../core/base/errors.ts'
import type { IdentityView } from '../../../core/views.ts'
import { MAX_LENGTH, MIN_LENGTH, SCHEMES, type SchemeName } from '../../../wasm/predicate.ts'
import { givenPassphrase } from '../../host/profile.ts'
import type { Commands } from '../cli.ts'
import { standardInput, wholeNumber } from '../input.ts'
import {
  askPassphrase,
  askSecret,
  askTwice,
  chooseProtection,
  hasTerminal,
  type ProtectionFlags,
} from '../passphrase.ts'
import { phraseLines } from '../render.ts'
import { log, warn } from '../terminal.ts'

interface InitFlags extends ProtectionFlags {
  name: string
  scheme?: SchemeName
  length?: number
}

function withProtection(command: Command): Command {
  return command
    .option('--keychain', "protect the profile with the system's keychain, also without a terminal")
    .option('--no-keychain', 'ask for a passphrase even if there is a keychain')
}

function warnIfUnprotected({ protection }: Pick<IdentityView, 'protection'>): void {
  if (protection !== 'none') return
  warn(
    'This profile has no passphrase, so anyone who can read its folder can open it. Set one with: kith passphrase',
  )
}

const POSTS_BETWEEN_REPORTS = 100

function countPosts(kith: Kith): () => void {
  let posts = 0
  return kith.subscribe(({ type }) => {
    if (type === 'post' && ++posts % POSTS_BETWEEN_REPORTS === 0) log(`${posts} posts are back.`)
  })
}

export const identityCommands: Commands = (program, cli) => {
  withProtection(program.command('init'))
    .description('make an identity')
    .requiredOption('--name <NAME>', 'what friends will see')
    .addOption(new Option('--scheme <NAME>', 'the predicate encryption (default: cgw)').choices(SCHEMES))
    .option('--length <N>', 'its vector length (default: 10)', wholeNumber(MIN_LENGTH, MAX_LENGTH))
    .action(async ({ name, scheme, length, ...flags }: InitFlags) => {
      const protection = await chooseProtection((await cli.profile()).kith, flags)
      const made = await cli.call('identity.create', { name, scheme, length, ...protection })
      cli.print(made, [`Welcome, ${made.name}. Your id is ${made.id}`, '', ...phraseLines(made.phrase)])
      warnIfUnprotected(made)
    })

  withProtection(program.command('restore'))
    .description('bring an identity back from its phrase or its recovery kit, given on standard input')
    .action(async (flags: ProtectionFlags) => {
      const phrase = hasTerminal() ? await askSecret('Recovery phrase: ') : await standardInput()
      const { kith } = await cli.profileToRestore()
      const protection = await chooseProtection(kith, flags)
      const stopCounting = countPosts(kith)
      const restored = await cli.call('identity.restore', {
        phrase,
        peer: cli.options.peers[0],
        ...protection,
      })
      // Friends' posts, messages and groups follow, the newest first.
      await cli.call('sync', {})
      stopCounting()
      cli.print(restored, [`Welcome back, ${restored.name}. Your id is ${restored.id}`])
      if (restored.setAside) warn(`The profile that was here is kept in ${restored.setAside}`)
      warnIfUnprotected(restored)
    })

  program
    .command('passphrase')
    .description("set or change this device's passphrase; without a terminal, the new one is standard input")
    .action(async () => {
      const { kith } = await cli.profile()
      const { protection } = await kith.call('status', {})
      const asks = protection === 'passphrase' && hasTerminal()
      const current = givenPassphrase() ?? (asks ? await askSecret('Current passphrase: ') : undefined)
      const passphrase = hasTerminal() ? await askTwice('New passphrase: ') : await standardInput()
      if (passphrase === '') throw new KithError('usage', 'The new passphrase is empty. Nothing was changed.')
      await kith.call('identity.setPassphrase', { current, passphrase })
      cli.print({ protection: 'passphrase' }, ['The passphrase is set.'])
    })

  program
    .command('kit')
    .description('print your recovery kit: the phrase, and peers to ask')
    .action(async () => {
      await askPassphrase(await cli.profile())
      const kit = await cli.call('identity.kit', {})
      cli.print({ kit }, kit.trimEnd().split('\n'))
      if ((await cli.call('identity.kitPeers', {})) === 0)
        warn(
          'This kit names no peer, so a restore would need an invite as well. Print it again once you have a friend.',
        )
    })

  program
    .command('phrase')
    .description('show your recovery phrase')
    .action(async () => {
      await askPassphrase(await cli.profile())
      const phrase = await cli.call('identity.phrase', {})
      cli.print({ phrase }, phraseLines(phrase))
    })
}
