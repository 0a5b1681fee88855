import * as fc from 'fast-check'
import { expect } from 'vitest'
import { concat, toHex } from '../../core/base/bytes.ts'
import { checkGroupKey, openEarlierKey, openGroupKey, splitList } from '../../core/spaces/group/sgx/member.ts'
import { create, decrypt, expectCode, key, keys, test, userKeyOf } from './support.ts'

const PEOPLE = 10
const everyone = Array.from({ length: PEOPLE }, (_, number) => number)

/** The paper's bookkeeping on plain arrays. Returns the partitions, and whether they were rebuilt. */
function step(before: number[][], size: number, remove: number[], add: number[]): [number[][], boolean] {
  const partitions = before.map((members) => members.filter((number) => !remove.includes(number)))
  for (const number of add) {
    const open = partitions.find((members) => members.length < size)
    if (open) open.push(number)
    else partitions.push([number])
  }
  const all = partitions.flat()
  const filled = partitions.filter((members) => members.length * 3 >= size * 2).length
  const sparse = remove.length > 0 && filled < partitions.length / 2
  if (!sparse || Math.ceil(all.length / size) === partitions.length) return [partitions, false]
  return [step([], size, [], all)[0], true]
}

/** Someone removed tries their user key on every header, with every list that could help, and each old group key. */
async function expectLockedOut(state, number, held) {
  const { group, epoch, keyCheck, powers } = state
  for (const [partition, header] of state.headers) {
    const list = state.lists.get(partition)
    if (list.length === 0) continue
    const room = concat(list.subarray(0, (powers.length / 48) * 32), key(number))
    for (const guess of [room, ...(partition === held.number ? [held.list] : [])]) {
      const attempt = { group, epoch, keyCheck, powers, header, number: partition, list: guess }
      await expectCode(openGroupKey(decrypt, attempt, key(number), held.userKey), 'bad-seal')
    }
  }
  for (const groupKey of held.groupKeys) {
    await expectCode(() => checkGroupKey(state, groupKey), 'bad-seal')
    const wrapped = state.earlierKeys.get(epoch)
    if (wrapped) await expectCode(() => openEarlierKey(state, groupKey, wrapped), 'bad-seal')
  }
}

test('through any history of adds and removes, exactly the members hold the key', async ({ helper }) => {
  const seen = { repartitions: 0, lockouts: 0, returns: 0 }
  // Each batch flips these people: members leave, and the others join.
  const batch = fc.uniqueArray(fc.constantFrom(...everyone), { minLength: 1, maxLength: 5 })
  const history = fc.array(batch, { minLength: 4, maxLength: 6 })
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 4 }),
    fc.boolean(),
    history,
    async (size, sharesHistory, batches) => {
      const state = await create(helper, { partitionSize: size, sharesHistory, members: keys(0, 8) })
      const held = []
      for (const number of everyone)
        held.push({ userKey: await userKeyOf(helper, state, number), groupKeys: [] })
      let [model] = step([], size, [], everyone.slice(0, 8))
      let last

      for (const flipped of [[], ...batches]) {
        const remove = flipped.filter((number) => model.flat().includes(number))
        const add = flipped.filter((number) => !remove.includes(number))
        const [next, rebuilt] = step(model, size, remove, add)
        const rekeys = remove.length > 0 || (add.length > 0 && !sharesHistory)
        const epoch = state.epoch + Number(rekeys)
        const change = state.apply(await helper.update(state, { remove: remove.map(key), add: add.map(key) }))
        model = next
        seen.repartitions += Number(rebuilt)
        seen.returns += add.filter((number) => held[number].groupKeys.length > 0).length

        expect(change).toMatchObject({
          epoch,
          replace: rebuilt,
          members: model.flat().length,
          partitions: model.length,
        })
        expect(change.earlierKey !== undefined).toBe(rekeys && sharesHistory)
        expect(Array.from(state.lists.keys(), (at) => splitList(state.lists.get(at)).map(toHex))).toEqual(
          model.map((members) => members.map((number) => toHex(key(number)))),
        )

        let groupKey
        for (const number of model.flat()) {
          const own = state.partitionOf(key(number))
          // This also checks the key against the epoch's one commitment.
          groupKey = await openGroupKey(decrypt, own, key(number), held[number].userKey)
          Object.assign(held[number], { number: own.number, list: own.list }).groupKeys.push(groupKey)
        }
        if (change.earlierKey && last && groupKey)
          expect(openEarlierKey(state, groupKey, change.earlierKey)).toEqual(last)
        last = groupKey

        for (const number of everyone.filter((one) => held[one].list && !model.flat().includes(one))) {
          await expectLockedOut(state, number, held[number])
          seen.lockouts++
        }
      }
    },
  )
  await fc.assert(property, { seed: 5, numRuns: 8, endOnFailure: true })
  expect(Math.min(...Object.values(seen))).toBeGreaterThanOrEqual(3)
})
