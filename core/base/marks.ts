/**
 * Kith's few marks. Markdown proper renumbers lists, eats backslashes and reads marks inside numbers and links. Here a mark
 * counts only at the edge of a word, and everything else is shown as it was typed.
 */
import { IN_WORD, UNSPACED } from './folding.ts'
import { LINK, toPieces, type Mentions, type Piece } from './pieces.ts'

export type Span = (Piece & { worded?: true }) | { tag: 'strong' | 'em' | 'code'; inner: Span[] }

export type Block =
  | { type: 'paragraph' | 'quote' | 'code'; text: string }
  /** A marker is a number as it was typed, or a bullet. */
  | { type: 'list'; isNumbered: boolean; items: { marker: string; text: string }[] }

const CODE = String.raw`(?<!${IN_WORD}|\x60)\x60([^\x60\n]+)\x60(?!${IN_WORD}|\x60)`
const WORDED = String.raw`\[([^\[\]\n]{1,500})\]\(((?:https?:\/\/|mailto:|kith:\/\/(?:invite|group)\/)(?:[^\s\(\)]|\([^\s\(\)]*\)){1,4000})\)`
const WHOLE = new RegExp(`${LINK}|${CODE}|${WORDED}`, 'giv')
const MARK = /\*+|_+|\n/g
/** Each is tried on two characters. A dash or a stop between letters or digits is inside a name or a number. */
const BEFORE_OPENING = new RegExp(`(?:[\\s\\p{Ps}\\p{Pi}"'¿¡*_，。、：；！？—${UNSPACED}]|\\s\\p{Pd})$`, 'u')
const AFTER_CLOSING = new RegExp(
  `^(?:[\\s\\p{Pe}\\p{Pf}"'…*_，。、：；！？—${UNSPACED}]|[\\p{Pd}\\p{Terminal_Punctuation}](?![\\p{L}\\p{N}]))`,
  'u',
)
const TAGS: Record<string, ('strong' | 'em')[] | undefined> = {
  '*': ['em'],
  _: ['em'],
  '**': ['strong'],
  '***': ['strong', 'em'],
}
const DEEPEST = 4

/** Before a digit, a dash is a minus and `>` is "more than". */
const ITEM = /^ {0,3}(?:([-*•])(?= +[^\s\p{N}])|(\p{Nd}{1,9}[.)])(?= +\S)) +(.*)$/su
const QUOTE = /^> +(?=[^\s\p{N}])/u

/** Links, code, tags and names, between which lies the text that may have marks. */
function wholesIn(text: string, mentions: Mentions): Span[] {
  const spans: Span[] = []
  let done = 0
  for (const { 0: match, 1: code, 2: words, 3: href, index } of text.matchAll(WHOLE)) {
    if (code === undefined && words === undefined) continue
    spans.push(...toPieces(text.slice(done, index), mentions))
    spans.push(
      code === undefined
        ? { text: words ?? '', href, worded: true }
        : { tag: 'code', inner: [{ text: code }] },
    )
    done = index + match.length
  }
  return [...spans, ...toPieces(text.slice(done), mentions)]
}

export function toSpans(text: string, mentions: Mentions): Span[] {
  const [out, open]: [Span[], { mark: string; at: number }[]] = [[], []]
  const wholes = wholesIn(text, mentions)
  for (const [place, span] of wholes.entries()) {
    if ('tag' in span || span.href) {
      out.push(span)
      continue
    }
    // A neighbour that is a link, a tag or a name counts as a word.
    const around = `${place > 0 ? 'xx' : '  '}${span.text}${place < wholes.length - 1 ? 'x' : ' '}`
    let done = 0
    for (const { 0: mark, index } of span.text.matchAll(MARK)) {
      if (mark === '\n') open.length = 0
      const [tags, before, after] = [
        TAGS[mark],
        around.slice(index, index + 2),
        around.slice(index + mark.length + 2, index + mark.length + 4),
      ]
      if (!tags) continue
      const opened =
        /\S$/.test(before) && AFTER_CLOSING.test(after)
          ? open.findLastIndex((each) => each.mark === mark)
          : -1
      if (opened < 0 && !(/^\S/.test(after) && BEFORE_OPENING.test(before) && open.length < DEEPEST)) continue
      out.push({ text: span.text.slice(done, index) })
      done = index + mark.length
      const [start] = opened < 0 ? [] : open.splice(opened)
      // Between single marks, digits and signs alone are more likely a sum.
      if (
        start &&
        mark.length === 1 &&
        !/[\p{L}\p{Extended_Pictographic}]/u.test(shownText(out.slice(start.at)))
      )
        out.push({ text: mark })
      else if (start)
        out.push(...tags.reduce<Span[]>((inner, tag) => [{ tag, inner }], out.splice(start.at).slice(1)))
      else open.push({ mark, at: out.push({ text: mark }) - 1 })
    }
    out.push({ text: span.text.slice(done) })
  }
  return out
}

export function toBlocks(text: string): Block[] {
  const [lines, blocks] = [text.split(/\r?\n/), [] as Block[]]
  const lastFence = lines.findLastIndex((line) => line.trim() === '```')
  let isApart = true
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? ''
    const last = isApart ? undefined : blocks.at(-1)
    const [, bullet, number, itemText = ''] = ITEM.exec(line) ?? []
    isApart = line.trim() === ''
    if (isApart) continue
    if (/^```[a-z]*\s*$/.test(line) && at < lastFence) {
      const start = at + 1
      while (lines[++at]?.trim() !== '```');
      blocks.push({ type: 'code', text: lines.slice(start, at).join('\n') })
    } else if (bullet ?? number) {
      const [item, isNumbered] = [{ marker: number ?? '•', text: itemText }, number !== undefined]
      if (last?.type === 'list' && last.isNumbered === isNumbered) last.items.push(item)
      else blocks.push({ type: 'list', isNumbered, items: [item] })
    } else {
      const [type, words] = [QUOTE.test(line) ? 'quote' : 'paragraph', line.replace(QUOTE, '')] as const
      if (last?.type === type) last.text += `\n${words}`
      else blocks.push({ type, text: words })
    }
  }
  return blocks
}

export const shownText = (spans: Span[]): string =>
  spans.map((span) => ('tag' in span ? shownText(span.inner) : span.text)).join('')

/** Whether readers would see anything other than the very characters that were typed. */
export function isFormatted(text: string): boolean {
  return toBlocks(text).some(
    (block) => block.type !== 'paragraph' || shownText(toSpans(block.text, [])) !== block.text,
  )
}

/** The start of a text for a one-line preview, with no marks showing. */
export const withoutMarks = (excerpt: string): string =>
  shownText(toSpans(excerpt, [])).replace(/(kith:\/\/\w+\/)\w+/g, '$1…')
