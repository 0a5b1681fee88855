/** Records what each party of the first table in docs/threat-model.md gets, and searches it for what it must not see. */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { keyFileSecret } from '../../audience/key-file.ts'
import { fromHex, toHex, utf8 } from '../../base/bytes.ts'
import { unseal } from '../../base/crypto.ts'
import { FRIENDSHIP } from '../../features/friends/acceptance.ts'
import { requestMailbox } from '../../mail/invitation-protocol.ts'
import { readInvite } from '../../mail/invite.ts'
import { idOf, keyOf } from '../../identity/id.ts'
import { slotAddress, verifyRecord } from '../../network/record.ts'
import { RECORD_PROTOCOL } from '../../network/wire.ts'
import { anyKeyOpens } from '../../sim/any-key.ts'
import { CableEnd } from '../../sim/cable.ts'
import { World } from '../../sim/world.ts'
import { Home } from '../../store/home.ts'
import { headAddress } from './head.ts'

const world = new World({ fullStack: true })
const person = (name, options = {}) =>
  world.person(name, { mode: 'command', length: 2, onDisk: false, ...options })
const CIRCLES = ['bellringers', 'beekeepers']
const SAID = {
  post: 'The belfry key is under the mat',
  long: 'A peal takes three hours. ',
  file: 'Grandsire Triples, in full',
  comment: 'I shall bring the ropes',
  message: 'Between the two of us',
  detail: 'Number 9, Tower Lane',
}
const PUBLIC_POST = 'The fete is on Saturday'
const [requests, opened] = [[], new Map()]
let holder, ada, bo, cy, di, eve, post, file

beforeAll(async () => {
  holder = await world.holder({ onDisk: false })
  const { holder: holding } = holder.node.network
  const answer = holding.answer.bind(holding)
  holding.answer = (request, client) => (requests.push(request), answer(request, client))

  // With length 3, an audience of two clauses is not folded into one.
  ada = await person('Ada Author', { length: 3 })
  ;[bo, cy] = [await person('Bo Reader'), await person('Cy Reader')]
  ;[di, eve] = [await person('Di Outsider'), await person('Eve Stranger')]
  for (const member of [bo, di, eve]) {
    const { blobs } = member.node.account
    const unpack = blobs.unpack.bind(blobs)
    opened.set(member, [])
    blobs.unpack = async (...given) => {
      const bytes = await unpack(...given)
      if (bytes) opened.get(member).push(bytes)
      return bytes
    }
  }
  for (const friend of [bo, cy, di]) await world.befriend(ada, friend)
  await ada.call('circles.add', { circle: CIRCLES[0], who: [bo.id] })
  await ada.call('circles.add', { circle: CIRCLES[1], who: [cy.id] })
  await ada.call('posts.create', { text: PUBLIC_POST, to: 'public' })
  await ada.call('profile.setField', { label: 'Home', value: SAID.detail, to: CIRCLES[0] })
  await ada.call('posts.create', { text: SAID.long.repeat(200), to: CIRCLES[0] })
  ;({ id: post } = await ada.call('posts.create', {
    text: SAID.post,
    to: CIRCLES.join(' or '),
    attachments: [{ name: 'method.txt', data: utf8(SAID.file) }],
  }))
  await eve.call('people.update', { who: ada.id, following: true })
  for (const member of [bo, cy, di, eve]) await member.call('sync', {})
  file = (await bo.call('media.read', (await bo.call('posts.get', { post })).attachments[0])).data
  await bo.call('threads.comment', { post, text: SAID.comment })
  await bo.call('messages.send', { who: ada.id, text: SAID.message })
  for (const member of [ada, bo, di, eve]) await member.call('sync', {})
})
afterAll(async () => {
  await world.stop()
  expect(world.log).toEqual([])
})

const within = (haystack, needles) => needles.filter((needle) => haystack.includes(needle))
const marksOf = ({ id, name, node }) => [id, name, keyOf(id), node.account.identity.agreer.publicKey]
const heldAt = (address) => verifyRecord(holder.node.network.held.bytes(address))
const versionOf = (id) => ada.node.account.audiences.subjects.get(id).versions.at(-1)
const opens = (member, id) => anyKeyOpens(world.pool, member, ada.id, versionOf(id).envelope)
const toldToHolder = () => Buffer.concat(requests.map((request) => RECORD_PROTOCOL.request.encode(request)))

