import { dirname, join } from 'node:path'
import { ROOT } from '../../app/launcher/setup.js'
import manifest from '../../package.json' with { type: 'json' }
import { Home } from '../support/kith.ts'
import { Process, scratch, type Env } from '../support/processes.ts'

/** The path of the Linux packages, without their endings. */
export const PACKAGE = join(ROOT, `release/kith-${manifest.version}-linux-${process.arch}`)

/** Unpacks the tar.gz far from the checkout, and returns its folder. */
export async function unpack() {
  const folder = scratch()
  await succeed('tar', ['-xzf', `${PACKAGE}.tar.gz`, '-C', folder, '--strip-components=1'])
  return folder
}

/** A profile whose commands go to an installed `kith`, with `env` as their whole environment. */
export class InstalledHome extends Home {
  readonly #program: string

  constructor(program: string, env: Env) {
    super()
    this.#program = program
    this.env = { ...env, KITH_HOME: this.path, KITH_LOOPBACK: '1' }
  }

  override start(args: string[], env: Env = {}) {
    return new Process(this.#program, args, { ...this.env, ...env }, dirname(this.path))
  }
}

/** Standard output of a program that must succeed. */
export async function succeed(program: string, args: string[], env: Env = process.env, cwd?: string) {
  const running = new Process(program, args, env, cwd)
  const { status } = await running.ended
  if (status === 0) return running.stdout
  throw new Error(`${program} ${args.join(' ')} ended with ${status}:\n${running.stdout}${running.stderr}`)
}
