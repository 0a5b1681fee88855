/** Kith's group operations, timed from the node's side of the pipe, with the records kept in memory. */
import { createHash } from 'node:crypto'
import { ibbeOn } from '../../wasm/ibbe.ts'
import { localCurve } from '../../wasm/local.ts'
import { randomBytes } from '../base/crypto.ts'
import { agreerFrom, type Agreer } from '../base/keys.ts'
import type { SgxHelper } from '../spaces/group/sgx/client.ts'
import { openGroupKey, openUserKey } from '../spaces/group/sgx/member.ts'
import { MemoryGroup } from '../spaces/group/sgx/memory.ts'
import { DEFAULT_PARTITION_SIZE, GROUP_ID_BYTES, MEMBER_BYTES } from '../spaces/group/sgx/types.ts'
import type { Costs } from './group-peers.ts'
import { median } from './measure.ts'

const ADDS = 41
const REMOVALS = 7

const curve = await localCurve()
const ibbeDecrypt = ibbeOn(curve)
const [p = [], q = []] = [curve.readG1(curve.inG1([2n])), curve.readG2(curve.inG2([3n]))]

export interface KithCosts extends Costs {
  /** Making every member's user key, which is needed once. */
  userKeys: number
  /** With no public power checked yet. */
  firstDecrypt: number
  pairing: number
  listBytes: number
  sealedBytes: number
}

export async function measureKith(
  helper: SgxHelper,
  size: number,
  partitionSize: number,
  withUserKeys: boolean,
): Promise<KithCosts> {
  const me = agreerFrom(randomBytes(32))
  const members = [me.publicKey, ...strangers(size - 1)]
  const samples = { create: [], userKeys: [], add: [], remove: [], decrypt: [], pairing: [] } as Record<
    'create' | 'userKeys' | 'add' | 'remove' | 'decrypt' | 'pairing',
    number[]
  >
  const state = await timed(samples.create, () => create(helper, members, partitionSize))
  const sizes = {
    metadata: state.powers.length + state.keyCheck.length + totalBytes(state.headers),
    listBytes: totalBytes(state.lists),
    sealedBytes: totalBytes(state.records),
  }
  if (withUserKeys) await timed(samples.userKeys, () => helper.extract(state, members))
  const read = await reader(helper, state, me)
  const newcomers = strangers(ADDS)
  for (const member of newcomers) await timed(samples.add, () => join(helper, state, member))

  // Those who leave are not in the reader's partition, which so stays as full as the group allows.
  for (const member of newcomers.slice(-REMOVALS)) {
    await timed(samples.remove, async () => state.apply(await helper.update(state, { remove: [member] })))
    await timed(samples.decrypt, read())
    for (let again = 0; again < 5; again++) await timed(samples.pairing, () => curve.pair(p, q))
  }
  return {
    ...sizes,
    create: median(samples.create),
    userKeys: median(samples.userKeys),
    add: median(samples.add),
    remove: median(samples.remove),
    firstDecrypt: median(samples.decrypt.slice(0, 1)),
    decrypt: median(samples.decrypt.slice(1)),
    pairing: median(samples.pairing),
  }
}

/** Synthetic and the same every time: the group grows a little, then loses about 40% of its members. */
export function makeTrace(size: number): string {
  const growing = 0.2 * size
  const events = Array.from(
    { length: 0.7 * size },
    (_, step) => chance('event', step) < (step < growing ? 0.7 : 0.05),
  )
  return events.map((joins) => (joins ? '+' : '-')).join('')
}

export async function replay(
  helper: SgxHelper,
  size: number,
  trace: string,
): Promise<{ ms: number; repartitions: number }> {
  const me = agreerFrom(randomBytes(32))
  const others = strangers(size - 1)
  const state = await create(helper, [me.publicKey, ...others], DEFAULT_PARTITION_SIZE)
  const read = await reader(helper, state, me)
  let repartitions = 0
  const start = performance.now()
  for (const [step, event] of [...trace].entries()) {
    if (event === '+') {
      const member = stranger()
      await join(helper, state, member)
      others.push(member)
    } else {
      const remove = others.splice(Math.floor(chance('leaver', step) * others.length), 1)
      if (state.apply(await helper.update(state, { remove })).replace) repartitions++
    }
  }
  const ms = performance.now() - start
  await read()()
  return { ms, repartitions }
}

async function create(helper: SgxHelper, members: Uint8Array[], partitionSize: number): Promise<MemoryGroup> {
  const group = randomBytes(GROUP_ID_BYTES)
  return new MemoryGroup(group, await helper.create({ group, members, partitionSize, sharesHistory: true }))
}

async function join(helper: SgxHelper, state: MemoryGroup, member: Uint8Array): Promise<void> {
  state.apply(await helper.update(state, { add: [member] }))
  await helper.extract(state, [member])
}

/** Fetching the partition is one step and opening it the next. Opening throws unless the key is right. */
async function reader(
  helper: SgxHelper,
  state: MemoryGroup,
  me: Agreer,
): Promise<() => () => Promise<Uint8Array>> {
  const [sealed = new Uint8Array()] = await helper.extract(state, [me.publicKey])
  const userKey = openUserKey(me, state.group, sealed)
  return () => {
    const partition = state.partitionOf(me.publicKey)
    return () =>
      openGroupKey((...args) => Promise.resolve(ibbeDecrypt(...args)), partition, me.publicKey, userKey)
  }
}

/** A public key whose secret nobody has, which costs the same as any other. */
function stranger(): Uint8Array {
  const key = randomBytes(MEMBER_BYTES)
  return key.fill((key[31] ?? 0) & 0x7f, 31)
}

function strangers(count: number): Uint8Array[] {
  return Array.from({ length: count }, stranger)
}

function chance(purpose: string, step: number): number {
  return createHash('sha256').update(`${purpose} ${step}`).digest().readUInt32BE() / 2 ** 32
}

function totalBytes(table: Map<number, Uint8Array>): number {
  return table.values().reduce((total, bytes) => total + bytes.length, 0)
}

async function timed<T>(samples: number[], work: () => T | Promise<T>): Promise<T> {
  const start = performance.now()
  const result = await work()
  samples.push(performance.now() - start)
  return result
}