/** Every cell of a member's database, and all that they have decrypted, including fields that Kith would drop. */
function knownTo(member) {
  const { store, friendships, keyring } = member.node.account
  const cells = store
    .column("SELECT name FROM sqlite_schema WHERE type = 'table' AND sql NOT LIKE '%VIRTUAL%'")
    .flatMap((table) => store.all(`SELECT * FROM "${table}"`).flatMap(Object.values))
  const keyFile = friendships.table.get(ada.id)
    ? [unseal(keyFileSecret(friendships, ada.id, ada.id), heldAt(keyring.address(ada.id)).value)]
    : []
  return Buffer.concat([
    ...cells.map((cell) => (cell instanceof Uint8Array ? cell : utf8(String(cell)))),
    ...keyFile,
    ...(opened.get(member) ?? []),
    heldAt(headAddress(ada.id)).bytes,
  ])
}

/** The names of Ada's circles, and the ids under which her rules know them. */
function circleMarks() {
  const ids = CIRCLES.map((name) => ada.node.account.circles.rule(name).atom)
  return [...CIRCLES, ...ids, ...ids.map(fromHex)]
}

test('someone with only an id reads the public post, and gets no other text, no circle and no friend', async () => {
  const known = knownTo(eve)
  expect(within(known, [PUBLIC_POST, ada.name])).toHaveLength(2)
  expect(within(known, [...Object.values(SAID), ...circleMarks(), ...[bo, cy, di].flatMap(marksOf)])).toEqual(
    [],
  )
  expect([await opens(eve, post), await opens(bo, post)]).toEqual([false, true])
})

test("a holder is sent no private text and no circle's name", () => {
  const told = toldToHolder()
  expect(told.includes(fromHex(headAddress(ada.id)))).toBe(true)
  expect(within(told, [...Object.values(SAID), ...circleMarks()])).toEqual([])
  expect(within(Buffer.concat([knownTo(bo), file]), Object.values(SAID))).toEqual(Object.values(SAID))
})

test('of all that a holder is given, only heads and public key files name a person', () => {
  const records = requests.flatMap(({ verb, items }) =>
    verb === 'put' ? items.map(({ record }) => verifyRecord(record)) : [],
  )
  const marks = [ada, bo, cy, di, eve].flatMap(marksOf)
  const names = ({ bytes }) => within(Buffer.from(bytes), marks).length > 0
  expect(new Set(records.filter(names).map(({ label }) => label))).toEqual(new Set(['head', 'public']))
  const nameless = records.filter((record) => !names(record))
  expect(new Set(nameless.map(({ kind }) => kind))).toEqual(new Set(['slot', 'block', 'box']))

  // A key that signed two of these would tie them to one owner.
  const { vaultSync } = ada.node.account
  const slots = [vaultSync.address, ...[bo, cy, di].map(({ node }) => node.account.keyring.address(ada.id))]
  expect(new Set(slots.map((slot) => toHex(nameless.find(({ address }) => address === slot).key))).size).toBe(
    4,
  )
})

test('a friend outside an audience gets nothing of the post, no circle and no other friend', async () => {
  const secrets = [SAID.post, SAID.detail, ...CIRCLES, bo.id, cy.id]
  expect(within(knownTo(ada), secrets)).toEqual(secrets)
  const known = knownTo(di)
  expect(known.includes(PUBLIC_POST)).toBe(true)
  expect(within(known, [...Object.values(SAID), ...circleMarks(), ...[bo, cy].flatMap(marksOf)])).toEqual([])
  expect(await opens(di, post)).toBe(false)
})

test("a reader gets the key of their own clause, and nothing of the audience's other clause or member", () => {
  const { attributes } = ada.node.account.audiences
  const [own, other] = [bo, cy].map(({ id }) => {
    const attribute = versionOf(post).attributes.find((each) => attributes.holds(id, each))
    return [attribute, attributes.secret(attribute)]
  })
  const known = knownTo(bo)
  expect(within(known, own)).toEqual(own)
  expect(within(known, [...other, fromHex(other[0]), ...circleMarks(), ...marksOf(cy)])).toEqual([])
})

