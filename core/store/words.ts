/** How text becomes words, for local search and for archives, and how a query becomes an FTS5 expression. */
import { stem } from 'porter2'
import { getOrCreate } from '../base/collections.ts'
import { ASCII, fold, foldCase, IN_WORD, UNSPACED } from '../base/folding.ts'

/** In scripts without spaces each character is a word, and a query is a phrase, so any run of them is found. */
const EARLIER_WORD = new RegExp(`[${UNSPACED}\\p{Extended_Pictographic}]|${IN_WORD}+`, 'gv')
/** A flag is a pair of characters. */
const WORD = new RegExp(`\\p{Regional_Indicator}{2}|${EARLIER_WORD.source}`, 'gv')

/** Marks a stem in the index. No word contains it, so a stem never matches a prefix or a part of a phrase. */
const STEM_MARK = '·'

const LONGEST_STEMMED = 40
const REMEMBERED_STEMS = 50_000
const stems = new Map<string, string>()

export function wordsOf(text: string): string[] {
  return (ASCII.test(text) ? text.toLowerCase().match(/[a-z0-9]+/g) : fold(text).match(WORD)) ?? []
}

/** The words as they are written, each with its place. */
export function wordsIn(text: string): Iterable<RegExpExecArray> {
  return text.matchAll(WORD)
}

/** English endings only. Stems are stored, here and at index servers, so the stemmer's version is pinned. */
export function stemOf(word: string): string {
  if (word.length > LONGEST_STEMMED) return word
  if (stems.size > REMEMBERED_STEMS) stems.clear()
  return getOrCreate(stems, word, () => (/^[a-z]{3,}$/.test(word) ? stem(word) : word))
}

export function stemsOf(text: string): string[] {
  return wordsOf(text).map(stemOf)
}

/** As 0.1.0 has them, which tells look-alikes apart. Its archives and its searchers know only these. */
export function earlierStemsOf(text: string): string[] {
  return ASCII.test(text) ? stemsOf(text) : (foldCase(text).match(EARLIER_WORD) ?? []).map(stemOf)
}

/** What the full-text index keeps of a text: its words, which a half-typed one must match, and then their stems. */
export function toIndexed(text: string): string {
  const words = wordsOf(text)
  const marked = words.flatMap((word) => (stemOf(word) === word ? [] : STEM_MARK + stemOf(word)))
  return [...words, ...new Set(marked)].join(' ')
}

const MOST_TERMS = 64
const DEEPEST = 8

/** Only words reach FTS5, each inside quotes, so nothing that a person types is read as its syntax. */
function phrase(term: string): string[] {
  const words = wordsOf(term).slice(0, MOST_TERMS)
  const [first] = words
  if (first === undefined) return []
  if (term.endsWith('"')) return [`"${words.join(' ')}"`]
  if (words.length > 1) return [`"${words.join(' ')}"*`]
  return [`("${first}"* OR "${stemOf(first)}" OR "${STEM_MARK}${stemOf(first)}")`]
}

/** `undefined` when the operators or parentheses do not make sense. */
function structured(tokens: string[]): string | undefined {
  const parts: string[] = []
  let [depth, afterTerm] = [0, false]
  for (const token of tokens) {
    if (token === 'AND' || token === 'OR' || token === ')') {
      if (!afterTerm || (token === ')' && --depth < 0)) return undefined
      parts.push(token)
      afterTerm = token === ')'
      continue
    }
    const opened = token === '(' ? [token] : phrase(token)
    if (opened.length === 0) continue
    if (token === '(' && ++depth > DEEPEST) return undefined
    parts.push(...(afterTerm ? ['AND'] : []), ...opened)
    afterTerm = token !== '('
  }
  return afterTerm && depth === 0 ? parts.join(' ') : undefined
}

/** A half-typed query is searched as plain words. `undefined` when it has none. */
export function toMatch(query: string): string | undefined {
  const tokens = (query.match(/"[^"]*"|[()]|[^\s()]+/g) ?? []).slice(0, MOST_TERMS)
  const terms = tokens.filter((token) => token !== 'AND' && token !== 'OR')
  return structured(tokens) ?? structured(terms.filter((token) => token !== '(' && token !== ')'))
}
