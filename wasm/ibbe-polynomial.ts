/** The product of (X + x) over a partition's identities, modulo the order of BLS12-381. All of it is public. */
import { Fr } from './scalars.ts'

/** Hex digits for one coefficient of a product before reduction: 2 × 255 bits, and 18 more for carries. */
const SLOT_DIGITS = 132
/** Below this many factors, packing costs more than it saves. */
const FEW = 16

/** Coefficients from the constant term up. */
export function expand(identities: bigint[]): bigint[] {
  if (identities.length <= FEW) return identities.reduce(timesFactor, [1n])
  const half = identities.length >> 1
  return multiply(expand(identities.slice(0, half)), expand(identities.slice(half)))
}

function timesFactor(polynomial: bigint[], x: bigint): bigint[] {
  return [...polynomial, 0n].map((value, power) => (value * x + (polynomial[power - 1] ?? 0n)) % Fr.ORDER)
}

/** Kronecker substitution: one multiplication of huge integers, which the engine does in subquadratic time. */
function multiply(left: bigint[], right: bigint[]): bigint[] {
  const length = left.length + right.length - 1
  const digits = (pack(left) * pack(right)).toString(16).padStart(length * SLOT_DIGITS, '0')
  return Array.from(
    { length },
    (_, power) => BigInt(`0x${digits.slice(power * SLOT_DIGITS, (power + 1) * SLOT_DIGITS)}`) % Fr.ORDER,
  )
}

function pack(polynomial: bigint[]): bigint {
  return BigInt(`0x${polynomial.map((value) => value.toString(16).padStart(SLOT_DIGITS, '0')).join('')}`)
}
