/** What the group benchmark runs beside Kith, each in a process of its own. */
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { z } from 'zod'
import { KithError } from '../base/errors.ts'
import { build, packageRoot, SOFTWARE } from '../spaces/group/sgx/build.ts'

const run = promisify(execFile)

const costs = z.object({
  create: z.number(),
  add: z.number(),
  remove: z.number(),
  decrypt: z.number(),
  metadata: z.number(),
})

/** Times in milliseconds, and metadata in bytes. */
export type Costs = z.infer<typeof costs>

/** `trace` has a + for each join and a - for each leave. */
export async function measureHybrid(members: number, trace = ''): Promise<Costs & { trace: number }> {
  const { stdout } = await run(join(await build(SOFTWARE), 'hybrid-baseline'), [String(members), trace])
  return costs.extend({ trace: z.number() }).parse(JSON.parse(stdout))
}

export async function installPeers(needed = 'ts-mls'): Promise<string> {
  const cwd = join(packageRoot(), 'core/bench/peers')
  if (existsSync(join(cwd, 'node_modules', needed))) return cwd
  try {
    await run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd })
    return cwd
  } catch (cause) {
    throw new KithError('unreachable', `${needed} could not be installed. Run npm ci in ${cwd}.`, { cause })
  }
}

export async function measureMls(members: number): Promise<Costs> {
  const { stdout } = await run(process.execPath, ['mls.js', String(members)], { cwd: await installPeers() })
  return costs.parse(JSON.parse(stdout))
}
