/** mbox files. Attachments are left out. */
import { compile } from 'html-to-text'
import PostalMime from 'postal-mime'
import { asBuffer } from '../../base/bytes.ts'
import { instant } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Document } from './document.ts'
import type { Remark } from './views.ts'

/** A message starts with a `From ` line and then a header, which a sentence that starts with "From" lacks. */
const START = /^(?:\xef\xbb\xbf)?From [^\r\n]*(?:\r*\n|\r)(?=[!-9;-~]+:)/gm

export function isMailbox(data: Uint8Array): boolean {
  const [first] = asBuffer(data).toString('latin1', 0, 1024).trimStart().matchAll(START)
  return first?.index === 0 && /\d:\d\d/.test(first[0])
}

/** Only for its words: the result is shown as text, never as a page. */
const textOf = compile({
  wordwrap: false,
  baseElements: { selectors: [] },
  limits: { maxDepth: LIMITS.htmlDepth },
  selectors: [
    { selector: 'a', format: 'inline' },
    ...'title h1 h2 h3 h4 h5 h6 blockquote ul ol li td th'
      .split(' ')
      .map((selector) => ({ selector, format: 'block' })),
    ...['img', 'hr'].map((selector) => ({ selector, format: 'skip' })),
  ],
})

export async function readMailbox(
  name: string,
  data: Uint8Array,
  skipped: Remark[],
): Promise<Pick<Document, 'title' | 'body' | 'time'>[]> {
  const messages = asBuffer(data).toString('latin1').split(START).slice(1)
  const contents = []
  for (const [at, raw] of messages.entries()) {
    const item = `${name}, message ${at + 1}`
    try {
      const unescaped = raw.replace(/\r*\n|\r/g, '\n').replace(/^>(>*From )/gm, '$1')
      const { from, subject, date, text, html } = await PostalMime.parse(Buffer.from(unescaped, 'latin1'))
      const sender = [from?.name, from?.address].filter(Boolean).join(' ')
      const body = [subject, sender, (text ?? textOf(html ?? '').replace(/\s+/g, ' ')).trim()]
        .filter(Boolean)
        .join('\n')
      contents.push({
        title: subject?.trim() || item,
        body,
        time: instant.safeParse(Date.parse(date ?? '')).data,
      })
    } catch {
      skipped.push({ item, reason: 'It is not a mail message that Kith can read.' })
    }
  }
  return contents
}
