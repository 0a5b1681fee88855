/**
 * Both schemes as a key encapsulation on bytes. All of it blocks, and needs `initCurve` first.
 * `seed` is the owner's 32-byte master seed, from which every exponent of the scheme is derived.
 */
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex } from '@noble/hashes/utils.js'
import { LRUCache } from 'lru-cache'
import { cgw } from './cgw.ts'
import { G2_BYTES, hashGT, inG1, inG2, inGT, multiPairing, readG2, writePoints, type G2 } from './curve.ts'
import { park } from './park.ts'
import { attributeVector, policyVector } from './policy.ts'
import {
  ATTRIBUTE_BYTES,
  ciphertextBytes,
  keyBytes,
  MAX_LENGTH,
  MIN_LENGTH,
  SCHEMES,
  type Encapsulation,
  type SchemeName,
  type Suite,
} from './predicate.ts'
import { attributeScalar, exponentStream } from './scalars.ts'
import type { Master, Scheme } from './scheme.ts'

const SEED_BYTES = 32
const CACHED_MASTERS = 16
/** Counted in points of 288 bytes: 400 keys of Chen-Gong-Wee, or 48 of Park at length 10. */
const CACHED_KEY_POINTS = 2048

const schemes: Record<SchemeName, Scheme> = { cgw, park }
const masters = new LRUCache<string, Master>({ max: CACHED_MASTERS })
const keys = new LRUCache<string, G2[]>({ maxSize: CACHED_KEY_POINTS, sizeCalculation: (key) => key.length })

/** Pads `attributes` (none is allowed) with random roots, blinds the polynomial and encapsulates under it. */
export function encapsulate(suite: Suite, seed: Uint8Array, attributes: Uint8Array[]): Encapsulation {
  check(suite, attributes)
  const x = policyVector(suite.length, attributes.map(attributeScalar))
  const { ciphertext, z } = masterOf(suite, seed).encapsulate(x)
  return { ciphertext: writePoints(ciphertext.map(inG1)), secret: hashGT(inGT(z)) }
}

/** A fresh personal key for one attribute. */
export function issue(suite: Suite, seed: Uint8Array, attribute: Uint8Array): Uint8Array {
  check(suite, [attribute])
  const y = attributeVector(suite.length, attributeScalar(attribute))
  return writePoints(masterOf(suite, seed).issue(y).map(inG2))
}

/** A wrong key gives a wrong secret. A malformed key or ciphertext gives `undefined`. */
export function decapsulate(
  suite: Suite,
  attribute: Uint8Array,
  key: Uint8Array,
  ciphertext: Uint8Array,
): Uint8Array | undefined {
  // All four come from a peer, so nothing here throws.
  if (!isSuite(suite) || attribute.length !== ATTRIBUTE_BYTES) return undefined
  if (key.length !== keyBytes(suite) || ciphertext.length !== ciphertextBytes(suite)) return undefined
  const y = attributeVector(suite.length, attributeScalar(attribute))
  const keyPoints = readKey(key)
  const points = keyPoints && schemes[suite.scheme].read(ciphertext, y)
  return points && hashGT(multiPairing(points, keyPoints))
}

function masterOf(suite: Suite, seed: Uint8Array): Master {
  if (seed.length !== SEED_BYTES) throw new RangeError(`A master seed has ${SEED_BYTES} bytes.`)
  const name = `${suite.scheme}/${suite.length}/${bytesToHex(sha256(seed))}`
  const master = masters.get(name) ?? schemes[suite.scheme].setup(suite.length, exponentStream(suite, seed))
  masters.set(name, master)
  return master
}

function readKey(key: Uint8Array): G2[] | undefined {
  const name = bytesToHex(sha256(key))
  const points = keys.get(name) ?? readG2(key, key.length / G2_BYTES)
  if (points) keys.set(name, points)
  return points
}

function isSuite({ scheme, length }: Suite): boolean {
  return SCHEMES.includes(scheme) && Number.isInteger(length) && length >= MIN_LENGTH && length <= MAX_LENGTH
}

function check(suite: Suite, attributes: Uint8Array[]): void {
  if (!isSuite(suite)) {
    throw new RangeError(
      `A suite is ${SCHEMES.join(' or ')}, with a length from ${MIN_LENGTH} to ${MAX_LENGTH}.`,
    )
  }
  if (attributes.some((attribute) => attribute.length !== ATTRIBUTE_BYTES)) {
    throw new RangeError(`An attribute has ${ATTRIBUTE_BYTES} bytes.`)
  }
}
