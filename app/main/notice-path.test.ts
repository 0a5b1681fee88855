import { expect, test } from 'vitest'
import { noticePath } from './notice-path.ts'

test.each([
  ['friend', {}, '/profile/bo'],
  ['request introduction', {}, '/friends'],
  ['message chat', { space: 'chat/cousins' }, '/messages/cousins'],
  ['message', {}, '/messages/bo'],
  ['post comment reply reaction mention event', { post: 'pears', space: 'choir' }, '/post/pears'],
  ['event-changed event-cancelled reminder poll-stranded', { post: 'picnic' }, '/post/picnic'],
  ['group applicant admin last-admin', { space: 'choir' }, '/groups/choir'],
  ['group-deleted', { space: 'choir' }, '/notices'],
  ['event-cancelled', {}, '/notices'],
])('a notification of %s with %j opens %s', (kinds, about, path) => {
  for (const kind of kinds.split(' '))
    expect(noticePath({ kind: kind as never, person: 'bo', post: null, space: null, ...about })).toBe(path)
})
