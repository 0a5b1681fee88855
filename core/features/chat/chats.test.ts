import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import { everyEntry, openWithEveryKey } from '../../../e2e/support/chats.ts'
import { LIMITS } from '../../base/limits.ts'
import { World } from '../../sim/world.ts'
import { WELCOME, WELCOME_KIND } from '../../spaces/chat/formats.ts'

const world = new World()
const options = { mode: 'command', length: 2 } as const
let holder, ada, bo, cy, di

beforeAll(async () => {
  holder = await world.holder({ onDisk: false })
  ada = await world.person('Ada', options)
  bo = await world.person('Bo', options)
  cy = await world.person('Cy', options)
  di = await world.person('Di', options)
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
  await world.befriend(bo, di)
}, 300_000)
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

const start = async (name = 'Family') => (await ada.call('chats.create', { name, who: ['Bo', 'Cy'] })).id
const say = async (member, chat, text, more = {}) =>
  (await member.call('chats.send', { chat, text, ...more })).id
const read = async (member, chat) => (await member.call('chats.read', { chat, pull: true })).messages
const texts = async (member, chat) => (await read(member, chat)).map(({ text }) => text)
const fails = (call, code) => expect(call).rejects.toMatchObject({ code })
async function opens(member, chat) {
  const accounts = [ada, bo, cy, di].map(({ node }) => node.account)
  return openWithEveryKey(member.node.account, `chat/${chat}`, await everyEntry(accounts, `chat/${chat}`))
}

test('people who are not friends talk, add and remove while the maker is away, and each reads only their own time', async () => {
  const chat = await start('Cousins')
  await ada.stop()
  const early = await say(cy, 'Cousins', 'before Di')
  await bo.call('chats.add', { chat, who: ['Di'] })
  await cy.call('messages.edit', { message: early, text: 'before Di, corrected' })
  await say(cy, chat, 'with all', { replyTo: early })
  await di.call('chats.remove', { chat, who: ['Cy'] })
  await say(bo, chat, 'after Cy')
  await fails(say(cy, chat, 'let me in'), 'not-member')
  await ada.start()
  expect(await texts(ada, chat)).toEqual(['before Di, corrected', 'with all', 'after Cy'])
  expect(await texts(cy, chat)).toEqual(['before Di, corrected', 'with all'])
  expect(await read(di, chat)).toMatchObject([
    { text: 'with all', author: { name: 'Cy', relation: 'stranger' } },
    { text: 'after Cy' },
  ])
  expect((await read(di, chat))[0].replyTo).toEqual({ id: early })
  expect(await opens(cy, chat)).toEqual(['before Di', 'with all'])
  expect(await opens(di, chat)).toEqual(['after Cy', 'with all'])
  expect(await cy.call('chats.get', { chat })).toMatchObject({ member: false, members: [] })
})

test('a message written offline reaches neither someone removed meanwhile nor someone added meanwhile', async () => {
  const chat = await start()
  await Promise.all([bo, cy].map((member) => read(member, chat)))
  world.partition([ada], [holder])
  expect(await ada.call('chats.send', { chat, text: 'on the train' })).toMatchObject({ replicas: 0 })
  expect((await ada.call('chats.read', { chat })).messages).toMatchObject([{ state: 'waiting' }])
  await bo.call('chats.remove', { chat, who: ['Cy'] })
  await bo.call('chats.add', { chat, who: ['Di'] })
  await world.heal()
  await ada.call('sync', {})
  expect(await read(ada, chat)).toMatchObject([{ state: 'stored' }])
  expect(await texts(bo, chat)).toEqual(['on the train'])
  for (const member of [cy, di])
    expect([await texts(member, chat), await opens(member, chat)]).toEqual([[], []])
})

test('whoever leaves does not make the next key, can be added again, and misses the time between', async () => {
  const chat = await start()
  await say(bo, chat, 'one')
  await cy.call('chats.leave', { chat })
  await say(bo, chat, 'two')
  await cy.call('chats.dismiss', { chat })
  expect((await cy.call('chats.list', {})).map(({ id }) => id)).not.toContain(chat)
  await ada.call('chats.add', { chat, who: ['Cy'] })
  await say(cy, chat, 'three')
  expect(await opens(cy, chat)).toEqual(['one', 'three'])
  expect(await texts(bo, chat)).toEqual(['one', 'two', 'three'])
  expect((await cy.call('chats.list', {}))[0]).toMatchObject({ id: chat, member: true })
})

