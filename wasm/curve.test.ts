import { bls12_381 as bls } from '@noble/curves/bls12-381.js'
import { bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, concatBytes } from '@noble/hashes/utils.js'
import * as fc from 'fast-check'
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { defaultCurve } from './addon.ts'
import { split } from './curve.ts'
import { operationsOn } from './engine.ts'
import { localCurve } from './local.ts'
import { Pool } from './pool.ts'
import { DEFAULT_SUITE, SCHEMES } from './predicate.ts'
import { reduceScalar } from './scalars.ts'

const { Fp, Fr } = bls.fields
const [G1, G2] = [bls.G1.Point, bls.G2.Point]
const Z = 0xd201000000010000n
const COFACTOR = (Z + 1n) ** 2n / 3n
const nonZero = fc.bigInt(1n, Fr.ORDER - 1n)
const bytesOf = (length: number) => fc.uint8Array({ minLength: length, maxLength: length })
const [SEED, ATTRIBUTE] = [1, 2].map((byte) => new Uint8Array(32).fill(byte))

/** noble will not write or multiply a point outside the subgroup. */
function encode(point) {
  const { x, y } = point.toAffine()
  const bytes = numberToBytesBE(x, 48)
  return bytes.with(0, bytes[0] | (2n * y > Fp.ORDER ? 0xa0 : 0x80))
}

function multiply(point, factor: bigint) {
  return [...factor.toString(2)].reduce(
    (sum, bit) => (bit === '1' ? sum.double().add(point) : sum.double()),
    G1.ZERO,
  )
}

function pointOfOrder(prime: bigint) {
  let others = COFACTOR * Fr.ORDER
  while (others % prime === 0n) others /= prime
  for (let x = 1n; ; x++) {
    const y = Fp.pow(x ** 3n + 4n, (Fp.ORDER + 1n) / 4n)
    if (Fp.sqr(y) !== x ** 3n + 4n) continue
    const point = multiply(G1.fromAffine({ x, y }), others)
    if (!point.is0()) return point
  }
}

/** A point for each prime of the cofactor. */
const STRAYS = [3n, 11n, 10177n, 859267n, 52437899n].map((prime) => ({ prime, part: pointOfOrder(prime) }))

const wasm = await localCurve('wasm')
const native = defaultCurve() === 'native' ? await localCurve('native') : undefined

function needNative({ skip }) {
  if (native) return
  const reason = 'the native curve needs cargo, and then npm run build'
  if (process.env.KITH_NO_SKIPS === '1') throw new Error(`Nothing may be skipped, and ${reason}.`)
  skip(reason)
}

test('a scalar is reduced from all 64 bytes', async () => {
  await fc.assert(
    fc.property(
      fc.bigInt(0n, 2n ** 512n - 1n),
      (wide) => reduceScalar(numberToBytesBE(wide, 64)) === wide % Fr.ORDER,
    ),
    { seed: 2 },
  )
})

