import { multiaddrConnectionPair } from '@libp2p/utils'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { HOUR } from '../base/limits.ts'
import { pingedYamux, PONG_MS, SILENCE_MS } from './keep-alive.ts'

let ours, theirs

beforeEach(async () => {
  vi.useFakeTimers()
  ;[ours, theirs] = multiaddrConnectionPair()
  for (const link of [ours, theirs]) pingedYamux()().createStreamMuxer(link)
  await vi.advanceTimersByTimeAsync(1000)
})
afterEach(() => {
  for (const link of [ours, theirs]) link.abort(new Error('the test is over'))
  vi.useRealTimers()
})

test('a quiet connection stays open, on one ping and its answer every four minutes', async () => {
  const sent = [ours, theirs].map((link) => vi.spyOn(link, 'send'))
  await vi.advanceTimersByTimeAsync(HOUR)
  expect([ours.status, theirs.status]).toEqual(['open', 'open'])
  for (const { mock } of sent) expect([14, 15]).toContain(mock.calls.length)
})

test.each(['outbound', 'inbound'])(
  'the %s end closes a connection whose other end has gone silent',
  async (end) => {
    const [waiting, silent] = end === 'outbound' ? [ours, theirs] : [theirs, ours]
    vi.spyOn(silent, 'send').mockReturnValue(true)
    vi.spyOn(silent, 'abort').mockReturnValue(undefined)
    await vi.advanceTimersByTimeAsync(SILENCE_MS[end])
    expect(waiting.status).toBe('open')
    await vi.advanceTimersByTimeAsync(PONG_MS)
    expect(waiting.status).toBe('aborted')
  },
)
