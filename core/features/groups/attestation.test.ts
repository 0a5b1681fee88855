import { afterEach, beforeAll, beforeEach, expect, test } from 'vitest'
import { Authority, MEASUREMENT } from '../../../e2e/support/authority.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { World } from '../../sim/world.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'

const authority = new Authority()
let world, ada, bo, cy, machine, skipped

beforeAll(() => findSgxHelper(), 300_000)
beforeEach(async () => {
  world = new World()
  skipped = 0
  const clock = { ...world.clock, now: () => world.clock.now() + skipped }
  await world.holder({ onDisk: false, clock })
  const person = (name) => world.person(name, { mode: 'command', length: 2, clock })
  ;[ada, bo, cy] = [await person('Ada'), await person('Bo'), await person('Cy')]
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
  for (const { node } of [ada, bo]) authority.trustedBy(node.account)
  machine = authority.equip(ada.node.account)
})
afterEach(() => world.stop())

async function club() {
  const { id: group } = await ada.call('groups.create', { name: 'Club' })
  await ada.call('groups.add', { group, who: ['Bo', 'Cy'] })
  return group
}
const seen = async (member, group) => (await member.call('groups.get', { group, pull: true })).attestation
const verdict = async (member, group) => (await seen(member, group)).verdict
const headerOf = (group) => ada.node.account.groups.header(group)
const rewrite = (group, fields) => {
  const { groupAdmin, groupHeaders, headerEditor } = ada.node.account
  return groupAdmin.change(group, () =>
    headerEditor.note(group, () => fields(groupHeaders.get(group).header)),
  )
}

test('a member verifies a whole group, through adds, settings, removals and new keys', async () => {
  const group = await club()
  expect(await seen(bo, group)).toMatchObject({
    verdict: 'verified',
    quote: { measurement: MEASUREMENT, release: '9.9.9', patchLevel: 'UpToDate' },
  })
  for (const [method, input] of [
    ['groups.rename', { name: 'Choir' }],
    ['groups.remove', { who: ['Cy'] }],
    ['groups.shareHistory', { shares: false }],
    ['groups.add', { who: ['Cy'] }],
    ['groups.recreateKeys', {}],
  ]) {
    expect((await ada.call(method, { group, ...input })).attestation.verdict).toBe('verified')
    expect(await verdict(bo, group)).toBe('verified')
  }
  await ada.call('groups.post', { group, text: 'hello' })
  expect(await bo.call('groups.feed', { group, pull: true })).toMatchObject([{ text: 'hello' }])
})

test('a member verifies again after a restart, with no peer in reach', async () => {
  const group = await club()
  await seen(bo, group)
  await bo.stop()
  world.partition(
    [bo],
    world.members.filter((each) => each !== bo),
  )
  await bo.start({ offline: true })
  authority.trustedBy(bo.node.account)
  expect(await bo.call('groups.list', {})).toMatchObject([{ attestation: { verdict: 'verified' } }])
})

test('a node as shipped refuses the test authority, even if its options name it', async () => {
  const group = await club()
  expect(await seen(cy, group)).toEqual({ verdict: 'not-genuine', quote: null })
  await cy.stop()
  const trust = { root: authority.root.certificate, releases: [{ measurement: MEASUREMENT }] }
  await cy.start({ trust, ...trust })
  expect(await verdict(cy, group)).toBe('not-genuine')
  authority.trustedBy(cy.node.account, [])
  expect(await verdict(cy, group)).toBe('no-releases')
})

test.for([
  ['a wrong measurement', { measurement: '0b'.repeat(32) }, 'unknown-enclave'],
  ['a debug enclave', { debug: true }, 'debug'],
  ['expired collateral', { issued: Date.now() - 31 * DAY }, 'expired'],
  ['an unpatched processor', { status: 'OutOfDate' }, 'unpatched'],
])('a member refuses %s, until the administrator gives a sound quote', async ([, options, expected]) => {
  machine.options = options
  const group = await club()
  expect(await verdict(bo, group)).toBe(expected)
  machine.options = {}
  await ada.call('groups.attest', { group })
  expect(await verdict(bo, group)).toBe('verified')
})

