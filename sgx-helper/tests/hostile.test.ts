import { expect } from 'vitest'
import { concat, fromHex, uint32 } from '../../core/base/bytes.ts'
import { randomBytes } from '../../core/base/crypto.ts'
import { LIMITS } from '../../core/base/limits.ts'
import { SgxHelper } from '../../core/spaces/group/sgx/client.ts'
import { create, expectCode, key, keys, read, test } from './support.ts'

const ROOT = 0
/** Three full partitions, so that one removal does not re-partition. */
const SIX = { members: keys(0, 6) }
const listRecord = (partition: number) => 0x02020000 + partition

function swapped(state, name: number, bytes: Uint8Array | undefined) {
  return { ...state, record: (wanted) => (wanted === name ? bytes : state.record(wanted)) }
}

/** The records that a removal of person 0 reads. */
async function readByRemoval(helper, state) {
  const names = []
  await helper.update(
    { ...state, record: (name) => (names.push(name), state.record(name)) },
    { remove: [key(0)] },
  )
  expect(names).toHaveLength(10)
  return names
}

test('adding someone twice is refused and names them, whichever partition they are in', async ({
  helper,
}) => {
  const state = await create(helper, SIX)
  for (const [add, twice] of [
    [[0], 0],
    [[4], 4],
    [[7, 8, 7], 7],
  ]) {
    await expect(helper.update(state, { add: add.map(key) })).rejects.toMatchObject({
      code: 'already-member',
      member: key(twice),
    })
  }
  await expectCode(create(helper, { members: [0, 1, 2, 0].map(key) }), 'already-member')
})

test('removing someone who is not a member is refused and names them', async ({ helper }) => {
  const state = await create(helper, SIX)
  for (const [remove, absent] of [
    [[9], 9],
    [[1, 1], 1],
  ]) {
    await expect(helper.update(state, { remove: remove.map(key) })).rejects.toMatchObject({
      code: 'not-member',
      member: key(absent),
    })
  }
  expect(await read(helper, state, 1)).toHaveLength(32)
})

test('no user key is encrypted to a key that anyone could open, and no key joins under two spellings', async ({
  helper,
}) => {
  const state = await create(helper, SIX)
  const weak = [
    '00'.repeat(32),
    `01${'00'.repeat(31)}`,
    'e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800',
    '5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157',
    ...['ec', 'ed', 'ee', 'f6'].map((low) => `${low}${'ff'.repeat(30)}7f`),
  ].map(fromHex)
  for (const member of [...weak, Buffer.from(key(0)).fill(key(0)[31] | 0x80, 31)]) {
    await expectCode(helper.update(state, { add: [member] }), 'bad-id')
    await expectCode(helper.extract(state, [member]), 'bad-id')
  }
})

test('any record that is damaged, cut short, padded or missing is refused', async ({ helper }) => {
  const state = await create(helper, SIX)
  for (const name of await readByRemoval(helper, state)) {
    const intact = state.record(name)
    const flipped = [8, intact.length >> 1, intact.length - 1].map((at) =>
      Buffer.from(intact).fill(intact[at] ^ 1, at, at + 1),
    )
    for (const bytes of [
      ...flipped,
      intact.subarray(0, -1),
      concat(intact, new Uint8Array(5000)),
      undefined,
    ]) {
      await expectCode(helper.update(swapped(state, name, bytes), { remove: [key(0)] }), 'sealed-damaged')
    }
  }
  expect(await read(helper, state, 0)).toHaveLength(32)
})

test("another group's state is refused, whole or in part", async ({ helper }) => {
  const [state, other] = [await create(helper, SIX), await create(helper, SIX)]
  for (const name of await readByRemoval(helper, state)) {
    const mixed = swapped(state, name, other.record(name))
    await expectCode(
      helper.update(mixed, { remove: [key(0)] }),
      name === ROOT ? 'sealed-mismatch' : 'sealed-damaged',
    )
  }
})

test("another partition's record is refused", async ({ helper }) => {
  const state = await create(helper, SIX)
  expect(state.record(listRecord(1))).toHaveLength(state.record(listRecord(0)).length)
  const mixed = swapped(state, listRecord(0), state.record(listRecord(1)))
  await expectCode(helper.update(mixed, { remove: [key(0)] }), 'sealed-damaged')
})

test('no stale record can bring a removed member back', async ({ helper }) => {
  const state = await create(helper, SIX)
  const stale = new Map(state.records)
  // The partition keeps its size, so the stale records have the right lengths.
  const change = state.apply(await helper.update(state, { remove: [key(1)], add: [key(9)] }))
  const names = (await readByRemoval(helper, state)).filter((name) => change.records.has(name))
  expect(names.length).toBeGreaterThanOrEqual(8)
  for (const name of names) {
    const mixed = swapped(state, name, stale.get(name))
    await expectCode(
      helper.update(mixed, { remove: [key(0)] }),
      name === ROOT ? 'sealed-mismatch' : 'sealed-damaged',
    )
  }
})

test('state from another version or mode says so', async ({ helper }) => {
  const state = await create(helper, SIX)
  const root = state.record(ROOT)
  await expectCode(
    helper.describe(swapped(state, ROOT, concat(uint32(2), root.subarray(4)))),
    'unknown-version',
  )
  const otherMode = Buffer.from(root).fill((root[7] + 1) % 3, 7, 8)
  await expect(helper.describe(swapped(state, ROOT, otherMode))).rejects.toThrow('another mode')
})

test('the sealing key guards the state in software mode, and an enclave does not depend on it', async ({
  helper,
  program,
}) => {
  const state = await create(helper, SIX)
  const stranger = new SgxHelper({ program, sealingKey: randomBytes(32) })
  const outcome = await stranger.describe(state).then(
    () => 'opened',
    (error) => error.code,
  )
  await stranger.stop()
  expect(outcome).toBe((await helper.protection()) === 'software' ? 'sealed-damaged' : 'opened')
})

test('limits are refused by name', async ({ helper }) => {
  for (const partitionSize of [0, 1.5, LIMITS.partitionSize + 1])
    await expectCode(create(helper, { partitionSize }), 'usage')
  await expectCode(create(helper, { members: [key(0).subarray(1)] }), 'bad-id')
  await expectCode(create(helper, { members: Array(LIMITS.groupMembers + 1).fill(key(0)) }), 'too-large')
  const members = Array.from({ length: LIMITS.groupPartitions + 1 }, () => randomBytes(32).fill(1, 31))
  await expectCode(create(helper, { partitionSize: 1, members }), 'too-large')
  const ancient = await create(helper, { members: keys(0, 2), epoch: 2 ** 32 - 1 })
  await expectCode(helper.update(ancient, { rekey: true }), 'too-large')
})
