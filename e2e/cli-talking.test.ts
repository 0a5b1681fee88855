import { join } from 'node:path'
import { expect, test } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { befriend, holder, person } from './support/kith.ts'
import { scratch } from './support/processes.ts'

await findSgxHelper()

test('a family and a club, from the command line', async () => {
  const { address } = await holder()
  const [ada, bo, cy] = await Promise.all(['Ada', 'Bo', 'Cy'].map((name) => person(name, '--peer', address)))
  for (const home of [ada, bo]) await home.serve()
  for (const friend of [bo, cy]) await befriend(ada, friend)

  await ada.json('chat', 'create', 'Family', 'Bo', 'Cy')
  const [kept, gone] = [
    await bo.json('chat', 'send', 'Family', 'helo'),
    await bo.json('chat', 'send', 'Family', 'oops'),
  ]
  await bo.json('edit', kept.id, 'hello \u001b[31m')
  await bo.json('delete', gone.id)
  await cy.json('react', kept.id, '👍')
  const read = await ada.json('chat', 'read', 'Family')
  expect(read).toMatchObject([{ text: 'hello \u001b[31m', reactions: [{ emoji: '👍' }] }, { deleted: true }])
  expect(read[1]).not.toHaveProperty('text')
  expect(await ada.text('chat', 'read', 'Family', '--limit', '2')).not.toContain('\u001b[31m')

  await bo.json('befriend', cy.id)
  expect(await cy.json('requests')).toMatchObject([{ id: bo.id }])
  await cy.json('requests', 'approve', 'Bo')
  expect(await bo.json('friends')).toHaveLength(2)

  await ada.json('group', 'create', 'Club')
  await ada.json('group', 'add', 'Club', 'Bo', 'Cy')
  await ada.json('group', 'admin', 'add', 'Club', 'Bo')
  await bo.json('group', 'describe', 'Club', 'We walk.')
  const event = await bo.json(
    'event',
    'create',
    'Hike',
    '--at',
    '2037-06-14T09:00Z',
    '--place',
    'The weir',
    '--group',
    'Club',
  )
  await cy.json('event', 'answer', event.id, 'yes')
  expect(await ada.json('event', 'show', event.id)).toMatchObject({
    title: 'Hike',
    at: '2037-06-14T09:00:00.000Z',
    yes: [{ id: cy.id, name: 'Cy' }],
    no: [],
  })
  await ada.json('event', 'save', event.id, join(scratch(), 'hike.ics'))
  expect(await ada.run(['event', 'create', 'Hike', '--at', '6/7/2037'])).toMatchObject({ status: 2 })

  const poll = await ada.json('poll', 'create', 'Day?', '--open', '--option', 'Sat', 'Sun')
  for (const day of ['Sat', 'Sun']) await bo.json('poll', 'vote', poll.id, day)
  expect(await ada.json('poll', 'results', poll.id)).toMatchObject({
    counts: { Sat: 0, Sun: 1 },
    votes: { Sun: [{ name: 'Bo' }] },
  })
  const comment = await bo.json('comment', poll.id, 'or Mondy')
  await bo.json('edit', comment.id, 'or Monday')
  await ada.json('comments', poll.id)
  expect(await ada.text('search', 'monday')).toContain('Comment by Bo: or Monday')
  await bo.json('group', 'admin', 'remove', 'Club', 'Ada')
  expect(await ada.run(['group', 'remove', 'Club', 'Cy'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Ask "Bo"'),
  })
})
