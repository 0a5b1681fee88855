/** What the rest of Kith knows of inner-product predicate encryption. This file loads no curve. */
import { G1_BYTES, G2_BYTES } from './curve.ts'

export const SCHEMES = ['cgw', 'park'] as const
export type SchemeName = (typeof SCHEMES)[number]

export const MIN_LENGTH = 2
export const MAX_LENGTH = 32

/** Chosen once for each profile. A policy holds at most `length - 1` attributes. */
export interface Suite {
  scheme: SchemeName
  length: number
}

export const DEFAULT_SUITE: Suite = { scheme: 'cgw', length: 10 }

/** An attribute travels as this many random bytes, which are hashed to a field element. */
export const ATTRIBUTE_BYTES = 32

export function ciphertextBytes({ scheme, length }: Suite): number {
  return G1_BYTES * (scheme === 'cgw' ? 3 * length + 2 : 4 * length + 2)
}

export function keyBytes({ scheme, length }: Suite): number {
  return G2_BYTES * (scheme === 'cgw' ? 5 : 4 * length + 2)
}

export interface Encapsulation {
  ciphertext: Uint8Array
  /** SHA-256 of the shared element Z. */
  secret: Uint8Array
}