test('someone removed who goes on writing under an old key is not shown, and after the grace cannot change the chat', async () => {
  const chat = await start()
  await read(cy, chat)
  const { chatMembers, chatKeys, publisher, channels } = cy.node.account
  const pull = channels.pull.bind(channels)
  onTestFinished(() => void delete channels.pull)
  channels.pull = async () => ({ answered: true, ended: true })
  await ada.call('chats.remove', { chat, who: ['Cy'] })
  await world.clock.sleep(1000)
  await say(cy, chat, 'still here')
  expect(await texts(bo, chat)).toEqual([])
  await read(ada, chat)
  const { chatGraceMs } = LIMITS
  onTestFinished(() => void Object.assign(LIMITS, { chatGraceMs }))
  Object.assign(LIMITS, { chatGraceMs: 5000 })
  await world.clock.sleep(6000)
  await publisher.change(() => {
    chatMembers.change(chatMembers.card(`chat/${chat}`), { remove: [ada.id] })
    const welcome = { card: chatMembers.card(`chat/${chat}`), announcement: chatKeys.renew(`chat/${chat}`) }
    cy.node.account.conversations.enclose(ada.id, WELCOME_KIND, WELCOME.encode(welcome))
  })
  channels.pull = pull
  await ada.call('sync', {})
  for (const member of [ada, bo, await world.device(bo, { mode: 'command' })])
    expect((await member.call('chats.get', { chat, pull: true })).members).toHaveLength(2)
})

test.each(['chat', 'conversation'])(
  'in a %s a message is answered, reacted to, edited, forwarded and deleted, and a restore has it all',
  async (kind) => {
    const [mine, theirs] = kind === 'chat' ? Array(2).fill(await start()) : [cy.id, ada.id]
    const attachments = [{ name: 'plan.txt', data: Buffer.from(`dig here, in a ${kind}`) }]
    const first = await say(ada, mine, `a quince in a ${kind}`, { attachments })
    const second = await say(ada, mine, 'a mistake')
    await read(cy, theirs)
    await say(cy, theirs, 'lovely', { replyTo: first })
    for (const emoji of ['👍', '❤️']) await cy.call('messages.react', { message: first, emoji })
    await fails(cy.call('messages.edit', { message: first, text: 'mine now' }), 'not-yours')
    await fails(cy.call('messages.delete', { message: first }), 'not-yours')
    await ada.call('messages.edit', { message: first, text: `a medlar in a ${kind}` })
    await ada.call('messages.delete', { message: second })
    await fails(ada.call('messages.edit', { message: second, text: 'back' }), 'not-found')
    const laptop = await world.device(cy, { mode: 'command' })
    await read(ada, mine)
    for (const member of [cy, laptop]) {
      const [edited, deleted, answer] = await read(member, theirs)
      expect(edited).toMatchObject({ edited: true, reactions: [{ emoji: '❤️', people: [{ name: 'Cy' }] }] })
      expect(deleted).toEqual({
        id: second,
        author: expect.anything(),
        time: expect.any(String),
        deleted: true,
      })
      expect(answer.replyTo).toMatchObject({ id: first, text: `a medlar in a ${kind}` })
      expect(await member.call('chats.search', { query: `quince OR mistake` })).toEqual([])
      expect(await member.call('chats.search', { query: `medlar ${kind}` })).toMatchObject([
        { chat: { id: theirs }, message: { id: first } },
      ])
    }
    await ada.call('messages.forward', { message: first, chat: bo.id })
    await ada.call('messages.delete', { message: first })
    const copy = (await read(bo, ada.id)).at(-1)
    expect(copy).toMatchObject({ forwarded: true, text: `a medlar in a ${kind}` })
    expect((await bo.call('media.read', copy.attachments[0])).data).toEqual(attachments[0].data)
    expect(
      (await cy.call('messages.list', { who: 'Ada', pull: true })).every(
        ({ text }) => typeof text === 'string',
      ),
    ).toBe(true)
  },
)

test('pages go back, forward and around a message without a gap', async () => {
  const chat = await start()
  const ids = []
  for (let n = 0; n < 7; n++) ids.push(await say(ada, chat, String(n)))
  const page = async (position) => {
    const { messages, hasEarlier, hasLater } = await ada.call('chats.read', { chat, limit: 3, ...position })
    return [hasEarlier, messages.map(({ text }) => text).join(''), hasLater]
  }
  expect(await page({})).toEqual([true, '456', false])
  expect(await page({ before: ids[4] })).toEqual([true, '123', true])
  expect(await page({ before: ids[1] })).toEqual([false, '0', true])
  expect(await page({ after: ids[0] })).toEqual([true, '123', true])
  expect(await page({ after: ids[3] })).toEqual([true, '456', false])
  expect(await page({ around: ids[2] })).toEqual([true, '123', true])
})

