import { HASHTAG } from './folding.ts'

export type Mentions = { id: string; text: string }[]

export interface Piece {
  text: string
  /** A web address, an invite that starts with `kith://`, or a place in Kith that starts with `#/`. */
  href?: string
}

/** A pattern for the flag `v`. Chinese and Japanese put no space after an address, so their punctuation ends it. */
export const LINK = String.raw`(?:[hH][tT][tT][pP][sS]?:\/\/|(?<![\w.@])www\.(?=\w))(?:[^\s<>"\p{Cf}\u3001-\u3003\u3008-\u301f，．：；！？（）｡､“”«»]|[\u200c\u200d])+`
const INVITE = String.raw`kith:\/\/(?:invite|group)\/[a-z0-9]+`

/** The address, if it is one that Kith opens. */
export function outsideUrl(href: string): URL | null {
  const url = URL.canParse(href) ? new URL(href) : null
  return url && ['http:', 'https:', 'mailto:'].includes(url.protocol) ? url : null
}

const OPENERS: Record<string, string | undefined> = { ')': '(', ']': '[', '}': '{' }

/** Leaves out the punctuation of the sentence around an address, but not a bracket that the address opened. */
function trimLink(link: string): string {
  const unopened = new Map(
    Object.entries(OPENERS).map(([closer, opener = '']) => [
      closer,
      link.split(closer).length - link.split(opener).length,
    ]),
  )
  let end = link.length
  for (; ; end--) {
    const [last, spare = 0] = [link.charAt(end - 1), unopened.get(link.charAt(end - 1))]
    if (spare > 0) unopened.set(last, spare - 1)
    else if (!/[\p{Terminal_Punctuation}'’…*`]/u.test(last)) return link.slice(0, end)
  }
}

/** Finds the addresses, hashtags and mentions in plain text. The pieces' texts add up to the whole. */
export function toPieces(text: string, mentions: Mentions): Piece[] {
  const names = mentions
    .filter((mention) => /^[@＠]/.test(mention.text))
    .map((mention) => mention.text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    .sort((a, b) => b.length - a.length)
  const pieces: Piece[] = []
  let done = 0
  for (const { 0: match, index } of text.matchAll(
    new RegExp([LINK, INVITE, HASHTAG, ...names].join('|'), 'gv'),
  )) {
    const found = /^(http|www)/i.test(match) ? trimLink(match) : match
    const person = mentions.find((mention) => /^[@＠]/.test(found) && mention.text === found)
    let href = found.startsWith('www.') ? `https://${found}` : found
    if (person) href = `#/profile/${encodeURIComponent(person.id)}`
    else if (/^[#＃]/.test(found)) href = `#/search/${encodeURIComponent(found)}`
    pieces.push({ text: text.slice(done, index) }, { text: found, href })
    done = index + found.length
  }
  return [...pieces, { text: text.slice(done) }].filter((piece) => piece.text !== '')
}
