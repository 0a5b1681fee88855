import { expect, it } from 'vitest'
import { inTurn } from './turns.ts'

it('lets a timer run in the middle of a flood of work, and loses none of the work', async () => {
  const order = []
  const work = (piece) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5)
    return order.push(piece)
  }
  setTimeout(() => order.push('timer'), 1)
  await Promise.all(Array.from({ length: 20 }, (_, piece) => inTurn(() => work(piece))))

  expect(order).toHaveLength(21)
  expect(order.indexOf('timer')).toBeLessThan(10)
})
