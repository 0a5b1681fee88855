import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import { readWithEveryKey } from '../../../e2e/support/groups.ts'
import { hills } from '../../../app/demo/pictures.ts'
import { LIMITS } from '../../base/limits.ts'
import { signNote } from '../../identity/note.ts'
import { World } from '../../sim/world.ts'
import { boardContext, readBoard, WELCOME } from '../../spaces/group/card.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { CHANGE } from '../../spaces/seating.ts'

const world = new World()
const options = { mode: 'command', length: 2 } as const
let east, west, ada, bo, cy, di, eve

beforeAll(async () => {
  await findSgxHelper()
  east = await world.holder({ onDisk: false })
  west = await world.holder({ onDisk: false })
  const people = []
  for (const name of ['Ada', 'Bo', 'Cy', 'Di', 'Eve']) people.push(await world.person(name, options))
  ;[ada, bo, cy, di, eve] = people
  for (const friend of [bo, cy, di]) await world.befriend(ada, friend)
  await world.befriend(bo, eve)
}, 300_000)
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

let made = 0
async function club(settings = {}) {
  const { id: group } = await ada.call('groups.create', { name: `Club ${++made}`, ...settings })
  await ada.call('groups.add', { group, who: ['Bo', 'Cy', 'Di'] })
  for (const member of [bo, cy, di]) await view(member, group)
  return group
}
const view = (member, group) => member.call('groups.get', { group, pull: true })
const post = async (member, group, text) => (await member.call('groups.post', { group, text })).id
const texts = async (member, group) =>
  (await member.call('groups.feed', { group, pull: true })).map(({ text }) => text).sort()
const names = async (member, group) =>
  (await member.call('groups.members', { group, pull: true })).map(({ name }) => name)
const notices = async (member, group) =>
  (await member.call('notices.list', {})).filter(({ space }) => space === group).map(({ kind }) => kind)
const fails = (call, code) => expect(call).rejects.toMatchObject({ code })
const sync = async (...members) => {
  for (const member of members) await member.call('sync', {})
}

test.each([true, false])(
  "an administrator's two devices each remove someone while apart, and both removals stand (history: %s)",
  async (sharesHistory) => {
    const group = await club({ sharesHistory })
    const laptop = await world.device(ada, { mode: 'command' })
    await view(laptop, group)
    world.partition([ada, east], [laptop, bo, west])
    await ada.call('groups.remove', { group, who: ['Cy'] })
    await laptop.call('groups.remove', { group, who: ['Di'] })
    await post(ada, group, 'east')
    await post(bo, group, 'west')
    await world.heal()
    await sync(ada, laptop, ada, bo, laptop, ada)
    await post(bo, group, 'together')
    for (const member of [ada, laptop, bo]) {
      expect(await view(member, group)).toMatchObject({ members: 2, problem: null })
      expect(await texts(member, group)).toEqual(['east', 'together', 'west'])
    }
    for (const removed of [cy, di])
      expect(await readWithEveryKey(removed.node.account, group)).not.toContain('together')
    await laptop.stop()
  },
)

test('a removal stands although the device that made it is never seen again', async () => {
  const group = await club()
  const laptop = await world.device(ada, { mode: 'command' })
  await view(laptop, group)
  world.partition([ada, east], [laptop, bo, west])
  await laptop.call('groups.remove', { group, who: ['Di'] })
  await view(bo, group)
  await laptop.stop()
  for (const name of ['One', 'Two']) await ada.call('groups.rename', { group, name })
  await world.heal()
  await sync(cy)
  expect(await view(bo, group)).toMatchObject({ problem: 'forked' })
  await sync(ada)
  expect(await view(bo, group)).toMatchObject({ problem: null, name: 'Two', members: 3 })
})

test('a group is handed over, and its founder can then do nothing, even with a changed Kith', async () => {
  const group = await club()
  await post(cy, group, 'old')
  await fails(ada.call('groups.removeAdmin', { group, who: 'me' }), 'usage')
  await fails(bo.call('groups.addAdmin', { group, who: 'me' }), 'not-yours')
  await ada.call('groups.addAdmin', { group, who: 'Bo' })
  await ada.call('groups.leave', { group })
  expect(await view(bo, group)).toMatchObject({
    admins: [{ name: 'Bo' }],
    members: 3,
    own: { hasKeys: true },
  })
  expect(await notices(bo, group)).toContain('admin')
  await bo.call('groups.add', { group, who: ['Eve'] })
  await post(eve, group, 'new')
  expect(await texts(eve, group)).toEqual(['new', 'old'])
  expect((await eve.call('notices.list', {})).find(({ kind }) => kind === 'group').person.name).toBe('Bo')
  expect(await texts(await world.device(cy, { mode: 'command' }), group)).toEqual(['new', 'old'])
})

