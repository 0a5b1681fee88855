import { cpSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { refused } from './support/expect.ts'
import { Home, person } from './support/kith.ts'
import { scratch } from './support/processes.ts'

let ada: Home

beforeAll(async () => {
  ada = await person('Ada')
  await ada.serve()
})

describe('conventions', () => {
  test('the shared flags work before and after the command, and -- ends them', async () => {
    const elsewhere = new Home()
    const after = await elsewhere.text('circle', 'list', '--home', ada.path, '--json')
    expect(JSON.parse(after)).toEqual([])
    expect(await elsewhere.text('--home', ada.path, 'post', '--', '--json')).toMatch(/^Posted/)
    expect(await ada.feed('--limit', '1')).toEqual(['--json'])
  })

  test.for([
    ['UTF-8', Buffer.from('Grüße\nzwei\n \n')],
    ['UTF-8 from Notepad', Buffer.from('\ufeffGrüße\r\nzwei\r\n')],
    ['UTF-16 from PowerShell', Buffer.from('\ufeffGrüße\r\nzwei\r\n', 'utf16le')],
    ['a chosen encoding', Buffer.from('Grüße\r\nzwei', 'latin1'), '--encoding=windows-1252'],
  ])('- reads %s from standard input', async ([, input, ...flags]) => {
    const { id } = JSON.parse((await ada.run(['post', '--json', ...flags, '-'], { input })).stdout)
    expect((await ada.json('show', id)).text).toBe('Grüße\nzwei')
  })

  test.for([
    [['fead'], /Unknown command 'fead'.*feed/],
    [['post'], /TEXT.*"kith post --help"/],
    [['post', 'two', 'words'], /Too many arguments/],
    [['post', '-dash'], /Put -- before/],
    [['circle'], /A command is missing.*"kith circle --help"/],
    [['feed', '--limit', '0'], /whole number/],
    [['init'], /--name/],
    [['--home', '', 'status'], /cannot be empty/],
    [['bench', 'everything'], /pe/],
  ])('wrong usage ends with status 2 and one line: %j', async ([args, message]) => {
    expect(await refused(ada, args, 'usage')).toMatch(message)
  })

  test('help is no failure, and a failure without --json leaves standard output empty', async () => {
    expect(await ada.text('post', '--help')).toMatch(/--to <EXPR>[^]*--home/)
    expect(await ada.run(['unfriend', 'Nobody'])).toMatchObject({ status: 1, stdout: '' })
  })

  test('commands at once on one home take turns', async () => {
    const home = await person('Bo')
    await Promise.all(['one', 'two', 'three'].map((text) => home.json('post', text)))
    expect((await home.feed('--offline')).sort()).toEqual(['one', 'three', 'two'])
  })

  test('a command finds the node of a home with a long path, also after a crash, and never that of a copy', async () => {
    const home = new Home(join(scratch(), 'a long name '.repeat(12), 'and another'))
    await (await home.serve()).stop('SIGKILL')
    const { ready } = await home.serve()
    expect((await home.json('status')).addresses).toEqual(ready.addresses)
    expect(statSync(join(home.path, 'running.json')).mode & 0o077).toBe(0)
    const copy = new Home()
    cpSync(join(home.path, 'running.json'), join(copy.path, 'running.json'))
    expect((await copy.json('status')).addresses).toEqual([])
  })
})

describe('bad input', () => {
  test('each mistake has its own code and message, and nothing is lost', async () => {
    await ada.json('circle', 'add', 'family')
    const before = await ada.feed()
    const { invite } = await ada.json('invite')
    const cases: [string[], string, RegExp, (string | Buffer)?][] = [
      [['post', '--to', 'famly', 'Hello'], 'unknown-circle', /famly/],
      [['post', '--to', 'family and', 'Hello'], 'bad-audience', /./],
      [['post', '--to', '@Nobody', 'Hello'], 'unknown-person', /Nobody/],
      [['post', ' \n '], 'empty', /./],
      [['post', '-'], 'too-large', /50,000/, 'x'.repeat(50_001)],
      [['post', '-'], 'too-large', /1 MiB/, 'x'.repeat(2 ** 20 + 1)],
      [['post', '-'], 'file', /UTF-8/, Buffer.from('Grüße', 'latin1')],
      [['post', '--attach', join(scratch(), 'gone'), 'Hello'], 'file', /no such file/],
      [['post', '--attach', scratch(), 'Hello'], 'file', /a folder/],
      [['accept', invite.slice(0, -9)], 'invite-damaged', /./],
      [['accept', invite], 'invite-own', /./],
      [['delete', 'f'.repeat(32)], 'not-found', /./],
      [['connect', 'nonsense'], 'bad-address', /nonsense/],
      [['init', '--name', 'Again'], 'identity-exists', /./],
      [['serve'], 'profile-in-use', /already running/],
    ]
    const messages = new Set()
    for (const [args, code, pattern, input] of cases) {
      const message = await refused(ada, args, code, { input })
      expect(message).toMatch(pattern)
      messages.add(message)
    }
    expect(messages.size).toBe(cases.length)
    expect(await ada.feed()).toEqual(before)
  })

  test('an invite survives a mail program, and an old one is refused as expired', async () => {
    const { invite } = await ada.json('invite')
    const bo = await person('Bo')
    const lastYear = `--import=data:text/javascript,Date.now=(now=>()=>now()-366*864e5)(Date.now)`
    const old = await bo.run(['invite', '--json'], { env: { NODE_OPTIONS: lastYear } })
    expect(old.stderr).toContain('names no address')
    await refused(ada, ['accept', JSON.parse(old.stdout).invite], 'invite-expired')

    const input = `> Join me!\r\n> ${invite.match(/.{1,60}/g).join('\r\n> ')}\r\n`
    const accepted = await bo.run(['accept', '--json', '-'], { input })
    expect(JSON.parse(accepted.stdout)).toMatchObject({ id: ada.id, name: 'Ada' })
  })

  test('a post to an audience that holds nobody is kept, with a warning', async () => {
    await ada.json('circle', 'add', 'nobody yet')
    const { status, stderr } = await ada.run(['post', '--to', '"nobody yet"', 'For later'])
    expect([status, stderr]).toEqual([0, expect.stringContaining('holds nobody yet')])
    expect(await ada.feed('--limit', '1')).toEqual(['For later'])
  })

  test('a passphrase keeps a profile shut, and a profile without one says so', async () => {
    const [open, shut] = [new Home(), new Home()]
    await refused(open, ['feed'], 'no-identity')
    await refused(open, ['restore'], 'bad-phrase', { input: 'not the twelve words' })
    expect((await open.run(['init', '--name', 'Open'])).stderr).toContain('has no passphrase')

    const env = { KITH_PASSPHRASE: 'correct horse' }
    expect(await shut.run(['init', '--name', 'Shut'], { env })).toMatchObject({ status: 0, stderr: '' })
    await refused(shut, ['feed'], 'locked')
    await refused(shut, ['serve'], 'wrong-passphrase', { env: { KITH_PASSPHRASE: 'wrong horse' } })
    expect(JSON.parse((await shut.run(['status', '--json'], { env })).stdout).name).toBe('Shut')
  })

  test('a profile from a newer Kith is refused, untouched', async () => {
    const home = await person('Future')
    const [manifest, database] = ['profile.json', 'profile.db'].map((name) => join(home.path, name))
    writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, 'utf8')), schema: 9999 }))
    const before = readFileSync(database)
    await refused(home, ['post', 'Hello'], 'profile-newer')
    expect(readFileSync(database).equals(before)).toBe(true)
  })
})
