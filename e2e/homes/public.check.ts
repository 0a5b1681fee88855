/** People who have no server and no open port, and know only the public network. */
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { findSgxHelper } from '../../core/spaces/group/sgx/build.ts'
import { serveScreens } from '../support/windows.ts'
import { Internet } from './bed/internet.ts'
import { closeAll, expectFile, openInPublic, randomFile } from './bed/people.ts'

/** Every address that anyone had is dead afterwards, those on the public relay too. */
async function moveEverything(internet: Internet, kubos, homes) {
  await closeAll(...homes)
  await Promise.all(kubos.map((kubo) => kubo.stop()))
  for (const { router } of homes) router.renumber()
  return internet.publicNetwork(kubos.length)
}

test('two homes swap one invite, share a large file directly, and find each other after moving', async (context) => {
  const internet = new Internet(context)
  const kubos = await internet.publicNetwork(3)
  const [ada, bo] = [await internet.home('Ada', { delayMs: 25 }), await internet.home('Bo', { delayMs: 25 })]
  await openInPublic(ada, bo)
  const file = randomFile(5_000_000)
  const { invite, reachable, reach } = await ada.json('invite')
  expect({ reachable, reach }).toEqual({ reachable: true, reach: 'while-open' })

  const accepted = performance.now()
  await bo.json('accept', invite)
  await ada.until('to befriend Bo', async () => (await ada.call('friends.list')).length === 1)
  await ada.json('circle', 'add', 'family', 'Bo')
  expect(await ada.json('post', '--to', 'family', '--attach', file, 'Our holiday')).toMatchObject({
    replicas: 1,
  })
  await expectFile(bo, 'Our holiday', file)
  await context.annotate(`From accepting to reading: ${Math.round(performance.now() - accepted)} ms`)
  await ada.talksWith(bo, 'hello')
  for (const [one, other] of [
    [ada, bo],
    [bo, ada],
  ]) {
    expect((await one.json('doctor')).links).toMatchObject([{ peer: other.peer, kind: 'direct' }])
  }

  await moveEverything(internet, kubos, [ada, bo])
  await Promise.all([ada.open(), bo.open()])
  await ada.talksWith(bo, 'from elsewhere')
  await ada.links(bo, 'direct')

  // A node that lives for one command punches too.
  await bo.close()
  await ada.json('post', '--attach', file, 'While Bo was closed')
  const [{ text, attachments }] = await bo.json('feed')
  expect(text).toBe('While Bo was closed')
  expect(await bo.json('save', attachments[0].id, `${file}.copy`)).toMatchObject({ bytes: 5_000_000 })
})

test('an invite and a group link outlast every address in them, and wait for a yes', async (context) => {
  await findSgxHelper()
  const internet = new Internet(context)
  const kubos = await internet.publicNetwork()
  const [ada, bo, cy] = [await internet.home('Ada'), await internet.home('Bo'), await internet.home('Cy')]
  await openInPublic(ada)
  await ada.json('group', 'create', 'Hikers')
  const [{ invite }, link] = [await ada.json('invite'), await ada.json('group', 'invite', 'Hikers')]
  await moveEverything(internet, kubos, [ada])
  await ada.open()

  await bo.open()
  const { stderr } = await bo.run(['accept', invite])
  expect(stderr).toContain('kith network public on')
  expect(await ada.json('friends')).toEqual([])
  await bo.json('network', 'public', 'on')
  await ada.until('to befriend Bo', async () => (await ada.call('friends.list')).length === 1)

  await cy.json('network', 'public', 'on')
  await cy.init()
  expect((await cy.json('group', 'join', link.invite)).replicas).toBeGreaterThan(0)
  expect(await ada.json('group', 'requests', 'Hikers')).toMatchObject([{ name: 'Cy' }])
})

test("the phrase alone restores an identity, from a friend's computer or from one's own", async (context) => {
  const internet = new Internet(context)
  await internet.publicNetwork()
  const [ada, bo] = [await internet.home('Ada'), await internet.home('Bo')]
  await openInPublic(ada, bo)
  await ada.invites(bo)
  await ada.talksWith(bo, 'before the flood')
  await bo.until('to announce itself', async () => (await bo.codes()).includes('findable'))

  const restore = async () => {
    const laptop = await internet.home('Laptop')
    await laptop.json('network', 'public', 'on')
    const { stdout } = await laptop.run(['restore', '--json'], { input: ada.phrase })
    expect(JSON.parse(stdout)).toMatchObject({ id: ada.id })
    expect(await laptop.feed('--offline')).toContain('Ada posts before the flood')
  }
  await ada.close()
  await restore()
  await bo.close()
  await ada.open()
  await ada.finds('findable')
  await restore()
})

test('a poll goes on after its voters and its helpers have all moved', async (context) => {
  const internet = new Internet(context)
  const kubos = await internet.publicNetwork()
  const homes = []
  for (const name of ['Ada', 'Bo', 'Proxy', 'Counter']) homes.push(await internet.home(name))
  const [ada, bo, ...helpers] = homes
  await openInPublic(ada, bo)
  const addresses = []
  for (const helper of helpers) {
    await helper.json('network', 'public', 'on')
    await helper.serve()
    await helper.finds('findable')
    addresses.push((await helper.json('doctor')).addresses[0])
  }
  await ada.invites(bo)
  const options = ['--option', 'Soup', '--option', 'Pie', '--proxy', addresses[0], '--counter', addresses[1]]
  const { id } = await ada.json('poll', 'create', 'Lunch?', ...options, '--threshold', '2')
  await bo.shows('Lunch?')
  await ada.json('poll', 'vote', id, 'Pie')

  await moveEverything(internet, kubos, homes)
  await Promise.all([...helpers.map((helper) => helper.serve()), ada.open(), bo.open()])
  await Promise.all(helpers.map((helper) => helper.finds('findable')))
  await bo.json('poll', 'vote', id, 'Pie')
  expect(await ada.json('poll', 'close', id)).toMatchObject({ closed: true, counts: { Soup: 0, Pie: 2 } })
})

