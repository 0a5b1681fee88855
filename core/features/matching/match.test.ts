import { afterAll, beforeAll, expect, test } from 'vitest'
import { utf8 } from '../../base/bytes.ts'
import { LIMITS } from '../../base/limits.ts'
import { World, type Member } from '../../sim/world.ts'
import { PARTS, REQUEST } from './exchange/intersections.ts'
import { DELIVER, inboxOf, type Kind, sealLetter } from '../../mail/exchange/letter.ts'
import { PLAIN_PROTOCOLS, loadProtocol } from './toolkit/protocols.ts'

const world = new World()
let ada: Member, bo: Member, cy: Member, di: Member, eve: Member

const fails = (work: Promise<unknown>, code: string) => expect(work).rejects.toMatchObject({ code })
const mutual = async (asker: Member, other: Member, more = {}) =>
  (await asker.call('mutual.find', { who: other.id, wait: 90_000, ...more })).people.map(({ name }) => name)
const tokenOf = (holder: Member, giver: Member) =>
  holder.node.account.store.column('SELECT hex(token) FROM friend_tokens WHERE person = ?', giver.id)[0]

beforeAll(async () => {
  await world.holder()
  ada = await world.person('Ada')
  bo = await world.person('Bo')
  cy = await world.person('Cy', { mode: 'command' })
  di = await world.person('Di', { mode: 'command' })
  eve = await world.person('Eve')
  for (const [a, b] of [
    [ada, bo],
    [ada, cy],
    [bo, cy],
    [ada, di],
    [bo, di],
    [ada, eve],
  ])
    await world.befriend(a!, b!)
})
afterAll(async () => {
  await world.stop()
  expect(world.log).toEqual([])
})

test.each(PLAIN_PROTOCOLS)(
  'two friends find exactly the friends that they share, by %s',
  async (protocol) => {
    expect(await mutual(ada, bo, { protocol })).toEqual(['Cy', 'Di'])
  },
)

test('a request looks the same for one friend as for four', async () => {
  const sizes: number[] = []
  const stop = ada.node.roles.host.received.on(({ input }) => sizes.push(input.length))
  expect(await mutual(eve, ada)).toEqual([])
  expect(await mutual(bo, ada)).toEqual(['Cy', 'Di'])
  stop()
  expect(sizes).toEqual([sizes[0], sizes[0]])
})

test('a request waits in an inbox for someone who is away, and so does the answer', async () => {
  await fails(mutual(cy, di), 'unknown-person')
  await fails(mutual(ada, cy, { wait: 0 }), 'pending')
  await cy.call('sync', {})
  await cy.stop()
  expect(await mutual(ada, cy)).toEqual(['Bo'])
  await cy.start()
})

test('knowing an id is not enough to test for that person', async () => {
  await eve.call('people.update', { who: bo.id, following: true })
  await eve.call('sync', {})
  expect(tokenOf(eve, bo)).toBeUndefined()
  // Eve claims Bo as a friend, with the one token that she does have.
  const { store, audiences } = eve.node.account
  store.transaction(() => audiences.roster.add('friends', bo.id, false, world.clock.now()))
  store.run('INSERT INTO friend_tokens SELECT ?, token FROM friend_tokens', bo.id)
  expect(await mutual(eve, ada)).toEqual([])
  expect(tokenOf(eve, bo)).toBe(tokenOf(eve, ada))
})

test("writing in someone's name does not tell whether they are a friend", async () => {
  const to = { id: bo.id, agreement: bo.node.account.identity.agreer.publicKey }
  const letter = {
    id: '0'.repeat(32),
    at: world.clock.now(),
    kind: 'friends' as const,
    body: utf8(''),
    addresses: [],
  }
  const tryAs = ({ id }: Member) =>
    eve.node.roles.line
      .call(
        bo.node.status().addresses[0]!,
        DELIVER,
        sealLetter({ ...eve.node.account.identity, id }, to, letter),
      )
      .catch(({ code, message }) => ({ code, message }))
  expect(await tryAs(cy)).toMatchObject({ code: 'refused' })
  expect(await tryAs(cy)).toEqual(await tryAs(eve))
})

test('a letter that is copied from an inbox is not answered again', async () => {
  await bo.stop()
  await fails(mutual(ada, bo, { wait: 0 }), 'pending')
  await bo.start()
  await bo.call('match.requests', { pull: true })
  const { channels, publisher } = eve.node.account
  const inbox = inboxOf({ id: bo.id, agreement: bo.node.account.identity.agreer.publicKey }).address
  const copies: Uint8Array[] = []
  await channels.pull(inbox, { receive: (bytes) => void copies.push(bytes), onChange() {} })
  const answered: string[] = []
  const stop = bo.node.account.letters.posted.on((person) => answered.push(person))
  await publisher.change(() => channels.append(inbox, 'c'.repeat(32), copies.at(-1)!))
  await bo.call('match.requests', { pull: true })
  await fails(eve.node.roles.line.call(bo.node.status().addresses[0]!, DELIVER, copies.at(-1)!), 'refused')
  stop()
  expect(answered).toEqual([])
  expect(await mutual(ada, bo)).toEqual(['Cy', 'Di'])
})

