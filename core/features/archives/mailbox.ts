/** mbox files. Attachments are left out. */
import { compile } from 'html-to-text'
import PostalMime, { decodeWords, type Address } from 'postal-mime'
import { asBuffer } from '../../base/bytes.ts'
import { instant } from '../../base/codec.ts'
import { plainLineEnds } from '../../base/files/text.ts'
import { LIMITS } from '../../base/limits.ts'
import { wordsOf } from '../../store/words.ts'
import type { Document } from './document.ts'
import type { Remark } from './views.ts'

/** A `From ` line, and the lines after it that could be headers. */
const START =
  /^(?:\xef\xbb\xbf)?From(?: [^\n]*)?\n(?=(?:>From [^\n]*\n)?((?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n){0,500}){1,500}))/gm
const KNOWN_HEADER =
  /^(from|to|date|subject|message-id|received|return-path|delivered-to|mime-version|content-type|x-[\w-]+):/gim
/** How mail programs call the folders and labels of what was thrown away. */
const BIN =
  /^\$?(trash|bin|deleted (items|messages)|spam|junk( e-?mail)?|papierkorb|corbeille|papelera|cestino|lixeira|prullenbak|kosz|корзина|спам|ゴミ箱|迷惑メール|垃圾(桶|邮件|郵件)|已删除邮件)$/i

const asText = (data: Uint8Array, end?: number): string =>
  plainLineEnds(asBuffer(data).toString('latin1', 0, end))

/** Where each message's `From ` line starts and ends. A sentence that starts with "From" has no real headers after it. */
function startsIn(text: string): { from: number; to: number }[] {
  const all = [...text.matchAll(START)].flatMap(({ 0: line, 1: headers = '', index }) => {
    const known = headers.match(KNOWN_HEADER)?.length ?? 0
    const isStamped = /^\S*From ?-?\s*$|\d:\d\d.{0,12} \d{4}\b/.test(line)
    return known >= (isStamped ? 1 : 3) ? { from: index, to: index + line.length, isStamped } : []
  })
  // A program that dates one dates all, so any other is a quotation, which may be part of a deleted message.
  return all[0]?.isStamped ? all.filter(({ isStamped }) => isStamped) : all
}

/** With `isNamed`, something else may come before the first message. */
export function isMailbox(data: Uint8Array, isNamed = false): boolean {
  const [first] = startsIn(asText(data, 65_536).trimStart())
  return first !== undefined && (isNamed || first.from === 0)
}

/** Until a mailbox is compacted, what was deleted stays in it, with a mark that differs from program to program. */
function isThrownAway(headers: { key: string; value: string }[]): boolean {
  const all = (name: string): string[] => headers.flatMap(({ key, value }) => (key === name ? value : []))
  const hasBit = (name: string, bits: number): boolean =>
    all(name).some((value) => (parseInt(value.split('-').at(-1) ?? '', 16) & bits) !== 0)
  const labels = ['x-gmail-labels', 'x-keywords']
    .flatMap(all)
    .flatMap((value) => decodeWords(value).split(','))
  const keys = ['x-mozilla-keys', 'x-keywords'].flatMap(all).flatMap((value) => value.split(/\s+/))
  return (
    hasBit('x-mozilla-status', 0x8) ||
    hasBit('x-mozilla-status2', 0x20_0000) ||
    hasBit('x-evolution', 0x82) ||
    all('x-status').some((flags) => flags.includes('D')) ||
    ['x-spam-flag', 'x-spam-status', 'x-spam'].flatMap(all).some((value) => /^yes\b/i.test(value)) ||
    [...labels, ...keys].some((label) => BIN.test(label.trim()))
  )
}

/** Whether a text that could not be cut into messages has the marks by which mail is deleted. It is then not shared. */
export const mayHideDeletedMail = (text: string): boolean =>
  /^X-(Mozilla-Status|Status|Gmail-Labels|Evolution|Spam-Flag):/im.test(text)
export const DAMAGED =
  'Kith cannot tell where its messages start, nor so which were deleted. Export the mailbox again.'

const peopleOf = (all: (Address | undefined)[]): string =>
  all
    .flatMap((each) => (each?.group ?? [each]).flatMap((one) => [one?.name, one?.address]))
    .filter(Boolean)
    .join(' ')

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
  const whole = asText(data)
  const starts = startsIn(whole)
  const contents = []
  // Apple Mail keeps a folder as NAME.mbox/mbox, and Thunderbird its subfolders in NAME.sbd.
  const folders = name
    .split(/[/\\]/)
    .filter((part, at, all) => at === all.length - 1 || /\.(mbox|sbd)$/i.test(part))
  if (folders.some((part) => BIN.test(part.replace(/\.(mbox|sbd)$/i, '')))) {
    skipped.push({
      item: name,
      reason: 'It is a folder of deleted mail or spam. Rename the file to share it.',
    })
    return []
  }
  const preamble = Buffer.from(whole.slice(0, starts[0]?.from), 'latin1').toString().trim()
  if (mayHideDeletedMail(preamble)) skipped.push({ item: `The start of ${name}`, reason: DAMAGED })
  else if (preamble) contents.push({ title: name, body: preamble })
  for (const [at, { to: start }] of starts.entries()) {
    const item = `${name}, message ${at + 1}`
    try {
      const unescaped = whole
        .slice(start, starts[at + 1]?.from)
        .replace(/^>From [^\n]*\n/, '')
        .replace(/^>(>*From )/gm, '$1')
      const {
        headers,
        from,
        to = [],
        cc = [],
        subject,
        date,
        text,
        html,
        attachments,
      } = await PostalMime.parse(Buffer.from(unescaped, 'latin1'))
      if (isThrownAway(headers)) {
        skipped.push({ item, reason: 'It was deleted, or marked as spam.' })
        continue
      }
      const files = attachments.flatMap(({ filename }) => filename ?? [])
      const [plain, page] = [
        text?.trim() ?? '',
        textOf(html ?? '')
          .replace(/\s+/g, ' ')
          .trim(),
      ]
      // The plain part may only say to open the other.
      const known = new Set(wordsOf(plain))
      const isStub = wordsOf(page).some((word) => !known.has(word))
      const written = [plain, isStub || !plain ? page : ''].filter(Boolean).join('\n')
      const body = [subject, peopleOf([from]), peopleOf([...to, ...cc]), written, ...files]
        .filter(Boolean)
        .join('\n')
      if (files.length > 0)
        skipped.push({
          item: `${item}: ${files.join(', ')}`,
          reason: 'Only the names of attachments are searched.',
        })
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
