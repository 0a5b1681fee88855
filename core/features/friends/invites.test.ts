import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { z } from 'zod'
import { format } from '../../base/codec.ts'
import { derive, randomBytes } from '../../base/crypto.ts'
import { sealTo } from '../../base/keys.ts'
import { keyOf } from '../../identity/id.ts'
import { signNote } from '../../identity/note.ts'
import { World, type Member } from '../../sim/world.ts'
import { readInvite } from '../../mail/invite.ts'

const world = new World()
const options = { mode: 'command', onDisk: false } as const
const people = (...names: string[]) =>
  Promise.all(names.map((name) => world.person(name, { ...options, length: 2 })))
const names = (list: { name: string }[]) => list.map(({ name }) => name).sort()
const friendsOf = async (member: Member) => names(await member.call('friends.list', { pull: true }))
const requestsOf = async (member: Member) => names(await member.call('requests.list', { pull: true }))
const texts = async (member: Member, from: Member) =>
  (await member.call('feed.list', { pull: true, from: from.id })).map(({ text }) => text)

/** An acceptance as 0.1.0 writes it, with any `fields` in place of the honest ones. */
function acceptAsOld(guest: Member, invite: string, fields = {}) {
  const { identity, friends, channels, publisher } = guest.node.account
  const { id, secret, agreement } = readInvite(invite)
  const channel = derive(secret, 'invite-channel', keyOf(id))
  const body = { ...friends.introduction(id), addresses: [], ...fields }
  const note = signNote(identity, channel, format('acceptance', 1, z.unknown()), body)
  return publisher.change(() => channels.append(channel, note.id, sealTo(agreement, note.bytes)))
}

beforeAll(() => world.holder({ onDisk: false }))
afterEach(async () => {
  expect(world.log.splice(0)).toEqual([])
  await Promise.all(world.members.slice(1).map((member) => member.stop()))
})
afterAll(() => world.stop())

test('when several have answered an invite before its maker looks, all must ask', async () => {
  const [ada, bo, cy] = await people('Ada', 'Bo', 'Cy')
  await ada.call('posts.create', { text: 'history' })
  const { invite } = await ada.call('invite.create', {})
  for (const guest of [bo, cy]) await guest.call('invite.accept', { invite })
  expect([await friendsOf(ada), await requestsOf(ada)]).toEqual([[], ['Bo', 'Cy']])
  await ada.call('requests.answer', { who: bo.id, approve: true })
  expect([await texts(bo, ada), await texts(cy, ada)]).toEqual([['history'], []])
})

test('a second device neither completes an invite again nor reopens what the first decided', async () => {
  const [ada, bo, cy] = await people('Ada', 'Bo', 'Cy')
  const { invite } = await ada.call('invite.create', {})
  const laptop = await world.device(ada, options)
  await bo.call('invite.accept', { invite })
  expect(await friendsOf(ada)).toEqual(['Bo'])
  await cy.call('invite.accept', { invite })
  expect([await friendsOf(laptop), await requestsOf(laptop)]).toEqual([['Bo'], ['Cy']])
})

test('an invite that was already sent stops sharing history, also on another device', async () => {
  const [ada, bo] = await people('Ada', 'Bo')
  await ada.call('posts.create', { text: 'history' })
  const { id, invite } = await ada.call('invite.create', {})
  const laptop = await world.device(ada, options)
  await bo.call('invite.accept', { invite })
  expect(await ada.call('invite.update', { invite: id, history: false })).toMatchObject({ used: false })
  expect(await friendsOf(laptop)).toEqual(['Bo'])
  expect(await texts(bo, ada)).toEqual([])
  expect(await ada.call('invite.update', { invite: id })).toMatchObject({ used: true })
})

test('open invites are listed, and a cancelled one lets nobody in on any device', async () => {
  const [ada, bo] = await people('Ada', 'Bo')
  const kept = await ada.call('invite.create', { history: false })
  const { id, invite } = await ada.call('invite.create', {})
  const laptop = await world.device(ada, options)
  expect(await ada.call('friends.invites', {})).toMatchObject([
    { id, history: true },
    { id: kept.id, history: false },
  ])
  await ada.call('invite.cancel', { invite })
  await bo.call('invite.accept', { invite })
  expect([await friendsOf(laptop), await requestsOf(laptop)]).toEqual([[], []])
  expect(await laptop.call('friends.invites', {})).toMatchObject([{ id: kept.id }])
  expect(await friendsOf(bo)).toEqual([])
  await expect(ada.call('invite.cancel', { invite: 'f'.repeat(12) })).rejects.toMatchObject({
    code: 'not-found',
  })
})

