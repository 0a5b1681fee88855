import { createHash } from 'node:crypto'
import { bls12_381 as bls } from '@noble/curves/bls12-381.js'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { expand } from './ibbe-polynomial.ts'
import { ibbeOn } from './ibbe.ts'
import { localCurve } from './local.ts'
import { Pool } from './pool.ts'

const curve = await localCurve()
const ibbeDecrypt = ibbeOn(curve)
const { Fr, Fp } = bls.fields
const member = (number) => Buffer.alloc(32, number)
const g1 = (exponent) => bls.G1.Point.BASE.multiply(exponent).toBytes()
const g2 = (exponent) => bls.G2.Point.BASE.multiply(exponent).toBytes()
const infinity = (length) => Buffer.concat([Buffer.of(0xc0), Buffer.alloc(length - 1)])

function identity(key) {
  const digest = createHash('sha256').update('kith/1/ibbe-identity\0\0\0\0\x20').update(key).digest('hex')
  return BigInt(`0x${digest}`) % 2n ** 254n
}

/** The scheme again on another library, for member 1 of a partition, with h and g the generators. */
function partition(size, gamma = 1234567n, k = 99n) {
  const members = Array.from({ length: size }, (_, index) => member(index + 1))
  const product = members.reduce((total, key) => Fr.mul(total, gamma + identity(key)), 1n)
  return {
    powers: Buffer.concat(members.slice(1).map((_, j) => g1(Fr.pow(gamma, BigInt(j))))),
    members: Buffer.concat(members),
    ciphertext: Buffer.concat([g2(Fr.neg(k * gamma)), g1(Fr.mul(k, product))]),
    member: member(1),
    userKey: g2(Fr.inv(gamma + identity(member(1)))),
    expected: curve.inGT(k),
  }
}

const open = (p) => ibbeDecrypt(p.powers, p.members, p.ciphertext, p.member, p.userKey)

/** On the curve, but outside the subgroup. */
function strayG1() {
  let x = 1n
  while (Fp.pow(Fp.add(Fp.pow(x, 3n), 4n), (Fp.ORDER - 1n) / 2n) !== 1n) x++
  return Buffer.from((x | (1n << 383n)).toString(16), 'hex')
}

test('a member finds the broadcast key as their partition grows and shrinks', () => {
  for (const size of [1, 2, 20, 3, 40]) expect(open(partition(size))).toEqual(partition(1).expected)
})

test("powers that start like another group's neither borrow from its cache nor spoil it", () => {
  for (const gamma of [5n, 6n, 5n]) expect(open(partition(4, gamma))).toEqual(partition(1).expected)
})

test('every point is checked, also after good powers were cached', () => {
  const good = partition(4)
  expect(open(good)).toEqual(good.expected)
  const [c1, c2] = [good.ciphertext.subarray(0, 96), good.ciphertext.subarray(96)]
  const bad = [
    ...[infinity(48), strayG1(), Buffer.alloc(48, 0x9f)].flatMap((point) => [
      { powers: Buffer.concat([good.powers.subarray(0, 96), point]) },
      { ciphertext: Buffer.concat([c1, point]) },
    ]),
    ...[infinity(96), Buffer.alloc(96, 0x9f)].flatMap((point) => [
      { userKey: point },
      { ciphertext: Buffer.concat([point, c2]) },
    ]),
    { powers: good.powers.subarray(0, 96) },
    { ciphertext: Buffer.concat([c1, c2, c2]) },
    { member: member(9) },
    { members: Buffer.concat([good.members.subarray(0, 96), member(1)]) },
    { members: good.members.subarray(0, 100) },
    { members: Buffer.alloc(0) },
  ]
  for (const change of bad) expect(open({ ...good, ...change })).toBeUndefined()
})

test('the expanded polynomial has the value of its factors', async () => {
  const scalar = fc.oneof(fc.bigInt(0n, Fr.ORDER - 1n), fc.constantFrom(0n, Fr.ORDER - 1n))
  const property = fc.property(fc.array(scalar, { maxLength: 300, size: 'max' }), scalar, (roots, at) => {
    const value = expand(roots).reduceRight(
      (total, coefficient) => Fr.add(Fr.mul(total, at), coefficient),
      0n,
    )
    expect(value).toBe(roots.reduce((total, x) => Fr.mul(total, Fr.add(at, x)), 1n))
  })
  await fc.assert(property, { seed: 1, numRuns: 30 })
})

test('a worker thread finds the same key', async () => {
  const { powers, members, ciphertext, member, userKey, expected } = partition(3)
  const pool = new Pool({ threads: 1 })
  const found = await pool
    .ibbeDecrypt(powers, members, ciphertext, member, userKey)
    .finally(() => pool.close())
  expect(found).toEqual(expected)
})