test('a running node is told of a new chat and its messages, and of none once it is muted', async () => {
  const fay = await world.person('Fay', { length: 2, mode: 'serve' })
  onTestFinished(() => fay.stop())
  await world.befriend(ada, fay)
  await fay.call('sync', {})
  const heard = []
  fay.subscribe((event) => event.type === 'notice' && heard.push(event.kind))
  const { id: chat } = await ada.call('chats.create', { name: 'Live', who: ['Fay'] })
  await say(ada, chat, 'one')
  await world.eventually(() => expect(heard).toEqual(['chat', 'message']))
  expect(await fay.call('unread', {})).toMatchObject({ messages: 1 })
  await fay.call('chats.mute', { chat })
  await say(ada, chat, 'two')
  await world.eventually(async () =>
    expect(await fay.call('chats.get', { chat })).toMatchObject({ unread: 2 }),
  )
  expect([heard.length, (await fay.call('unread', {})).messages]).toEqual([2, 0])
  await fay.call('chats.markRead', { chat })
  expect(await fay.call('chats.get', { chat })).toMatchObject({ unread: 0, muted: true })
})

test('a mistake gets a clear error, changes nothing and keeps the draft', async () => {
  const { chatMembers } = LIMITS
  onTestFinished(() => void Object.assign(LIMITS, { chatMembers }))
  const chat = await start()
  await fails(ada.call('chats.create', { name: ' ', who: ['Bo'] }), 'bad-name')
  await fails(ada.call('chats.create', { name: 'Me', who: ['me'] }), 'usage')
  await fails(ada.call('chats.create', { name: 'Far', who: [di.id] }), 'unknown-person')
  await fails(ada.call('chats.add', { chat, who: ['Bo'] }), 'already-member')
  await fails(ada.call('chats.remove', { chat, who: ['Bo', di.id] }), 'not-member')
  await fails(ada.call('chats.read', { chat: 'Family' }), 'ambiguous-chat')
  await fails(ada.call('chats.rename', { chat: bo.id, name: 'Us' }), 'usage')
  await ada.call('local.set', { key: 'draft', value: 'kept' })
  await fails(say(ada, chat, 'x'.repeat(LIMITS.messageText + 1), { draft: 'draft' }), 'too-large')
  expect(await ada.call('local.get', { key: 'draft' })).toBe('kept')
  Object.assign(LIMITS, { chatMembers: 3 })
  await fails(bo.call('chats.add', { chat, who: ['Di'] }), 'too-large')
  expect((await bo.call('chats.get', { chat, pull: true })).members).toHaveLength(3)
})

test('a message that comes late is unread on every device, although later ones have been read', async () => {
  const chat = await start()
  const laptop = await world.device(cy, { mode: 'command' })
  world.partition([ada], [holder])
  await say(ada, chat, 'the hike is off')
  await world.clock.sleep(1000)
  await say(bo, chat, 'hello')
  await read(laptop, chat)
  await laptop.call('chats.markRead', { chat })
  await world.heal()
  for (const member of [ada, cy]) await member.call('sync', {})
  expect(await cy.call('chats.get', { chat })).toMatchObject({ unread: 1 })
})

test('someone who leaves offline, under a key that has long been closed, is still heard', async () => {
  const { chatGraceMs } = LIMITS
  onTestFinished(() => void Object.assign(LIMITS, { chatGraceMs }))
  Object.assign(LIMITS, { chatGraceMs: 5000 })
  const chat = await start()
  await read(bo, chat)
  await ada.call('chats.rename', { chat, name: 'Later' })
  await world.clock.sleep(6000)
  world.partition([bo], [holder])
  await bo.call('chats.leave', { chat })
  await world.heal()
  await bo.call('sync', {})
  expect((await ada.call('chats.get', { chat, pull: true })).members).toHaveLength(2)
})

test('someone who has been removed cannot use up the room for leaving and removing', async () => {
  const { memberChanges } = LIMITS
  onTestFinished(() => void Object.assign(LIMITS, { memberChanges }))
  const chat = await start()
  await read(cy, chat)
  await ada.call('chats.remove', { chat, who: ['Cy'] })
  const { chatMembers, chatKeys, publisher } = cy.node.account
  for (let n = 0; n < 12; n++) {
    await publisher.change(() => {
      chatMembers.change(chatMembers.card(`chat/${chat}`), { name: `Mine ${n}` })
      chatKeys.renew(`chat/${chat}`)
    })
  }
  Object.assign(LIMITS, { memberChanges: 10 })
  await bo.call('chats.leave', { chat })
  expect((await ada.call('chats.get', { chat, pull: true })).members).toHaveLength(1)
})