test('someone who is declined is told, and no longer has a friend or a reader', async () => {
  const [ada, bo, cy] = await people('Ada', 'Bo', 'Cy')
  const { invite } = await ada.call('invite.create', {})
  await bo.call('invite.accept', { invite })
  await friendsOf(ada)
  await cy.call('invite.accept', { invite })
  await requestsOf(ada)
  await ada.call('requests.answer', { who: cy.id, approve: false })
  expect(await friendsOf(cy)).toEqual([])
  expect(await cy.call('friends.declined', {})).toMatchObject([{ id: ada.id, name: 'Ada' }])
  expect(await cy.call('posts.create', { text: 'hello' })).toMatchObject({ readers: 0 })
  await expect(cy.call('invite.accept', { invite })).rejects.toMatchObject({ code: 'refused' })
  await cy.call('friends.dismiss', { who: ada.id })
  expect(await cy.call('friends.declined', {})).toEqual([])
  await world.befriend(ada, cy)
  expect(await friendsOf(cy)).toEqual(['Ada'])
})

test('an audience tells a friend who has not answered from a reader', async () => {
  const [ada, bo] = await people('Ada', 'Bo')
  await bo.call('invite.accept', await ada.call('invite.create', {}))
  const audience = async () => (await bo.call('audience.preview', { to: 'friends', pull: true })).people
  expect(await audience()).toMatchObject([{ pending: true }])
  await friendsOf(ada)
  expect(await audience()).toMatchObject([{ pending: false }])
})

test('an acceptance from 0.1.0, which has no proof of its key, still completes', async () => {
  const [ada, bo] = await people('Ada', 'Bo')
  await acceptAsOld(bo, (await ada.call('invite.create', {})).invite)
  expect(await friendsOf(ada)).toEqual(['Bo'])
})

test("nobody becomes a friend under another's agreement key, however it is spelled", async () => {
  const [ada, bo, eve] = await people('Ada', 'Bo', 'Eve')
  await world.befriend(ada, bo)
  const agreementOf = (member: Member) => member.node.account.identity.agreer.publicKey
  const respelled = Uint8Array.from(agreementOf(bo), (byte, at) => (at === 31 ? byte | 0x80 : byte))
  for (const fields of [
    { agreement: agreementOf(bo) },
    { agreement: respelled },
    { agreement: agreementOf(ada) },
    { proof: randomBytes(32) },
  ]) {
    await acceptAsOld(eve, (await ada.call('invite.create', {})).invite, fields)
    expect([await friendsOf(ada), await requestsOf(ada)]).toEqual([['Bo'], []])
  }
})

test("whoever claims someone's key first does not keep its owner out", async () => {
  const [ada, bo, eve] = await people('Ada', 'Bo', 'Eve')
  const agreement = bo.node.account.identity.agreer.publicKey
  await acceptAsOld(eve, (await ada.call('invite.create', {})).invite, { agreement })
  await friendsOf(ada)
  await world.befriend(ada, bo)
  expect(await friendsOf(ada)).toContain('Bo')
})

test('an inviter counts as a reader from the acceptance on, though their answer is never heard', async () => {
  const [ada, cy] = await people('Ada', 'Cy')
  const { id: post } = await ada.call('posts.create', { text: 'secret' })
  await ada.call('invite.accept', await cy.call('invite.create', {}))
  const readers = async () => (await ada.call('posts.readers', { post })).people
  expect(await readers()).toMatchObject([{ id: cy.id, current: true }])
  expect(await texts(cy, ada)).toEqual(['secret'])
  await ada.call('friends.remove', { who: cy.id })
  expect(await ada.call('feed.viewAs', { who: cy.id })).toMatchObject([{ text: 'secret' }])
  expect(await readers()).toMatchObject([{ id: cy.id, current: false }])
})

test('an inviter who declined is listed for what they were given before, and for nothing later', async () => {
  const [ada, cy] = await people('Ada', 'Cy')
  await ada.call('posts.create', { text: 'before' })
  const { id, invite } = await cy.call('invite.create', {})
  await cy.call('invite.cancel', { invite: id })
  await ada.call('invite.accept', { invite })
  expect([await friendsOf(cy), await friendsOf(ada)]).toEqual([[], []])
  await ada.call('posts.create', { text: 'later' })

  // The acceptance is all that a changed Kith needs to fetch the keys.
  cy.node.account.friendships.table.set(ada.id, ada.node.account.friends.introduction(cy.id))
  expect(await texts(cy, ada)).toEqual(['before'])
  expect(await ada.call('feed.viewAs', { who: cy.id })).toMatchObject([{ text: 'before' }])
})
