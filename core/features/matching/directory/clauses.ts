/** A query as the look-ups that answer it: one for each side of an OR. */
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { parseQuery, type Query, type Term } from '../../../base/query.ts'
import { nameKey, quoted } from '../../../base/text.ts'
import { elementsOf } from '../../../roles/directory/lookup-table.ts'

export interface Clause {
  element: Uint8Array
  /** The clause, written as a query. */
  text: string
}

interface Shape {
  id: string
  columns: string[]
  combinations: number[][]
}

export function placeOf(columns: string[], name: string): number {
  const place = columns.findIndex((column) => nameKey(column) === nameKey(name))
  if (place >= 0) return place
  throw new KithError(
    'bad-query',
    `There is no column ${quoted(name)}. The columns are ${columns.slice(0, 50).map(quoted).join(', ')}.`,
  )
}

function alternatives(query: Query<Term>): Term[][] {
  if ('term' in query) return [[query.term]]
  const bounded = (all: Term[][]): Term[][] => {
    const { most } = LIMITS.matchRates.tokens
    if (all.length <= most) return all
    throw new KithError('bad-query', `The query has more than ${most} alternatives. Ask in several parts.`)
  }
  if ('any' in query) return bounded(query.any.flatMap(alternatives))
  return query.all
    .map(alternatives)
    .reduce((left, right) => bounded(left.flatMap((a) => right.map((b) => [...a, ...b]))))
}

const written = (text: string): string =>
  /^[^\s()="“”„]+$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`

/** People leave the quotes off `home town=New York`, so we add them, unless a second "=" or a lower-case "or" suggests several terms. */
function withQuotes(query: string): string {
  if (/["“”„]/.test(query)) return query
  return query
    .split(/([()]|(?<![^\s()])(?:AND|OR)(?![^\s()]))/)
    .map((piece) => {
      const sides = piece.split('=').map((side) => side.trim())
      const isPair = sides.length === 2 && sides.every(Boolean) && !/\s(and|or)\s/i.test(piece)
      return isPair ? ` ${sides.map(written).join('=')} ` : piece
    })
    .join('')
}

export function clausesOf({ id, columns, combinations }: Shape, query: string): Clause[] {
  // As it was typed first, so that an error names the right position.
  parseQuery(query)
  const clauses = alternatives(parseQuery(withQuotes(query))).flatMap((terms): Clause[] => {
    const pairs = terms.map(({ column, text }): [number, string] => {
      if (column !== undefined) return [placeOf(columns, column), nameKey(text)]
      throw new KithError(
        'bad-query',
        `${quoted(text)} stands alone. Write column=value, with quotes around spaces, and AND or OR in capitals.`,
      )
    })
    const values = new Map(pairs.toSorted(([a], [b]) => a - b))
    // No row has two values in one column.
    if (pairs.some(([place, value]) => values.get(place) !== value)) return []
    const places = [...values.keys()]
    const names = (some: number[]): string => some.map((place) => quoted(columns[place] ?? '')).join(' with ')
    if (places.length > 1 && !combinations.some((each) => each.join() === places.join())) {
      const offered =
        combinations.length > 0
          ? `AND can join ${combinations.map(names).join(', or ')}`
          : 'They can add it in an update'
      throw new KithError(
        'bad-query',
        `The owner has not declared the combination of ${names(places)}. ${offered}.`,
      )
    }
    const text = [...values]
      .map(([place, value]) => `${written(columns[place] ?? '')}=${written(value)}`)
      .join(' AND ')
    const elementOf = elementsOf(
      id,
      places.map((place) => columns[place] ?? ''),
    )
    return [{ element: elementOf([...values.values()]), text }]
  })
  return [...new Map(clauses.map((clause) => [clause.text, clause])).values()]
}
