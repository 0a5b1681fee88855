import type { PostView } from '../lib/types.ts'

export type Mentions = PostView['mentions']

export interface Piece {
  text: string
  /** A web address, an invite that starts with `kith://`, or a place in Kith that starts with `#/`. */
  href?: string
}

const LINK = String.raw`https?:\/\/[^\s<>"\p{Cf}]+`
const INVITE = String.raw`kith:\/\/(?:invite|group)\/[a-z0-9]+`
const HASHTAG = String.raw`(?<![\p{L}\p{N}&/#])#\p{L}[\p{L}\p{M}\p{N}_]*`

/** The address, if it is one that Kith opens. */
export function outsideUrl(href: string): URL | null {
  const url = URL.canParse(href) ? new URL(href) : null
  return url && ['http:', 'https:', 'mailto:'].includes(url.protocol) ? url : null
}

/** Leaves out the punctuation of the sentence around an address, but not a bracket that the address opened. */
function trimLink(link: string): string {
  const marks = link.includes('(') ? ".,;:!?'’”。" : ".,;:!?'’”。)"
  let end = link.length
  while (marks.includes(link.charAt(end - 1))) end--
  return link.slice(0, end)
}

/** Finds the addresses, hashtags and mentions in plain text. The pieces' texts add up to the whole. */
export function toPieces(text: string, mentions: Mentions): Piece[] {
  const names = mentions
    .filter((mention) => mention.text.startsWith('@'))
    .map((mention) => mention.text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    .sort((a, b) => b.length - a.length)
  const pieces: Piece[] = []
  let done = 0
  for (const { 0: match, index } of text.matchAll(
    new RegExp([LINK, INVITE, HASHTAG, ...names].join('|'), 'gu'),
  )) {
    const found = match.startsWith('http') ? trimLink(match) : match
    const person = mentions.find((mention) => found.startsWith('@') && mention.text === found)
    let href = found
    if (person) href = `#/profile/${encodeURIComponent(person.id)}`
    else if (found.startsWith('#')) href = `#/search/${encodeURIComponent(found)}`
    pieces.push({ text: text.slice(done, index) }, { text: found, href })
    done = index + found.length
  }
  return [...pieces, { text: text.slice(done) }].filter((piece) => piece.text !== '')
}

/** The start of a text for a one-line preview, with no Markdown showing. */
export function withoutMarks(excerpt: string): string {
  return excerpt
    .replace(/(kith:\/\/\w+\/)\w+/g, '$1…')
    .replace(/\[([^\]]+)\]\(https?:[^)]*\)/g, '$1')
    .replace(/(\*\*?|`)(\S.*?)\1/g, '$2')
}
