import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { toHex } from '../../base/bytes.ts'
import { DAY, HOUR } from '../../base/limits.ts'
import { keyAt, keysAround } from './keys.ts'

const secret = fc.uint8Array({ minLength: 16, maxLength: 32 })
const time = fc.integer({ min: DAY, max: 40_000 * DAY })

test('a seeker whose clock is up to two hours out looks under a key that is announced', async () => {
  const skew = fc.integer({ min: -2 * HOUR, max: 2 * HOUR })
  const property = fc.property(secret, time, skew, (each, now, out) => {
    expect(keysAround(each, now).map(toHex)).toContain(toHex(keyAt(each, now + out)))
  })
  await fc.assert(property, { seed: 13, numRuns: 500 })
})

test('no key lasts longer than a day', async () => {
  const property = fc.property(secret, time, (each, now) => {
    expect(toHex(keyAt(each, now))).not.toBe(toHex(keyAt(each, now + DAY)))
  })
  await fc.assert(property, { seed: 13 })
})

test('the key of a day stays the same in every version, or two would not find each other', () => {
  expect(toHex(keyAt(new Uint8Array(32), Date.UTC(2027, 0, 1)))).toBe(
    '12b54bdd7bdc4442743e1d34e4b7ffab674374500b921040ada4f2101f9bcfa1',
  )
})
