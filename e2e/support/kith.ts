/** Real `kith` processes, through the launcher, on loopback. */
import { join } from 'node:path'
import { findRunning } from '../../app/host/local-socket.ts'
import { build, holdBuild } from '../../app/launcher/build.js'
import { ROOT } from '../../app/launcher/setup.js'
import { watchLog } from './log.ts'
import { Process, scratch, type Env } from './processes.ts'

export const LAUNCHER = join(ROOT, 'app/launcher/kith.js')
/** What a command prints when its node is there to stay. */
const READY = /^(\{"ready"|Open Kith in a browser|Kith is open)/m

holdBuild()
if (process.env.KITH_NO_BUILD !== '1') await build('node')

/** Nothing of the person who runs the tests is within reach: not their profile, desktop or keychain. */
export function environment(extra: Env = {}): Env {
  return {
    ...process.env,
    KITH_LOOPBACK: '1',
    // No test may reach the built-in addresses of the public network.
    KITH_BOOTSTRAP: '',
    KITH_NO_BUILD: '1',
    KITH_HOME: undefined,
    KITH_PASSPHRASE: undefined,
    DISPLAY: undefined,
    WAYLAND_DISPLAY: undefined,
    FORCE_COLOR: undefined,
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    ...extra,
  }
}

export interface RunOptions {
  env?: Env
  input?: string | Uint8Array
}

/** A profile's folder, and commands on it. */
export class Home {
  readonly path: string
  /** Added to every command's environment. */
  env: Env = {}
  /** Another version's, to run that on this home. */
  launcher = LAUNCHER
  id = ''
  name = ''
  phrase = ''

  constructor(path = join(scratch(), 'home')) {
    this.path = path
  }

  start(args: string[], env: Env = {}) {
    const all = environment({ KITH_HOME: this.path, ...this.env, ...env })
    const running = new Process(process.execPath, [this.launcher, ...args], all)
    watchLog(`${this.name} (kith ${args.join(' ')})`, running.child.stderr, () => READY.test(running.stdout))
    return running
  }

  /** Asks the node that runs on this home, which spares the start of a command. */
  async call(method: any, input: any = {}): Promise<any> {
    const node = await findRunning(this.path)
    if (!node) throw new Error(`No node is running on ${this.name || this.path}.`)
    try {
      return await node.call(method, input)
    } finally {
      node.close()
    }
  }

  async run(args: string[], { env, input }: RunOptions = {}) {
    const running = this.start(args, env)
    running.child.stdin.end(input)
    const { status } = await running.ended
    return { status, stdout: running.stdout, stderr: running.stderr }
  }

  /** What a command prints for a person. It must succeed. */
  async text(...args: string[]) {
    const { status, stdout, stderr } = await this.run(args)
    if (status !== 0) throw new Error(`kith ${args.join(' ')} ended with ${status}: ${stderr}`)
    return stdout
  }

  /** What a command prints with --json. It must succeed. */
  async json(...args: string[]): Promise<any> {
    return JSON.parse(await this.text('--json', ...args))
  }

  /** The texts in the feed, newest first. */
  async feed(...flags: string[]): Promise<string[]> {
    return (await this.json('feed', ...flags)).map((post: any) => post.text)
  }

  /** Resolves once the node has joined. */
  async serve(...flags: string[]) {
    const running = this.start(['serve', '--json', ...flags])
    const ready = JSON.parse((await running.output(/^\{"ready".*\n/))[0])
    return Object.assign(running, { ready, address: ready.addresses[0] as string })
  }
}

/** A node with no identity, which only holds records. */
export async function holder(...flags: string[]) {
  const home = new Home()
  return Object.assign(await home.serve(...flags), { home })
}

/** A new identity. `flags` go to `init`, such as `--peer`. */
export async function person(name: string, ...flags: string[]) {
  const home = new Home()
  const { id, phrase } = await home.json('init', '--name', name, ...flags)
  return Object.assign(home, { id, name, phrase })
}

/** The two must share a peer, or one of them must be serving. */
export async function befriend(inviter: Home, guest: Home, ...inviteFlags: string[]) {
  const { invite } = await inviter.json('invite', ...inviteFlags)
  await guest.json('accept', invite)
  const friends = await inviter.json('friends')
  if (!friends.some(({ id }: any) => id === guest.id))
    throw new Error(`${guest.name} did not become a friend.`)
}
