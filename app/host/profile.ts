/** Reaching the one node that a home may have. */
import envPaths from 'env-paths'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Kith } from '../../core/api.ts'
import { KithError } from '../../core/base/errors.ts'
import { LIMITS } from '../../core/base/limits.ts'
import type { Log } from '../../core/base/tasks.ts'
import type { KithNode } from '../../core/node.ts'
import { attach } from './attach.ts'
import { bootstrapAddresses } from './bootstrap.ts'
import { findRunning, isUnprovable, listenLocally } from './local-socket.ts'
import type { Remote } from './remote.ts'
import { Restarting } from './restarting.ts'

const RETRY_MS = 100
const QUIET_WAIT_MS = 5000

export interface ProfileOptions {
  home: string
  peers: string[]
  listen?: string[]
  announce?: string[]
  /** Play helper roles for others, unless the profile says otherwise. */
  helps?: boolean | 'friends'
  /** Tell peers that this node is meant to stay on. */
  alwaysOn?: boolean
  /** A node that we start dials nobody. */
  offline?: boolean
  /** A node that we start begins no work of its own until then. */
  holdUntil?: Promise<void>
  /** A restore is to follow, so a profile that is damaged is no obstacle. */
  restoring?: boolean
  log: Log
}

export interface Profile {
  kith: Kith
  joined: () => Promise<void>
  /** Set when the node belongs to another process, which may end at any time. */
  gone?: Promise<void>
  /** Stops the node if it is ours, and otherwise only lets go of it. */
  close: () => Promise<void>
}

export function homeFrom(flag: string | undefined): string {
  return resolve(flag || process.env.KITH_HOME || envPaths('kith', { suffix: '' }).data)
}

export function givenPassphrase(): string | undefined {
  return process.env.KITH_PASSPHRASE || undefined
}

/** Uses the node that runs on the home, or starts one. A one-command node is waited for, as it will soon end. */
export async function openProfile(options: ProfileOptions, mode: 'serve' | 'command'): Promise<Profile> {
  const started = Date.now()
  let told = false
  for (;;) {
    const running = await findRunning(options.home)
    if (running) return borrow(running)
    try {
      return await start(options, mode)
    } catch (error) {
      const waited = Date.now() - started
      const busy = error instanceof KithError && error.code === 'profile-in-use'
      // By now a one-command node would most likely have ended, so the note is not just left over from a crash.
      if (busy && waited > QUIET_WAIT_MS && isUnprovable(options.home))
        throw new KithError(
          'profile-in-use',
          'An older Kith seems to be running on this profile. Quit it, start the new one, and try again.',
        )
      if (!busy || waited > LIMITS.profileWaitMs) throw error
      if (waited > QUIET_WAIT_MS && !told) options.log('Waiting for another command on this profile to end.')
      told ||= waited > QUIET_WAIT_MS
    }
    await sleep(RETRY_MS)
  }
}

/** Starts the node that stays: the app's or `serve`'s. */
export async function serveProfile(options: ProfileOptions): Promise<Profile> {
  const profile = await openProfile(options, 'serve')
  if (!profile.gone) return profile
  await profile.close()
  throw new KithError(
    'profile-in-use',
    'Kith is already running on this profile. Stop it first, or choose another profile with --home.',
  )
}

function borrow(running: Remote): Profile {
  return {
    kith: running,
    joined: () => running.joined(),
    gone: running.closed,
    close: () => Promise.resolve(running.close()),
  }
}

async function start(options: ProfileOptions, mode: 'serve' | 'command'): Promise<Profile> {
  const [{ KithNode }, { systemKeychain }] = await Promise.all([
    import('../../core/node.ts'),
    import('../../core/store/keychain.ts'),
  ])
  const begin = (changes?: KithNode['sequel']): Promise<KithNode> =>
    KithNode.start({
      ...options,
      mode,
      loopback: process.env.KITH_LOOPBACK === '1',
      bootstrap: bootstrapAddresses(),
      passphrase: givenPassphrase(),
      keychain: systemKeychain,
      ...changes,
    })
  const node = new Restarting(await begin(), begin)
  try {
    const stopListening = mode === 'serve' ? await answerCommands(options.home, node) : undefined
    return {
      kith: node,
      joined: () => node.joined(),
      close() {
        stopListening?.()
        return node.stop()
      },
    }
  } catch (error) {
    await node.stop()
    throw error
  }
}

/** Commands always reach the person's own profile, even while the window shows the demo town. */
function answerCommands(home: string, node: Restarting): Promise<() => void> {
  return listenLocally(home, (channel) => attach(channel, node, { joined: () => node.joined() }))
}
