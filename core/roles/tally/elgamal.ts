/**
 * ElGamal in ristretto255. A ciphertext is rG and then M + rY for each message M, every one under its own key Y.
 * Under the sum of two keys it is the paper's double encryption, and either holder can take their layer off.
 */
import { minus, plus, POINT_BYTES, scalars, times, timesBase } from '../../../wasm/ristretto.ts'
import type { Point, Scalar } from '../../../wasm/ristretto.ts'

export type Ciphertext = Point[]

/** For lists whose lengths have been checked. */
export const nth = (list: Uint8Array[], index: number): Uint8Array => list[index] as Uint8Array

/** Points and scalars have the same size. */
export function split(bytes: Uint8Array): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / POINT_BYTES) }, (_, n) =>
    bytes.subarray(n * POINT_BYTES, (n + 1) * POINT_BYTES),
  )
}

export function encrypt(keys: Point[], messages: Point[], r: Scalar): Ciphertext {
  return [timesBase(r), ...keys.map((key, n) => plus(nth(messages, n), times(r, key)))]
}

export function rerandomise(keys: Point[], ciphertext: Ciphertext): Ciphertext {
  const r = scalars.random()
  const [head = r, ...bodies] = encrypt(keys, ciphertext.slice(1), r)
  return [plus(nth(ciphertext, 0), head), ...bodies]
}

/** An encryption of M becomes one of sM. */
export function raise(s: Scalar, ciphertext: Ciphertext): Ciphertext {
  return ciphertext.map((point) => times(s, point))
}

/** Takes one layer off. If it was the last, what follows the first element is the messages. */
export function peel(secrets: Scalar[], ciphertext: Ciphertext): Ciphertext {
  const head = nth(ciphertext, 0)
  return [head, ...secrets.map((secret, n) => minus(nth(ciphertext, n + 1), times(secret, head)))]
}
