import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest'
import { randomBytes } from '../../base/crypto.ts'
import { DAY } from '../../base/limits.ts'
import { blockOf } from '../../network/record.ts'
import { World } from '../../sim/world.ts'
import { NETWORK_MIGRATIONS } from '../../store/migrations/index.ts'
import { Store } from '../../store/store.ts'

const YEAR = 365 * DAY
let world, holder, ada, bo
beforeEach(async () => {
  world = new World()
  holder = await world.holder()
  ada = await world.person('Ada', { mode: 'command', length: 2 })
  bo = await world.person('Bo', { mode: 'command', length: 2 })
  await world.befriend(ada, bo)
})
afterEach(() => world.stop())

async function restart(member, wrongBy, options = {}) {
  await member.stop()
  await member.start({ clock: world.clockAhead(wrongBy), ...options })
}
const texts = async (member) => (await member.call('feed.list', { pull: true })).map(({ text }) => text)
const findings = async (member) => (await member.call('network.examine', {})).findings.map(({ code }) => code)

test('a holder that starts years ahead, more than once, drops nothing', async () => {
  await ada.call('posts.create', { text: 'kept' })
  await Promise.all([ada.stop(), bo.stop()])
  const before = holder.node.status().held
  for (const years of [2, 20, -10, 0]) {
    await restart(holder, years * YEAR, { mode: 'serve' })
    await holder.node.network.handover.repair()
  }
  expect(holder.node.status().held).toEqual(before)
  expect(await texts(await world.device(ada, { mode: 'command' }))).toEqual(['kept'])
})

test('a released holder that once ran years ahead loses nothing by upgrading', async () => {
  const home = mkdtempSync(join(tmpdir(), 'kith-'))
  onTestFinished(() => rmSync(home, { recursive: true }))
  const store = new Store({ path: join(home, 'network.db'), migrations: NETWORK_MIGRATIONS.slice(0, 5) })
  for (const time of [Date.now(), Date.now() + 2 * YEAR, Date.now() - 10 * YEAR]) {
    const { address, tag, bytes } = blockOf(randomBytes(4096))
    store.run(
      "INSERT INTO held VALUES (?, ?, ?, ?, ?, 'far', ?)",
      address,
      tag,
      bytes.length,
      time,
      time + YEAR,
      bytes,
    )
  }
  store.close()
  const upgraded = await world.holder({ home, mode: 'serve', peers: [] })
  expect(upgraded.node.status()).toMatchObject({ held: { records: 3 }, clockErrorMs: 0 })
})

test('a post dated ahead gives way to later ones, for its author too', async () => {
  await restart(ada, 2 * YEAR)
  await ada.call('posts.create', { text: 'first' })
  await texts(bo)
  await restart(ada, 0)
  await ada.call('posts.create', { text: 'second' })
  for (const member of [ada, bo]) expect(await texts(member)).toEqual(['second', 'first'])
})

test('a clock that falls ten years behind is pointed out, and reorders and hides nothing', async () => {
  await ada.call('posts.create', { text: 'first' })
  expect(await findings(ada)).not.toContain('clock')
  await restart(ada, -10 * YEAR)
  expect(await findings(ada)).toContain('clock')
  await ada.call('posts.create', { text: 'second' })
  await restart(ada, -10 * YEAR, { offline: true })
  expect(await findings(ada)).toContain('clock')
  await restart(ada, 0)
  await bo.call('posts.create', { text: 'third' })
  for (const member of [ada, bo]) expect(await texts(member)).toEqual(['third', 'second', 'first'])
  expect(await findings(ada)).not.toContain('clock')
})

test('a clock that is ahead of its peers is pointed out', async () => {
  await restart(ada, 3 * DAY)
  expect((await ada.call('status', {})).clockErrorMs / DAY).toBeCloseTo(3, 1)
})

test('a friend who was added while the clock was ahead still sees later posts in their feed', async () => {
  await ada.call('posts.create', { text: 'before' })
  const cy = await world.person('Cy', { mode: 'command', length: 2 })
  const { invite } = await cy.call('invite.create', {})
  const days = 20
  await restart(ada, days * DAY)
  await ada.call('invite.accept', { invite })
  await cy.call('sync', {})
  await restart(ada, 0)
  await ada.call('posts.create', { text: 'after' })
  expect(await texts(cy)).toContain('after')
})

test('a restore that finds nothing does not put it all down to the phrase', async () => {
  await Promise.all([ada.stop(), bo.stop(), holder.stop()])
  await world.holder()
  await expect(world.device(ada)).rejects.toThrow(/asleep/)
})
