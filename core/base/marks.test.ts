import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { toBlocks, toSpans } from './marks.ts'

const draw = (spans) =>
  spans
    .map((span) =>
      span.tag ? `<${span.tag}>${draw(span.inner)}</>` : span.href ? `{${span.text}}` : span.text,
    )
    .join('')
const shown = (text) => draw(toSpans(text, []))

test.each([
  '6*7*8 = 336',
  '3 *4*.5',
  '2 *(3+4)* 5',
  'IMG_-_a_.jpg',
  '2**10 and 3**2',
  '(a+b)*c*(d+e)',
  'snake_case_name',
  '__main__',
  '\\o/ \\_o_/',
  'C:\\new\\*.txt',
  'don`t, won`t',
  '* not *closed',
  '[x](javascript:y)',
  '<b>&amp;',
])('%s is shown as typed', (text) => expect(shown(text)).toBe(text))

test.each([
  [
    'a **b** (*c*), _d_ ***e*** `*f*`',
    'a <strong>b</> (<em>c</>), <em>d</> <em><strong>e</></> <code>*f*</>',
  ],
  ['これは**「桃」**だ', 'これは<strong>「桃」</>だ'],
  ['**see https://a.example/_x_**', '<strong>see {https://a.example/_x_}</>'],
  ['[the map](https://a.example/a_(b))!', '{the map}!'],
  ['(at https://a.example/Plum_(tree)).', '(at {https://a.example/Plum_(tree)}).'],
  [
    '见https://a.example/b，好。https://a.example/李子。',
    '见{https://a.example/b}，好。{https://a.example/李子}。',
  ],
  ['https://a.example/b، نعم', '{https://a.example/b}، نعم'],
  ['#می\u200cروم #il·lusió #1999plums #12 今日#桃', '{#می\u200cروم} {#il·lusió} {#1999plums} #12 今日{#桃}'],
])('%s is formatted', (text, result) => expect(shown(text)).toBe(result))

test('a list keeps its own numbers, and a minus or a comparison is no mark', () => {
  expect(toBlocks('3. you\n07) me\n- tea\n- 5 degrees\n> 9 people\n> so true')).toEqual([
    {
      type: 'list',
      isNumbered: true,
      items: [
        { marker: '3.', text: 'you' },
        { marker: '07)', text: 'me' },
      ],
    },
    { type: 'list', isNumbered: false, items: [{ marker: '•', text: 'tea' }] },
    { type: 'paragraph', text: '- 5 degrees\n> 9 people' },
    { type: 'quote', text: 'so true' },
  ])
})

test('formatting takes away only marks, never joins two words or numbers, and leaves a link whole', async () => {
  const link = 'https://a.example/_a_/__b__/*c*d'
  const parts = fc.array(
    fc.constantFrom('*', '**', '_', '`', ' ', '\n', '\\', '(', ')', '1', '23', 'a', '.', ` ${link} `),
    { maxLength: 30 },
  )
  const plain = (spans) => spans.map((span) => (span.tag ? plain(span.inner) : span.text)).join('')
  const property = fc.property(parts, (all) => {
    const [typed, result] = [all.join(''), plain(toSpans(all.join(''), []))]
    expect(result.replace(/[*_`]/g, '')).toBe(typed.replace(/[*_`]/g, ''))
    expect(result.match(/[a-z\d]+/g)).toEqual(typed.match(/[a-z\d]+/g))
    expect(result.split(link).length).toBe(typed.split(link).length)
  })
  await fc.assert(property, { seed: 19, numRuns: 3000 })
})
