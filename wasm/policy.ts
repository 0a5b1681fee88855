/**
 * PE-MAP's policies (Bodriagov, Kreitz and Buchegger, section III-B), for vectors of length n.
 *
 *   policy     x = the n coefficients, lowest first, of  blind * product of (t - root)
 *   attribute  y = (1, a, ..., a^(n-1))
 *
 * So <x, y> is the polynomial's value at a, which is zero exactly when a is a root.
 */
import { at, Fr, randomScalar, times } from './scalars.ts'

/** Random roots fill the polynomial to its full degree, so that it does not show how many are real. */
export function policyVector(length: number, roots: bigint[]): bigint[] {
  if (roots.length >= length) {
    throw new RangeError(
      `A policy of length ${length} holds at most ${length - 1} attributes, not ${roots.length}.`,
    )
  }
  const padding = times(length - 1 - roots.length, randomScalar)
  return [...roots, ...padding].reduce(withRoot, [randomScalar()])
}

export function attributeVector(length: number, attribute: bigint): bigint[] {
  const powers = [1n]
  while (powers.length < length) powers.push(Fr.mul(at(powers, powers.length - 1), attribute))
  return powers
}

/** Multiplies a polynomial by (t - root). */
function withRoot(coefficients: bigint[], root: bigint): bigint[] {
  return [0n, ...coefficients].map((shifted, i) => Fr.sub(shifted, Fr.mul(coefficients[i] ?? 0n, root)))
}
