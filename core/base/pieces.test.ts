import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { outsideUrl, toPieces } from './pieces.ts'

const links = (text, mentions = []) => toPieces(text, mentions).filter((piece) => piece.href)

test('finding links loses and adds no character, whatever the text and the names', async () => {
  const part = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('https://', '#', '@', 'a', ' ', ').', '('),
  )
  const text = fc.array(part).map((parts) => parts.join(''))
  await fc.assert(
    fc.property(text, part, (body, name) => {
      const whole = `${body}@${name}`
      const pieces = toPieces(whole, [{ id: 'kith1x', text: `@${name}` }])
      expect(pieces.map((piece) => piece.text).join('')).toBe(whole)
    }),
    { seed: 1 },
  )
})

test('an address ends before the punctuation of its sentence', () => {
  expect(links('(see https://a.example/x#top), or https://a.example/b_(c).').map(({ href }) => href)).toEqual(
    ['https://a.example/x#top', 'https://a.example/b_(c)'],
  )
})

test('hashtags work in any script, and the longest name wins a mention', () => {
  const mentions = [
    { id: 'short', text: '@Ada' },
    { id: 'long', text: '@Ada L.' },
  ]
  expect(links('#حديقة C#x #1 @Ada L. hi', mentions)).toEqual([
    { text: '#حديقة', href: `#/search/${encodeURIComponent('#حديقة')}` },
    { text: '@Ada L.', href: '#/profile/long' },
  ])
})

test.each(['javascript:alert(1)', 'file:///etc/passwd', 'data:text/html,x', '#/settings', '//a.example'])(
  '%s is never opened',
  (href) => expect(outsideUrl(href)).toBeNull(),
)
