import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { buildSync } from 'esbuild'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { build, findSgxHelper, missingTools, packageRoot } from './build.ts'
import { SgxHelper } from './client.ts'

const TINY = { name: 'tiny', options: [], targets: ['made'] }
const project = (text) =>
  `cmake_minimum_required(VERSION 3.20)\nproject(tiny NONE)\nadd_custom_target(made cmake -E touch ${text})\n`
let root

function write(path, text, mode = 0o644) {
  mkdirSync(dirname(join(root, path)), { recursive: true })
  writeFileSync(join(root, path), text, { mode })
  return join(root, path)
}

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'kith build '))
  vi.stubEnv('KITH_SGX_HELPER', '')
})

afterEach(() => {
  vi.unstubAllEnvs()
  rmSync(root, { recursive: true })
})

test('with no compiler, the error says what to install', async () => {
  write('sgx-helper/CMakeLists.txt', project('one'))
  vi.stubEnv('PATH', root)
  vi.stubEnv('HOME', root)
  await expect(findSgxHelper({ root })).rejects.toMatchObject({
    code: 'sgx-helper-missing',
    message: expect.stringMatching(/a C compiler and make: .+; CMake: .+ install cmake; cargo: rustup/),
  })
})

test('the helper is built once, even by two at a time, and again when its sources change', async (context) => {
  if (missingTools()) context.skip(missingTools())
  write('sgx-helper/CMakeLists.txt', project('one'))
  const [first, second] = await Promise.all([build(TINY, { root }), build(TINY, { root })])
  expect(second).toBe(first)
  const log = vi.fn()
  expect(readdirSync(await build(TINY, { root, log }))).toContain('one')
  expect(log).not.toHaveBeenCalled()

  write('sgx-helper/CMakeLists.txt', project('two'))
  expect(readdirSync(await build(TINY, { root }))).toContain('two')
  expect(readdirSync(join(root, 'sgx-helper/build'))).toHaveLength(1)
})

test('a build that fails points to its log, and leaves nothing that passes for a helper', async (context) => {
  if (missingTools()) context.skip(missingTools())
  write('sgx-helper/CMakeLists.txt', 'message(FATAL_ERROR "no libraries")')
  const log = join(root, 'sgx-helper/build/failure.log')
  await expect(findSgxHelper({ root })).rejects.toMatchObject({
    code: 'sgx-helper-missing',
    message: expect.stringContaining(log),
  })
  expect(readFileSync(log, 'utf8')).toContain('no libraries')
  expect(readdirSync(dirname(log))).toEqual(['failure.log'])
})

test('the package is found from the source and from the flat bundle', () => {
  expect(packageRoot()).toBe(join(import.meta.dirname, '../../../..'))
  write('package.json', '{"type":"module"}')
  const outfile = join(root, 'dist/cli.js')
  const contents = `import { packageRoot } from './build.ts'; process.stdout.write(packageRoot())`
  buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: 'node',
    format: 'esm',
    outfile,
  })
  expect(readdirSync(String(execFileSync(process.execPath, [outfile])))).toEqual(['dist', 'package.json'])
})

test('a release uses the helper beside its archive, and says so if there is none', async () => {
  const archive = { root: join(root, 'app.asar') }
  await expect(findSgxHelper(archive)).rejects.toMatchObject({ code: 'sgx-helper-missing' })
  const shipped = write('sgx-helper', '')
  expect(await findSgxHelper(archive)).toBe(shipped)
})

test.for([
  ['is not there', undefined, 'sgx-helper-missing', 'ENOENT'],
  ['exits at once', 'echo "no SGX driver" >&2; exit 3', 'sgx-helper-failed', 'exit status 3): no SGX driver'],
  ['talks nonsense', 'echo "hello, world"; exec cat', 'sgx-helper-failed', 'malformed answer'],
])('a helper that %s gives a clear error', async ([, script, code, says]) => {
  const program = script ? write('fake', `#!/bin/sh\n${script}\n`, 0o755) : join(root, 'absent')
  const helper = new SgxHelper({ program, sealingKey: new Uint8Array(32) })
  await expect(helper.protection()).rejects.toMatchObject({ code, message: expect.stringContaining(says) })
  await helper.stop()
})
