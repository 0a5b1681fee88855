import { expect, onTestFinished, test } from 'vitest'
import { startTown } from './town.ts'

const patiently = { timeout: 20_000 }

test('a small town has a feed, keeps its secrets from the visitor, and answers', async () => {
  const { visitor, log, stop } = await startTown({ friends: 2 })
  onTestFinished(stop)
  const feed = await visitor.call('feed.list', {})
  const amaras = feed.filter(({ author }) => author.name === 'Amara Okafor')
  expect(amaras.map(({ text }) => text.slice(0, 7))).toEqual(['The rye', 'A year '])
  expect(feed.some(({ author }) => author.relation === 'following')).toBe(true)
  expect((await visitor.call('friends.list', {})).length).toBe(2)
  expect((await visitor.call('requests.list', {})).map(({ name }) => name)).toEqual(['Theo Brandt'])
  const { fields } = await visitor.call('profile.get', { who: 'Amara Okafor' })
  expect(fields.map(({ label }) => label).sort()).toEqual(['About', 'Phone'])

  const { id: post } = await visitor.call('posts.create', { text: 'Anyone for a walk?', to: 'walkers' })
  await visitor.call('threads.comment', { post: amaras[0].id, text: 'Thank you!' })
  await visitor.call('messages.send', { who: 'Mateo Ruiz', text: 'Hello' })
  const speakers = async (id: string) =>
    (await visitor.call('threads.get', { post: id })).comments.map(({ author }) => author.name)
  await expect.poll(() => speakers(post), patiently).toEqual(['Mateo Ruiz'])
  await expect.poll(() => speakers(amaras[0].id), patiently).toEqual(['Robin Hale', 'Amara Okafor'])
  await expect.poll(() => visitor.call('messages.list', { who: 'Mateo Ruiz' }), patiently).toHaveLength(2)
  expect(log).toEqual([])
})
