import { expect, test } from 'vitest'
import { Restarting } from './restarting.ts'

/** A node whose calls are the given functions, and which stops only once they have ended, as a real one does. */
function nodeWith(calls) {
  const running = []
  const node = {
    call: (method) => running[running.push(Promise.resolve(calls[method](node))) - 1],
    stop: () => Promise.allSettled(running),
    subscribe: () => undefined,
  }
  return node
}

test('a restart that fails does not swallow the new phrase, and the next call tries again', async () => {
  const rescue = (node) => ((node.sequel = {}), 'phrase')
  let isFull = true
  const kith = new Restarting(nodeWith({ rescue }), async () => {
    if (isFull) throw new Error('The disk is full.')
    return nodeWith({ status: () => 'open' })
  })
  expect(await kith.call('rescue')).toBe('phrase')
  await expect(kith.call('status')).rejects.toThrow('The disk is full.')
  isFull = false
  expect(await kith.call('status')).toBe('open')
})

test('a rescue that ends during a lock does not undo the lock', async () => {
  const { promise: locked, resolve } = Promise.withResolvers()
  const started = []
  const first = nodeWith({
    rescue: (node) => locked.then(() => (node.sequel = { profileKey: 'key' })),
    lock: (node) => ((node.sequel = { profileKey: undefined }), setImmediate(resolve)),
  })
  const kith = new Restarting(first, async (changes) => (started.push(changes), nodeWith({})))
  await Promise.all([kith.call('rescue'), kith.call('lock')])
  expect(started).toEqual([{ profileKey: undefined }])
})
