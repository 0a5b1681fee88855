import { Writable } from 'node:stream'
import type { Kith } from '../../core/api.ts'
import { KithError } from '../../core/base/errors.ts'
import { givenPassphrase, type Profile } from '../host/profile.ts'
import { hasCode } from './errors.ts'
import { log } from './terminal.ts'

const TRIES = 3

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true
}

/** Nothing that is typed is shown. */
export async function askSecret(question: string): Promise<string> {
  const { createInterface } = await import('node:readline')
  const output = new Writable({ write: (_chunk, _encoding, done) => done() })
  const lines = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 })
  process.stderr.write(question)
  try {
    return await new Promise((resolve, reject) => {
      lines.on('line', resolve)
      lines.on('close', () => reject(new KithError('stopped', 'Cancelled. Nothing was changed.')))
    })
  } finally {
    lines.close()
    process.stderr.write('\n')
  }
}

export async function unlock(kith: Kith): Promise<void> {
  const given = givenPassphrase()
  let passphrase = given
  for (let asked = 0; ; asked++) {
    try {
      return await kith.call('identity.unlock', { passphrase })
    } catch (error) {
      const wrong = hasCode(error, 'wrong-passphrase')
      if (given || !hasTerminal() || asked === TRIES || !(wrong || hasCode(error, 'locked'))) throw error
      if (wrong) log('That passphrase is wrong. If you have forgotten it, run: kith restore')
    }
    passphrase = (await askSecret('Passphrase: ')) || undefined
  }
}

/** A node that was already running has not asked whoever is at this terminal. */
export async function askPassphrase({ kith, gone }: Profile): Promise<void> {
  if (!gone || !hasTerminal()) return
  if ((await kith.call('status', {})).protection !== 'passphrase') return
  const passphrase = givenPassphrase() ?? (await askSecret('Passphrase: '))
  await kith.call('identity.checkPassphrase', { passphrase })
}

export interface ProtectionFlags {
  keychain?: boolean
}

/** How a new profile is to be protected. A script gets the keychain only by asking, as it may show a dialog. */
export async function chooseProtection(
  kith: Kith,
  { keychain }: ProtectionFlags,
): Promise<{ passphrase?: string; keychain?: boolean }> {
  if (keychain) return { keychain }
  const given = givenPassphrase()
  // A profile that is open is about to refuse another, so nobody is asked anything.
  if (given || !hasTerminal() || (await kith.call('status', {})).state === 'open')
    return { passphrase: given }
  if (keychain !== false && (await kith.call('keychain.available', {}))) return { keychain: true }
  return {
    passphrase: (await askTwice('Choose a passphrase for this device (Enter for none): ')) || undefined,
  }
}

/** An empty answer is not asked for again. */
export async function askTwice(question: string): Promise<string> {
  for (;;) {
    const passphrase = await askSecret(question)
    if (passphrase === '' || passphrase === (await askSecret('Type it again: '))) return passphrase
    log('The two differ.')
  }
}
