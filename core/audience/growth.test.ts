import { afterEach, beforeEach, expect, test } from 'vitest'
import { randomBytes } from '../base/crypto.ts'
import { identityFrom, newPhrase } from '../identity/identity.ts'
import { World } from '../sim/world.ts'
import { KEY } from './key-file.ts'

let world, holder, ada
const options = { mode: 'command', length: 2 }
beforeEach(async () => {
  world = new World()
  holder = await world.holder()
  ada = await world.person('Ada', options)
})
afterEach(() => world.stop())

const vaultBytes = () => ada.node.account.store.number('SELECT sum(length(key) + length(value)) FROM vault')
const wall = async (reader) =>
  (await reader.call('feed.list', { from: ada.id, pull: true, limit: 10_000 })).map(({ text }) => text)

/** Friends who never come online, which saves a node for each. */
function addAbsentFriends(count, history) {
  const { store, friends, audiences } = ada.node.account
  for (let added = 0; added < count; added++) {
    const { id, agreer } = identityFrom(newPhrase())
    store.transaction(() => {
      friends.add(id, { agreement: agreer.publicKey, name: 'Absent', keyFile: randomBytes(32) }, history)
      audiences.welcome()
    })
  }
}

async function postMany(count, to = 'friends') {
  const posts = []
  for (let index = 0; index < count; index++)
    posts.push(ada.call('posts.create', { text: `${to} ${index}`, to }))
  return Promise.all(posts)
}

test('after an edit, a new friend costs the same however many posts there are, and reads just what they may', async () => {
  await ada.call('circles.add', { circle: 'family', who: [] })
  const [posts, secrets] = [await postMany(300), await postMany(12, 'family')]
  await ada.call('posts.edit', { post: posts[0].id, text: 'edited' })
  await ada.call('posts.edit', { post: secrets[0].id, text: 'edited secret' })
  const [bo, cy] = [await world.person('Bo', options), await world.person('Cy', options)]
  await world.befriend(ada, bo)
  const [vault, held] = [vaultBytes(), holder.node.status().held.bytes]
  addAbsentFriends(10)
  await ada.call('sync', {})
  expect((vaultBytes() - vault) / 10).toBeLessThan(2000)
  expect((holder.node.status().held.bytes - held) / 10).toBeLessThan(20_000)

  await ada.call('posts.delete', { post: posts[1].id })
  await ada.call('posts.edit', { post: posts[2].id, text: 'edited later' })
  await world.befriend(ada, cy)
  await ada.call('circles.add', { circle: 'family', who: [bo.id] })
  const [ofBo, ofCy] = [await wall(bo), await wall(cy)]
  expect([ofBo.length, ofCy.length]).toEqual([311, 299])
  for (const texts of [ofBo, ofCy]) expect(texts).toEqual(expect.arrayContaining(['edited', 'edited later']))
  const given = new Set(cy.node.account.keyring.keys(ada.id).map(({ id }) => id))
  const withheld = [posts[0], posts[1], posts[2], ...secrets].map(
    ({ id }) => ada.node.account.audiences.subjects.get(id).versions[0].envelope,
  )
  expect(withheld.filter((envelope) => given.has(envelope))).toEqual([])

  // Another device knows who has which key, so its deletion reaches them and its key files lack nothing.
  const other = await world.device(ada, options)
  await ada.stop()
  await other.call('sync', {})
  expect((await other.call('posts.readers', { post: posts[5].id })).people).toHaveLength(12)
  await other.call('posts.delete', { post: posts[5].id })
  expect(await wall(await world.device(cy, options))).toHaveLength(298)
})

test('friends added without history make the vault grow in step with their number', async () => {
  addAbsentFriends(100, false)
  const half = vaultBytes()
  addAbsentFriends(100, false)
  expect(vaultBytes()).toBeLessThan(2.1 * half)
})

test('among many friends, one who joins without history or leaves reads just what they may', async () => {
  addAbsentFriends(40)
  const [bo, cy] = [await world.person('Bo', options), await world.person('Cy', options)]
  await ada.call('posts.create', { text: 'one' })
  await world.befriend(ada, bo, { history: false })
  await ada.call('posts.create', { text: 'two' })
  await world.befriend(ada, cy, { history: false })
  const other = await world.device(ada, options)
  await other.call('posts.create', { text: 'three' })
  await other.call('friends.remove', { who: bo.id })
  await ada.call('sync', {})
  const { id } = await ada.call('posts.create', { text: 'four' })
  expect([await wall(bo), await wall(cy)]).toEqual([
    ['three', 'two'],
    ['four', 'three'],
  ])
  expect((await ada.call('posts.readers', { post: id })).people).toHaveLength(41)
})

test('a post opens however many keys its author has given before', async () => {
  const bo = await world.person('Bo', options)
  await world.befriend(ada, bo)
  await wall(bo)
  const { store } = bo.node.account
  const [real] = bo.node.account.keyring.keys(ada.id)
  store.transaction(() => {
    for (let count = 0; count < 2100; count++) {
      const id = count.toString(16).padStart(32, '0')
      store.run('INSERT INTO received_keys VALUES (?, ?, ?)', ada.id, id, KEY.encode({ ...real, id }))
    }
  })
  await ada.call('posts.create', { text: 'still readable' })
  expect(await wall(bo)).toEqual(['still readable'])
})
