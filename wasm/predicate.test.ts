import { bls12_381 as bls } from '@noble/curves/bls12-381.js'
import { bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js'
import { sha256, sha512 } from '@noble/hashes/sha2.js'
import { concatBytes, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { kemOn } from './kem.ts'
import { localCurve } from './local.ts'
import vectors from './predicate-vectors.json' with { type: 'json' }
import { ciphertextBytes, keyBytes, MAX_LENGTH, MIN_LENGTH, SCHEMES, type Suite } from './predicate.ts'

const pe = kemOn(await localCurve())
const { Fp, Fr } = bls.fields
const filled = (byte: number) => new Uint8Array(32).fill(byte)
const [MASTER, OTHER_MASTER, ATTRIBUTE, OTHER_ATTRIBUTE] = [1, 2, 3, 4].map(filled)
const bytes32 = fc.uint8Array({ minLength: 32, maxLength: 32 })

function opens(suite: Suite, master: Uint8Array, attribute: Uint8Array, sent) {
  const key = pe.issue(suite, master, attribute)
  expect(key).toHaveLength(keyBytes(suite))
  const secret = pe.decapsulate(suite, attribute, key, sent.ciphertext)
  expect(secret).toHaveLength(32)
  return Buffer.compare(secret!, sent.secret) === 0
}

const split = (bytes: Uint8Array, size: number) =>
  Array.from({ length: bytes.length / size }, (_, i) => bytes.slice(i * size, (i + 1) * size))

/** The schemes' Decap equations on another library, with none of our code. */
function decapsulateOnNoble(suite: Suite, attribute: Uint8Array, key: Uint8Array, ciphertext: Uint8Array) {
  let left = split(ciphertext, 48).map((point) => bls.G1.Point.fromBytes(point))
  const right = split(key, 96).map((point) => bls.G2.Point.fromBytes(point))
  if (suite.scheme === 'cgw') {
    const a = Fr.create(bytesToNumberBE(sha512(concatBytes(utf8ToBytes('kith/1/pe/attribute\0'), attribute))))
    const column = (j: number) => left.slice(2).filter((_, i) => i % 3 === j)
    const sums = [0, 1, 2].map((j) => column(j).reduceRight((sum, point) => sum.multiply(a).add(point)))
    left = [left[0], left[1], ...sums.map((sum) => sum.negate())]
  }
  const { c0, c1 } = bls.pairingBatch(left.map((g1, i) => ({ g1, g2: right[i] })))
  const coordinates = [c0, c1].flatMap((six) => [six.c0, six.c1, six.c2]).flatMap((two) => [two.c1, two.c0])
  return sha256(concatBytes(...coordinates.map((value) => numberToBytesBE(value, 48))))
}

/** Ways to spoil one encoded point of either group. */
const DAMAGE: Record<string, (point: Uint8Array) => Uint8Array> = {
  'the identity': (point) => Uint8Array.from(point, (_, i) => (i === 0 ? 0xc0 : 0)),
  'all zeroes': (point) => new Uint8Array(point.length),
  'the identity flag on a real point': (point) => point.with(0, point[0] | 0x40),
  'no compression flag': (point) => point.with(0, point[0] & 0x7f),
  'an x off the curve': (point) => smallX(point.length, false),
  'an x of 0': (point) => new Uint8Array(point.length).with(0, 0x80),
}

function smallX(size: number, onCurve: boolean) {
  const { Fp2 } = bls.fields
  for (let x = 1n; ; x++) {
    // The curves are y^2 = x^3 + 4 and y^2 = x^3 + 4 + 4i. An element of Fp2 is a square if its norm is.
    const { c0, c1 } = Fp2.fromBigTuple([x ** 3n + 4n, 4n])
    const square = size === 48 ? c0 : c0 * c0 + c1 * c1
    if ((Fp.pow(square, (Fp.ORDER - 1n) / 2n) === 1n) === onCurve)
      return numberToBytesBE(x, size).with(0, 0x80)
  }
}

function damaged(bytes: Uint8Array, size: number, damage: (point: Uint8Array) => Uint8Array) {
  const points = split(bytes, size)
  return points.map((point, i) => concatBytes(...points.with(i, damage(point))))
}

describe.each(SCHEMES)('%s', (scheme) => {
  const suite = { scheme, length: 3 }

  test.each([MIN_LENGTH, 3, 10, MAX_LENGTH])(
    'length %i opens for a root and for nobody else',
    async (length) => {
      const sized = { scheme, length }
      const attributes = fc.uniqueArray(bytes32, {
        minLength: 2,
        maxLength: length,
        selector: String,
        size: 'max',
      })
      await fc.assert(
        fc.property(bytes32, attributes, fc.nat(), (master, [outsider, ...roots], pick) => {
          const sent = pe.encapsulate(sized, master, roots)
          expect(sent.ciphertext).toHaveLength(ciphertextBytes(sized))
          expect(opens(sized, master, roots[pick % roots.length], sent)).toBe(true)
          expect(opens(sized, master, outsider, sent)).toBe(false)
        }),
        { seed: length, numRuns: Math.ceil(20 / length) },
      )
    },
  )

  test('a full policy opens for each of its attributes, and one more is refused', () => {
    const sent = pe.encapsulate(suite, MASTER, [ATTRIBUTE, OTHER_ATTRIBUTE])
    expect(opens(suite, MASTER, ATTRIBUTE, sent)).toBe(true)
    expect(opens(suite, MASTER, OTHER_ATTRIBUTE, sent)).toBe(true)
    expect(() => pe.encapsulate(suite, MASTER, [5, 6, 7].map(filled))).toThrow('at most 2 attributes')
  })

  test('an empty policy has the usual size and opens for nobody', () => {
    const sent = pe.encapsulate(suite, MASTER, [])
    expect(sent.ciphertext).toHaveLength(ciphertextBytes(suite))
    for (const attribute of [ATTRIBUTE, filled(0)]) expect(opens(suite, MASTER, attribute, sent)).toBe(false)
  })

  test("knowing the attribute is no use with another master's key or another attribute's", () => {
    const sent = pe.encapsulate(suite, MASTER, [ATTRIBUTE])
    expect(opens(suite, OTHER_MASTER, ATTRIBUTE, sent)).toBe(false)
    const otherKey = pe.issue(suite, MASTER, OTHER_ATTRIBUTE)
    expect(pe.decapsulate(suite, ATTRIBUTE, otherKey, sent.ciphertext)).not.toEqual(sent.secret)
  })

  test('two keys for one attribute, or two ciphertexts for one policy, share no point', () => {
    const keys = [0, 1].map(() => pe.issue(suite, MASTER, ATTRIBUTE))
    const sent = [0, 1].map(() => pe.encapsulate(suite, MASTER, [ATTRIBUTE, OTHER_ATTRIBUTE]))
    const points = [
      ...keys.flatMap((key) => split(key, 96)),
      ...sent.flatMap((one) => split(one.ciphertext, 48)),
    ]
    expect(new Set(points.map(String)).size).toBe(points.length)
    expect(sent[0].secret).not.toEqual(sent[1].secret)
  })

  test('another library finds the same secret, with the right key and with a wrong one', () => {
    const { ciphertext, secret } = pe.encapsulate(suite, MASTER, [ATTRIBUTE])
    const key = pe.issue(suite, MASTER, ATTRIBUTE)
    expect(decapsulateOnNoble(suite, ATTRIBUTE, key, ciphertext)).toEqual(secret)
    const wrong = pe.issue(suite, MASTER, OTHER_ATTRIBUTE)
    expect(decapsulateOnNoble(suite, OTHER_ATTRIBUTE, wrong, ciphertext)).toEqual(
      pe.decapsulate(suite, OTHER_ATTRIBUTE, wrong, ciphertext),
    )
  })

  describe('with a frozen key and ciphertext', () => {
    const vector = vectors.find((one) => one.suite.scheme === scheme)!
    const [seed, attribute, key, ciphertext, secret] = [
      'seed',
      'attribute',
      'key',
      'ciphertext',
      'secret',
    ].map((field) => hexToBytes(vector[field]))

    test('the old key opens the old post', () => {
      expect(pe.decapsulate(vector.suite, attribute, key, ciphertext)).toEqual(secret)
    })

    test('the same seed still makes keys for old posts, and posts for old keys', () => {
      expect(opens(vector.suite, seed, attribute, { ciphertext, secret })).toBe(true)
      const sent = pe.encapsulate(vector.suite, seed, [attribute])
      expect(pe.decapsulate(vector.suite, attribute, key, sent.ciphertext)).toEqual(sent.secret)
    })

    test.each(Object.keys(DAMAGE))('%s is refused in every place of either', (name) => {
      for (const bad of damaged(ciphertext, 48, DAMAGE[name])) {
        expect(pe.decapsulate(suite, attribute, key, bad)).toBeUndefined()
      }
      for (const bad of damaged(key, 96, DAMAGE[name])) {
        expect(pe.decapsulate(suite, attribute, bad, ciphertext)).toBeUndefined()
      }
    })

    test('a point outside the subgroup is refused in every place of the key', () => {
      for (const bad of damaged(key, 96, () => smallX(96, true))) {
        expect(pe.decapsulate(suite, attribute, bad, ciphertext)).toBeUndefined()
      }
    })

    test('a short, long or empty input is refused, as is an unknown suite', () => {
      const resized = (bytes) => [
        [],
        bytes.slice(0, -1),
        bytes.slice(0, -96),
        [...bytes, ...bytes.slice(0, 96)],
      ]
      const inputs = [attribute, key, ciphertext]
      for (const [i, input] of inputs.entries()) {
        for (const bad of resized(input)) {
          expect(pe.decapsulate(suite, ...inputs.with(i, Uint8Array.from(bad)))).toBeUndefined()
        }
      }
      for (const bad of [{ length: 4 }, { length: 0 }, { scheme: 'constructor' }]) {
        expect(pe.decapsulate({ ...suite, ...bad }, ...inputs)).toBeUndefined()
      }
    })
  })

  test("a mistake in the owner's own input is named", () => {
    expect(() => pe.issue(suite, MASTER.slice(1), ATTRIBUTE)).toThrow('A master seed has 32 bytes')
    expect(() => pe.issue(suite, MASTER, ATTRIBUTE.slice(1))).toThrow('An attribute has 32 bytes')
    for (const length of [1, 2.5, 33]) {
      expect(() => pe.encapsulate({ scheme, length }, MASTER, [])).toThrow('a length from 2 to 32')
    }
  })
})