test('where no link can be punched, text arrives, the app says why files wait, and a Kith relay brings them', async (context) => {
  const internet = new Internet(context)
  await internet.publicNetwork()
  const [ada, bo] = [await internet.home('Ada', { nat: 'random' }), await internet.home('Bo')]
  await openInPublic(ada, bo)
  await ada.invites(bo)
  await ada.talksWith(bo, 'hello')
  expect(await ada.linkTo(bo)).toMatchObject({ kind: 'relayed', textOnly: true })

  const file = randomFile(2_000_000)
  expect((await ada.run(['post', '--attach', file, 'With a file'])).stderr).toContain('Files wait')
  await ada.json('message', 'Bo', 'Also with a file', '--attach', file)
  await bo.hears(ada, 'Also with a file')
  const [{ id }] = (await bo.shows('With a file')).attachments
  const { error } = JSON.parse((await bo.run(['--json', 'save', id, `${file}.copy`])).stdout)
  expect(error).toEqual({ code: 'unreachable', message: expect.stringMatching(/only text.*port/s) })
  for (const host of [ada, bo]) {
    await host.finds('text-only')
    expect((await host.json('doctor')).next).toBe('forward')
  }

  // Several times what the relay allows on one circuit, in bytes and then in time.
  const long = (word: string) => `${word} `.repeat(8000).trim()
  for (const word of ['one', 'two', 'three', 'four', 'five', 'six']) {
    await ada.call('posts.create', { text: long(word) })
    await bo.shows(long(word))
  }
  for (let seconds = 0; seconds < 130; seconds++) {
    expect((await bo.call('status')).peers).toBe(1)
    await sleep(1000)
  }
  await ada.talksWith(bo, 'later')

  const hub = await internet.server('Hub')
  await ada.json('connect', (await hub.serve()).address)
  await bo.links(hub, 'direct')
  await ada.until('to send the files', async () => (await ada.call('status')).waiting === 0)
  await expectFile(bo, 'With a file', file)
  await bo.until('to leave the public relay', async () => !(await bo.codes()).includes('text-only'))
})

test('a profile that has not said yes, or has said no since, sends nothing to the public network', async (context) => {
  const internet = new Internet(context)
  await internet.publicNetwork()
  const [ada, bo] = [await internet.home('Ada'), await internet.home('Bo', { delayMs: 50 })]
  await openInPublic(ada)
  const { invite } = await ada.json('invite')

  // Whatever is not for its own network is counted, and so is a look-up of any name.
  bo.space.nft(`table inet watch {
    counter outward {}
    counter programs {}
    chain out {
      type filter hook output priority 0
      th dport 53 jump count
      ip daddr != { 127.0.0.0/8, 192.168.0.0/16, 224.0.0.0/4 } jump count
    }
    chain count {
      counter name outward
      meta skuid ${process.getuid()} counter name programs
    }
  }`)
  const sent = (by = 'outward') =>
    Number(/packets (\d+)/.exec(bo.space.run(`nft list counter inet watch ${by}`))[1])
  const useKith = async () => {
    await bo.open()
    await bo.json('accept', invite)
    await bo.json('invite')
    await bo.json('post', 'Hello?')
    await bo.json('sync')
    await bo.close()
    await bo.json('feed')
  }
  await useKith()
  expect(sent()).toBe(0)

  // With the built-in addresses in force. This host's router has no route to them, and it drops them itself as well.
  bo.space.nft(
    'add rule inet watch out ip daddr != { 11.0.0.0/16, 127.0.0.0/8, 192.168.0.0/16, 224.0.0.0/4 } drop',
  )
  bo.env.KITH_BOOTSTRAP = undefined
  await useKith()
  expect(sent()).toBe(0)
  delete bo.env.KITH_BOOTSTRAP

  await openInPublic(bo)
  await bo.links(ada, 'direct')
  expect(sent('programs')).toBeGreaterThan(0)
  await ada.close()
  expect(await bo.json('network', 'public', 'off')).toEqual({ public: false })
  await bo.until(
    'to hang up',
    async () => !bo.space.run('ss -Htn state connected exclude time-wait').includes('11.0.'),
  )
  await bo.close()
  // Old peers may still write, and the kernel's refusal of their packets belongs to no program.
  const afterwards = sent('programs')
  bo.router.deliverLate(bo)
  await useKith()
  expect(sent('programs')).toBe(afterwards)
})

test('a locked profile is not called findable, and is announced as soon as it is unlocked', async (context) => {
  const internet = new Internet(context)
  await internet.publicNetwork()
  const ada = await internet.home('Ada')
  await ada.json('network', 'public', 'on')
  await ada.run(['init', '--name', 'Ada'], { env: { KITH_PASSPHRASE: 'sesame' } })
  const { server } = await serveScreens(ada, ['app', '--no-demo'])
  await ada.finds('public-relay')
  expect(await ada.call('status')).toMatchObject({ state: 'locked' })
  await sleep(1000)
  expect(await ada.codes()).not.toContain('findable')
  await ada.call('identity.unlock', { passphrase: 'sesame' })
  await ada.finds('findable')
  await server.stop()
})
