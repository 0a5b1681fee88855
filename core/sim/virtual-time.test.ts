import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest'
import { Pool } from '../../wasm/pool.ts'
import { HOUR, MINUTE } from '../base/limits.ts'
import { VirtualTime } from './virtual-time.ts'

let time, clock
beforeEach(() => ({ clock } = time = new VirtualTime()))
afterEach(() => time.stop())

test('a wait skips ahead, and the timers on the way fire in order unless cancelled', async () => {
  const fired = []
  for (const ms of [2 * MINUTE, MINUTE, 2 * HOUR]) clock.after(ms, () => fired.push(clock.monotonic()))
  clock.after(MINUTE, () => fired.push('cancelled'))()
  const signal = clock.timeout(MINUTE)
  await clock.sleep(HOUR)
  expect([fired, clock.monotonic(), signal.reason.name]).toEqual([[MINUTE, 2 * MINUTE], HOUR, 'TimeoutError'])
  expect(clock.now() - Date.now()).toBeGreaterThan(HOUR - MINUTE)
})

test('no time passes while this thread or another is at work', async () => {
  const pool = new Pool({ threads: 1 })
  onTestFinished(() => pool.close())
  const work = async () => {
    for (const end = Date.now() + 30; Date.now() < end;) await new Promise(setImmediate)
    await pool.warm()
  }
  await clock.atMost(1, work())
  expect(clock.monotonic()).toBe(0)
  // An idle thread does not hold time up.
  await clock.sleep(MINUTE)
})

test('time does not run away while nobody waits for it', async () => {
  clock.after(HOUR, () => undefined)
  await new Promise((resolve) => setTimeout(resolve, 100))
  expect(clock.monotonic()).toBeLessThan(200)
})

test('a wait ends early when its work is done or its signal aborts', async () => {
  await clock.atMost(HOUR, clock.sleep(MINUTE))
  await expect(clock.sleep(HOUR, clock.timeout(MINUTE))).rejects.toMatchObject({ name: 'TimeoutError' })
  expect(clock.monotonic()).toBe(2 * MINUTE)
})
