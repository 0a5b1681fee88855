import type { Curve } from './curve.ts'

/** An inner-product scheme. The owner knows every exponent, so the owner's side works on scalars alone. */
export interface Scheme {
  setup(length: number, draw: () => bigint): Master
  /** From a ciphertext's points, those that pair, in order, with a key's points to give Z. */
  combine<G1>(curve: Curve<G1>, ciphertext: G1[], y: bigint[]): G1[]
}

export interface Master {
  /** The exponents of the ciphertext in G1, and of Z in GT. */
  encapsulate(x: bigint[]): { ciphertext: bigint[]; z: bigint }
  /** The exponents of a key in G2. */
  issue(y: bigint[]): bigint[]
}
