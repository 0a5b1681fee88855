import { findRunning } from '../../../app/host/local-socket.ts'
import { environment, Home, LAUNCHER } from '../../support/kith.ts'
import { eventually, type Env } from '../../support/processes.ts'
import { Namespace } from './namespaces.ts'

/** A computer with one profile, whose commands run with no KITH_LOOPBACK. */
export class Host extends Home {
  readonly space: Namespace
  /** What `kith` is on this computer. */
  command = [process.execPath, LAUNCHER]
  /** Its IPv4 address, on whatever network it is plugged into. */
  ip = ''
  peer = ''
  running: Awaited<ReturnType<Home['serve']>> | undefined
  readonly #bootstrap: () => string

  constructor(name: string, bootstrap: () => string) {
    super()
    this.name = name
    this.space = new Namespace(name)
    this.#bootstrap = bootstrap
  }

  environment(env: Env = {}) {
    const own = { KITH_HOME: this.path, KITH_LOOPBACK: undefined, KITH_BOOTSTRAP: this.#bootstrap() }
    return environment({ ...own, ...this.env, ...env })
  }

  override start(args: string[], env: Env = {}) {
    const [program, ...first] = this.command
    return this.space.start(program, [...first, ...args], this.environment(env))
  }

  /** Makes an identity under the host's name. */
  async init() {
    const { id, phrase } = await this.json('init', '--name', this.name)
    return Object.assign(this, { id, phrase })
  }

  override async serve(...flags: string[]) {
    this.running = await super.serve(...flags)
    this.peer = this.running.address.split('/').at(-1)
    return this.running
  }

  /** The app itself, with its default settings, and nobody looking at it. */
  async openApp() {
    const running = this.start(['app', '--browser', '--no-demo', '--json'])
    await running.output(/^\{"ready".*\n/)
    this.running = running as Host['running']
  }

  /** Much as the app does, but it plays no roles for others. */
  async open(...flags: string[]) {
    if (!this.id) await this.init()
    return this.serve('--no-roles', ...flags)
  }

  async close() {
    await this.running?.stop()
  }

  /** Asks the running node directly. Polling with commands would take the cores that the nodes need. */
  override async call(method: any, input: any = {}): Promise<any> {
    const node = await findRunning(this.path)
    if (!node) throw new Error(`${this.name} is not running: ${this.running?.stderr}`)
    try {
      return await node.call(method, input)
    } finally {
      node.close()
    }
  }

  async codes(): Promise<string[]> {
    return (await this.call('network.examine')).findings.map(({ code }) => code)
  }

  async linkTo(other: Host) {
    return (await this.call('network.examine')).links.find(({ peer }) => peer === other.peer)
  }

  /** Waits for `check`, and fails with what the node itself has to say. */
  async until<T>(what: string, check: () => Promise<T>, limitMs?: number) {
    try {
      return await eventually(check, `${this.name} ${what}`, limitMs)
    } catch (error) {
      const view = await this.call('network.examine').catch(String)
      throw new Error(`${error.message}\n${JSON.stringify(view, null, 1)}\n${this.running?.stderr ?? ''}`, {
        cause: error,
      })
    }
  }

  finds(code: string) {
    return this.until(`to find "${code}"`, async () => (await this.codes()).includes(code))
  }

  links(other: Host, kind: string) {
    return this.until(`to have a ${kind} link to ${other.name}`, async () => {
      const link = await this.linkTo(other)
      return link?.kind === kind && link
    })
  }

  /** Resolves to the post, once it has arrived with nobody asking for it. */
  shows(text: string): Promise<any> {
    return this.until(`to show "${text}"`, async () =>
      (await this.call('feed.list')).find((post) => post.text === text),
    )
  }

  hears(from: Host, text: string): Promise<any> {
    return this.until(`to hear "${text}"`, async () =>
      (await this.call('messages.list', { who: from.id })).find((message) => message.text === text),
    )
  }

  /** Swaps one invite. This host must be running. */
  async invites(guest: Host) {
    const made = await this.json('invite')
    await guest.json('accept', made.invite)
    await this.until(`to befriend ${guest.name}`, async () =>
      (await this.call('friends.list')).some(({ id }) => id === guest.id),
    )
    return made
  }

  /** Each posts and writes to the other, and each reads it. Both must be running. */
  async talksWith(other: Host, word: string) {
    for (const [from, to] of [
      [this, other],
      [other, this],
    ]) {
      await from.call('posts.create', { text: `${from.name} posts ${word}`, to: 'friends' })
      await from.call('messages.send', { who: to.id, text: `${from.name} says ${word}` })
      await to.shows(`${from.name} posts ${word}`)
      await to.hears(from, `${from.name} says ${word}`)
    }
  }
}