test('a friend request shows mutual friends before it is accepted', async () => {
  const { invite } = await di.call('invite.create', {})
  for (const guest of [ada, cy]) {
    await guest.call('invite.accept', { invite })
    await di.call('requests.list', { pull: true })
  }
  await fails(di.call('mutual.find', { who: 'Cy', wait: 0 }), 'pending')
  await cy.call('sync', {})
  expect(await mutual(di, cy)).toEqual(['Ada', 'Bo'])
  expect(await di.call('requests.list', {})).toHaveLength(1)
})

test('a person can refuse matching, and can stay out of results', async () => {
  await bo.call('mutual.configure', { answers: false })
  await fails(mutual(ada, bo), 'refused')
  await bo.call('mutual.configure', { answers: true })
  const before = tokenOf(ada, cy)
  await cy.call('mutual.configure', { listed: false })
  expect(await mutual(ada, bo)).toEqual(['Di'])
  await cy.call('mutual.configure', { listed: true })
  expect(await mutual(ada, bo)).toEqual(['Cy', 'Di'])
  expect(tokenOf(ada, cy)).not.toBe(before)
})

test('unfriending replaces the token, and those who remain still match', async () => {
  await bo.call('friends.remove', { who: di.id })
  expect(await mutual(di, ada)).toEqual([])
  expect(await mutual(cy, ada)).toEqual(['Bo'])
  expect(tokenOf(di, bo)).not.toBe(tokenOf(ada, bo))
})

test('contacts are compared only once both have agreed', async () => {
  await ada.call('contacts.import', {
    file: utf8('Name,Phone,Email\nMum,020 7946 0958,\nVet,,vet@example.org'),
    region: 'GB',
  })
  await bo.call('contacts.import', { file: utf8('Name,Phone\nMrs A,+44 20 7946 0958\nGym,+44 20 7946 0000') })
  await fails(ada.call('contacts.match', { who: 'Bo' }), 'pending')
  expect(await bo.call('match.requests', { pull: true })).toMatchObject([
    { person: { id: ada.id }, what: 'contacts' },
  ])
  expect(await bo.call('contacts.match', { who: 'Ada' })).toMatchObject([{ name: 'Mrs A' }])
  expect(await ada.call('contacts.match', { who: 'Bo' })).toEqual([
    { name: 'Mum', emails: [], phones: ['+442079460958'] },
  ])
  await bo.call('match.decline', { what: 'contacts', who: 'Ada' })
  await fails(ada.call('contacts.match', { who: 'Bo' }), 'pending')
})

test('guesses cannot add up under one key, nor pass from one allowance to another', async () => {
  const send = async (kind: Kind, request: Uint8Array) => {
    const question = { person: ada.id, kind, topic: 'guess', wait: 90_000, pending: '' }
    return (await bo.node.account.asks.ask(question, async () => ({ state: utf8('-'), request }))).answer
  }
  const params = PARTS.decode(await send('offer', utf8('a nonce')))
  const guess = async (word: string) => {
    const { request } = await (
      await loadProtocol('dt10-2', world.pool)
    ).request(params, [{ element: utf8(word) }])
    return REQUEST.encode({ protocol: 'dt10-2', request })
  }
  await fails(send('contacts', await guess('one')), 'refused')
  await send('friends', await guess('two'))
  await fails(send('friends', await guess('three')), 'not-found')
})

test('a file that is imported again, another way, replaces what it gave before', async () => {
  const file = Buffer.from('Name,Phone\nJosé,020 7946 0958', 'latin1')
  await eve.call('contacts.import', { file, encoding: 'koi8-r', region: 'US' })
  await eve.call('contacts.import', { file, region: 'GB' })
  await eve.call('contacts.import', { file: utf8('Phone,Name\n+442079460958,José') })
  expect(await eve.call('contacts.list', {})).toEqual([
    { name: 'José', emails: [], phones: ['+442079460958'] },
  ])
})

test('interests need their own consent, and can be guessed at only so often in a day', async () => {
  await ada.call('interests.set', { interests: ['Sea Swimming', 'chess'] })
  await bo.call('interests.set', { interests: ['sea  swimming', 'jazz'] })
  await fails(bo.call('interests.match', { who: 'Ada' }), 'pending')
  const { daily, least } = LIMITS.matchRates.interests
  for (let run = 0; run < daily / least; run++)
    expect(await ada.call('interests.match', { who: 'Bo' })).toEqual(['Sea Swimming'])
  await fails(ada.call('interests.match', { who: 'Bo' }), 'busy')
})
