/**
 * Re-routable encryption (section 5.1), as exponentiation in ristretto255. The owner has k, the index server s,
 * a client c and c', and the router only the ratios k/c and c'/s.
 *
 *   query    client: c H(w)  ->  router: (k/c) c H(w) = k H(w), whose digest is the token
 *   result   index server: s M for a fresh M, and the result sealed under M  ->  router: c' M  ->  client: M
 */
import { hash as digest } from 'node:crypto'
import {
  hashToPoint,
  pointFromUniform,
  scalars,
  times,
  type Point,
  type Scalar,
} from '../../../wasm/ristretto.ts'
import { concat, utf8 } from '../../base/bytes.ts'
import { hash, labelled, randomBytes, seal, SEAL_OVERHEAD, unseal } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { clientSecret, ownerSecret } from './secrets.ts'
import type { SealedResult } from './wire.ts'

const LEAST_RESULT_BYTES = 2048

export const exponent = (secret: Uint8Array): Scalar =>
  scalars.fromHash(labelled('archive-exponent', [secret]))

/** Runs group operations on what a peer sent. libsodium refuses the identity, and anything outside the group. */
export function checked<T>(work: () => T): T {
  try {
    return work()
  } catch (cause) {
    throw new KithError('malformed', 'A value is not an element of the group.', { cause })
  }
}

export const randomPoint = (): Point => pointFromUniform(randomBytes(64))

export function encryptWord(key: Scalar, term: string): Point {
  return times(key, hashToPoint(labelled('archive-word', [utf8(term)])))
}

export function reroute(ratio: Scalar, point: Point): Point {
  return checked(() => times(ratio, point))
}

/** The index server gets only this digest, so it has no group element to compute with. */
export function tokenOf(encrypted: Point): Uint8Array {
  return digest('sha512', labelled('archive-token', [encrypted]), 'buffer')
}

export function ratiosFor(owner: Uint8Array, client: Uint8Array): { words: Scalar; results: Scalar } {
  const over = (a: Uint8Array, b: Uint8Array): Scalar =>
    scalars.multiply(exponent(a), scalars.invert(exponent(b)))
  return {
    words: over(ownerSecret(owner, 'words'), clientSecret(client, 'words')),
    results: over(clientSecret(client, 'results'), ownerSecret(owner, 'results')),
  }
}

/** `nonce` is the client's, so the router cannot answer with an old result. It sees the size to a power of two. */
export function sealResult(key: Scalar, nonce: Uint8Array, result: Uint8Array): SealedResult {
  const point = randomPoint()
  const needed = Math.max(LEAST_RESULT_BYTES, result.length + SEAL_OVERHEAD)
  const size = Math.min(2 ** Math.ceil(Math.log2(needed)), LIMITS.archiveResultBytes)
  return { capsule: times(key, point), sealed: seal(hash('archive-result', point, nonce), result, size) }
}

export function openResult(key: Scalar, nonce: Uint8Array, { capsule, sealed }: SealedResult): Uint8Array {
  return unseal(hash('archive-result', reroute(scalars.invert(key), capsule), nonce), sealed)
}

/** The owner's side of preprocessing: the tokens of `terms`, end to end. */
export function tokensFor(secret: Uint8Array, terms: string[]): Uint8Array {
  const key = exponent(secret)
  return concat(...terms.map((term) => tokenOf(encryptWord(key, term))))
}