test('an administrator who is being deposed has their removals kept and brings nobody in, and later is not heard at all', async () => {
  const group = await club()
  await ada.call('groups.addAdmin', { group, who: 'Bo' })
  await sync(bo, cy, di)
  world.partition([ada, east], [bo, cy, eve, west])
  await ada.call('groups.removeAdmin', { group, who: 'Bo' })
  await bo.call('groups.add', { group, who: ['Eve'] })
  await bo.call('groups.remove', { group, who: ['Di'] })
  await post(cy, group, 'meanwhile')
  await world.heal()
  await sync(ada, cy, bo)
  for (const member of [ada, bo, cy]) {
    expect(await names(member, group)).toEqual(['Ada', 'Bo', 'Cy'])
    expect(await texts(member, group)).toEqual(['meanwhile'])
  }
  await fails(bo.call('groups.rename', { group, name: 'Mine' }), 'not-yours')
  const { groupAdminGraceMs } = LIMITS
  onTestFinished(() => void Object.assign(LIMITS, { groupAdminGraceMs }))
  Object.assign(LIMITS, { groupAdminGraceMs: 5000 })
  await world.clock.sleep(6000)
  const { headerEditor, publisher } = bo.node.account
  headerEditor.note(group, () => ({ name: 'Mine' }))
  await publisher.publish()
  for (const member of [cy, ada])
    expect(await view(member, group)).toMatchObject({ name: `Club ${made}`, problem: null })
})

test('a post tells every member, a mention tells those who want only mentions, and reading clears the count', async () => {
  const group = await club()
  await cy.call('groups.setAlerts', { group, level: 'mentions' })
  await post(bo, group, "Tomorrow's hike is off")
  expect(await view(di, group)).toMatchObject({ unread: 1, alerts: 'all' })
  expect([await view(cy, group), await notices(cy, group), await notices(di, group)]).toMatchObject([
    { unread: 1 },
    ['group'],
    ['post', 'group'],
  ])
  await post(bo, group, 'Can you drive, @Cy?')
  const all = await post(di, group, '@everyone bring water')
  await bo.call('groups.feed', { group, pull: true })
  await bo.call('threads.comment', { post: all, text: 'And a map, @cy' })
  await view(cy, group)
  expect(await notices(cy, group)).toEqual(['mention', 'mention', 'mention', 'group'])
  await di.call('groups.markRead', { group })
  expect(await view(di, group)).toMatchObject({ unread: 0 })
  expect(
    (await di.call('notices.list', {})).filter(
      ({ kind, unread, space }) => kind === 'post' && unread && space === group,
    ),
  ).toEqual([])
})

test('a description, a picture and pins reach newcomers, and two administrators who pin while apart keep both', async () => {
  const group = await club()
  await ada.call('groups.addAdmin', { group, who: 'Bo' })
  const [one, two] = [await post(cy, group, 'rules'), await post(di, group, 'dates')]
  await sync(ada, bo)
  world.partition([ada, east], [bo, west])
  await ada.call('groups.describe', { group, description: 'We walk.', picture: hills() })
  await ada.call('groups.pin', { group, post: one })
  await bo.call('groups.pin', { group, post: two })
  await bo.call('groups.rename', { group, name: 'Walkers' })
  await world.heal()
  await bo.call('groups.add', { group, who: ['Eve'] })
  await sync(ada)
  const seen = await view(eve, group)
  expect({ ...seen, pinned: seen.pinned.sort() }).toMatchObject({
    name: 'Walkers',
    description: 'We walk.',
    pinned: [one, two].sort(),
  })
  expect(await eve.call('media.read', { id: seen.picture })).toMatchObject({
    type: expect.stringMatching(/^image/),
  })
  await fails(cy.call('groups.pin', { group, post: one }), 'not-yours')
})