test("a member refuses another group's quote, and one for an earlier epoch or other powers", async () => {
  const first = await club()
  machine.replay = machine.last
  const second = await club()
  expect([await verdict(bo, first), await verdict(bo, second)]).toEqual(['verified', 'other-keys'])
  const { powers } = headerOf(first)
  await rewrite(first, () => ({ powers: headerOf(second).powers }))
  expect(await verdict(bo, first)).toBe('other-keys')
  await rewrite(first, () => ({ powers }))
  expect(await verdict(bo, first)).toBe('verified')
  await ada.call('groups.remove', { group: first, who: ['Cy'] })
  expect(await verdict(bo, first)).toBe('other-keys')
})

test('an old header stops being verified when its collateral expires, whatever date it claims', async () => {
  const group = await club()
  await rewrite(group, ({ attestation }) => ({
    attestation: { ...attestation, expires: Date.now() + 999 * DAY },
  }))
  expect(await verdict(bo, group)).toBe('verified')
  skipped = 31 * DAY
  expect(await verdict(bo, group)).toBe('expired')
})

test("the administrator's node renews the collateral in time, under the same keys", async () => {
  const group = await club()
  const { sequence, keyCheck } = headerOf(group)
  skipped = 19 * DAY
  await ada.call('sync', {})
  expect(headerOf(group).sequence).toBe(sequence)
  skipped = 21 * DAY
  machine.replay = machine.last
  await ada.call('sync', {})
  expect(headerOf(group).sequence).toBe(sequence)
  machine.replay = undefined
  await ada.call('sync', {})
  expect(headerOf(group)).toMatchObject({ sequence: sequence + 1, keyCheck })
  skipped = 35 * DAY
  expect(await verdict(bo, group)).toBe('verified')
})

test('a revocation list that runs out before the rest of the collateral is renewed in time too', async () => {
  machine.options = { listIssued: Date.now() - 15 * DAY }
  const group = await club()
  machine.options = {}
  skipped = 6 * DAY
  await ada.call('sync', {})
  skipped = 16 * DAY
  expect(await verdict(bo, group)).toBe('verified')
})

test('a removal goes through when no quote can be made, and the quote follows', async () => {
  const group = await club()
  machine.isBroken = true
  expect(await ada.call('groups.remove', { group, who: ['Cy'] })).toMatchObject({ members: 2 })
  expect(await verdict(bo, group)).toBe('no-quote')
  machine.isBroken = false
  await ada.call('sync', {})
  expect(await verdict(bo, group)).toBe('verified')
})

test("a second administrator's keys are judged by their own machine", async () => {
  const group = await club()
  await ada.call('groups.addAdmin', { group, who: 'Bo', anyway: true })
  await bo.call('groups.rename', { group, name: 'Choir' })
  expect(await verdict(ada, group)).toBe('verified')
  await expect(bo.call('groups.attest', { group })).rejects.toMatchObject({ code: 'no-quote' })
  await expect(cy.call('groups.attest', { group })).rejects.toMatchObject({ code: 'not-yours' })
  await bo.call('groups.recreateKeys', { group })
  expect(await verdict(ada, group)).toBe('no-enclave')
  authority.equip(bo.node.account)
  await bo.call('groups.recreateKeys', { group })
  expect(await verdict(ada, group)).toBe('verified')
})

test('evidence that is damaged, too large or missing costs only the verdict', async () => {
  const group = await club()
  const { blobs } = ada.node.account
  for (const [evidence, expected] of [
    [() => blobs.put(Uint8Array.of(1, 2, 3)), 'unreadable'],
    [() => blobs.put(Uint8Array.of(2)), 'unreadable'],
    [() => blobs.put(new Uint8Array(LIMITS.quoteEvidenceBytes + 1)), 'unreadable'],
    [() => ({ ...headerOf(group).powers, root: new Uint8Array(32) }), 'unchecked'],
  ]) {
    await rewrite(group, ({ attestation }) => ({ attestation: { ...attestation, evidence: evidence() } }))
    expect(await verdict(bo, group)).toBe(expected)
  }
  await bo.call('groups.post', { group, text: 'still here' })
  expect(await ada.call('groups.feed', { group, pull: true })).toHaveLength(1)
})
