import { spawnSync } from 'node:child_process'
import { expect, vi } from 'vitest'
import { concat, uint32 } from '../../core/base/bytes.ts'
import { FRAME } from '../../core/spaces/group/sgx/process.ts'
import { OPERATION, readPieces, request, writePiece } from '../../core/spaces/group/sgx/wire.ts'
import { create, expectCode, key, read, SEALING_KEY, test } from './support.ts'

const [OK, MALFORMED, VERSION] = [0, 1, 2]
const hello = writePiece(FRAME.hello, concat(uint32(1), SEALING_KEY))
const describeCall = writePiece(
  FRAME.call,
  request(OPERATION.describe, { group: new Uint8Array(32), epoch: 0 }),
)

test.for([
  ['no greeting', [describeCall], [MALFORMED], 1],
  ['a short greeting', [writePiece(FRAME.hello, uint32(1))], [MALFORMED], 1],
  ['a newer version', [writePiece(FRAME.hello, uint32(2))], [VERSION], 1],
  ['an unknown frame type', [hello, writePiece(99, uint32(0))], [OK, MALFORMED], 1],
  ['a frame of 4 GiB', [hello, Uint8Array.of(FRAME.call, 255, 255, 255, 255)], [OK, MALFORMED], 1],
  ['a frame cut short', [hello, describeCall.subarray(0, 20)], [OK, MALFORMED], 1],
  ['a report of the wrong size', [hello, writePiece(FRAME.quote, uint32(0))], [OK, MALFORMED], 0],
  ['a call where a record is due', [hello, describeCall, describeCall], [OK, MALFORMED], 1],
  [
    'bad requests in good frames',
    [hello, writePiece(FRAME.call, uint32(9)), writePiece(FRAME.call, concat())],
    [OK, MALFORMED, MALFORMED],
    0,
  ],
])('%s gets an answer that names the fault', ([, frames, statuses, exit], { program }) => {
  const { stdout, stderr, status } = spawnSync(program, { input: concat(...frames) })
  const done = readPieces(stdout).pieces.filter(({ type }) => type === FRAME.done)
  expect([done.map(({ body }) => body[0]), status, String(stderr)]).toEqual([statuses, exit, ''])
})

test('a helper killed at any step of a removal changes nothing, and the next call starts another', async ({
  helper,
}) => {
  const state = await create(helper, {})
  const before = await read(helper, state, 0)
  for (let step = 1; step <= 10; step++) {
    let loads = 0
    const record = (name) => {
      if (++loads === step) process.kill(helper.pid, 'SIGKILL')
      return state.record(name)
    }
    await expect(helper.update({ ...state, record }, { remove: [key(0)] })).rejects.toMatchObject({
      code: 'sgx-helper-failed',
      message: expect.stringContaining('SIGKILL'),
    })
  }
  expect(await read(helper, state, 0)).toEqual(before)
  state.apply(await helper.update(state, { remove: [key(0)] }))
  expect(await read(helper, state, 1)).not.toEqual(before)
})

test('the helper starts when first needed, and again unnoticed if it died while idle', async ({ helper }) => {
  expect(helper.pid).toBeUndefined()
  const state = await create(helper, {})
  process.kill(helper.pid, 'SIGKILL')
  await vi.waitUntil(() => helper.pid === undefined, { timeout: 60_000 })
  expect((await helper.describe(state)).members).toBe(5)
})

test("a failure of the caller's storage reaches the caller, and later calls work", async ({ helper }) => {
  const state = await create(helper, {})
  const failure = new Error('disk error')
  const record = () => {
    throw failure
  }
  await expect(helper.describe({ ...state, record })).rejects.toBe(failure)
  expect((await helper.describe(state)).members).toBe(5)
})

test('calls made at once each get their own answer', async ({ helper }) => {
  const groups = await Promise.all([1, 2, 3].map((partitionSize) => create(helper, { partitionSize })))
  const described = await Promise.all(groups.map((state) => helper.describe(state)))
  expect(described.map(({ partitions }) => partitions)).toEqual([5, 3, 2])
})

test('stopping ends the helper and fails the calls that wait', async ({ helper }) => {
  const state = await create(helper, {})
  const waiting = [helper.describe(state), helper.describe(state)].map((call) => expectCode(call, 'stopped'))
  await helper.stop()
  await Promise.all(waiting)
  expect(helper.pid).toBeUndefined()
})