test("leaving takes the group's keys off every device, and deleting takes its posts too", async () => {
  const group = await club()
  await post(bo, group, 'a quince')
  const laptop = await world.device(cy, { mode: 'command' })
  const keys = ({ node }) =>
    node.account.store.number('SELECT count(key) FROM group_epochs WHERE group_id = ?', group)
  for (const member of [cy, laptop, di])
    expect([await texts(member, group), keys(member)]).toEqual([['a quince'], 1])
  await cy.call('groups.leave', { group })
  await sync(laptop)
  expect([keys(cy), keys(laptop)]).toEqual([0, 0])
  await ada.call('groups.delete', { group })
  await sync(di)
  for (const member of [ada, di]) {
    await fails(member.call('groups.get', { group }), 'not-found')
    expect([keys(member), await member.call('feed.search', { query: 'quince' })]).toEqual([0, []])
  }
  expect((await di.call('notices.list', {}))[0]).toMatchObject({
    kind: 'group-deleted',
    person: { name: 'Ada' },
  })
})

test('someone who has handed a group over cannot sign themselves back in, by a header or by a welcome', async () => {
  const group = await club()
  await ada.call('groups.addAdmin', { group, who: 'Bo' })
  const {
    headerEditor,
    groupHeaders,
    groupBoard,
    groupRoll,
    memberships,
    conversations,
    publisher,
    identity,
  } = ada.node.account
  const board = groupBoard.signed(group)
  await ada.call('groups.removeAdmin', { group, who: 'me' })
  await bo.call('groups.remove', { group, who: [ada.id] })
  const seats = await groupRoll.seats(groupHeaders.get(group).header)
  await view(ada, group)
  await headerEditor.recreate(group, { add: seats.filter(({ id }) => id === ada.id) })
  const parents = readBoard(memberships.card(group), board).seating.heads()
  const revenge = signNote(identity, boardContext(group), CHANGE, {
    parents,
    turn: 1,
    add: [],
    remove: [bo.id],
  })
  const welcome = WELCOME.encode({
    card: memberships.card(group),
    sequence: 1,
    board: [...board, revenge.bytes],
  })
  await publisher.change(() => conversations.enclose(bo.id, 'group', welcome))
  const laptop = await world.device(bo, { mode: 'command' })
  await sync(laptop, bo, cy)
  for (const member of [laptop, bo, cy]) {
    expect(await view(member, group)).toMatchObject({ admins: [{ id: bo.id }], problem: null })
    expect(await names(member, group)).toEqual(['Bo', 'Cy', 'Di'])
  }
  await laptop.stop()
})

test('when both administrators leave while apart, the first comes back and is told why', async () => {
  const group = await club()
  await ada.call('groups.addAdmin', { group, who: 'Bo' })
  await sync(bo)
  world.partition([ada, east], [bo, west])
  for (const admin of [ada, bo]) await admin.call('groups.leave', { group })
  await world.heal()
  await sync(bo, ada, cy)
  expect(await notices(ada, group)).toContain('last-admin')
  expect(await view(cy, group)).toMatchObject({ admins: [{ id: ada.id }], problem: null })
  expect(await names(cy, group)).toEqual(['Ada', 'Cy', 'Di'])
})

test("a deposed administrator's damaged header holds up no change", async () => {
  const group = await club()
  await ada.call('groups.addAdmin', { group, who: 'Bo' })
  await bo.call('groups.removeAdmin', { group, who: ada.id })
  const { groupHeaders, headerEditor, blobs, publisher } = ada.node.account
  headerEditor.note(group, () => ({ root: blobs.put(Uint8Array.of(1, 2, 3)), state: '0'.repeat(32) }))
  await publisher.publish()
  expect(groupHeaders.get(group).signer).toBe(ada.id)
  expect(await bo.call('groups.remove', { group, who: [ada.id] })).toMatchObject({
    members: 3,
    problem: null,
  })
})

test('someone who leaves just before a handover is taken out', async () => {
  const group = await club()
  await cy.call('groups.leave', { group })
  await ada.call('groups.addAdmin', { group, who: 'Bo' })
  await ada.call('groups.removeAdmin', { group, who: 'me' })
  expect(await names(bo, group)).toEqual(['Ada', 'Bo', 'Di'])
})
