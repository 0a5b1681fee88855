/** Reads a query as a person types it, with the quotes left off `firm=Smith and Sons` and `phone=(020) 7946 0001`. */
import { LIMITS } from '../../../base/limits.ts'
import { parseQuery, termsOf, type Query, type Term } from '../../../base/query.ts'
import { checkLength, nameKey } from '../../../base/text.ts'
import type { FieldValue } from '../views.ts'

const QUOTED = /["“„](?:[^"“”]|"")*["“”]/g
const JOINER = /(?<![^\s()])(?:and|or)(?![^\s()])/gi

/** One side of a term, in quotes if it needs them. */
export const written = (text: string): string =>
  /^[^\s()="“”„]+$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`

/** The same length, with nothing left inside quotes that could pass for syntax. */
const masked = (text: string): string => text.replace(QUOTED, ({ length }) => '"'.repeat(length))
const occurrences = (text: string, sign: string): number => masked(text).split(sign).length - 1
const unclosed = (text: string): number => occurrences(text, '(') - occurrences(text, ')')

/** Parentheses that pair up within a column or a value belong to it. The others group terms. */
function quoteTerm(piece: string): string {
  const equals = masked(piece).indexOf('=')
  if (equals < 0) return piece
  if (occurrences(piece, '=') > 1) {
    const inner = /["“”„]/.test(piece) ? [piece] : piece.split(/([()])/)
    return inner.length > 1 ? inner.map(quoteTerm).join('') : piece
  }
  let [column, value] = [piece.slice(0, equals).trim(), piece.slice(equals + 1).trim()]
  let [before, after] = ['', '']
  for (; column.startsWith('(') && unclosed(column) > 0; before += '(') column = column.slice(1).trim()
  for (; value.endsWith(')') && unclosed(value) < 0; after += ')') value = value.slice(0, -1).trim()
  const sides = [column, value]
  // "city=Oslo or Rome" may well mean two cities, and finding nothing would mislead.
  if (/\sor\s/i.test(masked(value)) || sides.some((side) => side === '' || unclosed(side) !== 0)) return piece
  return ` ${before}${sides.map((side) => (/["“”„]/.test(side) ? side : written(side))).join('=')}${after} `
}

/** AND and OR in capitals always join terms. In any other case they do so only between a term and a column's name. */
function withQuotes(query: string, columns: string[]): string {
  const [mask, known] = [masked(query), new Set(columns.map(nameKey))]
  let [result, start] = ['', 0]
  for (const { 0: word, index } of mask.matchAll(JOINER)) {
    const [end, joiner] = [index + word.length, word.toUpperCase()]
    const equals = mask.indexOf('=', end)
    const next = query.slice(end, Math.max(end, equals)).replace(/^[\s(]+|["“”„]/g, '')
    if (word !== joiner && !(mask.slice(start, index).includes('=') && known.has(nameKey(next)))) continue
    result += `${quoteTerm(query.slice(start, index))} ${joiner} `
    start = end
  }
  return result + quoteTerm(query.slice(start))
}

/** Fails with `bad-query`, naming a position in the query as it was typed. */
export function readQuery(query: string, columns: string[]): Query<Term> {
  const meant = withQuotes(checkLength(query, LIMITS.queryText, 'The query'), columns)
  try {
    return parseQuery(meant)
  } catch {
    return parseQuery(query)
  }
}

/** The fields that a signed query fills. Another person wrote it, so it may be no query at all, and then has none. */
export function fieldsOf(query: string): FieldValue[] {
  try {
    return termsOf(parseQuery(query)).map(({ column = '', text }) => ({ column, value: text }))
  } catch {
    return []
  }
}
