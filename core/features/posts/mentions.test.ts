import { expect, test } from 'vitest'
import { checkName } from '../../base/text.ts'
import { findMentions } from './mentions.ts'

const PEOPLE = ['佐藤', 'Zoë Berg', 'René', 'Rene', "D'Arcy", 'کیان', 'Al One', 'Al Two'].map((name) => ({
  id: `id of ${name}`,
  name,
}))

test.each([
  ['明日は@佐藤さんと', '@佐藤', '佐藤'],
  ['＠佐藤、', '＠佐藤', '佐藤'],
  ['@Zoe\u0308 Berg!', '@Zoe\u0308 Berg', 'Zoë Berg'],
  ['hi @zoe.', '@zoe', 'Zoë Berg'],
  ['@René', '@René', 'René'],
  ['@D’Arcy', '@D’Arcy', "D'Arcy"],
  ['@كيان سلام', '@كيان', 'کیان'],
])('%s mentions its person', (post, text, name) =>
  expect(findMentions(post, () => PEOPLE)).toEqual([{ id: `id of ${name}`, text }]),
)

test.each(['me@zoe.example', '@Zoey', '@Al', '@Renè'])('%s mentions nobody', (post) =>
  expect(findMentions(post, () => PEOPLE)).toEqual([]),
)

test.each(['\u200d', '\u3164 \u2800', '\u0301', '\u202e'])(
  'the name %j shows nothing, and is refused',
  (name) => expect(() => checkName(name, 'A name')).toThrow('nothing that can be seen'),
)
