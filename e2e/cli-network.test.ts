import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { defaultCurve } from '../wasm/addon.ts'
import { befriend, holder, Home, person } from './support/kith.ts'
import { eventually } from './support/processes.ts'

function everyByte(home: Home) {
  const files = readdirSync(home.path, { withFileTypes: true, recursive: true }).filter((entry) =>
    entry.isFile(),
  )
  return Buffer.concat(files.map((file) => readFileSync(join(file.parentPath, file.name))))
}

test('with the author away, each friend reads exactly their posts, and holders learn nothing', async () => {
  const first = await holder()
  const second = await holder('--peer', first.address)
  const names = ['Aurelia Voss', 'Benedikt Oyelaran', 'Casimir Lund', 'Delphine Marsh']
  const [author, ben, cas, del] = await Promise.all(
    names.map((name) => person(name, '--peer', first.address)),
  )
  const serving = await author.serve()
  await Promise.all([ben, cas, del].map((friend) => befriend(author, friend)))
  await author.json('circle', 'add', 'Lighthouse family', ben.name, cas.id)
  await author.json('circle', 'add', 'shipwrights', cas.name, del.name)
  const posts = {
    'The pears are ripe': '"lighthouse FAMILY"',
    'The keel is laid': 'shipwrights',
    'Only Casimir is in both': '"Lighthouse family" and shipwrights',
    'A surprise for the family': 'not "Lighthouse family"',
    'Greetings to all my friends': 'friends',
    'A note to myself': 'me',
  }
  for (const [text, to] of Object.entries(posts)) {
    expect((await author.json('post', '--to', to, text)).replicas).toBe(2)
  }
  expect(await serving.stop()).toEqual({ status: 0, signal: null })

  const [pears, keel, both, surprise, greetings] = Object.keys(posts)
  expect(await Promise.all([ben.feed(), cas.feed(), del.feed()])).toEqual([
    [greetings, pears],
    [greetings, both, keel, pears],
    [greetings, surprise, keel],
  ])

  const { envelopes } = await first.home.json('inspect', author.id)
  expect(envelopes.length).toBeGreaterThanOrEqual(6)
  expect(new Set(envelopes.map(({ bytes }) => bytes)).size).toBe(1)

  const device = new Home()
  const restored = await device.run(['restore', '--json', '--peer', second.address], {
    input: `${author.phrase}\n`,
  })
  expect(JSON.parse(restored.stdout)).toMatchObject({ id: author.id, name: author.name })
  expect(await device.feed()).toEqual(Object.keys(posts).reverse())

  for (const node of [first, second]) {
    await node.stop()
    const disk = everyByte(node.home)
    // The search below means something only if this is where the wall lies. A page may split an envelope.
    const pieces = envelopes.map(({ hex }) => Buffer.from(hex.slice(400, 432), 'hex'))
    expect(pieces.some((piece) => disk.includes(piece))).toBe(true)
    for (const secret of [...Object.keys(posts), ...names, 'Lighthouse', 'shipwrights']) {
      const spellings = [secret, Buffer.from(secret).toString('hex'), Buffer.from(secret, 'utf16le')]
      expect(spellings.filter((spelling) => disk.includes(spelling))).toEqual([])
    }
  }
})

test('two people need no third node, whether both run or only one', async () => {
  const [ada, bo] = await Promise.all([person('Ada'), person('Bo')])
  await ada.serve()
  await befriend(ada, bo)
  await ada.json('post', 'While only Ada runs')
  expect(await bo.json('post', 'From a node that lives for one command')).toMatchObject({ replicas: 1 })
  const both = ['From a node that lives for one command', 'While only Ada runs']
  expect([await ada.feed(), await bo.feed()]).toEqual([both, both])

  // With no node on Bo's home, the follower is one, and answers Bo's other commands.
  const following = bo.start(['feed', '--follow', '--json'])
  await following.output(/one command/)
  await ada.json('post', 'While both run')
  await following.output(/While both run.*\n/)
  expect((await bo.json('status')).peers).toBe(1)
  expect(await following.stop('SIGINT')).toEqual({ status: 0, signal: null })
  const lines = following.stdout.trim().split('\n')
  expect(lines.map((line) => JSON.parse(line).text)).toEqual([both[1], both[0], 'While both run'])
})

test('a post made with no peer in reach waits on disk, and goes out by itself', async () => {
  const away = await holder()
  const [ada, bo] = await Promise.all(['Ada', 'Bo'].map((name) => person(name, '--peer', away.address)))
  await befriend(ada, bo)
  await away.stop()

  const { stdout, stderr } = await ada.run(['post', '--json', 'Written on a train'])
  expect(JSON.parse(stdout).replicas).toBe(0)
  expect(stderr).toContain('No peer has this yet')
  await ada.serve()
  expect((await ada.json('status')).waiting).toBeGreaterThan(0)

  await away.home.serve()
  await eventually(async () => (await ada.json('status')).waiting === 0, 'the post to go out')
  expect(await bo.feed('--offline')).toEqual([])
  expect(await bo.feed()).toEqual(['Written on a train'])
})

test('the public network is off until someone says so, needs no identity, and stays off on loopback', async () => {
  const home = new Home()
  expect(await home.json('network', 'public')).toEqual({ public: false })
  const { stdout, stderr } = await home.run(['network', 'public', 'on', '--json'])
  expect([JSON.parse(stdout), stderr]).toEqual([{ public: false }, expect.stringContaining('KITH_LOOPBACK')])
  expect((await home.run(['network', 'public', 'maybe'])).status).toBe(2)
  const wrong = await home.run(['status'], { env: { KITH_BOOTSTRAP: 'example.org' } })
  expect([wrong.status, wrong.stderr]).toEqual([
    1,
    expect.stringContaining('"example.org" is not an address'),
  ])
})

test('doctor names the engine that decrypts, and the native one can be switched off', async () => {
  const home = await person('Aurelia Voss')
  expect(await home.json('doctor')).toMatchObject({ engine: defaultCurve() })
  const { stdout } = await home.run(['doctor'], { env: { KITH_NATIVE: '0' } })
  expect(stdout).toContain('Decrypting with WebAssembly')
})
