import { afterAll, beforeAll, expect, test } from 'vitest'
import { fromHex, utf8 } from '../../base/bytes.ts'
import { unlessRefused } from '../../base/errors.ts'
import { keyOf } from '../../identity/id.ts'
import { RECORD_PROTOCOL } from '../../network/wire.ts'
import { World } from '../../sim/world.ts'
import { offersTo } from '../introductions/offer.ts'

const world = new World()
const SAID = [
  'Bellringers',
  'The belfry key is under the mat',
  'Ringing practice',
  'The north porch',
  'Which peal?',
  'Grandsire',
  'I shall bring the ropes',
]
const requests = []
let ada, bo, cy, outsider, chat

beforeAll(async () => {
  const { holder } = (await world.holder({ onDisk: false })).node.network
  const person = (name) => world.person(name, { mode: 'command', length: 2, onDisk: false })
  ;[ada, bo, cy] = [await person('Ada Maker'), await person('Bo Member'), await person('Cy Member')]
  outsider = await person('Di Outside')
  for (const friend of [bo, cy, outsider]) await world.befriend(ada, friend)
  const answer = holder.answer.bind(holder)
  holder.answer = (request, client) => (
    requests.push(RECORD_PROTOCOL.request.encode(request)),
    answer(request, client)
  )

  const [name, text, title, place, question, option, comment] = SAID
  chat = (await ada.call('chats.create', { name, who: [bo.id, cy.id] })).id
  await bo.call('chats.send', { chat, text })
  await ada.call('circles.add', { circle: 'ringers', who: [bo.id] })
  for (const where of [{ chat }, { to: 'ringers' }]) {
    const event = await ada.call('events.create', { title, place, at: '2037-06-14T12:00Z', ...where })
    const poll = await ada.call('openPolls.create', { question, options: [option, 'Stedman'], ...where })
    await bo.call('events.answer', { event: event.id, answer: 'yes' })
    await bo.call('openPolls.vote', { poll: poll.id, options: [option] })
    const made = await bo.call('threads.comment', { post: event.id, text: 'soon' })
    await bo.call('threads.edit', { comment: made.id, text: comment })
  }
  await ada.call('friends.introduce', { who: [bo.id, cy.id] })
  await bo.call('friends.ask', { who: cy.id })
}, 120_000)
afterAll(() => world.stop())

const within = (parts, needles) => needles.filter((needle) => Buffer.concat(parts).includes(needle))

async function knownTo(member) {
  await member.call('sync', {})
  const { store } = member.node.account
  return store
    .column("SELECT name FROM sqlite_schema WHERE type = 'table' AND sql NOT LIKE '%VIRTUAL%'")
    .flatMap((table) => store.all(`SELECT * FROM "${table}"`).flatMap(Object.values))
    .map((cell) => (cell instanceof Uint8Array ? cell : utf8(String(cell))))
}

test('a holder gets nothing of a chat, an event, an open poll, an introduction or an offer', () => {
  const people = [bo, cy].flatMap(({ id, name, node }) => [id, name, node.account.identity.agreer.publicKey])
  // A head names its author, which shows that the search finds what is there.
  expect(within(requests, [keyOf(ada.id), chat, fromHex(chat), ...SAID, ...people])).toEqual([keyOf(ada.id)])
})

test('a friend who was left out gets nothing of them either', async () => {
  const secrets = [...SAID, bo.id, bo.name]
  expect(within(await knownTo(ada), secrets)).toEqual(secrets)
  expect(within(await knownTo(outsider), secrets)).toEqual([])
})

test('anyone with an id can count the offers to it, and only its owner can open one', async () => {
  const [mailbox, entries] = [offersTo(cy.id), []]
  await outsider.node.account.channels.pull(mailbox.address, { receive: (bytes) => entries.push(bytes) })
  const authors = ({ node }) =>
    entries.map((bytes) => unlessRefused(() => mailbox.open(node.account.identity, bytes).author))
  expect([cy, ada, outsider].map(authors)).toEqual([[bo.id], [undefined], [undefined]])
})
