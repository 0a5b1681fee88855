import { expect, test } from 'vitest'
import { quoted } from '../../core/base/text.ts'
import { readKit, writeKit } from '../../core/identity/kit.ts'
import { translateKit } from './recovery-kit.ts'
import { sentenceTranslator } from './sentences.ts'
import { readCatalogue } from './tool/catalogues.ts'

const german = sentenceTranslator('de', {
  'The post': 'Der Beitrag',
  'The {1}': 'Der {1}',
  '{1} has {2} characters.': '{1} hat {2, plural, one {ein Zeichen} other {# Zeichen}}.',
  '{name1} is not in {name2}.': 'In {name2} fehlt {name1}.',
  'Try again.': 'Versuch es noch einmal.',
  'is away.': 'ist nicht da.',
})

test('a sentence is translated with the messages inside and beside it, and the rest stays English', () => {
  expect(german('The post has 12,000 characters. Try again.')).toBe(
    'Der Beitrag hat 12.000 Zeichen. Versuch es noch einmal.',
  )
  expect(german('The sky fell. Try again.')).toBe('The sky fell. Versuch es noch einmal.')
  expect(german('"Bo" is away.')).toBe('"Bo" ist nicht da.')
})

test.each(['The post', 'Hm. Try again.', 'a" is not in "b', "{name2} '{ <b> $&"])(
  '%s stays as written',
  (text) => {
    expect(german(`${quoted(text)} is not in "x".`)).toBe(`In "x" fehlt ${quoted(text)}.`)
    expect(german(`${quoted(text)} has 1 characters.`)).toBe(`${quoted(text)} hat ein Zeichen.`)
  },
)

test('a kit restores in every language, even if a translation looks like a label', () => {
  const kit = writeKit({ id: 'kith1', phrase: 'one two three' }, ['/ip4/127.0.0.1/tcp/1'])
  const shipped = ['de', 'es', 'ar'].map((each) => sentenceTranslator(each, readCatalogue('node', each)))
  for (const translate of shipped) expect(translateKit(kit, translate)).not.toContain('Kith recovery kit')
  for (const translate of [...shipped, () => 'Deine Geheimphrase: unten']) {
    expect(readKit(translateKit(kit, translate))).toEqual(readKit(kit))
  }
})
