import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { LIMITS } from '../base/limits.ts'
import { askNarrowly } from './narrow.ts'

const CIRCUIT_BYTES = 128 * 1024

test('every record that can fit a public relay is sent, in requests that fit, and media is turned away', async () => {
  const sizes = fc.array(
    fc.oneof(fc.constantFrom(...LIMITS.blockSizes), fc.integer({ min: 1, max: LIMITS.slotBytes })),
  )
  const property = fc.asyncProperty(sizes, async (lengths) => {
    const items = lengths.map((length) => ({ record: new Uint8Array(length), life: 1 }))
    const answers = await askNarrowly('put', items, async (_, run: any[], replyBytes) => {
      expect(run.reduce((sum, { record }) => sum + record.length, replyBytes)).toBeLessThan(CIRCUIT_BYTES)
      return run.map(() => ({ near: true, result: 'stored' })) as any
    })
    expect(answers.map(({ result }) => result)).toEqual(
      lengths.map((length) => (length === Math.max(...LIMITS.blockSizes) ? 'no-room' : 'stored')),
    )
  })
  await fc.assert(property, { seed: 13, numRuns: 50 })
})

test('a record that the circuit has no room for is asked for again on one that has', async () => {
  const record = new Uint8Array(LIMITS.slotBytes)
  const answers = await askNarrowly('get', [{ address: '00' }], async (_, __, replyBytes) => [
    { near: true, found: replyBytes < record.length ? 'later' : record } as any,
  ])
  expect(answers[0].found).toBe(record)
})
