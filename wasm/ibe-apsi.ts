/**
 * The pairings of IBE-APSI (PSST, appendix A.4), on BLS12-381 with elements hashed to G1 as in RFC 9380.
 *
 *   Authority  secret s, public Q = s P.  A signature is sigma = s H(c)
 *   Server     secret z, public R = z P.  An element's token is e(H(x), z Q)
 *   Client     e(sigma, R), which is that token exactly when sigma signs x
 *
 * Secrets are 32-byte seeds. `undefined` means that a point is malformed. It runs only on mcl-wasm, after `initMcl`.
 */
import { sha256, sha512 } from '@noble/hashes/sha2.js'
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import mcl, { type G1, type G2 } from 'mcl-wasm'
import { secretTimes } from './mcl-internals.ts'
import { mclCurve, toFr } from './mcl.ts'
import { reduceScalar } from './scalars.ts'

const labelled = (label: string, ...parts: Uint8Array[]): Uint8Array =>
  concatBytes(utf8ToBytes(`kith/1/ibe-apsi/${label}\0`), ...parts)

const scalarOf = (seed: Uint8Array): bigint => reduceScalar(sha512(labelled('secret', seed)))

const only = <Point>(points: Point[] | undefined): Point | undefined =>
  points?.length === 1 ? points[0] : undefined

function hashToG1(element: Uint8Array): G1 {
  mcl.setMapToMode(mcl.IRTF)
  return mcl.hashAndMapToG1(labelled('element', element))
}

function tokens(points: G1[], base: G2): Uint8Array[] {
  const lines = new mcl.PrecomputedG2(base)
  try {
    return points.map((point) =>
      sha256(labelled('token', mcl.finalExp(mcl.precomputedMillerLoop(point, lines)).serialize())),
    )
  } finally {
    lines.destroy()
  }
}

/** Q or R. */
export function apsiPublic(seed: Uint8Array): Uint8Array {
  return mclCurve.inG2([scalarOf(seed)])
}

export function apsiSign(seed: Uint8Array, elements: Uint8Array[]): Uint8Array[] {
  const s = toFr(scalarOf(seed))
  return elements.map((element) => secretTimes(hashToG1(element), s).serialize())
}

export function apsiServerTokens(
  seed: Uint8Array,
  authority: Uint8Array,
  elements: Uint8Array[],
): Uint8Array[] | undefined {
  const q = only(mclCurve.readG2(authority))
  return q && tokens(elements.map(hashToG1), secretTimes(q, toFr(scalarOf(seed))))
}

export function apsiClientTokens(server: Uint8Array, signatures: Uint8Array[]): Uint8Array[] | undefined {
  const r = only(mclCurve.readG2(server))
  const sigmas = signatures.flatMap((signature) => only(mclCurve.readG1(signature)) ?? [])
  return r && sigmas.length === signatures.length ? tokens(sigmas, r) : undefined
}
