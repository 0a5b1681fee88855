/** Scalars, vectors of them, and the hashes that make them. Every label of the predicate schemes is here. */
import { Field } from '@noble/curves/abstract/modular.js'
import { bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js'
import { sha512 } from '@noble/hashes/sha2.js'
import { shake256 } from '@noble/hashes/sha3.js'
import { concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import type { Suite } from './predicate.ts'

/** The integers modulo the order of BLS12-381's groups. */
export const Fr = Field(0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001n)

const SCALAR_BYTES = 32
/** Twice a scalar's size, so that reducing this many uniform bytes leaves no usable bias. */
const WIDE_SCALAR_BYTES = 64

const ATTRIBUTE_LABEL = utf8ToBytes('kith/1/pe/attribute\0')
const masterLabel = ({ scheme, length }: Suite): Uint8Array =>
  utf8ToBytes(`kith/1/pe/master/${scheme}/${length}\0`)

/** Big-endian bytes, modulo the order. */
export function reduceScalar(bytes: Uint8Array): bigint {
  return Fr.create(bytesToNumberBE(bytes))
}

/** Big-endian. */
export function scalarBytes(scalar: bigint): Uint8Array {
  return numberToBytesBE(scalar, SCALAR_BYTES)
}

export function randomScalar(): bigint {
  return reduceScalar(randomBytes(WIDE_SCALAR_BYTES))
}

export function attributeScalar(attribute: Uint8Array): bigint {
  return reduceScalar(sha512(concatBytes(ATTRIBUTE_LABEL, attribute)))
}

/** The exponents of a master secret, one for each call. The order of drawing is part of the format. */
export function exponentStream(suite: Suite, seed: Uint8Array): () => bigint {
  const stream = shake256.create().update(masterLabel(suite)).update(seed)
  return () => reduceScalar(stream.xof(WIDE_SCALAR_BYTES))
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index))
}

export function at<T>(items: readonly T[], index: number): T {
  const item = items[index]
  if (item === undefined) throw new RangeError(`A vector of ${items.length} has no entry ${index}.`)
  return item
}

export function sum(terms: bigint[]): bigint {
  return terms.reduce((total, term) => Fr.add(total, term), 0n)
}

export function dot(left: bigint[], right: bigint[]): bigint {
  return sum(left.map((value, index) => Fr.mul(value, at(right, index))))
}

export function scale(vector: bigint[], factor: bigint): bigint[] {
  return vector.map((value) => Fr.mul(value, factor))
}