describe.each([
  ['wasm', wasm],
  ['native', native],
])('%s', (name, curve) => {
  if (name === 'native') beforeEach(needNative)
  /** A point's pairing with the generator, which tells points of G1 apart. */
  const paired = (point) => curve.pair([point], curve.readG2(curve.inG2([1n])))

  test('points are written as other libraries write them, and read back', async () => {
    await fc.assert(
      fc.property(nonZero, nonZero, (a, b) => {
        const [p, q] = [curve.inG1([a]), curve.inG2([b])]
        expect(p).toEqual(G1.BASE.multiply(a).toBytes())
        expect(q).toEqual(G2.BASE.multiply(b).toBytes())
        expect(curve.pair(curve.readG1(p), curve.readG2(q))).toEqual(curve.inGT(Fr.mul(a, b)))
      }),
      { seed: 1, numRuns: 10 },
    )
  })

  test("the generators' pairing is the one that sgx-helper computes, even after a second start", async () => {
    expect(bytesToHex(sha256((await localCurve(name)).inGT(1n)))).toBe(
      'f2b27eba1c05914cbc35b259fc28760294a24a67682d8cc186f68ff2f204f02a',
    )
  })

  test.each(STRAYS)(
    'only the lenient reader takes a point with a part of order $prime',
    ({ prime, part }) => {
      expect(multiply(part, prime).is0()).toBe(true)
      expect(paired(curve.readOnCurve(encode(G1.BASE.add(part)))[0])).toEqual(curve.inGT(1n))
      for (const point of [part, G1.BASE.add(part)]) expect(curve.readG1(encode(point))).toBeUndefined()
    },
  )

  test.each(SCHEMES)(
    'cofactor points in a %s ciphertext change nothing, whichever key is tried',
    (scheme) => {
      const { encapsulate, issue, decapsulate } = operationsOn(curve)
      const suite = { ...DEFAULT_SUITE, scheme }
      const { ciphertext, secret } = encapsulate(suite, SEED, [ATTRIBUTE])
      const points = split(ciphertext, 48).map((point) => G1.fromBytes(point))
      const [right, wrong] = [ATTRIBUTE, SEED].map((attribute) => {
        const key = issue(suite, SEED, attribute)
        return (bytes) => decapsulate(suite, attribute, key, bytes)
      })
      const wrongSecret = wrong(ciphertext)
      expect(wrongSecret).toHaveLength(32)
      for (const shift of STRAYS.keys()) {
        const strayed = points.map((point, i) => encode(point.add(STRAYS[(i + shift) % STRAYS.length].part)))
        expect(right(concatBytes(...strayed))).toEqual(secret)
        expect(wrong(concatBytes(...strayed))).toEqual(wrongSecret)
      }
    },
  )

  test.each([
    ['x in G1', G1, 'readG1', 0],
    ['x on the curve', G1, 'readOnCurve', 0],
    ["x's first half in G2", G2, 'readG2', 0],
    ["x's second half in G2", G2, 'readG2', 48],
  ])('a good point has no second encoding with the modulus added to %s', (_, Group, read, offset) => {
    for (let point = Group.BASE; ; point = point.double()) {
      const good = point.toBytes()
      const bad = good.slice()
      bad.set(numberToBytesBE(bytesToNumberBE(good.subarray(offset, offset + 48)) + Fp.ORDER, 48), offset)
      if (bad[0] >> 5 !== good[0] >> 5) continue
      expect(curve[read](good)).toHaveLength(1)
      expect(curve[read](bad)).toBeUndefined()
      return
    }
  })

  test('weighted sums are right for any weights, also where points repeat, cancel or have a small order', async () => {
    const edges = fc.constantFrom(0n, 1n, 11n, 2n ** 63n, Z, Z ** 2n - 1n, Z ** 2n, Fr.ORDER - 1n)
    const term = fc
      .record({
        weight: fc.oneof(nonZero, edges),
        exponent: fc.constantFrom(0n, 1n, 2n, -1n, 0xfeedn),
        part: fc.constantFrom(G1.ZERO, ...STRAYS.map(({ part }) => part)),
      })
      .map((term) => {
        const inGroup = term.exponent < 0n ? G1.BASE.negate() : multiply(G1.BASE, term.exponent)
        return { ...term, point: inGroup.add(term.part) }
      })
      .filter(({ point }) => !point.is0() && point.toAffine().x !== 0n)
    await fc.assert(
      // Both libraries change their method with the number of points.
      fc.property(fc.array(term, { minLength: 1, maxLength: 40, size: 'max' }), (terms) => {
        const points = curve.readOnCurve(concatBytes(...terms.map(({ point }) => encode(point))))
        const sum = curve.weightedSum(
          points,
          terms.map(({ weight }) => weight),
        )
        const expected = terms.reduce((total, { weight, exponent }) => total + weight * exponent, 0n)
        expect(paired(sum)).toEqual(curve.inGT(Fr.create(expected)))
      }),
      { seed: 3, numRuns: 50 },
    )
  })

  test('a sum that comes to nothing drops out of a product of pairings', () => {
    const [one, two] = curve.readG1(curve.inG1([1n, 2n]))
    const nothing = curve.weightedSum([one, two], [2n, Fr.ORDER - 1n])
    const right = curve.readG2(curve.inG2([2n, 3n]))
    expect(curve.pair([nothing, two], right)).toEqual(curve.inGT(6n))
    expect(curve.pair([nothing, nothing], right)).toEqual(curve.inGT(0n))
  })
})

