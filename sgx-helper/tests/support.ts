/** The tests run on the sanitized build, or on the program that KITH_SGX_HELPER names. */
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test as base, expect, type TestContext } from 'vitest'
import { randomBytes } from '../../core/base/crypto.ts'
import { agreerFrom, type Agreer } from '../../core/base/keys.ts'
import { build, missingTools, type Variant } from '../../core/spaces/group/sgx/build.ts'
import { SgxHelper } from '../../core/spaces/group/sgx/client.ts'
import { openGroupKey, openUserKey } from '../../core/spaces/group/sgx/member.ts'
import { MemoryGroup } from '../../core/spaces/group/sgx/memory.ts'
import type { NewGroup } from '../../core/spaces/group/sgx/types.ts'
import { ibbeOn } from '../../wasm/ibbe.ts'
import { localCurve } from '../../wasm/local.ts'

export const SEALING_KEY = new Uint8Array(32).fill(7)
const SANITIZED: Variant = {
  name: 'sanitized',
  options: ['-DKITH_SANITIZE=ON'],
  targets: ['sgx-helper', 'native-tests'],
}
export const FREESTANDING: Variant = {
  name: 'freestanding',
  options: ['-DKITH_FREESTANDING=ON'],
  targets: ['freestanding', 'stand-in'],
}

export async function built(context: Pick<TestContext, 'skip'>, variant: Variant): Promise<string> {
  const missing = missingTools()
  if (missing) context.skip(missing)
  return build(variant)
}

let hasSanitizers: boolean | undefined

export function sanitized(context: Pick<TestContext, 'skip'>): Promise<string> {
  if (hasSanitizers === undefined) {
    const folder = mkdtempSync(join(tmpdir(), 'kith-sanitizers-'))
    const flags = ['-fsanitize=address,undefined', '-xc', '-', '-o', join(folder, 'probe')]
    hasSanitizers = spawnSync('cc', flags, { input: 'int main(void) { return 0; }' }).status === 0
    rmSync(folder, { recursive: true })
  }
  if (!hasSanitizers)
    context.skip(missingTools() ?? 'needs the sanitizer libraries: sudo apt install build-essential')
  return built(context, SANITIZED)
}

export const test = base.extend<{ program: string; helper: SgxHelper }>({
  program: async ({ skip }, use) => {
    await use(process.env.KITH_SGX_HELPER ?? join(await sanitized({ skip }), 'sgx-helper'))
  },
  helper: async ({ program }, use) => {
    const helper = new SgxHelper({ program, sealingKey: SEALING_KEY })
    await use(helper)
    await helper.stop()
  },
})

const ibbeDecrypt = ibbeOn(await localCurve())
export const decrypt = async (...args) => ibbeDecrypt(...args)

const known: Agreer[] = []

export function person(number: number): Agreer {
  return (known[number] ??= agreerFrom(createHash('sha256').update(`person ${number}`).digest()))
}

export const key = (number: number): Uint8Array => person(number).publicKey

/** The keys of people `from` up to but not including `to`. */
export function keys(from: number, to: number): Uint8Array[] {
  return Array.from({ length: to - from }, (_, index) => key(from + index))
}

export async function create(helper: SgxHelper, options: Partial<NewGroup>): Promise<MemoryGroup> {
  const whole = {
    group: randomBytes(32),
    members: keys(0, 5),
    partitionSize: 2,
    sharesHistory: true,
    ...options,
  }
  return new MemoryGroup(whole.group, await helper.create(whole))
}

export async function userKeyOf(helper: SgxHelper, state: MemoryGroup, number: number): Promise<Uint8Array> {
  const [sealed] = await helper.extract(state, [key(number)])
  return openUserKey(person(number), state.group, sealed as Uint8Array)
}

/** The group key as that member works it out. */
export async function read(helper: SgxHelper, state: MemoryGroup, number: number): Promise<Uint8Array> {
  return openGroupKey(
    decrypt,
    state.partitionOf(key(number)),
    key(number),
    await userKeyOf(helper, state, number),
  )
}

export async function expectCode(work: Promise<unknown> | (() => unknown), code: string): Promise<void> {
  await expect(typeof work === 'function' ? Promise.resolve().then(work) : work).rejects.toMatchObject({
    code,
  })
}
