/** A question as its alternatives, one for each side of an OR, and the look-ups that can answer each. */
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { termsOf, type Query, type Term } from '../../../base/query.ts'
import { nameKey, quoted } from '../../../base/text.ts'
import { elementsOf } from '../../../roles/directory/lookup-table.ts'
import type { Asked } from '../views.ts'
import { keysOf } from './spelling.ts'
import { readQuery, written } from './typed-query.ts'

interface Wording {
  /** Written as a query. */
  text: string
  /** For a message, after "the rows where". */
  words: string
}

/** The rows that have given values in one column, or in one declared combination. */
export interface LookUp extends Wording {
  /** One for each way in which the edition files values, the most forgiving first. */
  elements: [Uint8Array, ...Uint8Array[]]
  /** Whether one of its rows has the clause's other values too. */
  keeps: (cells: string[]) => boolean
}

export interface Clause extends Wording {
  /** Each finds all the clause's rows. The first is likely to find the fewest others. */
  lookUps: [LookUp, ...LookUp[]]
}

interface Shape {
  id: string
  columns: string[]
  combinations: number[][]
  folding?: number | undefined
  ranking?: number[] | undefined
}

type Pair = [place: number, value: string]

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

function pairsOf(columns: string[], { query, fields }: Asked): Pair[][] {
  if (query !== undefined && fields === undefined) {
    const read = readQuery(query, columns)
    // A mistyped column makes the "and" before it stand alone, so it is the mistake to name.
    for (const { column } of termsOf(read)) if (column !== undefined) placeOf(columns, column)
    return alternatives(read).map((terms) =>
      terms.map(({ column, text }): Pair => {
        if (column !== undefined) return [placeOf(columns, column), text]
        throw new KithError(
          'bad-query',
          `${quoted(text)} stands alone. Write column=value, with quotes around a value that holds "or", "AND" or "=".`,
        )
      }),
    )
  }
  if (query !== undefined || fields === undefined)
    throw new KithError('usage', 'Give either a query or fields.')
  const filled = fields.filter(({ value }) => value.trim() !== '')
  if (filled.length === 0) throw new KithError('bad-query', 'Every field is empty. Fill in at least one.')
  return [filled.map(({ column, value }) => [placeOf(columns, column), value])]
}

/** The columns and declared combinations among `values`: the most varied first, or the largest if the card does not say. */
function askable({ columns, combinations, ranking = [] }: Shape, values: Map<number, string>): number[][] {
  return [...columns.map((_, place) => [place]), ...combinations]
    .map((places, at) => ({ places, at }))
    .filter(({ places }) => places.length > 0 && places.every((place) => values.has(place)))
    .sort((a, b) => ranking.indexOf(a.at) - ranking.indexOf(b.at) || b.places.length - a.places.length)
    .map(({ places }) => places)
}

export function clausesOf(shape: Shape, asked: Asked): Clause[] {
  const { id, columns } = shape
  const [key, ...otherKeys] = keysOf(shape)
  const clauses = pairsOf(columns, asked).flatMap((pairs): Clause[] => {
    const values = new Map(pairs.toSorted(([a], [b]) => a - b))
    const valueAt = (place: number): string => values.get(place) ?? ''
    // No row has two values in one column.
    if (pairs.some(([place, value]) => key(valueAt(place)) !== key(value))) return []
    const wordingOf = (places: number[]): Wording => {
      const fields = places.map((place) => [columns[place] ?? '', valueAt(place)] as const)
      return {
        text: fields.map(([column, value]) => `${written(column)}=${written(nameKey(value))}`).join(' AND '),
        words: fields.map(([column, value]) => `${quoted(column)} is ${quoted(value.trim())}`).join(' and '),
      }
    }
    const [first, ...others] = askable(shape, values).map((places): LookUp => {
      const elementOf = elementsOf(
        id,
        places.map((place) => columns[place] ?? ''),
      )
      const given = places.map(valueAt)
      const rest = [...values].flatMap(([place, value]): Pair[] =>
        places.includes(place) ? [] : [[place, key(value)]],
      )
      return {
        elements: [elementOf(given.map(key)), ...otherKeys.map((other) => elementOf(given.map(other)))],
        ...wordingOf(places),
        keeps: (cells) => rest.every(([place, value]) => key(cells[place] ?? '') === value),
      }
    })
    return first ? [{ ...wordingOf([...values.keys()]), lookUps: [first, ...others] }] : []
  })
  return [...new Map(clauses.map((clause) => [clause.text, clause])).values()]
}
