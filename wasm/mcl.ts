/** The curve on mcl-wasm: the reference, and what runs where blst is not built. Call `initMcl` on a thread first. */
import { concatBytes } from '@noble/hashes/utils.js'
import mcl, { type Fr, type G1, type G2 } from 'mcl-wasm'
import { type Curve, G1_BYTES, G2_BYTES, split } from './curve.ts'
import { millerLoops, secretTimes } from './mcl-internals.ts'
import { scalarBytes } from './scalars.ts'

const G1_GENERATOR =
  '97f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb'
const G2_GENERATOR =
  '93e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e' +
  '024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8'

let starting: Promise<void> | undefined
let generators: { g1: G1; g2: G2 }

/** Safe to call again: a second `mcl.init` would reset the modes, so it runs once for each thread. */
export function initMcl(): Promise<void> {
  starting ??= mcl.init(mcl.BLS12_381).then(() => {
    mcl.setETHserialization(true)
    mcl.verifyOrderG1(true)
    mcl.verifyOrderG2(true)
    generators = { g1: mcl.deserializeHexStrToG1(G1_GENERATOR), g2: mcl.deserializeHexStrToG2(G2_GENERATOR) }
  })
  return starting
}

export const mclCurve: Curve<G1, G2> = {
  inG1: (exponents) => write(exponents.map((each) => secretTimes(generators.g1, toFr(each)))),
  inG2: (exponents) => write(exponents.map((each) => secretTimes(generators.g2, toFr(each)))),
  // A pairing costs more than a power in GT, but then only `secretTimes` works on the secret.
  inGT: (exponent) => mcl.pairing(secretTimes(generators.g1, toFr(exponent)), generators.g2).serialize(),
  readG1: (bytes) => read(bytes, G1_BYTES, () => new mcl.G1()),
  readG2: (bytes) => read(bytes, G2_BYTES, () => new mcl.G2()),
  readOnCurve(bytes) {
    mcl.verifyOrderG1(false)
    try {
      return mclCurve.readG1(bytes)
    } finally {
      mcl.verifyOrderG1(true)
    }
  },
  weightedSum: (points, weights) => mcl.mulVec(points, weights.map(toFr)),
  pair: (left, right) => mcl.finalExp(millerLoops(left, right)).serialize(),
}

export function toFr(value: bigint): Fr {
  const scalar = new mcl.Fr()
  scalar.setBigEndianMod(scalarBytes(value))
  return scalar
}

function write(points: G1[] | G2[]): Uint8Array {
  // One shared inversion, where serialising would do one for each point.
  mcl.normalizeVec<G1 | G2>(points)
  return concatBytes(...points.map((point) => point.serialize()))
}

function read<Point extends G1 | G2>(
  bytes: Uint8Array,
  size: number,
  make: () => Point,
): Point[] | undefined {
  const encodings = split(bytes, size)
  if (bytes.length % size !== 0 || !encodings.every(isUsable)) return undefined
  try {
    return encodings.map((encoding) => {
      const point = make()
      // Throws unless x is below the modulus and the point is on the curve and, if that is checked, in the group.
      point.deserialize(encoding)
      return point
    })
  } catch {
    return undefined
  }
}

/**
 * The first byte's two high bits say "compressed" and "the identity", which pairs to 1 with every key.
 * No point of either group has x = 0, and blst refuses those of the curve that do.
 */
function isUsable(encoding: Uint8Array): boolean {
  const first = encoding[0] ?? 0
  return (first & 0xc0) === 0x80 && ((first & 0x1f) !== 0 || encoding.subarray(1).some(Boolean))
}
