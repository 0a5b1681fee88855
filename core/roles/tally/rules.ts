/** The paper's evaluation function: which rows of the counter's table deserve to have their keys revealed. */
import type { Rule } from './terms.ts'

/** `values[v]` is how many participants gave the value v. */
export interface Counted {
  values: number[]
}

export const sizeOf = ({ values }: Counted): number => values.reduce((sum, n) => sum + n, 0)

/** Of an even number of values, the lower of the middle two. */
export function medianOf(row: Counted): number {
  let toGo = Math.ceil(sizeOf(row) / 2)
  return row.values.findIndex((n) => (toGo -= n) <= 0)
}

/**
 * Largest first. Rows that tie for the last of the top few places are all chosen. Otherwise a row that ties only
 * through mismatched entries would never be checked, and would keep a true leader hidden.
 */
export function select<Row extends Counted>(rule: Rule, rows: Row[]): Row[] {
  const enough = rows.filter((row) => sizeOf(row) >= rule.least).sort((a, b) => sizeOf(b) - sizeOf(a))
  if (rule.type === 'median') return enough.filter((row) => medianOf(row) >= rule.reaches)
  const last = rule.type === 'top' ? enough[rule.few - 1] : undefined
  return last ? enough.filter((row) => sizeOf(row) >= sizeOf(last)) : enough
}
