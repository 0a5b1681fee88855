import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { SOFTWARE } from '../../core/spaces/group/sgx/build.ts'
import { built, FREESTANDING, sanitized } from './support.ts'

const onLinuxX64 = process.platform === 'linux' && process.arch === 'x64'

async function run(program: string, ...args: string[]) {
  return (await promisify(execFile)(program, args, { maxBuffer: Infinity })).stdout
}

async function instructions(file: string) {
  const listing = await run('objdump', '-d', '--no-show-raw-insn', file)
  return new Set([...listing.matchAll(/^ *[0-9a-f]+:\t(\S+)/gm)].map((match) => match[1]))
}

describe('under AddressSanitizer and UBSan', () => {
  test.for([
    ['the fixed-base tables agree with plain multiplication and pairing', 'tables'],
    ['no operation lets a secret out in the clear', 'secrets'],
    ['a request that is cut short or too long is refused', 'lengths'],
    ['damaged frames and requests never corrupt memory', 'mutations'],
  ])('%s', async ([, name], context) => {
    expect(await run(join(await sanitized(context), 'native-tests'), name)).toBe('passed\n')
  })
})

describe.runIf(onLinuxX64)('the machine code', () => {
  test("the enclave needs only the SDK's listed functions, and no instruction that faults in SGX", async (context) => {
    const object = join(await built(context, FREESTANDING), 'freestanding.o')
    const symbols = await run('readelf', '--wide', '--syms', object)
    const needed = [...symbols.matchAll(/ UND (\S+)$/gm)].map((match) => match[1])
    const allowed = readFileSync(new URL('allowed-symbols.txt', import.meta.url), 'utf8').split('\n')
    expect(needed).toContain('sgx_seal_data_ex')
    expect(needed.filter((name) => !allowed.includes(name))).toEqual([])

    const used = await instructions(object)
    expect(used).toContain('adcx')
    expect(
      ['cpuid', 'syscall', 'sysenter', 'int', 'rdtsc', 'rdtscp'].filter((name) => used.has(name)),
    ).toEqual([])
  })

  test('software mode runs on processors without ADX', async (context) => {
    const used = await instructions(join(await built(context, SOFTWARE), 'sgx-helper'))
    expect(used).toContain('mul')
    expect(['adcx', 'adox', 'mulx'].filter((name) => used.has(name))).toEqual([])
  })
})
