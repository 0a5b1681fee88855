/**
 * BLS12-381 on mcl-wasm, set up the one way that every scheme here needs.
 * Points travel compressed, as in Zcash and Ethereum: 48 bytes in G1 and 96 in G2.
 * Call `initCurve` on a thread before anything else in this file.
 */
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, randomBytes } from '@noble/hashes/utils.js'
import mcl, { type Fr, type G1, type G2, type GT } from 'mcl-wasm'
import { G1_BYTES, G1Reader, isFiniteCompressed } from './g1-reader.ts'
import { g1At, native, withStack, words } from './native.ts'

export { G1_BYTES, mcl }
export type { Fr, G1, G2, GT }

export const G2_BYTES = 96
/** Twice a scalar's size, so that reducing this many uniform bytes leaves no usable bias. */
export const WIDE_SCALAR_BYTES = 64

const G1_GENERATOR =
  '97f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb'
const G2_GENERATOR =
  '93e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e' +
  '024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8'

let starting: Promise<void> | undefined
let generators: { g1: G1; g2: G2 }

/** Safe to call again: a second `mcl.init` would reset the modes, so it runs once for each thread. */
export function initCurve(): Promise<void> {
  starting ??= mcl.init(mcl.BLS12_381).then(() => {
    mcl.setETHserialization(true)
    mcl.verifyOrderG1(true)
    mcl.verifyOrderG2(true)
    generators = { g1: mcl.deserializeHexStrToG1(G1_GENERATOR), g2: mcl.deserializeHexStrToG2(G2_GENERATOR) }
  })
  return starting
}

/** Big-endian bytes, at most `WIDE_SCALAR_BYTES` of them, modulo the group order. */
export function reduceScalar(bytes: Uint8Array): Fr {
  const scalar = new mcl.Fr()
  scalar.setBigEndianMod(bytes)
  return scalar
}

/** mcl's own `setByCSPRNG` is biased. */
export function randomScalar(): Fr {
  return reduceScalar(randomBytes(WIDE_SCALAR_BYTES))
}

/** `[secret]1`. Despite its name, mcl's `mulCT` is not constant-time: a short scalar takes less time. */
export function inG1(secret: Fr): G1 {
  const point = new mcl.G1()
  native().callOp2(native()._mclBnG1_mulCT, words(point), words(generators.g1), words(secret))
  return point
}

/** `[secret]2`, which is not constant-time either. */
export function inG2(secret: Fr): G2 {
  const point = new mcl.G2()
  native().callOp2(native()._mclBnG2_mulCT, words(point), words(generators.g2), words(secret))
  return point
}

/** `[secret]T`. A pairing costs more than a power in GT, but then only `inG1` works on the secret. */
export function inGT(secret: Fr): GT {
  return mcl.pairing(inG1(secret), generators.g2)
}

export function writePoints(points: G1[] | G2[]): Uint8Array {
  // One shared inversion, where serialising would do one for each point.
  mcl.normalizeVec<G1 | G2>(points)
  return concatBytes(...points.map((point) => point.serialize()))
}

/** Exactly `count` canonical points of the prime-order group, none the identity; otherwise `undefined`. */
export function readG1(bytes: Uint8Array, count: number): G1[] | undefined {
  if (bytes.length !== count * G1_BYTES) return undefined
  return withStack((wasm) => {
    const reader = new G1Reader(wasm)
    const points: G1[] = []
    while (points.length < count) {
      if (!reader.read(bytes, points.length)) return undefined
      points.push(g1At(reader.doublings))
    }
    return points
  })
}

/** As `readG1`. */
export function readG2(bytes: Uint8Array, count: number): G2[] | undefined {
  if (bytes.length !== count * G2_BYTES) return undefined
  const points: G2[] = []
  for (let at = 0; at < bytes.length; at += G2_BYTES) {
    const encoding = bytes.subarray(at, at + G2_BYTES)
    if (!isFiniteCompressed(encoding)) return undefined
    const point = new mcl.G2()
    try {
      // Throws unless x is below the modulus and the point is on the curve and in the subgroup.
      point.deserialize(encoding)
    } catch {
      return undefined
    }
    points.push(point)
  }
  return points
}

/** The product of e(left[i], right[i]), with shared squarings and one final exponentiation. */
export function multiPairing(left: G1[], right: G2[]): GT {
  if (left.length !== right.length) throw new RangeError('A pairing takes one point of each group.')
  const product = new mcl.GT()
  withStack((wasm) => {
    const out = wasm.sallocCopy(words(product))
    const [g1, g2] = [wasm.sallocArray(left.map(words)), wasm.sallocArray(right.map(words))]
    wasm._mclBn_millerLoopVec(out, g1, g2, left.length)
    wasm.copyFromHeap32(words(product), out)
  })
  return mcl.finalExp(product)
}

/** SHA-256 of an element of GT, in mcl's byte order. */
export function hashGT(element: GT): Uint8Array {
  return sha256(element.serialize())
}
