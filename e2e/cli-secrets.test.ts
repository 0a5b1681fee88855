import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { refused } from './support/expect.ts'
import { keychain } from './support/keychain.ts'
import { environment, Home, LAUNCHER } from './support/kith.ts'
import { Process } from './support/processes.ts'
import { needs } from './support/tools.ts'

test('on a terminal, a passphrase is asked for and never shown', async (context) => {
  const home = new Home()
  async function converse(command: string, answers: [RegExp, string][]) {
    const env = environment({ KITH_HOME: home.path, NODE: process.execPath, LAUNCHER, SHELL: '/bin/sh' })
    const terminal = new Process(
      needs(context, 'script'),
      ['-qec', `"$NODE" "$LAUNCHER" ${command}`, '/dev/null'],
      env,
    )
    for (const [question, answer] of answers) {
      await terminal.output(question)
      terminal.child.stdin.write(`${answer}\r`)
    }
    expect((await terminal.ended).status).toBe(0)
    expect(terminal.stdout).not.toContain('s3cret')
    return terminal.stdout
  }

  await converse('init --name Ada', [
    [/Choose a passphrase/, 's3cret'],
    [/Type it again/, 's3cret'],
  ])
  const status = await converse('status', [
    [/Passphrase: /, 'not s3cret'],
    [/is wrong[^]*Passphrase: /, 's3cret'],
  ])
  expect(status).toMatch(/Ada[^]*Protection +passphrase/)
})

test('a passphrase can be set later and changed, and then only the newest opens the profile', async () => {
  const home = new Home()
  await home.json('init', '--name', 'Ada')
  const change = (input, KITH_PASSPHRASE?) => home.run(['passphrase'], { input, env: { KITH_PASSPHRASE } })
  expect(await change('\n')).toMatchObject({ status: 2 })
  expect(await change('first\n')).toMatchObject({ status: 0 })
  expect(await change('stolen', 'wrong')).toMatchObject({ status: 1 })
  expect(await change('second\r\n', 'first')).toMatchObject({ status: 0 })
  home.env = { KITH_PASSPHRASE: 'first' }
  await refused(home, ['feed'], 'wrong-passphrase')
  home.env = { KITH_PASSPHRASE: 'second' }
  expect(await home.json('status')).toMatchObject({ name: 'Ada', protection: 'passphrase' })
})

test('a profile under the keychain opens with it, and not without', async (context) => {
  const home = new Home()
  await refused(home, ['init', '--name', 'Ada', '--keychain'], 'keychain')
  home.env = await keychain(context)
  // Long enough never to turn up in ciphertext by chance.
  const name = 'Ada Lovelace'
  expect(await home.json('init', '--name', name, '--keychain')).toMatchObject({ protection: 'keychain' })
  expect(await home.json('status')).toMatchObject({ name, state: 'open' })
  expect(readFileSync(join(home.path, 'profile.db')).includes(name)).toBe(false)
  home.env = {}
  await refused(home, ['status'], 'keychain')
})

test('a passphrase takes the keychain’s place, which then has no key to give', async (context) => {
  const home = new Home()
  home.env = await keychain(context)
  await home.json('init', '--name', 'Ada', '--keychain')
  const manifest = join(home.path, 'profile.json')
  const before = readFileSync(manifest)
  expect(await home.run(['passphrase'], { input: 'plum' })).toMatchObject({ status: 0 })
  await refused(home, ['feed'], 'locked')
  home.env = { ...home.env, KITH_PASSPHRASE: 'plum' }
  expect(await home.json('status')).toMatchObject({ name: 'Ada', protection: 'passphrase' })
  writeFileSync(manifest, before)
  await refused(home, ['status'], 'keychain')
})