test('of the records that a friend can watch, a post with a file changes the same ones as cover', async () => {
  const { author, identity, keeping, vaultSync } = ada.node.account
  await keeping.publishList()
  const watched = {
    head: headAddress(ada.id),
    keyFile: di.node.account.keyring.address(ada.id),
    list: slotAddress(identity.keeping(0).writer.publicKey, 'keep/0'),
    vault: vaultSync.address,
  }
  const changedBy = async (act) => {
    const before = Object.values(watched).map((address) => heldAt(address).tag)
    await act()
    await ada.call('sync', {})
    await keeping.publishList()
    return Object.keys(watched).filter((name, at) => heldAt(watched[name]).tag !== before[at])
  }
  const attachments = [{ name: 'more.txt', data: utf8('More changes') }]
  const long = { text: 'Ring. '.repeat(900), to: CIRCLES[0], attachments }
  expect(await changedBy(() => {})).toEqual([])
  expect(await changedBy(() => author.cover())).toEqual(['head', 'vault'])
  expect(await changedBy(() => ada.call('posts.create', long))).toEqual(['head', 'vault'])
})

test('someone who saw an invite finds that it was answered, and nothing of the guest or of what follows', async () => {
  const guest = await person('Flo Guest')
  const { invite } = await ada.call('invite.create', {})
  await guest.call('invite.accept', { invite })
  for (const member of [ada, guest]) await member.call('friends.list', { pull: true })
  await guest.call('messages.send', { who: ada.id, text: SAID.message })

  const [mailbox, entries] = [requestMailbox(FRIENDSHIP, readInvite(invite)), []]
  await eve.node.account.channels.pull(mailbox.address, { receive: (entry) => void entries.push(entry) })
  expect(entries).toHaveLength(1)
  expect(within(Buffer.from(entries[0]), marksOf(guest))).toEqual([])
  const openAs = ({ node }) => mailbox.open(node.account.identity, entries[0])
  expect(() => openAs(eve)).toThrow(expect.objectContaining({ code: 'bad-seal' }))
  expect(openAs(ada).author).toBe(guest.id)
})

test('the wire carries nothing readable of what a holder is told', async () => {
  const sent = vi.spyOn(CableEnd.prototype, 'sendData')
  onTestFinished(() => sent.mockRestore())
  requests.length = 0
  const newcomer = await person('Gil Newcomer')
  await newcomer.call('posts.create', { text: 'Hello', to: 'public' })
  const wire = Buffer.concat(sent.mock.calls.flatMap(([data]) => [...data]))
  const said = [keyOf(newcomer.id), fromHex(headAddress(newcomer.id))]
  expect(within(toldToHolder(), said)).toEqual(said)
  // The two ends agree on Noise in the clear, which shows that the tap reads the wire.
  expect(within(wire, ['/noise', ...said])).toEqual(['/noise'])
})

test("a locked disk shows no text and no key of the account, but does show its id and its friends' ids", async () => {
  const owner = await world.holder()
  const { id, phrase } = await owner.call('identity.create', {
    name: 'Hal Owner',
    length: 2,
    passphrase: 'correct horse',
  })
  await world.befriend(owner, bo)
  await owner.call('circles.add', { circle: CIRCLES[0], who: [bo.id] })
  await owner.call('posts.create', { text: SAID.post, to: CIRCLES[0] })
  await owner.call('messages.send', { who: bo.id, text: SAID.message })
  await owner.call('sync', {})
  const stranger = await person('Ivy Stranger')
  for (const member of [bo, stranger]) await member.call('posts.create', { text: 'News' })
  const { signingSeed, vaultKey, predicateMaster } = owner.node.account.identity
  const keys = [signingSeed, vaultKey, predicateMaster]
  await owner.stop()

  const disk = Buffer.concat(readdirSync(owner.home).map((name) => readFileSync(join(owner.home, name))))
  expect(disk.includes(keyOf(id))).toBe(true)
  expect(within(disk, [SAID.post, SAID.message, CIRCLES[0], phrase, ...keys, ...keys.map(toHex)])).toEqual([])

  const { network } = new Home(owner.home)
  onTestFinished(() => network.close())
  const heads = network
    .all('SELECT bytes, range, standing FROM held JOIN held_terms USING (address)')
    .map(({ bytes, ...terms }) => ({ ...verifyRecord(bytes), ...terms }))
    .filter(({ label }) => label === 'head')
  const whose = (wanted) => heads.filter(wanted).map(({ key }) => idOf(key))
  expect(whose(({ range }) => range === '')).toEqual([id])
  expect(whose(({ range, standing }) => range !== '' && standing === 2)).toEqual([bo.id])
  expect(whose(({ standing }) => standing < 2)).toContain(stranger.id)
})
