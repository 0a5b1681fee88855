import { expect, test } from 'vitest'
import { systemClock } from '../base/clock.ts'
import { Batch } from './batch.ts'
import { Store } from './store.ts'

test.each([2, 50])('among %i writes at once, one that fails is undone alone', async (count) => {
  const store = new Store({ path: null, migrations: ['CREATE TABLE numbers (n INTEGER)'] })
  const batch = new Batch(store, systemClock)
  const results = await Promise.allSettled(
    Array.from({ length: count }, (_, n) =>
      batch.during(async () => {
        await Promise.resolve()
        await batch.write(() => {
          store.run('INSERT INTO numbers VALUES (?)', n)
          if (n === 1) throw new Error('halfway')
        })
      }),
    ),
  )
  expect(results.filter(({ status }) => status === 'rejected')).toMatchObject([
    { reason: { message: 'halfway' } },
  ])
  expect(store.column('SELECT n FROM numbers')).toEqual([...Array(count).keys()].filter((n) => n !== 1))
})
