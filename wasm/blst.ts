/** The curve on blst, in native code. */
import { concatBytes } from '@noble/hashes/utils.js'
import { loadAddon, type Addon } from './addon.ts'
import { type Curve, G1_BYTES, G2_BYTES, split } from './curve.ts'
import { scalarBytes } from './scalars.ts'

/** Throws where there is no addon, so ask `loadAddon` first. */
export function blstCurve(): Curve<Uint8Array, Uint8Array> {
  const addon = loadAddon()
  if (!addon) throw new Error('The native curve is not built, or is switched off.')

  const compute = (name: keyof Addon, first: Uint8Array, second?: Uint8Array): Uint8Array => {
    const result = addon[name](first, second)
    if (!result) throw new RangeError(`The arguments of ${name} have the wrong lengths.`)
    return new Uint8Array(result)
  }
  // A point that has been read has both coordinates, so it is twice as long as its encoding.
  const points = (read: Uint8Array | undefined, size: number): Uint8Array[] | undefined =>
    read && split(read, 2 * size)

  return {
    inG1: (exponents) => compute('inG1', scalars(exponents)),
    inG2: (exponents) => compute('inG2', scalars(exponents)),
    inGT: (exponent) => compute('inGT', scalars([exponent])),
    readG1: (bytes) => points(addon.readG1(bytes), G1_BYTES),
    readG2: (bytes) => points(addon.readG2(bytes), G2_BYTES),
    readOnCurve: (bytes) => points(addon.readOnCurve(bytes), G1_BYTES),
    weightedSum: (terms, weights) => compute('weightedSum', concatBytes(...terms), scalars(weights)),
    pair: (left, right) => compute('pair', concatBytes(...left), concatBytes(...right)),
  }
}

function scalars(values: bigint[]): Uint8Array {
  return concatBytes(...values.map((value) => scalarBytes(value).reverse()))
}
