import { expect } from 'vitest'
import { randomBytes } from '../../core/base/crypto.ts'
import { LIMITS } from '../../core/base/limits.ts'
import * as member from '../../core/spaces/group/sgx/member.ts'
import { PARTITION_HEADER_BYTES } from '../../core/spaces/group/sgx/types.ts'
import { create, decrypt, expectCode, key, keys, person, read, test, userKeyOf } from './support.ts'

test.for([1, 2, LIMITS.partitionSize])(
  'native headers open in TypeScript, in partitions of %i',
  async (partitionSize, { helper }) => {
    const state = await create(helper, { partitionSize, members: keys(0, partitionSize + 1) })
    expect([...state.lists.values()].map((list) => list.length / 32)).toEqual([partitionSize, 1])
    const groupKey = await read(helper, state, 0)
    expect(await read(helper, state, partitionSize - 1)).toEqual(groupKey)
    expect(await read(helper, state, partitionSize)).toEqual(groupKey)
  },
)

test('with shared history, an add keeps the key and changes one partition', async ({ helper }) => {
  const state = await create(helper, {})
  const before = await read(helper, state, 0)
  const change = state.apply(await helper.update(state, { add: [key(5)] }))
  expect(change).toMatchObject({ epoch: 0, members: 6, partitions: 3, earlierKey: undefined, replace: false })
  expect([[...change.headers.keys()], [...change.lists.keys()]]).toEqual([[2], [2]])
  expect(await read(helper, state, 5)).toEqual(before)
  expect(await read(helper, state, 4)).toEqual(before)
})

test('an add moves the same few records in a group of any size', async ({ helper }) => {
  for (const size of [300, 20_000]) {
    const members = Array.from({ length: size }, () => randomBytes(32).fill(1, 31))
    const state = await create(helper, { members, partitionSize: 256 })
    let loads = 0
    const counting = { ...state, record: (name) => (loads++, state.record(name)) }
    const change = await helper.update(counting, { add: [key(0)] })
    expect(loads).toBeLessThanOrEqual(10)
    expect([change.records.size, change.headers.size]).toEqual([10, 1])
  }
})

test('a newcomer reads back through every epoch where history is shared', async ({ helper }) => {
  const state = await create(helper, {})
  const past = []
  for (const leaver of [1, 2]) {
    past.push(await read(helper, state, 0))
    state.apply(await helper.update(state, { remove: [key(leaver)] }))
  }
  state.apply(await helper.update(state, { add: [key(9)] }))
  let groupKey = await read(helper, state, 9)
  for (const epoch of [2, 1]) {
    groupKey = member.openEarlierKey({ group: state.group, epoch }, groupKey, state.earlierKeys.get(epoch))
    expect(groupKey).toEqual(past[epoch - 1])
  }
})

test('without shared history, an add starts an epoch that leads nowhere back', async ({ helper }) => {
  const state = await create(helper, { sharesHistory: false })
  const before = await read(helper, state, 0)
  const change = state.apply(await helper.update(state, { add: keys(5, 8) }))
  expect(change).toMatchObject({ epoch: 1, earlierKey: undefined })
  expect(await read(helper, state, 7)).not.toEqual(before)
})

test.for([true, false])(
  'turning shared history to %s reveals no earlier key',
  async (sharesHistory, { helper }) => {
    const state = await create(helper, { sharesHistory: !sharesHistory })
    const change = state.apply(await helper.update(state, { sharesHistory, add: [key(5)] }))
    expect(change).toMatchObject({ epoch: 1, sharesHistory, earlierKey: undefined })
    expect((await helper.update(state, { rekey: true })).earlierKey !== undefined).toBe(sharesHistory)
  },
)

test('a group can start empty, be emptied and fill again', async ({ helper }) => {
  const state = await create(helper, { members: [] })
  state.apply(await helper.update(state, { add: keys(0, 6) }))
  const thinned = state.apply(await helper.update(state, { remove: keys(0, 2) }))
  expect(thinned.headers.get(0)).toEqual(Buffer.alloc(PARTITION_HEADER_BYTES))
  expect(state.apply(await helper.update(state, { remove: keys(2, 6) }))).toMatchObject({
    members: 0,
    partitions: 0,
  })
  state.apply(await helper.update(state, { add: [key(1)] }))
  expect(await read(helper, state, 1)).toHaveLength(32)
})

