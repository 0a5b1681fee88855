/** Until something has left the device, its owner can still take it back, and so can a removal. */
import { afterEach, beforeEach, expect, test } from 'vitest'
import { World } from '../../sim/world.ts'

const light = { mode: 'command', onDisk: false, length: 2 } as const
let world, holder, ada, bo, cy

beforeEach(async () => {
  world = new World()
  holder = await world.holder({ onDisk: false })
  // Ada is a holder too, and hands what she holds to the first node that she meets again.
  ada = await world.person('Ada', { length: 2 })
  ;[bo, cy] = [await world.person('Bo', light), await world.person('Cy', light)]
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
})
afterEach(async () => {
  await world.stop()
  expect(world.log).toEqual([])
})

const wall = async (reader) =>
  (await reader.call('feed.list', { from: ada.id, pull: true })).map(({ text }) => text)
const details = async (reader) =>
  (await reader.call('profile.get', { who: ada.id, pull: true })).fields.map(({ value }) => value)
const envelopes = async () => (await holder.call('wall.inspect', { who: ada.id })).envelopes.length

async function offline(work) {
  world.partition(
    [ada],
    world.members.filter((member) => member !== ada),
  )
  const result = await work()
  await world.heal()
  await ada.node.network.handover.repair()
  await ada.call('sync', {})
  return result
}

/** What `reader` opens from now on, however briefly it is shown. */
function opened(reader) {
  const { opener } = reader.node.account
  const [deliver, contents] = [opener.deliver.bind(opener), []]
  opener.deliver = (body, from) => {
    contents.push(Buffer.from(body?.content ?? []).toString())
    deliver(body, from)
  }
  return async () => (await wall(reader), contents.join())
}

test.each(['friends', 'public'])(
  'a post to %s that is deleted before it left is never published',
  async (to) => {
    const [before, seen] = [await envelopes(), opened(bo)]
    await offline(async () => {
      const { id } = await ada.call('posts.create', { text: `regret ${'long '.repeat(400)}`, to })
      await ada.call('posts.edit', { post: id, text: 'more regret' })
      await ada.stop()
      await ada.start()
      await ada.call('posts.delete', { post: id })
    })
    expect(await seen()).not.toContain('regret')
    expect(await envelopes()).toBe(before + 1)
    expect(await ada.call('status', {})).toMatchObject({ waiting: 0 })
  },
)

test('words that were edited out, and a detail that was replaced, before they left are never published', async () => {
  const seen = opened(bo)
  const sent = await ada.call('posts.create', { text: 'sent' })
  await offline(async () => {
    const { id } = await ada.call('posts.create', { text: 'regret' })
    await ada.call('posts.edit', { post: id, text: 'kind' })
    await ada.call('posts.edit', { post: sent.id, text: 'regret' })
    await ada.call('posts.delete', { post: sent.id })
    await ada.call('profile.setField', { label: 'Phone', value: 'regret' })
    await ada.call('profile.setField', { label: 'Phone', value: '555', to: '@Cy' })
  })
  expect(await seen()).not.toContain('regret')
  expect([await wall(bo), await details(bo), await details(cy)]).toEqual([['kind'], [], ['555']])
})

test('what was waiting does not open for a friend who was removed meanwhile', async () => {
  const sent = await ada.call('posts.create', { text: 'sent' })
  const { id } = await offline(async () => {
    const post = await ada.call('posts.create', { text: 'waiting' })
    await ada.call('posts.edit', { post: sent.id, text: 'edited' })
    await ada.call('profile.setField', { label: 'Phone', value: '555' })
    await ada.call('friends.remove', { who: bo.id })
    expect(await ada.call('posts.get', { post: post.id })).toMatchObject({
      own: { readers: 1, state: 'waiting' },
    })
    return post
  })
  expect([await wall(bo), await details(bo)]).toEqual([['sent'], []])
  expect([await wall(cy), await details(cy)]).toEqual([['waiting', 'edited'], ['555']])
  expect(await ada.call('posts.get', { post: id })).toMatchObject({
    edited: false,
    own: { readers: 1, state: 'stored' },
  })
})

test('a waiting post does not open for a friend whom another device removed', async () => {
  const second = await world.device(ada, light)
  await offline(async () => {
    await ada.call('posts.create', { text: 'waiting' })
    await second.call('friends.remove', { who: bo.id })
  })
  await second.call('sync', {})
  expect([await wall(bo), await wall(cy), await wall(second)]).toEqual([[], ['waiting'], ['waiting']])
})

test('an edit that is waiting never leaves once another device has deleted the post', async () => {
  const { id } = await ada.call('posts.create', { text: 'sent' })
  const [second, seen] = [await world.device(ada, light), opened(bo)]
  await offline(async () => {
    await ada.call('posts.edit', { post: id, text: 'regret' })
    await second.call('posts.delete', { post: id })
  })
  expect(await seen()).not.toContain('regret')
  expect([await wall(bo), await wall(ada)]).toEqual([[], []])
})

test('resealing gives a post to nobody who joined without history after it was written', async () => {
  await ada.call('circles.add', { circle: 'family', who: [bo.id] })
  await offline(async () => {
    await ada.call('posts.create', { text: 'before Cy', to: 'family' })
    await ada.call('circles.add', { circle: 'family', who: [cy.id], history: false })
    await ada.call('circles.remove', { circle: 'family', who: [bo.id] })
  })
  expect([await wall(bo), await wall(cy)]).toEqual([[], []])
})

test('history that was granted and taken back before its keys left opens nothing', async () => {
  await ada.call('circles.add', { circle: 'family', who: [] })
  await ada.call('posts.create', { text: 'earlier', to: 'family' })
  await offline(async () => {
    await ada.call('circles.add', { circle: 'family', who: [bo.id, cy.id] })
    await ada.call('circles.remove', { circle: 'family', who: [bo.id] })
  })
  expect([await wall(bo), await wall(cy)]).toEqual([[], ['earlier']])
})

test('a node that is the only holder still serves its posts to friends who call', async () => {
  await holder.stop()
  await bo.call('posts.create', { text: 'Ada is my only holder' })
  await ada.call('posts.create', { text: 'from Ada' })
  expect(await wall(bo)).toEqual(['from Ada'])
})
