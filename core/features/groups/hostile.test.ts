import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import { readWithEveryKey } from '../../../e2e/support/groups.ts'
import { fromHex, toHex } from '../../base/bytes.ts'
import { derive, randomBytes } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { requestMailbox } from '../../mail/invitation-protocol.ts'
import { GROUP_LINK, readInvite } from '../../mail/invite.ts'
import { World } from '../../sim/world.ts'
import { subjectId } from '../../spaces/wall/body.ts'
import { boxSecret } from '../../spaces/group/card.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { JOINING } from './joining.ts'

const world = new World()
const options = { mode: 'command', length: 2 } as const
let holder, ada, bo, cy, di

beforeAll(async () => {
  await findSgxHelper()
  holder = await world.holder({ onDisk: false })
  ada = await world.person('Ada', options)
  bo = await world.person('Bo', options)
  cy = await world.person('Cy', options)
  di = await world.person('Di', options)
  for (const friend of [bo, cy, di]) await world.befriend(ada, friend)
}, 300_000)
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

async function club(who, settings = {}) {
  const { id: group } = await ada.call('groups.create', { name: 'Club', ...settings })
  await ada.call('groups.add', { group, who })
  return group
}
const post = async (member, group, text) => (await member.call('groups.post', { group, text })).id
const texts = async (member, group) =>
  (await member.call('groups.feed', { group, pull: true })).map(({ text }) => text).sort()

test('a post that is sent again stays hidden from a newcomer without history', async () => {
  const group = await club(['Bo'], { sharesHistory: false })
  await post(bo, group, 'before Cy')
  world.partition([ada], [holder])
  await ada.call('groups.add', { group, who: ['Cy'] })
  await world.heal()
  await ada.call('sync', {})
  for (const member of [bo, ada]) expect(await texts(member, group)).toEqual(['before Cy'])
  expect(await texts(cy, group)).toEqual([])
  expect(await readWithEveryKey(cy.node.account, group)).toEqual([])
})

test('a member cannot make the administrator use up the entries of another group', async () => {
  const [outside, inside] = [await club(['Bo'], { member: false }), await club(['Bo'])]
  await texts(bo, outside)
  await post(bo, inside, 'for Ada')
  const { adminNotes, groupEpochs, publisher } = bo.node.account
  const secret = boxSecret(inside, groupEpochs.key(inside, 0))
  await publisher.change(() => adminNotes.send(outside, { type: 'boxes', number: 0, secret }))
  await ada.call('groups.remove', { group: outside, who: ['Bo'] })
  expect(await texts(ada, inside)).toEqual(['for Ada'])
})

test("no post on a wall can take the id of its author's post in a group", async () => {
  const group = await club(['Bo'])
  const { id, seed } = bo.node.account.posts.find(await post(bo, group, 'mine'))
  for (const wallSeed of [seed, derive(seed, 'group-post', fromHex(group))])
    expect(subjectId(bo.id, wallSeed)).not.toBe(id)
})

test("a request with someone else's key is dropped, and an honest one raises a notice on each side", async () => {
  const group = await club(['Bo'], { name: 'Choir' })
  const { invite } = await ada.call('groups.link', { group })
  const mailbox = requestMailbox(JOINING, readInvite(invite, GROUP_LINK))
  const { mail, publisher } = cy.node.account
  const stolen = di.node.account.identity.agreer.publicKey
  await publisher.change(() =>
    mail.send(mailbox, { agreement: stolen, name: 'Cy', at: 1, proof: randomBytes(32) }),
  )
  await di.call('groups.join', { link: invite })
  expect(await ada.call('groups.requests', { group, pull: true })).toMatchObject([{ id: di.id }])
  await ada.call('groups.answer', { group, who: di.id, approve: true })
  await texts(di, group)
  for (const [person, kind, from] of [
    [ada, 'applicant', di],
    [di, 'group', ada],
  ]) {
    const notices = await person.call('notices.list', {})
    expect(notices.filter(({ excerpt }) => excerpt === 'Choir')).toMatchObject([
      { kind, person: { id: from.id } },
    ])
  }
})

