import { afterEach, beforeEach, expect, test } from 'vitest'
import { randomBytes } from '../../base/crypto.ts'
import { World } from '../../sim/world.ts'
import { offerKey, offersTo, proofOf } from './offer.ts'

const options = { mode: 'command', length: 2, onDisk: false } as const
let world, ada, bo, cy, di

beforeEach(async () => {
  world = new World()
  await world.holder({ onDisk: false })
  ada = await world.person('Ada', options)
  bo = await world.person('Bo', options)
  cy = await world.person('Cy', options)
  di = await world.person('Di', options)
  for (const friend of [bo, cy, di]) await world.befriend(ada, friend)
})
afterEach(() => world.stop())

const requests = (member) => member.call('requests.list', { pull: true })
const friends = async (member) => (await member.call('friends.list', { pull: true })).map(({ name }) => name)
const approve = (member, who) => member.call('requests.answer', { who, approve: true })
const fails = (call, code) => expect(call).rejects.toMatchObject({ code })

test('after one introduction, any two who both say yes are friends, and one yes gives nothing away', async () => {
  await bo.call('posts.create', { text: 'for friends' })
  await ada.call('friends.introduce', { who: ['Bo', 'Cy', 'Di'] })
  expect(await requests(bo)).toMatchObject([{ name: 'Cy', introducedBy: { name: 'Ada' } }, { name: 'Di' }])
  for (const who of ['Cy', 'Di']) expect(await approve(bo, who)).toMatchObject({ friends: false })
  expect([await friends(bo), await requests(bo)]).toEqual([['Ada'], []])
  expect(await approve(cy, 'Bo')).toMatchObject({ friends: true })
  await di.call('requests.answer', { who: 'Bo', approve: false })
  expect([await friends(bo), await friends(cy), await friends(di)]).toEqual([
    ['Ada', 'Cy'],
    ['Ada', 'Bo'],
    ['Ada'],
  ])
  expect(await cy.call('feed.list', { from: 'Bo', pull: true })).toMatchObject([{ text: 'for friends' }])
  expect(await di.call('feed.list', { from: bo.id, pull: true })).toEqual([])
  await cy.call('messages.send', { who: 'Bo', text: 'hello' })
  expect(await bo.call('messages.list', { who: 'Cy', pull: true })).toMatchObject([{ text: 'hello' }])
  expect(await requests(await world.device(di, options))).toMatchObject([{ name: 'Cy' }])
  expect(await bo.call('friends.asked', {})).toMatchObject([{ name: 'Di' }])
})

test('someone met in a thread or a chat can be asked, and nobody else', async () => {
  await fails(bo.call('friends.ask', { who: cy.id }), 'unknown-person')
  const { id: post } = await ada.call('posts.create', { text: 'hello' })
  await cy.call('feed.list', { pull: true })
  await cy.call('threads.comment', { post, text: 'hi' })
  await bo.call('friends.ask', { who: cy.id })
  await ada.call('chats.create', { name: 'Picnic', who: ['Cy', 'Di'] })
  await di.call('friends.ask', { who: cy.id })
  expect((await requests(cy)).map(({ name, metIn }) => [name, metIn]).sort()).toEqual([
    ['Bo', { kind: 'thread', name: 'Ada' }],
    ['Di', { kind: 'chat', name: 'Picnic' }],
  ])
  await di.call('friends.withdraw', { who: 'Cy' })
  expect(await requests(cy)).toMatchObject([{ name: 'Bo' }])
  await approve(cy, 'Bo')
  expect([await friends(bo), await friends(di)]).toEqual([['Ada', 'Cy'], ['Ada']])
})

test('an offer that names a place without its secret, or carries a key of someone else, is not shown', async () => {
  const { id } = await ada.call('chats.create', { name: 'Private', who: ['Cy'] })
  await ada.call('friends.introduce', { who: ['Cy', 'Di'] })
  await approve(cy, 'Di')
  const offer = ({ node: { account } }, more) => {
    const proof = proofOf(account.identity.agreer.agree(offerKey(cy.id)), account.identity.id, cy.id)
    const body = {
      ...account.friends.introduction(cy.id),
      at: world.clock.now(),
      proof,
      isAnswer: false,
      ...more,
    }
    return account.publisher.change(() => account.mail.send(offersTo(cy.id), body))
  }
  await offer(bo, { place: { id: `chat/${id}`, token: randomBytes(32) } })
  await offer(di, { agreement: ada.node.account.identity.agreer.publicKey })
  expect([await requests(cy), await friends(cy)]).toEqual([[], ['Ada']])
})

test('with requests off nobody is shown, and an old yes does not undo an unfriending', async () => {
  await ada.call('chats.create', { name: 'Picnic', who: ['Bo', 'Cy', 'Di'] })
  await cy.call('requests.allow', { allowed: false })
  await ada.call('friends.introduce', { who: ['Cy', 'Di'] })
  await bo.call('friends.ask', { who: cy.id })
  expect(await requests(cy)).toEqual([])
  await cy.call('requests.allow', { allowed: true })
  await approve(cy, 'Bo')
  expect(await friends(bo)).toEqual(['Ada', 'Cy'])
  await cy.call('friends.remove', { who: 'Bo' })
  const laptop = await world.device(cy, options)
  expect([await friends(laptop), await requests(laptop)]).toMatchObject([['Ada'], [{ name: 'Di' }]])
  await world.clock.sleep(1000)
  await cy.call('friends.ask', { who: bo.id })
  await friends(bo)
  expect(await friends(cy)).toEqual(['Ada', 'Bo'])
})

test('someone who declined and then asks becomes a friend on both sides', async () => {
  await ada.call('chats.create', { name: 'Picnic', who: ['Bo', 'Cy'] })
  await bo.call('friends.ask', { who: cy.id })
  await cy.call('requests.answer', { who: 'Bo', approve: false })
  await cy.call('friends.ask', { who: bo.id })
  expect([await friends(bo), await friends(cy)]).toEqual([
    ['Ada', 'Cy'],
    ['Ada', 'Bo'],
  ])
})
