import { expect, test } from 'vitest'
import { marked, unmarked } from './marked.ts'

test('an export’s page shows marks, lists and links, and no markup that someone typed', () => {
  expect(marked('*<i>hi</i>* `<b>`\n\n7. [a](https://example.org/"x)\n\n```\n<script>\n```')).toBe(
    '<p dir="auto"><em>&lt;i&gt;hi&lt;/i&gt;</em> <code>&lt;b&gt;</code></p>' +
      '<ul dir="auto"><li>7. <a rel="noreferrer" href="https://example.org/%22x">a</a></li></ul>' +
      '<pre><code>&lt;script&gt;</code></pre>',
  )
  expect(marked('[a](javascript:alert(1)) [b](kith://invite/abc) #tag')).toBe(
    '<p dir="auto">[a](javascript:alert(1)) b (kith://invite/abc) #tag</p>',
  )
  expect(unmarked('**<b>**')).toBe('<p dir="auto">**&lt;b&gt;**</p>')
})
