/** Finds the helper program. In a checkout, that means building software mode once for each state of its sources. */
import envPaths from 'env-paths'
import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { accessSync, constants, existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { delimiter, dirname, join, relative } from 'node:path'
import { promisify } from 'node:util'
import { KithError } from '../../../base/errors.ts'
import type { Log } from '../../../base/tasks.ts'

const run = promisify(execFile)
const PROGRAM = 'sgx-helper'
const SOURCE = /\.(c|h|rs|toml|lock|cmake|txt)$/
const SOURCE_FOLDERS = ['bench', 'cmake', 'enclave', 'host', 'primitives', 'tests']

export interface Variant {
  name: string
  options: string[]
  targets: string[]
}

export const SOFTWARE: Variant = { name: 'software', options: [], targets: [PROGRAM, 'hybrid-baseline'] }

interface BuildOptions {
  log?: Log | undefined
  signal?: AbortSignal
  /** The package's folder. */
  root?: string
}

/** This file runs from core/spaces/group/sgx/ as source, and from dist/ once bundled. */
export function packageRoot(from = import.meta.dirname): string {
  return existsSync(join(from, 'package.json')) || dirname(from) === from ? from : packageRoot(dirname(from))
}

export async function findSgxHelper(options: BuildOptions = {}): Promise<string> {
  const { root = packageRoot() } = options
  if (process.env.KITH_SGX_HELPER) return process.env.KITH_SGX_HELPER
  if (existsSync(join(root, PROGRAM, 'CMakeLists.txt'))) return join(await build(SOFTWARE, options), PROGRAM)
  // A release keeps programs beside its archive, since none can run from inside it.
  const shipped = join(dirname(root), PROGRAM)
  if (existsSync(shipped)) return shipped
  throw new KithError(
    'sgx-helper-missing',
    'This copy of Kith has no sgx-helper, which administering a group needs. Build it from the source and set KITH_SGX_HELPER to its path.',
  )
}

/** Whether `findSgxHelper` would give a program at once. */
export async function isSgxHelperBuilt(root = packageRoot()): Promise<boolean> {
  if (process.env.KITH_SGX_HELPER) return existsSync(process.env.KITH_SGX_HELPER)
  const source = join(root, PROGRAM)
  if (!existsSync(join(source, 'CMakeLists.txt'))) return existsSync(join(dirname(root), PROGRAM))
  return existsSync(await builtFolder(source, SOFTWARE))
}

async function builtFolder(source: string, variant: Variant): Promise<string> {
  return join(buildsFolder(source), `${variant.name}-${await fingerprint(source, variant)}`)
}

/** A copy that was installed for every user is not this one's to write in. */
function buildsFolder(source: string): string {
  try {
    accessSync(source, constants.W_OK)
    return join(source, 'build')
  } catch {
    return join(envPaths('kith', { suffix: '' }).cache, PROGRAM)
  }
}

/** Says what a build lacks, and the command that gets it. */
export function missingTools(): string | undefined {
  const path = (process.env.PATH ?? '').split(delimiter)
  const has = (tool: string, ...also: string[]): boolean =>
    [...path, ...also].some((folder) => existsSync(join(folder, tool)))
  const mac = process.platform === 'darwin'
  const tools: [boolean, string, string][] = [
    [
      has('cc') && has('make'),
      'a C compiler and make',
      mac ? 'xcode-select --install' : 'sudo apt install build-essential',
    ],
    [has('cmake'), 'CMake', mac ? 'brew install cmake' : 'sudo apt install cmake'],
    [
      has('cargo', join(homedir(), '.cargo/bin')),
      'cargo',
      'rustup default stable, with rustup from https://rustup.rs',
    ],
  ]
  const missing = tools.filter(([found]) => !found).map(([, name, command]) => `${name}: ${command}`)
  return missing.length > 0 ? `needs ${missing.join('; ')}` : undefined
}

/** The folder that holds the variant's targets. Several processes may build at once; the first to finish wins. */
export async function build(
  variant: Variant,
  { log, signal, root = packageRoot() }: BuildOptions = {},
): Promise<string> {
  const source = join(root, PROGRAM)
  const builds = buildsFolder(source)
  const built = await builtFolder(source, variant)
  if (existsSync(built)) return built
  requireTools()

  log?.('Building sgx-helper, which happens once.')
  await mkdir(builds, { recursive: true })
  const draft = await mkdtemp(join(builds, 'draft-'))
  try {
    const settings = { signal, maxBuffer: Infinity }
    await run(
      'cmake',
      ['-S', source, '-B', draft, `-DKITH_CARGO_DIR=${join(builds, 'cargo')}`, ...variant.options],
      settings,
    )
    await run('cmake', ['--build', draft, '--parallel', '2', '--target', ...variant.targets], settings)
    await rename(draft, built)
  } catch (cause) {
    signal?.throwIfAborted()
    if (!existsSync(built)) throw await buildFailure(join(builds, 'failure.log'), cause)
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 })
  }
  for (const name of await readdir(builds)) {
    const old = join(builds, name)
    if (name.startsWith(`${variant.name}-`) && old !== built) await rm(old, { recursive: true, force: true })
  }
  return built
}

function requireTools(): void {
  const missing = process.platform === 'win32' ? 'needs Linux or macOS: run Kith under WSL' : missingTools()
  if (!missing) return
  throw new KithError(
    'sgx-helper-missing',
    `To administer a group, Kith must build sgx-helper, which ${missing}.`,
  )
}

async function buildFailure(log: string, cause: unknown): Promise<KithError> {
  await writeFile(log, String(cause))
  const message = `sgx-helper did not build. Its first build needs a connection, to fetch its libraries. See ${log}.`
  return new KithError('sgx-helper-missing', message, { cause })
}

async function fingerprint(source: string, variant: Variant): Promise<string> {
  const paths = [join(source, 'CMakeLists.txt')]
  for (const folder of SOURCE_FOLDERS.map((name) => join(source, name)).filter(existsSync)) {
    const names = await readdir(folder, { recursive: true })
    paths.push(...names.filter((name) => SOURCE.test(name)).map((name) => join(folder, name)))
  }
  const digest = createHash('sha256').update(JSON.stringify([variant, process.platform, process.arch]))
  for (const path of paths.sort()) digest.update(`${relative(source, path)}\0`).update(await readFile(path))
  return digest.digest('hex').slice(0, 16)
}
