/** Stops the disk at each write of an operation in turn, reopens, and checks that it was all or nothing. */
import { afterAll, beforeAll, expect, test } from 'vitest'
import { World } from '../../sim/world.ts'

const world = new World()
let ada, bo

beforeAll(async () => {
  await world.holder({ onDisk: false })
  ;[ada, bo] = await Promise.all(
    ['Ada', 'Bo'].map((name) => world.person(name, { mode: 'command', length: 2 })),
  )
  await world.befriend(ada, bo)
})
afterAll(async () => {
  try {
    world.expectLog(/^Ada: .*the power is off/)
  } finally {
    await world.stop()
  }
})

/** Resolves to whether `operation` got through before its `commits` were used up. */
async function crashAfter(commits, operation) {
  const { store } = ada.node.account
  const run = store.run.bind(store)
  store.run = (sql, ...values) => {
    if (sql !== 'ROLLBACK' && (commits < 0 || (sql === 'COMMIT' && --commits < 0)))
      throw new Error('the power is off')
    return run(sql, ...values)
  }
  await operation().catch((error) => expect(error.message).toContain('the power is off'))
  const finished = commits >= 0
  await ada.stop()
  await ada.start()
  return finished
}

const reads = async (member, text) =>
  (await member.call('feed.list', { from: ada.id, pull: true })).some((post) => post.text === text)

/** Runs `step` with a crash at the first commit, then at the second, until it gets through. */
async function atEveryCommit(step) {
  const outcomes = new Set()
  for (let commits = 0, finished = false; !finished; commits++) {
    const happened = await step(
      async (operation) => (finished = await crashAfter(commits, operation)),
      `step ${commits}`,
    )
    if (finished) expect(happened).toBe(true)
    else outcomes.add(happened)
  }
  expect(outcomes).toEqual(new Set([false, true]))
}

test('a post is on the wall of both or of neither', () =>
  atEveryCommit(async (crash, text) => {
    await crash(() => ada.call('posts.create', { text }))
    const kept = await reads(ada, text)
    expect(await reads(bo, text)).toBe(kept)
    return kept
  }))

test('a removal is never half done', () =>
  atEveryCommit(async (crash, step) => {
    await ada.call('circles.add', { circle: 'family', who: ['Bo'] })
    await crash(() => ada.call('circles.remove', { circle: 'family', who: ['Bo'] }))
    const removed = (await ada.call('circles.list', {}))[0].members.length === 0
    await ada.call('posts.create', { text: `family ${step}`, to: 'family' })
    expect(await reads(bo, `family ${step}`)).toBe(!removed)
    return removed
  }))

test('an invite is accepted on both sides or on neither', () =>
  atEveryCommit(async (crash) => {
    const cy = await world.person('Cy', { mode: 'command', length: 2, onDisk: false })
    const { invite } = await cy.call('invite.create', {})
    await crash(() => ada.call('invite.accept', { invite, history: false }))
    const accepted = (await ada.call('friends.list', {})).some(({ id }) => id === cy.id)
    expect(await cy.call('friends.list', { pull: true })).toHaveLength(Number(accepted))
    if (accepted) await ada.call('friends.remove', { who: cy.id })
    await cy.stop()
    return accepted
  }))

test('a full disk is named, loses nothing, and is over once there is room', async () => {
  const { store } = ada.node.account
  const before = await ada.call('feed.list', {})
  store.get(`PRAGMA max_page_count = ${store.number('PRAGMA page_count')}`)
  const big = { text: 'big', attachments: [{ name: 'a.bin', data: Buffer.alloc(3_000_000) }] }
  await expect(ada.call('posts.create', big)).rejects.toMatchObject({ code: 'disk-full' })
  expect(await ada.call('feed.list', {})).toEqual(before)
  store.get('PRAGMA max_page_count = 1000000')
  await ada.call('posts.create', big)
  expect(await reads(bo, 'big')).toBe(true)
})
