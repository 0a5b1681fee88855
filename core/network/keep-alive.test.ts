import { multiaddrConnectionPair } from '@libp2p/utils'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { HOUR } from '../base/limits.ts'
import { pingedYamux, PONG_MS, SILENCE_MS } from './keep-alive.ts'

let ours, theirs, muxers

beforeEach(async () => {
  vi.useFakeTimers()
  ;[ours, theirs] = multiaddrConnectionPair()
  muxers = [ours, theirs].map((link) => pingedYamux()().createStreamMuxer(link))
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

test('small messages are not answered by a frame each, and more than a window of them still gets through', async () => {
  let received = 0
  muxers[1].addEventListener('stream', ({ detail }) =>
    detail.addEventListener('message', ({ data }) => (received += data.length)),
  )
  const [stream, answers] = [await muxers[0].createStream(), vi.spyOn(theirs, 'send')]
  for (let count = 0; count < 500; count++) {
    stream.send(new Uint8Array(2000))
    await vi.advanceTimersByTimeAsync(10)
  }
  await vi.advanceTimersByTimeAsync(1000)
  expect(received).toBe(1_000_000)
  expect(answers.mock.calls.length).toBeLessThan(50)
})
