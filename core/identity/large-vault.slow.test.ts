import { afterAll, expect, test } from 'vitest'
import { randomBytes } from '../base/crypto.ts'
import { LIMITS } from '../base/limits.ts'
import { World } from '../sim/world.ts'

const world = new World()
const options = { mode: 'command', length: 2 }
afterAll(() => world.stop())

test('a vault larger than one blob may be comes back in a restore', async () => {
  await world.holder()
  const ada = await world.person('Ada', options)
  const { store, vault } = ada.node.account
  const rows = LIMITS.blobBytes / 2 ** 20 + 1
  store.transaction(() => {
    for (let row = 0; row < rows; row++)
      vault.receive({ kind: 'large', key: `${row}`, value: randomBytes(2 ** 20) }, null)
  })
  await ada.call('sync', {})
  const other = await world.device(ada, options)
  expect(other.node.account.store.number("SELECT count(*) FROM vault WHERE kind = 'large'")).toBe(rows)
})