describe('both curves', () => {
  beforeEach(needNative)

  /** Nothing, or another encoding in the place of one point. */
  const spoiling = (size: number) => {
    const flagged = (flags: number) => (bytes) => bytes.with(0, flags | (bytes[0] & 0x0f))
    const replacement = fc.oneof(
      // About half of these are on the curve, and none of those is in the subgroup.
      {
        weight: 4,
        arbitrary: bytesOf(size).map((x) => flagged(0x80)(x.with(size - 48, x[size - 48] & 0x0f))),
      },
      bytesOf(size),
      fc.constantFrom(0, 0x40, 0x80, 0xa0, 0xc0, 0xe0).map((flags) => new Uint8Array(size).with(0, flags)),
      fc.constant(new Uint8Array(size).fill(0xff).with(0, 0x9f)),
      fc.constantFrom(...STRAYS.map(({ part }) => encode(part))),
    )
    const change = fc.oneof(
      { weight: 3, arbitrary: replacement.map((bytes) => () => bytes) },
      fc.constantFrom(0x20, 0x40, 0x80).map((flag) => (point) => point.with(0, point[0] ^ flag)),
    )
    const spoil = fc.tuple(fc.nat(), change).map(([place, changed]) => (bytes) => {
      const points = split(bytes, size)
      return concatBytes(...points.map((point, i) => (i === place % points.length ? changed(point) : point)))
    })
    return { always: spoil, sometimes: fc.option(spoil, { freq: 2, nil: (bytes) => bytes }) }
  }
  const [inG1, inG2] = [spoiling(48), spoiling(96)]

  /** Checks that `results` agree for every input, and that inputs of both fates were among them. */
  async function expectSame(inputs, numRuns: number, results) {
    const fates = new Set()
    const property = fc.property(inputs, (input) => {
      const [reference, other] = results(input)
      expect(other).toEqual(reference)
      fates.add(reference === undefined)
    })
    await fc.assert(property, { seed: 4, numRuns })
    expect(fates.size).toBe(2)
  }

  test.each([
    ['readG1', 'inG1', inG1],
    ['readOnCurve', 'inG1', inG1],
    ['readG2', 'inG2', inG2],
  ])('refuse the same encodings in %s', async (read, write, { always }) => {
    const good = wasm[write]([5n])
    await expectSame(always, 300, (spoil) => [wasm, native].map((curve) => curve[read](spoil(good))?.length))
  })

  test.each(SCHEMES)("open each other's %s ciphertexts, and treat damaged ones alike", async (scheme) => {
    const engines = [wasm, native].map(operationsOn)
    const [length, maker] = [fc.constantFrom(2, 3, 4), fc.constantFrom(...engines)]
    const inputs = fc.tuple(length, bytesOf(32), bytesOf(32), maker, maker, inG1.sometimes, inG2.sometimes)
    await expectSame(inputs, 24, ([length, seed, attribute, author, issuer, spoilCiphertext, spoilKey]) => {
      const suite = { scheme, length }
      const { ciphertext, secret } = author.encapsulate(suite, seed, [attribute])
      const key = issuer.issue(suite, seed, attribute)
      const open = (...args) => engines.map((engine) => engine.decapsulate(suite, attribute, ...args))
      expect(open(key, ciphertext)).toEqual([secret, secret])
      return open(spoilKey(key), spoilCiphertext(ciphertext))
    })
  })

  test('find the same broadcast key, and refuse the same partitions', async () => {
    const engines = [wasm, native].map(operationsOn)
    const powers = native.inG1(await fc.sample(nonZero, { seed: 5, numRuns: 40 }))
    const good = [powers, native.inG2([7n]), native.inG1([8n]), native.inG2([9n])]
    const damage = fc.oneof(
      fc.constant(good),
      ...[inG1, inG2, inG1, inG2].map(({ always }, i) => always.map((spoil) => good.with(i, spoil(good[i])))),
    )
    await expectSame(
      fc.tuple(fc.integer({ min: 1, max: 41 }), damage),
      60,
      ([size, [powers, c1, c2, key]]) => {
        const members = Uint8Array.from({ length: 32 * size }, (_, i) => i >> 5)
        return engines.map(({ ibbeDecrypt }) =>
          ibbeDecrypt(powers, members, concatBytes(c1, c2), members.subarray(0, 32), key),
        )
      },
    )
  })

  test('serve one pool, whose threads use the native one unless it is switched off', async () => {
    const pool = new Pool({ threads: 2 })
    onTestFinished(() => (vi.unstubAllEnvs(), pool.close()))
    expect(pool.curve).toBe('native')
    const [key, { ciphertext, secret }] = await Promise.all([
      pool.issue(DEFAULT_SUITE, SEED, ATTRIBUTE),
      pool.encapsulate(DEFAULT_SUITE, SEED, [ATTRIBUTE]),
    ])
    vi.stubEnv('KITH_NATIVE', '0')
    expect(pool.curve).toBe('wasm')
    expect(await pool.decapsulate(DEFAULT_SUITE, ATTRIBUTE, key, ciphertext)).toEqual(secret)
  })
})
