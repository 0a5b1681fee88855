/**
 * What the schemes need of BLS12-381. blst.ts and mcl.ts each provide it, with the same results for any input.
 * Points travel compressed, as in Zcash and Ethereum.
 */

export const G1_BYTES = 48
export const G2_BYTES = 96

/** `native` is blst, in an addon. `wasm` is mcl-wasm, which runs everywhere. */
export type CurveName = 'native' | 'wasm'

/** Every call blocks. Scalars are below the group's order, and `G1` and `G2` mean nothing to another curve. */
export interface Curve<G1 = unknown, G2 = unknown> {
  /** Each exponent times the generator of G1, compressed and joined. */
  inG1(exponents: bigint[]): Uint8Array
  inG2(exponents: bigint[]): Uint8Array
  /** The generators' pairing to this power, in mcl's byte order. */
  inGT(exponent: bigint): Uint8Array
  /** Canonical points of the prime-order group, none the identity; otherwise `undefined`. */
  readG1(bytes: Uint8Array): G1[] | undefined
  readG2(bytes: Uint8Array): G2[] | undefined
  /**
   * As `readG1`, but a point may lie outside the group, unless its x is 0. Such a point is good only for
   * `weightedSum` and `pair`, and only its part in the group counts there.
   */
  readOnCurve(bytes: Uint8Array): G1[] | undefined
  /** Takes at least one point, and a weight for each. Its time depends on the weights. */
  weightedSum(points: G1[], weights: bigint[]): G1
  /** The product of e(left[i], right[i]), written as by `inGT`. */
  pair(left: G1[], right: G2[]): Uint8Array
}

/** Views of `size` bytes each. The last is shorter if the bytes do not divide. */
export function split(bytes: Uint8Array, size: number): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  )
}