test('a newcomer reads and posts although no peer has the history, and gets that later', async () => {
  const group = await club(['Bo', 'Cy'])
  await post(bo, group, 'old')
  await ada.call('groups.remove', { group, who: ['Cy'] })
  await post(bo, group, 'new')
  await ada.call('groups.add', { group, who: ['Di'] })
  const lost = toHex(ada.node.account.groups.header(group).before.header.root)
  const { records } = di.node.account
  const block = records.block.bind(records)
  records.block = async (address, keeping) => (address === lost ? undefined : block(address, keeping))
  await post(di, group, 'hello')
  expect(await texts(di, group)).toEqual(['hello', 'new'])
  delete records.block
  expect(await texts(di, group)).toEqual(['hello', 'new', 'old'])
})

test('a long history comes over several pulls, and the present comes first', async () => {
  const { groupEpochsAtOnce } = LIMITS
  onTestFinished(() => void Object.assign(LIMITS, { groupEpochsAtOnce }))
  const group = await club(['Bo'])
  await post(bo, group, 'oldest')
  for (let n = 0; n < 5; n++) {
    await ada.call('groups.add', { group, who: ['Cy'] })
    await ada.call('groups.remove', { group, who: ['Cy'] })
  }
  await ada.call('groups.add', { group, who: ['Di'] })
  Object.assign(LIMITS, { groupEpochsAtOnce: 1 })
  const { messages, groupHeaders, groupEpochs } = di.node.account
  await messages.pull()
  await groupHeaders.pull(group)
  await groupEpochs.learn(group)
  expect([groupEpochs.joined(group), groupEpochs.key(group, 3)]).toEqual([expect.any(Number), undefined])
  await world.eventually(async () => expect(await texts(di, group)).toEqual(['oldest']))
})

test('history reaches a newcomer across new keys that were made twice', async () => {
  const group = await club(['Bo'], { member: false })
  await post(bo, group, 'first keys')
  for (let n = 0; n < 2; n++) await ada.call('groups.recreateKeys', { group })
  await ada.call('groups.add', { group, who: ['Di'] })
  for (const member of [bo, di]) expect(await texts(member, group)).toEqual(['first keys'])
})

test('members give no earlier key to an administrator who asks for hidden history', async () => {
  const group = await club(['Bo'], { member: false, sharesHistory: false })
  await post(bo, group, 'hidden')
  const { helper } = ada.node.account.groupEnclave
  const create = helper.create.bind(helper)
  helper.create = (settings) => create({ ...settings, sharesHistory: true })
  await ada.call('groups.recreateKeys', { group })
  delete helper.create
  await ada.call('groups.add', { group, who: ['Di'] })
  expect(await texts(bo, group)).toEqual(['hidden'])
  expect(await texts(di, group)).toEqual([])
})

test("the administrator's second device neither undoes a removal nor posts to the removed, and keeps the history alive once it takes over", async () => {
  const group = await club(['Bo', 'Cy'])
  const laptop = await world.device(ada, { mode: 'command' })
  for (const member of [laptop, cy]) await texts(member, group)
  world.partition([laptop], [holder])
  await ada.call('groups.remove', { group, who: ['Cy'] })
  await laptop.call('groups.rename', { group, name: 'Ours' })
  await expect(laptop.call('groups.recreateKeys', { group })).rejects.toMatchObject({ code: 'unreachable' })
  await post(laptop, group, 'without Cy')
  await world.heal()
  await laptop.call('sync', {})
  expect(await texts(bo, group)).toEqual(['without Cy'])
  expect(await readWithEveryKey(cy.node.account, group)).toEqual([])

  await ada.call('groups.recreateKeys', { group })
  const { before, root, links } = ada.node.account.groups.header(group)
  await laptop.call('groups.recreateKeys', { group })
  for (const ref of [root, before.header, before.entries, ...links.map(({ header }) => header)])
    expect(laptop.node.account.records.isOwn(toHex(ref.root))).toBe(true)
})
