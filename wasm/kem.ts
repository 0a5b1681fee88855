/**
 * Both schemes as a key encapsulation on bytes.
 * `seed` is the owner's 32-byte master seed, from which every exponent of the scheme is derived.
 */
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex } from '@noble/hashes/utils.js'
import { LRUCache } from 'lru-cache'
import { cgw } from './cgw.ts'
import type { Curve } from './curve.ts'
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
/** Counted in points of at most 288 bytes: 400 keys of Chen-Gong-Wee, or 48 of Park at length 10. */
const CACHED_KEY_POINTS = 2048

const schemes: Record<SchemeName, Scheme> = { cgw, park }
const masters = new LRUCache<string, Master>({ max: CACHED_MASTERS })

export interface Kem {
  /** Pads `attributes` (none is allowed) with random roots, blinds the polynomial and encapsulates under it. */
  encapsulate: (suite: Suite, seed: Uint8Array, attributes: Uint8Array[]) => Encapsulation
  /** A fresh personal key for one attribute. */
  issue: (suite: Suite, seed: Uint8Array, attribute: Uint8Array) => Uint8Array
  /**
   * A wrong key gives a wrong secret. A malformed key or ciphertext gives `undefined`.
   * The caller must have checked that whoever issued the key also signed the ciphertext.
   */
  decapsulate: (
    suite: Suite,
    attribute: Uint8Array,
    key: Uint8Array,
    ciphertext: Uint8Array,
  ) => Uint8Array | undefined
}

export function kemOn<G1, G2>(curve: Curve<G1, G2>): Kem {
  const keys = new LRUCache<string, G2[]>({
    maxSize: CACHED_KEY_POINTS,
    sizeCalculation: (key) => key.length,
  })

  function readKey(key: Uint8Array): G2[] | undefined {
    const name = bytesToHex(sha256(key))
    const points = keys.get(name) ?? curve.readG2(key)
    if (points) keys.set(name, points)
    return points
  }

  return {
    encapsulate(suite, seed, attributes) {
      check(suite, attributes)
      const x = policyVector(suite.length, attributes.map(attributeScalar))
      const { ciphertext, z } = masterOf(suite, seed).encapsulate(x)
      return { ciphertext: curve.inG1(ciphertext), secret: sha256(curve.inGT(z)) }
    },
    issue(suite, seed, attribute) {
      check(suite, [attribute])
      const y = attributeVector(suite.length, attributeScalar(attribute))
      return curve.inG2(masterOf(suite, seed).issue(y))
    },
    decapsulate(suite, attribute, key, ciphertext) {
      // All four come from a peer, so nothing here throws.
      if (!isSuite(suite) || attribute.length !== ATTRIBUTE_BYTES) return undefined
      if (key.length !== keyBytes(suite) || ciphertext.length !== ciphertextBytes(suite)) return undefined
      const keyPoints = readKey(key)
      // The ciphertext's points are not checked to be in G1, because that would protect nothing here.
      //
      // A point of the curve is a point of G1 plus one whose order divides the cofactor. The cofactor is prime to
      // the group's order r, so that second part is r times some point, and pairs to 1 with all of G2. Sums keep
      // the two parts apart. So the secret is exactly that of the ciphertext's parts in G1, which its author could
      // have sent instead, and it shows nothing more of the key or the attribute. Besides, a key is only tried on
      // what its issuer signed, and the issuer knows both already. Nobody else can add such a part, because the
      // signature and the envelope's key cover the bytes.
      //
      // This needs the key to be in G2, so keys are checked in full.
      const points = keyPoints && curve.readOnCurve(ciphertext)
      if (!points) return undefined
      const y = attributeVector(suite.length, attributeScalar(attribute))
      return sha256(curve.pair(schemes[suite.scheme].combine(curve, points, y), keyPoints))
    },
  }
}

function masterOf(suite: Suite, seed: Uint8Array): Master {
  if (seed.length !== SEED_BYTES) throw new RangeError(`A master seed has ${SEED_BYTES} bytes.`)
  const name = `${suite.scheme}/${suite.length}/${bytesToHex(sha256(seed))}`
  const master = masters.get(name) ?? schemes[suite.scheme].setup(suite.length, exponentStream(suite, seed))
  masters.set(name, master)
  return master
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
