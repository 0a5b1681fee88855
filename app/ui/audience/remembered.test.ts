import { expect, test } from 'vitest'
import { remember, upToDate } from './remembered.ts'

const [family, work] = [
  { id: '1', name: 'Family' },
  { id: '2', name: 'Work' },
]
const later = (to, circles, friends = ['kith1bo']) =>
  upToDate(remember(to, [family, work]), circles, friends).to

test('a remembered audience follows its circle, even when another takes the name', () => {
  const swapped = [
    { ...family, name: 'Kin' },
    { ...work, name: 'Family' },
  ]
  expect(later('"Family"', swapped)).toBe('"Kin"')
  expect(later('friends and not "Family"', swapped)).toBe('friends and not "Kin"')
})

test.each([
  ['"Work" or @kith1cy', '"Work"'],
  ['"Work" or "Family"', '"Work"'],
  ['"Work" and not @kith1cy', '"Work"'],
  ['friends and not @kith1cy', 'friends'],
  ['@kith1bo', '@kith1bo'],
  ['public', 'public'],
  ['', ''],
])('without a former friend and a deleted circle, %j becomes %j', (before, after) =>
  expect(later(before, [work])).toBe(after),
)

test.each(['@kith1cy', '@kith1cy and not "Work"', '"Work" and "Family"', 'friends and not "Family"'])(
  '%s must be chosen again, and does not grow',
  (before) => expect(later(before, [work, { id: '3', name: 'Family' }])).toBe(''),
)