test('an administrator who lost the state re-creates the keys, and a member joins the history', async ({
  helper,
}) => {
  const lost = await create(helper, {})
  const [oldKey, oldUserKey] = [await read(helper, lost, 0), await userKeyOf(helper, lost, 0)]
  const members = [...lost.lists.values()].flatMap(member.splitList)
  const state = await create(helper, { group: lost.group, members, epoch: lost.epoch + 1 })
  await expectCode(member.openGroupKey(decrypt, state.partitionOf(key(0)), key(0), oldUserKey), 'bad-seal')

  const newKey = await read(helper, state, 0)
  const bridge = member.wrapEarlierKey(state, newKey, oldKey)
  state.apply(await helper.update(state, { add: [key(9)] }))
  const recovered = member.openEarlierKey(state, await read(helper, state, 9), bridge)
  expect(recovered).toEqual(oldKey)
  member.checkGroupKey(lost, recovered)
  await expectCode(() => member.checkGroupKey(lost, randomBytes(32)), 'bad-seal')
})

test('everything public can be made again from the sealed state', async ({ helper }) => {
  const state = await create(helper, {})
  state.apply(await helper.update(state, { remove: [key(1)], add: keys(5, 8) }))
  state.apply(await helper.update(state, { add: [key(8)] }))
  const { epoch, keyCheck, powers, headers, lists } = state
  expect(await helper.describe(state)).toMatchObject({ epoch, keyCheck, powers, headers, lists })
})

test("the report binds the public parameters and the epoch's key, and software mode claims none", async ({
  helper,
}) => {
  const state = await create(helper, {})
  const first = await helper.report(state)
  state.apply(await helper.update(state, { rekey: true }))
  const { data, report } = await helper.report(state, new Uint8Array(512))
  expect(data).toEqual(member.reportData(state, state.powers))
  expect(data).not.toEqual(first.data)
  // The report data sits at byte 320 of an sgx_report_t.
  expect(report?.subarray(320, 384)).toEqual((await helper.protection()) === 'software' ? undefined : data)
  await expectCode(helper.report(state, new Uint8Array(511)), 'malformed')
})

test('a user key opens for its member alone, and for its group alone', async ({ helper }) => {
  const state = await create(helper, {})
  const [first, second] = await helper.extract(state, keys(0, 2))
  expect(member.openUserKey(person(1), state.group, second)).toEqual(await userKeyOf(helper, state, 1))
  await expectCode(() => member.openUserKey(person(1), state.group, first), 'bad-seal')
  await expectCode(() => member.openUserKey(person(0), randomBytes(32), first), 'bad-seal')
  await expectCode(() => member.openUserKey(person(0), state.group, first.subarray(1)), 'malformed')
})

test('a member refuses a partition that is altered in any part', async ({ helper }) => {
  const state = await create(helper, { partitionSize: 3 })
  const other = await create(helper, { partitionSize: 3 })
  const userKey = await userKeyOf(helper, state, 0)
  const own = state.partitionOf(key(0))
  const infinity = (length) => Buffer.concat([Buffer.of(0xc0), Buffer.alloc(length - 1)])
  const alterations = [
    [{ epoch: 1 }, 'bad-seal'],
    [{ number: 1 }, 'bad-seal'],
    [{ group: other.group }, 'bad-seal'],
    [{ powers: other.powers }, 'bad-seal'],
    [{ keyCheck: other.keyCheck }, 'bad-seal'],
    [{ list: own.list.subarray(0, 64) }, 'bad-seal'],
    [{ list: own.list.subarray(32) }, 'not-member'],
    [{ list: own.list.subarray(0, 40) }, 'malformed'],
    [{ powers: own.powers.subarray(0, 48) }, 'malformed'],
    [{ header: own.header.subarray(1) }, 'malformed'],
    [{ header: Buffer.concat([infinity(96), infinity(48), own.header.subarray(144)]) }, 'malformed'],
  ]
  for (const [altered, code] of alterations) {
    await expectCode(member.openGroupKey(decrypt, { ...own, ...altered }, key(0), userKey), code)
  }
  expect(await member.openGroupKey(decrypt, own, key(0), userKey)).toEqual(await read(helper, state, 4))
})
