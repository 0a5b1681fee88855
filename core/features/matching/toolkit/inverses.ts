import { part } from './protocol.ts'

/** The inverse of each value, for one inversion and three multiplications apiece (Montgomery's trick). */
export function inverses<T>(values: T[], multiply: (a: T, b: T) => T, invert: (value: T) => T): T[] {
  if (values.length === 0) return []
  const products = [part(values, 0)]
  for (const value of values.slice(1)) products.push(multiply(part(products, products.length - 1), value))
  let rest = invert(part(products, values.length - 1))
  const result: T[] = []
  for (let index = values.length - 1; index > 0; index--) {
    result.push(multiply(rest, part(products, index - 1)))
    rest = multiply(rest, part(values, index))
  }
  return [...result, rest].reverse()
}
