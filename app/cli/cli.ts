import type { Command } from 'commander'
import type { Kith } from '../../core/api.ts'
import type { Published } from '../../core/base/route.ts'
import type { Outdated } from '../../core/spaces/space.ts'
import type { StatusView } from '../../core/views.ts'
import { homeFrom, openProfile, type Profile, type ProfileOptions } from '../host/profile.ts'
import { hasCode } from './errors.ts'
import { unlock } from './passphrase.ts'
import { count } from './render.ts'
import { log, printJson, printLines, warn, type Line } from './terminal.ts'

/** Each file in commands/ exports one of these. */
export type Commands = (program: Command, cli: Cli) => void

/** Builds the screens or the native engine, if out of date. Only the commands that need one wait for it. */
export type Prepare = (part: 'ui' | 'native') => Promise<void>

interface Flags {
  home?: string
  json?: boolean
  offline?: boolean
  peer?: string[]
}

/** What every command is given: the shared flags, a way to the node, and a way to answer. */
export class Cli {
  readonly #program: Command
  #profile: Profile | undefined
  #isRestoring = false
  readonly #tidying: (() => Promise<unknown>)[] = []
  readonly prepare: Prepare

  constructor(program: Command, prepare: Prepare) {
    this.#program = program
    this.prepare = prepare
  }

  get #flags(): Flags {
    return this.#program.opts<Flags>()
  }

  get json(): boolean {
    return this.#flags.json === true
  }

  /** Whether a command that reads should ask the network first. */
  get pull(): boolean {
    return this.#flags.offline !== true
  }

  get options(): ProfileOptions {
    return { home: homeFrom(this.#flags.home), peers: this.#flags.peer ?? [], log }
  }

  /** The unlocked node of this home. It is let go, or stopped, when the command ends. */
  async profile(open = this.#openForCommand): Promise<Profile> {
    if (this.#profile) return this.#profile
    const { options } = this
    const addresses = options.peers.filter((peer) => peer.startsWith('/'))
    const profile = (this.#profile = await open({ ...options, peers: addresses }))
    const status = (): Promise<StatusView> => profile.kith.call('status', {})
    const first = await status()
    if (first.state === 'locked' && !this.#isRestoring) await unlock(profile.kith)
    // A node that was already running has seen no --peer, and none starts from an invite.
    const unseen = options.peers.filter((peer) => profile.gone !== undefined || !addresses.includes(peer))
    await introduce(profile.kith, unseen, this.#isRestoring)
    if (this.pull) await profile.joined()
    const mayHaveChanged = first.state === 'locked' || unseen.length > 0 || this.pull
    warnOfTrouble(mayHaveChanged ? await status() : first)
    return profile
  }

  /** The node of this home as it is: a profile that is locked or damaged stays unopened. */
  profileToRestore(): Promise<Profile> {
    this.#isRestoring = true
    return this.profile((options) => this.#openForCommand({ ...options, restoring: true }))
  }

  readonly #openForCommand = (options: ProfileOptions): Promise<Profile> =>
    openProfile({ ...options, offline: !this.pull }, 'command')

  readonly call: Kith['call'] = async (method, input) => (await this.profile()).kith.call(method, input)

  /** Runs when the command ends, however it ends. */
  afterwards(tidy: () => Promise<unknown>): void {
    this.#tidying.push(tidy)
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#tidying.splice(0).map((tidy) => tidy()))
    await this.#profile?.close()
  }

  print(value: unknown, lines: Line[]): void {
    if (this.json) printJson(value)
    else printLines(lines)
  }

  /** `none` is what a person sees in place of an empty list. */
  list<T>(items: T[], render: (items: T[]) => Line[], none: string): void {
    this.print(items, items.length > 0 ? render(items) : [none])
  }

  published(result: Published & Partial<Outdated>, done: string): void {
    const { replicas, outdated = [] } = result
    const stored = replicas > 0 ? ` Stored with ${count(replicas, 'peer')}.` : ''
    this.print(result, [done + stored])
    for (const { name } of outdated)
      warn(`The Kith of ${name} is too old to show this. Ask them to update it.`)
    if (replicas === 0) {
      warn('No peer has this yet. It is saved here, and goes out by itself when Kith next reaches one.')
    }
  }

  /** As `published`, for something with attachments, which may be all that has not left. */
  async publishedWithFiles(result: Published, done: string, files: unknown[]): Promise<void> {
    if (result.replicas > 0 || files.length === 0) return this.published(result, done)
    const { textOnly, outOfRoom } = await this.call('status', {})
    if (textOnly === 0 && !outOfRoom) return this.published(result, done)
    this.print(result, [done])
    warn(
      textOnly > 0
        ? 'Files wait here for a better link, as the public relay carries only text. "kith doctor" says what helps.'
        : 'No peer has room for all of the files, so they are only here until one has. See "kith storage".',
    )
  }
}

/** A node that is still running an earlier version says neither. */
function warnOfTrouble({ clockErrorMs, needsNewer, retired }: StatusView): void {
  if (retired) warn(`This identity has been ${retired}, and sends nothing more. See "kith account --help".`)
  if (clockErrorMs)
    warn(
      `This computer's clock seems to be ${clockErrorMs > 0 ? 'ahead' : 'behind'}. Check its date and time.`,
    )
  if (needsNewer) warn(`A newer Kith is needed to show ${count(needsNewer, 'thing')} that you were sent.`)
}

/** A restore may well do without the peers, so `isOptional` lets any failure pass. */
async function introduce(kith: Kith, peers: string[], isOptional: boolean): Promise<void> {
  for (const peer of peers) {
    await kith.call('network.connect', { peer }).catch((error: unknown) => {
      if (!isOptional && !hasCode(error, 'unreachable')) throw error
      warn((error as Error).message)
    })
  }
}
